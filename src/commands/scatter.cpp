#include "commands/scatter.h"

#include "device/device.h"

namespace skua {
namespace {

// In words, from the start of each binding.
struct ScatterRegion {
  uint32_t source;
  uint32_t destination;
  uint32_t count;
};

constexpr std::string_view kScatterSource = R"(
struct Region { source: u32, destination: u32, count: u32 }

@group(0) @binding(0) var<storage> regions: array<Region>;
@group(0) @binding(1) var<storage> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let region = regions[group.x];
  for (var i = lane; i < region.count; i += 64) {
    destination[region.destination + i] = source[region.source + i];
  }
}
)";

struct ScatterKernel final : DevicePart {
  static constexpr Kind kKind = Scattering;
  explicit ScatterKernel(Device& device) : kernel(device, kScatterSource, 3) {}

  OwnKernel kernel;
};

// The part of the buffer that holds one side of all the regions.
VkDescriptorBufferInfo covering(VkBuffer buffer, std::span<const VkBufferCopy> regions,
                                VkDeviceSize VkBufferCopy::*side) {
  uint64_t start = UINT64_MAX;
  uint64_t end = 0;
  for (const VkBufferCopy& region : regions) {
    start = std::min(start, region.*side);
    end = std::max(end, region.*side + region.size);
  }
  start -= start % OwnKernel::kBindingAlignment;
  return {buffer, start, end - start};
}

uint32_t inWords(uint64_t bytes) { return static_cast<uint32_t>(bytes / 4); }

}  // namespace

std::unique_ptr<Scatter> Scatter::create(Device& device, VkBuffer source, VkBuffer destination,
                                         std::span<const VkBufferCopy> regions) noexcept {
  std::unique_ptr<Scatter> scatter;
  const Result<> prepared = catchingOutOfMemory([&] {
    scatter.reset(new Scatter(kernelOf(device)));
    return scatter->prepare(device, source, destination, regions);
  });
  return prepared ? std::move(scatter) : nullptr;
}

OwnKernel& Scatter::kernelOf(Device& device) { return device.part<ScatterKernel>().kernel; }

Scatter::~Scatter() {
  if (set_.handle) {
    kernel_.freeSet(set_);
  }
}

Result<> Scatter::prepare(Device& device, VkBuffer source, VkBuffer destination,
                          std::span<const VkBufferCopy> regions) {
  const VkDescriptorBufferInfo from = covering(source, regions, &VkBufferCopy::srcOffset);
  const VkDescriptorBufferInfo to = covering(destination, regions, &VkBufferCopy::dstOffset);
  REQUIRE(std::max(from.range, to.range) <= OwnKernel::kLargestBinding,
          "the regions lie too far apart");

  const uint64_t tableSize = regions.size() * sizeof(ScatterRegion);
  TRY_ASSIGN(table_, Staging::create(device, tableSize));
  auto* row = reinterpret_cast<ScatterRegion*>(table_->data());
  for (const VkBufferCopy& region : regions) {
    *row++ = {inWords(region.srcOffset - from.offset), inWords(region.dstOffset - to.offset),
              inWords(region.size)};
  }
  const vk::BufferRange& table = table_->range();
  TRY(device.allocator().flush(table, 0, tableSize));

  const Descriptor buffers[] = {
      {.buffer = {table.buffer, table.offset, tableSize}}, {.buffer = from}, {.buffer = to}};
  TRY_ASSIGN(set_, kernel_.createSet(buffers));
  regionCount_ = static_cast<uint32_t>(regions.size());
  return {};
}

}  // namespace skua
