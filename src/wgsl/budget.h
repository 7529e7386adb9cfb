// A bound on work that can outgrow the source: many entry points over one large call graph, say,
// or a function that is emitted for many pointers.
// A step stands for some tens of nanoseconds, or about 16 bytes. Steps are counted and not
// timed, so the load on the machine never decides whether a shader is refused.
// Each token of the source adds to the bound, so work that only keeps pace with it never runs out.

#pragma once

#include "wgsl/diagnostics.h"
#include "wgsl/limits.h"

namespace skua::wgsl {

class Budget {
 public:
  explicit Budget(uint64_t tokens = 0) { addTokens(tokens); }

  void addTokens(uint64_t count) { limit_ += count * kStepsPerToken; }

  void spend(uint64_t steps, Span span = kNowhere) {
    spent_ += steps;
    if (spent_ > limit_) {
      fail(span,
           "the shader is too complex: it needs more than {} steps to compile\n"
           "the limit is {} steps, and {} more for each token of the source\n"
           "split it into smaller modules or functions",
           limit_, kBaseSteps, kStepsPerToken);
    }
  }

 private:
  uint64_t limit_ = kBaseSteps;
  uint64_t spent_ = 0;
};

}  // namespace skua::wgsl
