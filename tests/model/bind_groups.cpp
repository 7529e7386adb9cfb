#include "model/bind_groups.h"

#include "model/operands.h"

namespace skua::test::model {
namespace {

const Case kKept("a bind group stays set");
const Case kMoved("a bind group is set again at another offset");
const Case kReused("an older bind group is set");
const Case kShortLived("a bind group is released as soon as it is set");

constexpr uint32_t kMostBindingBytes = 8 << 10;
constexpr size_t kMostGroups = 12;

// What the layout allows, whatever the shader does.
Access accessOf(const Port& port) {
  const WGPUStorageTextureAccess storage = port.layout.storageTexture.access;
  const bool writes = port.layout.buffer.type == WGPUBufferBindingType_Storage ||
                      (storage && storage != WGPUStorageTextureAccess_ReadOnly);
  return writes ? Access::Write : Access::Read;
}

Slice sliceOf(const BoundGroup& bound) {
  Slice slice = bound.group->slice;
  slice.range.first += bound.dynamicOffset;
  return slice;
}

Claim claimOf(const BoundGroup& bound) {
  const GroupModel& group = *bound.group;
  const Access access = accessOf(*group.port);
  return group.slice.buffer ? Claim(sliceOf(bound), access) : Claim(group.part, access);
}

SliceNeed sliceNeedOf(const Port& port) {
  SliceNeed need{.usage = WGPUBufferUsage_Storage,
                 .access = accessOf(port),
                 .mostSize = kMostBindingBytes,
                 .alignment = kAlignment};
  if (port.layout.buffer.type == WGPUBufferBindingType_Uniform) {
    need.usage = WGPUBufferUsage_Uniform;
    need.leastSize = need.mostSize = kSaltBytes;
  } else if (need.access == Access::Write) {
    need.holding = port.storesCounts ? Holding::Counts : Holding::NoCounts;
  }
  return need;
}

PartNeed partNeedOf(const Port& port) {
  const WGPUTextureBindingLayout& sampled = port.layout.texture;
  const WGPUStorageTextureBindingLayout& storage = port.layout.storageTexture;
  const auto dimension = storage.access ? storage.viewDimension : sampled.viewDimension;
  const auto suits = [=](const Candidate& candidate) {
    return candidate.texture.is3D == (dimension == WGPUTextureViewDimension_3D) &&
           (storage.access ? candidate.texture.format->name == storage.format
                           : candidate.plane.sampleType == sampled.sampleType);
  };
  return {
      .usage = storage.access ? WGPUTextureUsage_StorageBinding : WGPUTextureUsage_TextureBinding,
      .access = accessOf(port),
      .suits = suits,
      .manyMips = !storage.access};
}

BoundGroup createGroup(World& world, Scope& scope, const Port& port) {
  BoundGroup bound{std::make_shared<GroupModel>(GroupModel{.port = &port})};
  GroupModel& group = *bound.group;
  WGPUBindGroupEntry entry{};
  TextureView textureView;
  if (port.layout.buffer.type) {
    group.slice = chooseSlice(world, scope, sliceNeedOf(port));
    Range& range = group.slice.range;
    if (port.layout.buffer.hasDynamicOffset) {
      bound.dynamicOffset = kAlignment * world.random.between(0, range.first / kAlignment);
      range.first -= bound.dynamicOffset;
    }
    entry = {.buffer = group.slice.buffer->handle, .offset = range.first, .size = range.count};
  } else {
    Part& part = group.part = choosePart(world, scope, partNeedOf(port));
    const bool is3D = part.texture->is3D;
    if (is3D) part.layers = {0, part.texture->sizeAt(part.mips.first).depthOrArrayLayers};
    entry.textureView = textureView = chooseView(
        world, part, is3D ? WGPUTextureViewDimension_3D : WGPUTextureViewDimension_2DArray,
        part.plane().aspect);
  }
  entry.binding = world.pipelines.isInArray(port) ? Pipelines::kElement : 0;
  group.name = world.newName("g");
  world.list("{} = bind group of {}", group.name,
             group.slice.buffer ? toText(group.slice) : toText(group.part));
  const WGPUBindGroupDescriptor desc{nullptr, view(group.name), world.pipelines.layout(port), 1,
                                     &entry};
  group.handle = wgpuDeviceCreateBindGroup(world.device, &desc);
  return bound;
}

// The group at a random offset, or nothing if that does not fit in the scope.
BoundGroup tryGroup(Random& random, Scope& scope, const GroupPtr& group) {
  if (!group || !group->handle) return {};
  BoundGroup bound{group};
  if (group->port->layout.buffer.hasDynamicOffset) {
    const uint32_t room = group->slice.buffer->size - group->slice.range.end();
    bound.dynamicOffset = kAlignment * random.between(0, std::min(room / kAlignment, 4U));
  }
  const Claim claim = claimOf(bound);
  return !claim.resource->isDestroyed && scope.tryAdd(claim) ? bound : BoundGroup{};
}

void setGroup(World& world, const GroupSetter& setter, uint32_t index, const BoundGroup& bound) {
  const bool hasOffset = bound.group->port->layout.buffer.hasDynamicOffset;
  world.list("{}: setBindGroup {} to {}{}", setter.encoderName, index, bound.group->name,
             hasOffset ? format(", which gives {}", sliceOf(bound)) : "");
  setter.call(index, bound.group->handle, hasOffset, &bound.dynamicOffset);
  setter.bindings.groups[index] = bound;
}

void changeGroup(World& world, const GroupSetter& setter, uint32_t index, const Port& port) {
  Random& random = world.random;
  const BoundGroup current = setter.bindings.groups[index];
  const auto suits = [&](const GroupModel& group) { return group.port == &port; };
  if (current.group && suits(*current.group) && random.oneIn(2)) {
    if (const BoundGroup moved = tryGroup(random, setter.scope, current.group); moved.group) {
      if (moved.dynamicOffset != current.dynamicOffset) kMoved.count();
      return setGroup(world, setter, index, moved);
    }
  }
  if (random.oneIn(3)) {
    const GroupPtr older = chooseRecent(random, world.groups, suits);
    if (const BoundGroup reused = tryGroup(random, setter.scope, older); reused.group) {
      kReused.count();
      return setGroup(world, setter, index, reused);
    }
  }
  const BoundGroup created = createGroup(world, setter.scope, port);
  setGroup(world, setter, index, created);
  if (random.oneIn(2)) {
    kShortLived.count();
    world.list("release {}", created.group->name);
    created.group->handle.reset();
    return;
  }
  world.groups.push_back(created.group);
  if (world.groups.size() > kMostGroups) {
    world.list("release {}", world.groups[0]->name);
    world.groups[0]->handle.reset();
    world.groups.erase(world.groups.begin());
  }
}

}  // namespace

Cells bind(World& world, const GroupSetter& setter, uint32_t index, const Port& port,
           bool prefersKeeping) {
  const BoundGroup& bound = setter.bindings.groups[index];
  const bool mayStay = bound.group && bound.group->port == &port;
  if (mayStay && (prefersKeeping || world.random.oneIn(2)) && setter.scope.tryAdd(claimOf(bound))) {
    kKept.count();
  } else {
    changeGroup(world, setter, index, port);
  }
  return bound.group->slice.buffer ? Cells(sliceOf(bound)) : Cells(bound.group->part);
}

}  // namespace skua::test::model
