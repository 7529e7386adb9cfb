// The binding arrays of one usage scope, and the search for their elements' conflicts.
//
// The search adds to the UsageScope the *suspects*: those uses of elements that may be in conflict.
// The UsageScope then decides, as it does for single bindings. A conflict needs a write, so:
//
//  - A resource that the scope uses by itself is a *single*. The singles are looked up in each
//    group's arrays, or the members of those among the singles, whichever are fewer.
//  - A group with a writable array is compared with every other (array_conflicts.h). That takes a
//    step for each pair, so it is done for at most kMostCompared groups. What the others can write
//    becomes singles.
//
// So a scope with a few groups costs nothing for their elements, and no scope costs more than a few
// steps for each.

#pragma once

#include "commands/hazards.h"
#include "commands/usage_scope.h"

namespace skua {

class ArrayScope {
 public:
  // Each group's arrays are added once.
  void add(const BindingArrays& arrays) { arrays_.push_back(&arrays); }
  // A single that may be missing from the `accesses` below.
  void add(const Buffer& buffer) { buffers_.push_back(&buffer); }

  // Called when `scope` has all its other uses. `accesses` are those that Hazards has for it.
  void addSuspects(ResourceList& resources, UsageScope& scope, std::span<const Access> accesses);

  void clear() noexcept;
  size_t bytes() const;
  void shrink_to_fit();

 private:
  static constexpr size_t kMostCompared = 16;

  void compareGroups(ResourceList& resources, UsageScope& scope);
  void listSingles(const ResourceList& resources, const UsageScope& scope,
                   std::span<const Access> accesses);
  void lookUpSingles(ResourceList& resources, UsageScope& scope, const BindingArrays& arrays);
  void addToScope(ResourceList& resources, UsageScope& scope, const BindingArrays::Member& member);

  std::vector<const BindingArrays*> arrays_;
  std::vector<const Buffer*> buffers_;

  // The singles that are in some roster, each once, with those that are written first.
  std::vector<const Resource*> singles_;
  size_t writtenCount_ = 0;
  PointerMap usagesOfSingles_;
};

}  // namespace skua
