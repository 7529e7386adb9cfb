#include "commands/content_log.h"

#include "resources/texture.h"

namespace skua {

void ContentLog::discard(TrackedTexture& texture, const TexturePart& part) {
  uint32_t& set = texture.contents.discardedSet;
  if (set == ContentRecord::kNone) {
    discardedSets_.emplace_back(texture.resource->whole());
    set = static_cast<uint32_t>(discardedSets_.size() - 1);
  }
  discardedSets_[set].insert(part.subresources);
  addEvent(texture, part, Contents::Discarded);
}

// Takes `part` out of the texture's discarded set. If its contents are needed, those of its
// subresources that were in the set get late clears.
void ContentLog::redefine(TrackedTexture& texture, const TexturePart& part, Contents contents) {
  SubresourceSet& discarded = discardedSets_[texture.contents.discardedSet];
  if (contents == Contents::Needed) {
    std::vector<Subresources> runs;
    discarded.list(part.subresources, runs);
    for (const Subresources& run : runs) {
      lateClears_.push_back({part.texture, run});
      addEvent(texture, lateClears_.back(), Contents::Overwritten);
    }
  }
  discarded.erase(part.subresources);
}

void ContentLog::reset() noexcept {
  events_.clear();
  discardedSets_.clear();
  lateClears_.clear();
  countedClears_ = 0;
}

size_t ContentLog::bytes() const {
  return events().size_bytes() + std::span(discardedSets_).size_bytes() + lateClears().size_bytes();
}

void ContentLog::shrink_to_fit() {
  events_.shrink_to_fit();
  discardedSets_.shrink_to_fit();
  lateClears_.shrink_to_fit();
}

}  // namespace skua
