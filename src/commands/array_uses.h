// The Tracker's part for binding arrays, whose elements it must not walk.
//
// A resource that is in no roster (device/roster.h) has nothing to do with any array, and most
// questions end there. For the rest:
//
//  - *Conflicts* are exact. array_scope.h finds them.
//  - *Hazards* are estimated. All arrays count as one resource, which has every member of every
//    roster in it. That may cost a barrier, but never drops one. Two scopes that use members only
//    by themselves are ordered as exactly as ever.
//  - *Contents* are needed from the start of the command buffer, which submit sees to. A member
//    that the command buffer itself discards gets its late clear. To find those, the discards since
//    a group's last use are looked up in its arrays, or else its members, whichever are fewer.

#pragma once

#include "commands/array_scope.h"
#include "commands/content_log.h"
#include "commands/hazards.h"
#include "commands/usage_scope.h"

namespace skua {

class ArrayUses {
 public:
  // The Tracker's other parts.
  struct Others {
    ResourceList& resources;
    UsageScope& scope;
    Hazards& hazards;
    ContentLog& contents;
  };

  // What a scope does to the memory of some elements.
  enum class Effect : uint8_t { None, Reads, Writes };

  // Whether a scope of the recording has had arrays. Until then only use() and discard() are
  // called.
  bool isActive() const { return knownRosters_ != 0; }

  void use(Others others, BindingArrays& arrays, Effect effect);
  // The open scope uses a buffer by itself, and may have no access to it that Hazards knows of.
  void useBeside(const UsageScope& scope, Buffer& buffer);
  void discard(const Texture& texture);
  // The open scope has the very same uses as the one before it.
  void repeatScope(const UsageScope& scope);

  // Adds to the usage scope the uses of elements that may be in conflict, once it has all others.
  void addSuspects(Others others);

  // For Hazards::readFirst(). Returns the lowest level that arrays allow for the read.
  Level readFirst(const Resource& resource);
  // Raises the open scope's level for the members that it accesses by themselves.
  void orderMembers(Hazards& hazards);
  void endScope(const UsageScope& scope, Level level);

  void reset() noexcept;
  size_t bytes() const;
  void shrink_to_fit();

 private:
  // The lowest levels at which something may be read, and written.
  struct NextLevels {
    void note(Level level, Effect effect);
    Level of(Effect effect) const;

    Level read = 0;
    Level write = 0;
  };

  void openScope(const UsageScope& scope);
  void learnOf(Others others, const BindingArrays& arrays);
  void clearDiscarded(Others others, TrackedArrays& tracked);

  // The rosters up to this number existed when the levels below began to be kept.
  uint64_t knownRosters_ = 0;
  NextLevels afterArrays_;   // For anything, because of what was done through arrays.
  NextLevels afterMembers_;  // For arrays, because of what was done to members by themselves.

  // A discard is listed only if its texture is in a roster by then. So the list may lack members of
  // the rosters past this number, which is Rosters::count() at the first discard.
  std::optional<uint64_t> rostersAtDiscard_;
  std::vector<const Texture*> discards_;

  // These describe the scope `scope_`.
  ScopeNumber scope_ = ScopeNumber::None;
  Effect effect_ = Effect::None;
  ArrayScope conflicts_;
  // And these the open scope.
  bool readsMembers_ = false;
  bool writesMembers_ = false;
};

}  // namespace skua
