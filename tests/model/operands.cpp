#include "model/operands.h"

#include <algorithm>
#include "base/enums.h"
#include "model/steps.h"

namespace skua::test::model {
namespace {

const Case kMappedAtCreation("a buffer is mapped at creation");
const Case kViewReused("an older view is used");

constexpr size_t kMostViews = 6;
// How often to look among the existing resources for an operand that fits in the scope.
constexpr int kAttempts = 4;

template <typename Shape, typename Suits>
Shape shapeThat(Random& random, Shape (*randomShape)(Random&), Suits suits) {
  while (true) {
    if (const Shape shape = randomShape(random); suits(shape)) return shape;
  }
}

// The planes and mip levels of a texture that meet the need.
std::vector<std::pair<uint32_t, uint32_t>> levelsFor(const PartNeed& need,
                                                     const TextureShape& shape) {
  std::vector<std::pair<uint32_t, uint32_t>> levels;
  for (uint32_t plane = 0; shape.has(need.usage) && plane < shape.format->planes.size(); ++plane) {
    for (uint32_t mip = 0; mip < shape.mipCount; ++mip) {
      const WGPUExtent3D size = shape.sizeAt(mip);
      if (size.depthOrArrayLayers >= need.layerCount &&
          need.suits({shape, shape.format->planes[plane], size})) {
        levels.emplace_back(plane, mip);
      }
    }
  }
  return levels;
}

// Half of the time it includes the texture's latest layer and mip level, if the need allows.
Part choosePartOf(Random& random, const TexturePtr& texture, const PartNeed& need) {
  const bool staysNear = random.oneIn(2);
  auto levels = levelsFor(need, *texture);
  const auto isFar = [&](const auto& level) { return level.second != texture->latestMip; };
  if (staysNear && !std::all_of(levels.begin(), levels.end(), isFar)) std::erase_if(levels, isFar);
  const auto [plane, mip] = random.among(levels);

  const uint32_t total = texture->sizeAt(mip).depthOrArrayLayers;
  Range layers = random.rangeIn(total);
  if (need.layerCount != 0) layers = {random.between(0, total - need.layerCount), need.layerCount};
  if (staysNear && !layers.contains(texture->latestLayer)) {
    layers.first = std::min(texture->latestLayer, total - layers.count);
  }
  texture->latestMip = mip;
  texture->latestLayer = layers.first + random.below(layers.count);

  Range mips{mip, 1};
  if (need.manyMips) {
    mips.first = random.between(0, mip);
    mips.count = random.between(mip + 1, texture->mipCount) - mips.first;
  }
  return {texture, plane, mips, layers};
}

}  // namespace

Range chooseRange(Random& random, BufferModel& buffer, const SliceNeed& need) {
  const uint32_t most = std::min(need.mostSize, buffer.size);
  const Range latest = buffer.latestRange;
  const uint32_t wanted = random.among(
      {most, alignUp(latest.count, 4), 4 * random.between(1, 16), 4 * random.below(most / 4 + 1)});
  const uint32_t count = std::clamp(wanted, need.leastSize, most);
  const uint32_t room = buffer.size - count;
  // An offset that would be negative wraps around, and so ends up at the far end of the buffer.
  const uint32_t first =
      random.among({0U, latest.first, latest.end(), latest.end() - 4, latest.first - count,
                    latest.first - count + 4, random.between(0, room), random.between(0, room)});
  return buffer.latestRange = {std::min(first, room) / need.alignment * need.alignment, count};
}

Slice chooseSlice(World& world, Scope& scope, const SliceNeed& need) {
  const auto suits = [&](const BufferShape& shape) {
    return shape.has(need.usage) && shape.size >= need.leastSize &&
           need.holding != (shape.holdsCounts ? Holding::NoCounts : Holding::Counts);
  };
  Random& random = world.random;
  for (int attempt = 0; attempt < 8 * kAttempts && !world.arenas.empty(); ++attempt) {
    if (const BufferPtr arena = random.among(world.arenas); suits(*arena)) {
      Slice slice{arena, chooseRangeInTangle(random, arena->size, need)};
      if (scope.tryAdd({slice, need.access})) return slice;
    }
  }
  for (int attempt = 0;; ++attempt) {
    BufferPtr buffer = attempt < kAttempts ? chooseRecent(random, world.buffers, suits) : nullptr;
    if (!buffer) buffer = createBuffer(world, shapeThat(random, randomBufferShape, suits));
    Slice slice{buffer, chooseRange(random, *buffer, need)};
    if (scope.tryAdd({slice, need.access})) return slice;
  }
}

Part choosePart(World& world, Scope& scope, const PartNeed& need) {
  const auto suits = [&](const TextureShape& shape) { return !levelsFor(need, shape).empty(); };
  Random& random = world.random;
  for (int attempt = 0;; ++attempt) {
    TexturePtr texture =
        attempt < kAttempts ? chooseRecent(random, world.textures, suits) : nullptr;
    if (!texture) texture = createTexture(world, shapeThat(random, randomTextureShape, suits));
    Part part = choosePartOf(random, texture, need);
    if (scope.tryAdd({part, need.access})) return part;
  }
}

TextureView chooseView(World& world, const Part& part, WGPUTextureViewDimension dimension,
                       WGPUTextureAspect aspect) {
  const std::string description = format("{} view of {}, aspect {}", dimension, part, aspect);
  for (const ViewModel& kept : world.views) {
    if (kept.description == description && !world.random.oneIn(4)) {
      kViewReused.count();
      world.list("use the kept {}", description);
      return kept.handle;
    }
  }
  const Range layers = part.texture->is3D ? Range{0, 1} : part.layers;
  const WGPUTextureViewDescriptor desc{.dimension = dimension,
                                       .baseMipLevel = part.mips.first,
                                       .mipLevelCount = part.mips.count,
                                       .baseArrayLayer = layers.first,
                                       .arrayLayerCount = layers.count,
                                       .aspect = aspect};
  TextureView created = wgpuTextureCreateView(part.texture->handle, &desc);
  if (world.random.oneIn(4)) {
    world.list("keep a {}", description);
    world.views.push_back({description, created});
  }
  if (world.views.size() > kMostViews) {
    world.list("release the kept {}", world.views[0].description);
    world.views.erase(world.views.begin());
  }
  return created;
}

QuerySetPtr chooseQuerySet(World& world) {
  const auto any = [](const QuerySetModel&) { return true; };
  if (!world.querySets.empty() && !world.random.oneIn(16)) {
    return chooseRecent(world.random, world.querySets, any);
  }
  const auto set = world.querySets.emplace_back(std::make_shared<QuerySetModel>());
  const uint32_t count = world.random.between(1, 6);
  set->name = world.newName("q");
  set->sawSamples.resize(count);
  world.list("{} = {} occlusion queries", set->name, count);
  const WGPUQuerySetDescriptor desc{nullptr, view(set->name), WGPUQueryType_Occlusion, count};
  set->handle = wgpuDeviceCreateQuerySet(world.device, &desc);
  return set;
}

BufferPtr createBuffer(World& world, const BufferShape& shape) {
  const auto buffer = std::make_shared<BufferModel>(BufferModel{{world.newName("b")}, shape});
  world.buffers.push_back(buffer);
  buffer->bytes.resize(shape.size);
  const bool isMapped = world.random.oneIn(3);
  world.list("{} = buffer of {}{}", buffer->name, shape, isMapped ? ", mapped at creation" : "");
  const WGPUBufferDescriptor desc{nullptr, view(buffer->name), shape.usage, shape.size, isMapped};
  buffer->handle = wgpuDeviceCreateBuffer(world.device, &desc);

  if (isMapped) {
    kMappedAtCreation.count();
    buffer->mapping = Mapping{{0, shape.size}};
    if (!world.random.oneIn(4)) endMapping(world, buffer);
  } else if (shape.has(WGPUBufferUsage_CopyDst) && world.random.oneIn(2)) {
    writeBuffer(world, {buffer, {0, shape.size}});
  }
  return buffer;
}

TexturePtr createTexture(World& world, const TextureShape& shape) {
  const auto texture = std::make_shared<TextureModel>(TextureModel{{world.newName("t")}, shape});
  world.textures.push_back(texture);
  for (const Plane& plane : shape.format->planes) {
    std::vector<Bytes>& levels = texture->levels.emplace_back();
    for (uint32_t mip = 0; mip < shape.mipCount; ++mip) {
      const auto [width, height, layers] = shape.sizeAt(mip);
      levels.emplace_back(size_t{plane.texelBytes} * width * height * layers);
    }
  }
  world.list("{} = texture {}", texture->name, shape);
  const WGPUTextureDescriptor desc{
      .label = view(texture->name),
      .usage = shape.usage,
      .dimension = shape.is3D ? WGPUTextureDimension_3D : WGPUTextureDimension_2D,
      .size = shape.size,
      .format = shape.format->name,
      .mipLevelCount = shape.mipCount,
      .sampleCount = shape.sampleCount};
  texture->handle = wgpuDeviceCreateTexture(world.device, &desc);

  if (shape.has(WGPUTextureUsage_CopyDst) && shape.format->isColor() && world.random.oneIn(2)) {
    writeTexture(world, {texture, 0, {0, 1}, {0, shape.size.depthOrArrayLayers}});
  }
  return texture;
}

}  // namespace skua::test::model
