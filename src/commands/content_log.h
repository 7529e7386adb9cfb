// The Tracker's part for texture contents. A subresource that has never been written, or that has
// been discarded, must read as zero (WebGPU, "Uninitialized data" and "Load & Store Operations").
//
// An encoder cannot know what a texture will hold when its commands run. So it logs *events*: which
// subresources a command needs, overwrites or discards. Submit goes through them in order, and
// clears what is needed and undefined before the command buffer starts.
//
// That comes too early for subresources that the command buffer itself discards and then needs.
// Each of those gets a *late clear*, which the translator records just before the scope that needs
// it.
//
// Every texture that a scope uses has at least one event, which is how submit learns that the image
// needs its first layout.

#pragma once

#include <utility>

#include "commands/tracked.h"
#include "resources/subresource_set.h"

namespace skua {

// What a use does to the contents of a texture's subresources.
enum class Contents : uint8_t { Needed, Overwritten, Discarded };

class ContentLog {
 public:
  struct Event : TexturePart {
    Contents contents;
  };

  // The open scope needs or overwrites `part`, which is of `texture`.
  void use(TrackedTexture& texture, const TexturePart& part, Contents contents) {
    SKUA_CHECK(contents != Contents::Discarded);
    if (texture.contents.discardedSet != ContentRecord::kNone) {
      redefine(texture, part, contents);
    }
    if (!isDefinedByLastEvent(texture, part)) {
      addEvent(texture, part, contents);
    }
  }

  void discard(TrackedTexture& texture, const TexturePart& part);

  bool hasNewLateClears() const { return lateClears_.size() != countedClears_; }
  // How many late clears have been added since the last call.
  uint32_t takeNewClearCount() {
    return static_cast<uint32_t>(lateClears_.size() -
                                 std::exchange(countedClears_, lateClears_.size()));
  }

  std::span<const Event> events() const { return events_; }
  // In the order of their scopes.
  std::span<const TexturePart> lateClears() const { return lateClears_; }

  void reset() noexcept;
  size_t bytes() const;
  void shrink_to_fit();

 private:
  // Whether the texture's last event needs or overwrites this very part. Another use of the part
  // then tells submit nothing new.
  bool isDefinedByLastEvent(const TrackedTexture& texture, const TexturePart& part) const {
    const uint32_t last = texture.contents.lastEvent;
    return last != ContentRecord::kNone && events_[last].contents != Contents::Discarded &&
           equal(events_[last].subresources, part.subresources);
  }

  void addEvent(TrackedTexture& texture, const TexturePart& part, Contents contents) {
    events_.push_back({part, contents});
    texture.contents.lastEvent = static_cast<uint32_t>(events_.size() - 1);
  }

  void redefine(TrackedTexture& texture, const TexturePart& part, Contents contents);

  std::vector<Event> events_;
  // One for each texture that has had a discard: what is discarded, and has not been used since.
  std::vector<SubresourceSet> discardedSets_;
  std::vector<TexturePart> lateClears_;
  size_t countedClears_ = 0;
};

}  // namespace skua
