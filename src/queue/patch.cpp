#include "queue/patch.h"

#include <cstring>

#include "commands/copy_rules.h"
#include "device/device.h"

namespace skua {
namespace {

// A patch is quicker than copies if each of its dispatches stands for this many writes...
constexpr size_t kFewestWritesPerDispatch = 32;
// ...and the box has at most this many bytes for each write.
constexpr uint64_t kBoxBytesPerWrite = 128 << 10;
constexpr uint64_t kLargestBox = 64 << 20;

// A box may be thousands of times as large as its writes, so the cap on staging memory does not
// limit those that wait for a busy GPU. This does.
constexpr uint64_t kMostScratchBytes = 4 * kLargestBox;

// A write is cut into bands of rows of about this size, and each band is one workgroup's job.
constexpr uint32_t kBandBytes = 8 << 10;
constexpr size_t kMostBands = 65'535;

// In bytes, from the start of each binding.
struct Band {
  uint32_t source;
  uint32_t destination;
  uint32_t rowBytes;
  uint32_t rowCount;
};

// A row may start and end inside a word, whose other bytes another workgroup may be writing.
constexpr std::string_view kPatchSource = R"(
struct Band { source: u32, destination: u32, rowBytes: u32, rowCount: u32 }
struct Job { firstBand: u32, wordsPerRow: u32 }

var<immediate> job: Job;
@group(0) @binding(0) var<storage> bands: array<Band>;
@group(0) @binding(1) var<storage> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<atomic<u32>>;

// The `count` bytes at `start`, in the low end of a word.
fn load(start: u32, count: u32) -> u32 {
  let skipped = start % 4;
  var word = source[start / 4] >> (8 * skipped);
  if (skipped + count > 4) {
    word |= source[start / 4 + 1] << (32 - 8 * skipped);
  }
  return word;
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let band = bands[job.firstBand + group.x];
  let rowStart = band.destination % 4;
  let rowEnd = rowStart + band.rowBytes;
  let rowWords = (rowEnd + 3) / 4;
  for (var i = lane; i < rowWords * band.rowCount; i += 128) {
    let row = i / rowWords;
    let column = i % rowWords;
    let start = max(4 * column, rowStart);
    let count = min(4 * column + 4, rowEnd) - start;
    let bytes = load(band.source + row * band.rowBytes + start - rowStart, count);
    let word = &destination[band.destination / 4 + row * job.wordsPerRow + column];
    if (count == 4) {
      atomicStore(word, bytes);
    } else {
      let shift = 8 * (start % 4);
      let mask = ((1u << (8 * count)) - 1) << shift;
      atomicAnd(word, ~mask);
      atomicOr(word, (bytes << shift) & mask);
    }
  }
}
)";

struct PatchKernel final : DevicePart {
  static constexpr Kind kKind = Patching;
  explicit PatchKernel(Device& device) : kernel(device, kPatchSource, 3) {}

  OwnKernel kernel;
  std::atomic<uint64_t> scratchBytes{0};  // Of all the patches that exist.
};

bool shareDispatch(const TextureWrite& a, const TextureWrite& b) {
  return a.round == b.round && a.source == b.source;
}

}  // namespace

// Of the layer and the depth, a write has either one at 0 with the length 1.
TexelBox TextureWrite::box() const {
  const auto x = static_cast<uint32_t>(copy.imageOffset.x);
  const auto y = static_cast<uint32_t>(copy.imageOffset.y);
  const uint32_t z = copy.imageOffset.z + copy.imageSubresource.baseArrayLayer;
  const auto [width, height, depth] = copy.imageExtent;
  return {{x, y, z}, {x + width, y + height, z + depth * copy.imageSubresource.layerCount}};
}

// The box that holds some writes, and how its texel blocks lie in the scratch buffer.
class Patch::Layout {
 public:
  explicit Layout(std::span<const TextureWrite> writes)
      : format_(writes.front().texture->format()),
        blockBytes_(format_.aspect(VK_IMAGE_ASPECT_COLOR_BIT).copyBytes),
        box_(writes.front().box()) {
    for (const TextureWrite& write : writes) {
      const TexelBox each = write.box();
      for (size_t axis = 0; axis < 3; ++axis) {
        box_.start[axis] = std::min(box_.start[axis], each.start[axis]);
        box_.end[axis] = std::max(box_.end[axis], each.end[axis]);
      }
    }
  }

  uint32_t bytesPerRow() const { return roundUp(bytesOf(box_.length(0)), 4); }
  uint64_t size() const {
    return uint64_t{bytesPerRow()} * rowsOf(box_.length(1)) * box_.length(2);
  }

  // The copy of the box, with the aspect and the mip level of `sample`.
  VkBufferImageCopy copy(const TextureWrite& sample) const {
    const bool is3D = sample.texture->is3D();
    const VkImageSubresourceLayers& part = sample.copy.imageSubresource;
    const auto [x, y, z] = box_.start;
    return {.bufferRowLength = bytesPerRow() / blockBytes_ * format_.blockWidth,
            .imageSubresource = {part.aspectMask, part.mipLevel, is3D ? 0 : z,
                                 is3D ? 1 : box_.length(2)},
            .imageOffset = {static_cast<int32_t>(x), static_cast<int32_t>(y),
                            static_cast<int32_t>(is3D ? z : 0)},
            .imageExtent = {box_.length(0), box_.length(1), is3D ? box_.length(2) : 1}};
  }

  // Cuts a write, whose data is at `source` in its binding. Returns where that data ends.
  uint64_t addBands(const TexelBox& write, uint64_t source, std::vector<Band>& bands) const {
    const uint32_t rowBytes = bytesOf(write.length(0));
    const uint32_t rowCount = rowsOf(write.length(1));
    const uint32_t bandRows = divideRoundingUp(kBandBytes, rowBytes);
    for (uint32_t z = write.start[2]; z < write.end[2]; ++z) {
      const uint32_t firstRow =
          (z - box_.start[2]) * rowsOf(box_.length(1)) + rowsOf(write.start[1] - box_.start[1]);
      for (uint32_t row = 0; row < rowCount; row += bandRows) {
        bands.push_back({static_cast<uint32_t>(source),
                         (firstRow + row) * bytesPerRow() + bytesOf(write.start[0] - box_.start[0]),
                         rowBytes, std::min(bandRows, rowCount - row)});
        source += uint64_t{rowBytes} * bands.back().rowCount;
      }
    }
    return source;
  }

 private:
  uint32_t bytesOf(uint32_t width) const {
    return divideRoundingUp(width, format_.blockWidth) * blockBytes_;
  }
  uint32_t rowsOf(uint32_t height) const { return divideRoundingUp(height, format_.blockHeight); }

  const vk::Format& format_;
  const uint32_t blockBytes_;
  TexelBox box_;
};

std::unique_ptr<Patch> Patch::createIfQuicker(std::span<const TextureWrite> writes) noexcept {
  const Texture& texture = *writes.front().texture;
  if (!texture.canBePatched()) {
    return nullptr;
  }
  size_t dispatchCount = 1;
  for (size_t i = 1; i < writes.size(); ++i) {
    dispatchCount += !shareDispatch(writes[i - 1], writes[i]);
  }
  if (writes.size() < kFewestWritesPerDispatch * dispatchCount) {
    return nullptr;
  }
  const Layout layout(writes);
  if (layout.size() > std::min(kLargestBox, writes.size() * kBoxBytesPerWrite)) {
    return nullptr;
  }

  std::unique_ptr<Patch> patch;
  const Result<> prepared = catchingOutOfMemory([&] {
    if (texture.device().part<PatchKernel>().scratchBytes + layout.size() > kMostScratchBytes) {
      return Result<>();
    }
    patch.reset(new Patch(writes.front(), layout));
    return patch->prepare(writes, layout);
  });
  return prepared ? std::move(patch) : nullptr;
}

Patch::Patch(const TextureWrite& first, const Layout& layout)
    : device_(first.texture->device()),
      kernel_(kernelOf(device_)),
      texture_(*first.texture),
      image_(first.image),
      box_(layout.copy(first)),
      bytesPerRow_(layout.bytesPerRow()) {}

OwnKernel& Patch::kernelOf(Device& device) { return device.part<PatchKernel>().kernel; }

Patch::~Patch() {
  for (const Dispatch& dispatch : dispatches_) {
    if (dispatch.set.handle) {
      kernel_.freeSet(dispatch.set);
    }
  }
  if (scratch_.buffer) {
    device_.part<PatchKernel>().scratchBytes -= scratch_.size;
    device_.free(scratch_);
  }
}

Result<> Patch::prepare(std::span<const TextureWrite> writes, const Layout& layout) {
  std::vector<Band> bands;
  bands.reserve(writes.size());
  std::vector<VkDescriptorBufferInfo> sources;
  for (auto first = writes.begin(), last = first; first != writes.end(); first = last) {
    uint64_t start = UINT64_MAX;
    for (; last != writes.end() && shareDispatch(*first, *last); ++last) {
      start = std::min(start, last->copy.bufferOffset);
    }
    start -= start % OwnKernel::kBindingAlignment;
    const size_t firstBand = bands.size();
    uint64_t size = 0;
    for (const TextureWrite& write : std::span(first, last)) {
      size = std::max(size, layout.addBands(write.box(), write.copy.bufferOffset - start, bands));
    }
    REQUIRE(size <= OwnKernel::kLargestBinding && bands.size() - firstBand <= kMostBands,
            "the writes are too large for one dispatch");
    sources.push_back({first->source, start, roundUp(size, 4)});
    dispatches_.push_back({.firstBand = static_cast<uint32_t>(firstBand),
                           .bandCount = static_cast<uint32_t>(bands.size() - firstBand)});
  }

  const uint64_t tableSize = std::span(bands).size_bytes();
  TRY_ASSIGN(table_, Staging::create(device_, tableSize));
  const vk::BufferRange& table = table_->range();
  std::memcpy(table.mapped, bands.data(), tableSize);
  TRY(device_.allocator().flush(table, 0, tableSize));
  TRY_ASSIGN(scratch_, device_.allocator().createBuffer(layout.size(), vk::MemoryUse::Device,
                                                        vk::Sharing::Shared));
  device_.part<PatchKernel>().scratchBytes += scratch_.size;
  box_.bufferOffset = scratch_.offset;

  for (size_t i = 0; i < sources.size(); ++i) {
    const Descriptor buffers[] = {{.buffer = {table.buffer, table.offset, tableSize}},
                                  {.buffer = sources[i]},
                                  {.buffer = {scratch_.buffer, scratch_.offset, layout.size()}}};
    TRY_ASSIGN(dispatches_[i].set, kernel_.createSet(buffers));
  }
  return {};
}

void Patch::record(VkCommandBuffer commands, Barriers& barriers) const {
  const vk::DeviceFunctions& fn = device_.vulkan().fn;
  const auto enterScope = [&](Usage usage) {
    const VkImageLayout layout = barriers.require(texture_, image_, subresourcesOf(box_), usage);
    barriers.enterScope(true);
    return layout;
  };
  fn.CmdCopyImageToBuffer(commands, image_, enterScope(kCopySource), scratch_.buffer, 1, &box_);
  for (const Dispatch& dispatch : dispatches_) {
    barriers.wait();
    const uint32_t job[] = {dispatch.firstBand, bytesPerRow_ / 4};
    kernel_.dispatch(commands, dispatch.set, {dispatch.bandCount, 1}, job);
  }
  fn.CmdCopyBufferToImage(commands, scratch_.buffer, image_, enterScope(kCopyDestination), 1,
                          &box_);
}

}  // namespace skua
