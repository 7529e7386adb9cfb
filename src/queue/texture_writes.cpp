#include "queue/texture_writes.h"

#include <algorithm>
#include <tuple>

#include "commands/copy_rules.h"
#include "device/device.h"

namespace skua {
namespace {

auto groupOf(const TextureWrite& write) {
  const VkImageSubresourceLayers& part = write.copy.imageSubresource;
  return std::tuple(reinterpret_cast<uintptr_t>(write.texture), part.aspectMask, part.mipLevel);
}

template <typename Key>
void sortStably(std::span<TextureWrite> writes, Key key) {
  const auto isBefore = [&](const TextureWrite& a, const TextureWrite& b) {
    return key(a) < key(b);
  };
  if (!std::is_sorted(writes.begin(), writes.end(), isBefore)) {
    std::stable_sort(writes.begin(), writes.end(), isBefore);
  }
}

// Sorts the writes of a group into rounds, and returns those that are not covered by later ones.
std::span<TextureWrite> sortIntoRounds(std::span<TextureWrite> writes) {
  std::vector<TexelBox> boxes;
  boxes.reserve(writes.size());
  for (const TextureWrite& write : writes) {
    boxes.push_back(write.box());
  }
  const std::vector<uint32_t> rounds = assignRounds(boxes);
  for (size_t i = 0; i < writes.size(); ++i) {
    writes[i].round = rounds[i];
  }
  sortStably(writes, [](const TextureWrite& write) {
    return std::pair(write.round, reinterpret_cast<uintptr_t>(write.source));
  });
  return writes.first(writes.size() - std::count(rounds.begin(), rounds.end(), kCoveredWrite));
}

}  // namespace

uint64_t TextureWrites::bytes() const {
  uint64_t bytes = 0;
  for (const TextureWrite& write : writes_) {
    bytes += bytesOfCopy(*write.texture, write.copy);
  }
  return bytes;
}

Activities TextureWrites::plan() {
  sortStably(writes_, groupOf);
  Activities activities = 0;
  for (auto first = writes_.begin(), last = first; first != writes_.end(); first = last) {
    last = std::find_if(first, writes_.end(),
                        [&](const TextureWrite& each) { return groupOf(each) != groupOf(*first); });
    addGroup({first, last});
    activities |= groups_.back().patch ? kDispatches : 0;
  }
  return activities;
}

void TextureWrites::addGroup(std::span<TextureWrite> writes) {
  if (writes.size() > 1) {
    writes = sortIntoRounds(writes);
  }
  Subresources all = subresourcesOf(writes.front().copy);
  uint32_t endLayer = 0;
  for (const TextureWrite& write : writes) {
    const VkImageSubresourceLayers& part = write.copy.imageSubresource;
    all.baseArrayLayer = std::min(all.baseArrayLayer, part.baseArrayLayer);
    endLayer = std::max(endLayer, part.baseArrayLayer + part.layerCount);
  }
  all.layerCount = endLayer - all.baseArrayLayer;
  groups_.push_back({writes, all, Patch::createIfQuicker(writes)});
}

void TextureWrites::record(VkCommandBuffer commands, Barriers& barriers, bool isDependent) const {
  // The two aspects of a depth-stencil texel may share their memory, so each gets its own scope.
  const auto needsOwnScope = [](const Group& group) {
    return group.patch || !group.texture().format().isColor();
  };
  for (std::span<const Group> left = groups_; !left.empty();) {
    const std::span<const Group> scope = takeScope(left, needsOwnScope);
    if (scope.front().patch) {
      scope.front().patch->record(commands, barriers);
      continue;
    }
    for (const Group& group : scope) {
      barriers.require(group.texture(), group.image(), group.subresources, kCopyDestination);
    }
    barriers.enterScope(std::exchange(isDependent, false) || needsOwnScope(scope.front()));
    for (const Group& group : scope) {
      recordCopies(commands, barriers, group);
    }
  }
}

void TextureWrites::recordCopies(VkCommandBuffer commands, Barriers& barriers, const Group& group) {
  const vk::DeviceFunctions& fn = group.texture().device().vulkan().fn;
  const VkImageLayout layout = group.texture().layoutFor(kCopyDestination);
  SmallVector<VkBufferImageCopy, 16> regions;
  for (const TextureWrite& write : group.writes) {
    regions.push_back(write.copy);
    const TextureWrite* next = &write == &group.writes.back() ? nullptr : &write + 1;
    if (next && next->round == write.round && next->source == write.source) {
      continue;
    }
    fn.CmdCopyBufferToImage(commands, write.source, write.image, layout, regions.size(),
                            regions.data());
    regions.clear();
    if (next && next->round != write.round) {
      barriers.wait();
    }
  }
}

}  // namespace skua
