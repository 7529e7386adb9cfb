// The steps that compare the GPU's contents with the model's.
//
// Reading back waits for the GPU, flushes the pending writes and clears what is undefined, all of
// which can hide a fault. So checks are rare and look at a few resources, until the program ends.
// What cannot be copied or mapped shows only through the shaders that read it.

#include <cstring>

#include "model/operands.h"
#include "model/steps.h"
#include "support/gpu.h"

namespace skua::test::model {
namespace {

// The bytes from `offset` on, as many as a line has room for.
std::string hexText(const uint8_t* bytes, size_t size, size_t offset) {
  std::string text;
  for (size_t i = offset; i < std::min(size, offset + 16); ++i) text += format(" {:02x}", bytes[i]);
  return text;
}

// Rows are padded, and the padding must stay zero.
Snapshot copyLevel(const Gpu& gpu, WGPUCommandEncoder encoder, const Part& part) {
  const WGPUExtent3D size = part.size();
  const uint32_t texelBytes = part.plane().texelBytes;
  const uint32_t rowBytes = size.width * texelBytes;
  const uint32_t stride = alignUp(rowBytes);
  const size_t rowCount = size_t{size.height} * size.depthOrArrayLayers;
  const auto describePlace = [=](size_t offset) {
    return format("x {}, y {}, layer {}", offset % stride / texelBytes,
                  offset / stride % size.height, offset / stride / size.height);
  };
  Snapshot snapshot{toText(part), gpu.createBuffer(rowCount * stride, Gpu::kReadback),
                    Bytes(rowCount * stride), describePlace};
  for (size_t row = 0; row < rowCount; ++row) {
    std::memcpy(&snapshot.expected[row * stride], &part.bytes()[row * rowBytes], rowBytes);
  }
  const WGPUTexelCopyTextureInfo source{
      part.texture->handle, part.mips.first, {}, part.plane().aspect};
  const WGPUTexelCopyBufferInfo destination{{0, stride, size.height}, snapshot.readback};
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &size);
  return snapshot;
}

void compareSnapshots(World& world) {
  world.list("wait for and compare {} snapshots", world.snapshots.size());
  for (const Snapshot& snapshot : std::exchange(world.snapshots, {})) {
    const size_t size = snapshot.expected.size();
    world.wait(wgpuBufferMapAsync(snapshot.readback, WGPUMapMode_Read, 0, size,
                                  {nullptr, WGPUCallbackMode_WaitAnyOnly}));
    compare(snapshot.name, snapshot.expected,
            wgpuBufferGetConstMappedRange(snapshot.readback, 0, size), snapshot.describePlace);
  }
}

template <auto kList>
bool takeSomeSnapshot(World& world) {
  const auto any = [](const Resource&) { return true; };
  const auto resource = chooseRecent(world.random, world.*kList, any);
  if (resource) takeSnapshot(world, resource);
  return resource != nullptr;
}

bool compareSomeSnapshots(World& world) {
  if (world.snapshots.empty()) return false;
  compareSnapshots(world);
  return true;
}

bool checkEverythingNow(World& world) {
  if (!world.random.oneIn(4)) return false;
  checkEverything(world);
  return true;
}

const Step kSteps[] = {
    {"a snapshot of a buffer", Place::Queue, 3, takeSomeSnapshot<&World::buffers>},
    {"a snapshot of a texture", Place::Queue, 3, takeSomeSnapshot<&World::textures>},
    {"snapshots are compared", Place::Queue, 1, compareSomeSnapshots},
    {"everything is compared", Place::Queue, 1, checkEverythingNow},
};

}  // namespace

void compare(std::string_view name, std::span<const uint8_t> expected, const void* actual,
             const std::function<std::string(size_t offset)>& describePlace) {
  ASSERT_NE(actual, nullptr) << name << " could not be mapped";
  const auto* bytes = static_cast<const uint8_t*>(actual);
  if (std::memcmp(expected.data(), bytes, expected.size()) == 0) return;
  const size_t offset = std::mismatch(expected.begin(), expected.end(), bytes).second - bytes;
  ADD_FAILURE() << name << " differs from the model at " << describePlace(offset)
                << "\n  the model has" << hexText(expected.data(), expected.size(), offset)
                << "\n  the GPU has  " << hexText(bytes, expected.size(), offset);
}

void takeSnapshot(World& world, const BufferPtr& buffer) {
  if (buffer->has(WGPUBufferUsage_MapRead)) return checkByMapping(world, buffer);
  if (!buffer->has(WGPUBufferUsage_CopySrc)) return;
  endMapping(world, buffer);
  const Gpu& gpu = world.pipelines.gpu();
  const std::string name = format("snapshot {} of {}", ++world.snapshotCount, buffer->name);
  world.list("submit {}", name);
  const Buffer readback = gpu.createBuffer(buffer->size, Gpu::kReadback);
  const CommandEncoder encoder = gpu.createEncoder();
  wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer->handle, 0, readback, 0, buffer->size);
  gpu.submit(encoder);
  world.snapshots.push_back(
      {name, readback, buffer->bytes, [](size_t offset) { return format("byte {}", offset); }});
}

void takeSnapshot(World& world, const TexturePtr& texture) {
  if (!texture->has(WGPUTextureUsage_CopySrc)) return;
  const Gpu& gpu = world.pipelines.gpu();
  const std::string name = format("snapshot {} of ", ++world.snapshotCount);
  world.list("submit {}{}", name, texture->name);
  const CommandEncoder encoder = gpu.createEncoder();
  for (uint32_t plane = 0; plane < texture->levels.size(); ++plane) {
    for (uint32_t mip = 0; mip < texture->mipCount; ++mip) {
      const Part part{texture, plane, {mip, 1}, {0, texture->sizeAt(mip).depthOrArrayLayers}};
      if (!(part.plane().linearCopies & WGPUTextureUsage_CopySrc)) continue;
      world.snapshots.push_back(copyLevel(gpu, encoder, part));
      world.snapshots.back().name.insert(0, name);
    }
  }
  gpu.submit(encoder);
}

void checkEverything(World& world) {
  for (const BufferPtr& buffer : world.buffers) takeSnapshot(world, buffer);
  for (const TexturePtr& texture : world.textures) takeSnapshot(world, texture);
  compareSnapshots(world);
}

void checkUnnoticed(World& world) {
  std::vector<Snapshot> programsOwn = std::exchange(world.snapshots, {});
  for (const BufferPtr& buffer : world.buffers) {
    if (!buffer->mapping && !buffer->has(WGPUBufferUsage_MapRead)) takeSnapshot(world, buffer);
  }
  for (const TexturePtr& texture : world.textures) takeSnapshot(world, texture);
  compareSnapshots(world);
  world.snapshots = std::move(programsOwn);
}

std::span<const Step> checkSteps() { return kSteps; }

}  // namespace skua::test::model
