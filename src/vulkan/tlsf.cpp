#include "vulkan/tlsf.h"

#include <bit>

namespace skua::vk {

Tlsf::~Tlsf() {
  nodes_.splice(spareNodes_);
  while (const Node* node = nodes_.popFront()) delete node;
}

Tlsf::Range Tlsf::addRegion(void* region, uint32_t size, uint32_t taken) {
  reserveNodes();
  return take(takeNode(region, 0, size), taken);
}

void Tlsf::removeRegion(Id whole) {
  unlink(whole);
  recycleNode(whole);
  for (; spareCount_ > 0; --spareCount_) delete spareNodes_.popFront();
}

std::optional<Tlsf::Range> Tlsf::allocate(uint32_t size, uint32_t alignment) {
  const auto gapBefore = [&](Id id) { return -id->offset & (alignment - 1); };

  // The tightest fit is often aligned well enough. A range with room to spare always is.
  Id id = findFit(size);
  if (id != nullptr && id->size - size < gapBefore(id)) id = findFit(size + alignment - 1);
  if (id == nullptr) return std::nullopt;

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
  if (const Id after = id->after; after != nullptr && after->isFree) {
    unlink(after);
    absorbNext(id);
  }
  if (const Id before = id->before; before != nullptr && before->isFree) {
    unlink(before);
    absorbNext(before);
    id = before;
  }
  link(id);
  if (id->before != nullptr || id->after != nullptr) return std::nullopt;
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
  if (const Id head = bins_[own]; head != nullptr && head->size >= size) return head;

  uint32_t level = (own + 1) / kSubLevels;
  uint32_t bins = binMasks_[level] & (UINT32_MAX << (own + 1) % kSubLevels);
  if (bins == 0) {
    const uint32_t levels = levelMask_ & (UINT32_MAX << (level + 1));
    if (levels == 0) return nullptr;
    level = std::countr_zero(levels);
    bins = binMasks_[level];
  }
  return bins_[level * kSubLevels + std::countr_zero(bins)];
}

void Tlsf::link(Id id) {
  Node& node = *id;
  const uint32_t bin = binOf(node.size);
  node.isFree = true;
  node.previous = nullptr;
  node.next = bins_[bin];
  if (node.next != nullptr) node.next->previous = id;
  bins_[bin] = id;
  binMasks_[bin / kSubLevels] |= 1U << bin % kSubLevels;
  levelMask_ |= 1U << bin / kSubLevels;
}

void Tlsf::unlink(Id id) {
  Node& node = *id;
  node.isFree = false;
  if (node.next != nullptr) node.next->previous = node.previous;
  if (node.previous != nullptr) {
    node.previous->next = node.next;
    return;
  }
  const uint32_t bin = binOf(node.size);
  bins_[bin] = node.next;
  if (node.next != nullptr) return;
  binMasks_[bin / kSubLevels] &= ~(1U << bin % kSubLevels);
  if (binMasks_[bin / kSubLevels] == 0) levelMask_ &= ~(1U << bin / kSubLevels);
}

// Makes sure of the two nodes that one operation can need, so that it cannot throw half way.
void Tlsf::reserveNodes() {
  for (; spareCount_ < 2; ++spareCount_) spareNodes_.pushBack(*new Node);
}

Tlsf::Id Tlsf::takeNode(void* region, uint32_t offset, uint32_t size) {
  Node& node = *spareNodes_.popBack();
  --spareCount_;
  nodes_.pushBack(node);
  node.region = region;
  node.offset = offset;
  node.size = size;
  node.before = node.after = nullptr;
  node.isFree = false;
  return &node;
}

void Tlsf::recycleNode(Id id) {
  id->unlink();
  if (spareCount_ == kMaxSpareNodes) {
    delete id;
    return;
  }
  spareNodes_.pushBack(*id);
  ++spareCount_;
}

// Cuts an unlinked range down to `size`, and returns the rest, unlinked too.
Tlsf::Id Tlsf::split(Id id, uint32_t size) {
  Node& node = *id;
  const Id rest = takeNode(node.region, node.offset + size, node.size - size);
  rest->before = id;
  rest->after = node.after;
  if (node.after != nullptr) node.after->before = rest;
  node.after = rest;
  node.size = size;
  return rest;
}

// Both ranges are unlinked.
void Tlsf::absorbNext(Id id) {
  Node& node = *id;
  const Id absorbed = node.after;
  node.size += absorbed->size;
  node.after = absorbed->after;
  if (node.after != nullptr) node.after->before = id;
  recycleNode(absorbed);
}

// Allocates the start of an unlinked range, and frees the rest.
Tlsf::Range Tlsf::take(Id id, uint32_t size) {
  if (id->size > size) link(split(id, size));
  return {id, id->offset, id->region};
}

}  // namespace skua::vk
