// How deeply the emitted control flow nests, for drivers that have a limit (Options::maxNesting).

#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/check.h"

namespace skua::wgsl::spirv {

// Such a driver counts branches and loops apart.
struct Depth {
  uint32_t branches = 0;
  uint32_t loops = 0;
  // More branches, if it unrolls the loops. Unless every invocation runs the same number of
  // iterations, that puts each iteration inside the test of the one before.
  uint32_t unrolled = 0;

  Depth operator+(Depth other) const {
    return {branches + other.branches, loops + other.loops, unrolled + other.unrolled};
  }
  void raiseTo(Depth other) {
    branches = std::max(branches, other.branches);
    loops = std::max(loops, other.loops);
    unrolled = std::max(unrolled, other.unrolled);
  }
};

// It unrolls no loop further than this.
inline constexpr uint32_t kMaxUnrolledIterations = 32;

// Follows the depth through one function at a time.
class Nesting {
 public:
  Depth current() const { return current_; }

  void enter(Depth levels) {
    current_ = current_ + levels;
    deepest_.raiseTo(current_);
  }
  void leave(Depth levels) {
    SKUA_CHECK(levels.branches <= current_.branches && levels.loops <= current_.loops &&
               levels.unrolled <= current_.unrolled);
    current_.branches -= levels.branches;
    current_.loops -= levels.loops;
    current_.unrolled -= levels.unrolled;
  }

  // Returns the greatest depth in the function.
  Depth endFunction() {
    current_ = {};
    return std::exchange(deepest_, {});
  }

 private:
  Depth current_;
  Depth deepest_;
};

}  // namespace skua::wgsl::spirv
