// How steps come by their operands. A step says what it needs, and gets an object that suits: most
// often one that was used a moment ago, since hazards lie there, and a new one if there is none.
// The operand is added to the step's scope, and conflicts with nothing that was in it.

#pragma once

#include <algorithm>
#include "model/world.h"

namespace skua::test::model {

// The default of both minimum offset alignments, and that of bytesPerRow.
constexpr uint32_t kAlignment = 256;

constexpr uint32_t alignUp(uint32_t value, uint32_t alignment = kAlignment) {
  return (value + alignment - 1) / alignment * alignment;
}

// One of the objects that suit, or null. It becomes the last of its list.
template <typename T, typename Suits>
std::shared_ptr<T> chooseRecent(Random& random, std::vector<std::shared_ptr<T>>& list,
                                Suits suits) {
  std::vector<size_t> places;
  for (size_t i = list.size(); i-- > 0;) {
    if (suits(*list[i])) places.push_back(i);
  }
  if (places.empty()) return nullptr;
  const size_t reach = random.among<size_t>({1, 3, places.size()});
  const auto chosen = list.begin() + places[random.below(std::min(reach, places.size()))];
  std::rotate(chosen, chosen + 1, list.end());
  return list.back();
}

enum class Holding { Anything, Counts, NoCounts };

struct SliceNeed {
  WGPUBufferUsage usage;
  Access access;
  Holding holding = Holding::Anything;
  uint32_t leastSize = 4;  // The size is one of these two, or a multiple of 4 between them.
  uint32_t mostSize = 64 << 10;
  uint32_t alignment = 4;  // Of the offset.
};

Slice chooseSlice(World& world, Scope& scope, const SliceNeed& need);
// A range that is often the same as the buffer's latest, or touches it, or overlaps it by one word.
Range chooseRange(Random& random, BufferModel& buffer, const SliceNeed& need);
// A short range that starts or ends near a multiple of kAlignment.
Range chooseRangeInTangle(Random& random, uint32_t bufferSize, const SliceNeed& need);

// One plane of one mip level, of a texture that may not exist yet.
struct Candidate {
  const TextureShape& texture;
  const Plane& plane;
  WGPUExtent3D size;
};

struct PartNeed {
  WGPUTextureUsage usage;
  Access access;
  std::function<bool(const Candidate&)> suits;
  uint32_t layerCount = 0;  // With 0, any.
  bool manyMips = false;
};

Part choosePart(World& world, Scope& scope, const PartNeed& need);
// Most views are new, and are released with the handle that this returns.
TextureView chooseView(World& world, const Part& part, WGPUTextureViewDimension dimension,
                       WGPUTextureAspect aspect);

QuerySetPtr chooseQuerySet(World& world);

// These add to the world's lists. Some new resources get contents, and the others must read as 0.
BufferPtr createBuffer(World& world, const BufferShape& shape);
TexturePtr createTexture(World& world, const TextureShape& shape);

}  // namespace skua::test::model
