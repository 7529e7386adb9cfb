#include "vulkan/tlsf.h"

#include <bit>

namespace skua::vk {

Tlsf::Tlsf() { bins_.fill(kNone); }

Tlsf::Range Tlsf::addRegion(void* region, uint32_t size, uint32_t taken) {
  reserveNodes();
  const Id id = takeNode();
  nodes_[id] = {.region = region, .size = size};
  return take(id, taken);
}

void Tlsf::removeRegion(Id whole) {
  unlink(whole);
  recycleNode(whole);
}

std::optional<Tlsf::Range> Tlsf::allocate(uint32_t size, uint32_t alignment) {
  const auto gapBefore = [&](Id id) { return -nodes_[id].offset & (alignment - 1); };

  // The tightest fit is often aligned well enough. A range with room to spare always is.
  Id id = findFit(size);
  if (id != kNone && nodes_[id].size - size < gapBefore(id)) id = findFit(size + alignment - 1);
  if (id == kNone) return std::nullopt;

  reserveNodes();
  unlink(id);
  if (const uint32_t gap = gapBefore(id); gap != 0) {
    const Id rest = split(id, gap);
    link(id);
    id = rest;
  }
  return take(id, size);
}

std::optional<Tlsf::Id> Tlsf::free(Id id) {
  if (const Id after = nodes_[id].after; after != kNone && nodes_[after].isFree) {
    unlink(after);
    absorbNext(id);
  }
  if (const Id before = nodes_[id].before; before != kNone && nodes_[before].isFree) {
    unlink(before);
    absorbNext(before);
    id = before;
  }
  link(id);
  if (nodes_[id].before != kNone || nodes_[id].after != kNone) return std::nullopt;
  return id;
}

// Small sizes have a bin each. Above those, each power of two is cut into kSubLevels bins.
uint32_t Tlsf::binOf(uint32_t size) {
  if (size < kSubLevels) return size;
  const uint32_t shift = std::bit_width(size) - 1 - kSubLevelBits;
  return shift * kSubLevels + (size >> shift);
}

// A free range of at least `size`, from the first bin in which all are that large.
Tlsf::Id Tlsf::findFit(uint32_t size) const {
  // The size's own bin may hold smaller ranges too, but its head is most likely the range that a
  // request of the same size has just freed.
  const uint32_t own = binOf(size);
  if (const Id head = bins_[own]; head != kNone && nodes_[head].size >= size) return head;

  uint32_t level = (own + 1) / kSubLevels;
  uint32_t bins = binMasks_[level] & (UINT32_MAX << (own + 1) % kSubLevels);
  if (bins == 0) {
    const uint32_t levels = levelMask_ & (UINT32_MAX << (level + 1));
    if (levels == 0) return kNone;
    level = std::countr_zero(levels);
    bins = binMasks_[level];
  }
  return bins_[level * kSubLevels + std::countr_zero(bins)];
}

void Tlsf::link(Id id) {
  Node& node = nodes_[id];
  const uint32_t bin = binOf(node.size);
  node.isFree = true;
  node.previous = kNone;
  node.next = bins_[bin];
  if (node.next != kNone) nodes_[node.next].previous = id;
  bins_[bin] = id;
  binMasks_[bin / kSubLevels] |= 1U << bin % kSubLevels;
  levelMask_ |= 1U << bin / kSubLevels;
}

void Tlsf::unlink(Id id) {
  Node& node = nodes_[id];
  node.isFree = false;
  if (node.next != kNone) nodes_[node.next].previous = node.previous;
  if (node.previous != kNone) {
    nodes_[node.previous].next = node.next;
    return;
  }
  const uint32_t bin = binOf(node.size);
  bins_[bin] = node.next;
  if (node.next != kNone) return;
  binMasks_[bin / kSubLevels] &= ~(1U << bin % kSubLevels);
  if (binMasks_[bin / kSubLevels] == 0) levelMask_ &= ~(1U << bin / kSubLevels);
}

// Makes sure of the two nodes that one operation can need, so that it cannot throw half way.
void Tlsf::reserveNodes() {
  while (spareNodes_ == kNone || nodes_[spareNodes_].next == kNone) {
    nodes_.emplace_back();
    recycleNode(static_cast<Id>(nodes_.size() - 1));
  }
}

Tlsf::Id Tlsf::takeNode() {
  const Id id = spareNodes_;
  spareNodes_ = nodes_[id].next;
  return id;
}

void Tlsf::recycleNode(Id id) {
  nodes_[id].next = spareNodes_;
  spareNodes_ = id;
}

// Cuts an unlinked range down to `size`, and returns the rest, unlinked too.
Tlsf::Id Tlsf::split(Id id, uint32_t size) {
  const Id rest = takeNode();
  Node& node = nodes_[id];
  nodes_[rest] = {.region = node.region,
                  .offset = node.offset + size,
                  .size = node.size - size,
                  .before = id,
                  .after = node.after};
  if (node.after != kNone) nodes_[node.after].before = rest;
  node.after = rest;
  node.size = size;
  return rest;
}

// Both ranges are unlinked.
void Tlsf::absorbNext(Id id) {
  Node& node = nodes_[id];
  const Id absorbed = node.after;
  node.size += nodes_[absorbed].size;
  node.after = nodes_[absorbed].after;
  if (node.after != kNone) nodes_[node.after].before = id;
  recycleNode(absorbed);
}

// Allocates the start of an unlinked range, and frees the rest.
Tlsf::Range Tlsf::take(Id id, uint32_t size) {
  if (nodes_[id].size > size) link(split(id, size));
  return {id, nodes_[id].offset, nodes_[id].region};
}

}  // namespace skua::vk
