// The part of alias analysis that spans the call graph: a function must not reach a module-scope
// variable both by name and through a pointer argument, if either access is a write (WGSL, "Alias
// Analysis").
// The few variables that are reached in both ways are followed 64 at a time, as bit masks.

#include "wgsl/sema/analysis.h"

namespace skua::wgsl {
namespace {

constexpr uint32_t kBatchSize = 64;
constexpr uint32_t kNotFollowed = UINT32_MAX;

struct Masks {
  uint64_t read = 0;
  uint64_t written = 0;
};

class AliasChecker {
 public:
  explicit AliasChecker(Analysis& analysis)
      : analysis_(analysis),
        numbers_(analysis.program.variables.size(), kNotFollowed),
        masks_(analysis.program.functions.size()) {}

  void run() {
    findReachable();
    std::vector<bool> isNamed(numbers_.size());
    for (const Function* function : reachable_) {
      for (const GlobalAccess& access : analysis_.facts[function->index].accesses) {
        isNamed[access.variable->index] = true;
      }
    }
    uint32_t count = 0;
    for (const GlobalArgument& argument : analysis_.globalArguments) {
      uint32_t& number = numbers_[argument.variable->index];
      if (number == kNotFollowed && isNamed[argument.variable->index]) number = count++;
    }
    for (batch_ = 0; batch_ * kBatchSize < count; ++batch_) {
      for (const Function* function : reachable_) gather(*function);
      for (const GlobalArgument& argument : analysis_.globalArguments) check(argument);
    }
  }

 private:
  void findReachable() {
    std::vector<bool> isReachable(masks_.size());
    for (const GlobalArgument& argument : analysis_.globalArguments)
      isReachable[argument.callee->index] = true;
    reachable_ = withCallees(analysis_.program, std::move(isReachable));
  }

  // Zero for a variable outside the current batch.
  uint64_t bit(const Variable& variable) const {
    const uint32_t number = numbers_[variable.index];
    return number / kBatchSize == batch_ ? uint64_t{1} << number % kBatchSize : 0;
  }

  void gather(const Function& function) {
    const std::span<const GlobalAccess> accesses = analysis_.facts[function.index].accesses;
    analysis_.budget.spend(1 + accesses.size() + function.callees.size(), function.span);
    Masks masks;
    for (const GlobalAccess& access : accesses) {
      (access.isWrite ? masks.written : masks.read) |= bit(*access.variable);
    }
    for (const Function* callee : function.callees) {
      masks.read |= masks_[callee->index].read;
      masks.written |= masks_[callee->index].written;
    }
    masks_[function.index] = masks;
  }

  void check(const GlobalArgument& argument) const {
    analysis_.budget.spend(1, argument.span);
    const Masks& masks = masks_[argument.callee->index];
    const bool isWrittenByName = (masks.written & bit(*argument.variable)) != 0;
    const bool isReadByName = (masks.read & bit(*argument.variable)) != 0;
    if (isWrittenByName || (isReadByName && argument.isWritten)) {
      fail(argument.span,
           "'{0}' {1} through this pointer into '{2}', and also {3} '{2}' by name\n"
           "WGSL forbids such aliasing, even of different parts or in a callee; keep to one of the "
           "two",
           argument.callee->name, argument.isWritten ? "writes" : "reads", argument.variable->name,
           isWrittenByName ? "writes" : "reads");
    }
  }

  Analysis& analysis_;
  std::vector<uint32_t> numbers_;           // By Variable::index.
  std::vector<Masks> masks_;                // By Function::index, counting callees.
  std::vector<const Function*> reachable_;  // From the calls that are given such pointers.
  uint32_t batch_ = 0;
};

}  // namespace

void checkGlobalAliasing(Analysis& analysis) {
  if (!analysis.globalArguments.empty()) AliasChecker(analysis).run();
}

}  // namespace skua::wgsl
