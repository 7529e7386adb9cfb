// A bound on work that can outgrow the source: many entry points over one large call graph, say,
// or a function that is emitted for many pointers.
// A step stands for some tens of nanoseconds, or about 16 bytes. Steps are counted and not
// timed, so the load on the machine never decides whether a shader is refused.

#pragma once

#include "wgsl/diagnostics.h"
#include "wgsl/limits.h"

namespace skua::wgsl {

class Budget {
 public:
  void spend(uint64_t steps, Span span = kNowhere) {
    spent_ += steps;
    if (spent_ > kMaxSteps) {
      fail(span,
           "the shader is too complex: it needs more than {} steps to compile\n"
           "split it into smaller modules or functions",
           kMaxSteps);
    }
  }

 private:
  uint64_t spent_ = 0;
};

}  // namespace skua::wgsl
