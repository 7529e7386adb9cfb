// Growth cases for the uses and the contents of textures.

#include "cells.h"
#include "trial.h"
#include "webgpu/canvas.h"

namespace bench {
namespace {

constexpr const char* kCopyingShade = R"(
@group(0) @binding(0) var source: texture_2d<u32>;
@group(0) @binding(1) var destination: texture_storage_2d<r32uint, write>;

fn shade(mark: u32) -> u32 {
  textureStore(destination, vec2(0, 0), textureLoad(source, vec2(0, 0), 0));
  return mark;
}
)";

// One pass, with a bind group for each draw. A draw samples the first cell of a pair and writes it
// to the second.
void drawWithCells(Trial& trial, uint32_t pairs, Spread spread) {
  const Gpu& gpu = trial.gpu;
  const Canvas canvas(gpu, kCopyingShade);
  const Cells cells(gpu, 2 * pairs, spread, WGPUTextureUsage_StorageBinding);
  const BindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(canvas.pipeline(), 0);
  std::vector<TextureView> views;
  for (uint32_t cell = 0; cell < 2 * pairs; ++cell) views.push_back(cells.view(cell));
  std::vector<BindGroup> groups;
  for (const uint32_t i : trial.shuffled()) {
    const uint32_t first = i % pairs * 2;
    groups.push_back(gpu.bindGroupOf(layout, {{.binding = 0, .textureView = views[first]},
                                              {.binding = 1, .textureView = views[first + 1]}}));
  }
  while (trial.again()) {
    cells.fill();
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      canvas.pass(encoder, [&](WGPURenderPassEncoder pass) {
        for (uint32_t i = 0; i < trial.count; ++i) {
          wgpuRenderPassEncoderSetBindGroup(pass, 0, groups[i], 0, nullptr);
          Canvas::mark(pass, i);
        }
      });
    });
    canvas.checkMarks(trial.count);
    const std::vector<uint32_t> values = cells.read();
    for (uint32_t cell = 0; cell < 2 * pairs; ++cell) {
      check(values[cell] == valueOf(cell / 2 * 2), "a draw did not copy its cell");
    }
  }
}

// A pass that clears a cell to its value. Three in four cells then discard that.
void clearAndMostlyDiscard(WGPUCommandEncoder encoder, const Cells& cells, uint32_t cell) {
  wgpuRenderPassEncoderEnd(
      beginRenderPass(encoder, {.view = cells.view(cell),
                                .loadOp = WGPULoadOp_Clear,
                                .storeOp = cell % 4 == 0 ? WGPUStoreOp_Store : WGPUStoreOp_Discard,
                                .clearValue = {static_cast<double>(valueOf(cell))}}));
}

uint32_t valueAfterDiscards(uint32_t cell) { return cell % 4 == 0 ? valueOf(cell) : 0; }

// One command buffer has a pass for every cell, and then a copy from every cell.
void discardThenCopy(Trial& trial, Spread spread) {
  const Cells cells(trial.gpu, trial.count, spread, WGPUTextureUsage_RenderAttachment);
  while (trial.again()) {
    const Buffer values = trial.gpu.storage(trial.count * sizeof(uint32_t));
    const auto discards = trial.shuffled();
    const auto copies = trial.shuffled();
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      for (const uint32_t cell : discards) clearAndMostlyDiscard(encoder, cells, cell);
      for (const uint32_t cell : copies) cells.copy(encoder, cell, values);
    });
    trial.expect(trial.gpu.read(values, trial.count), valueAfterDiscards);
  }
}

// Each dispatch takes the next of `cells`, and replaces it by that cell's value in the bound view.
constexpr const char* kProbeShader = R"(
struct Probes { done: u32, cells: array<u32> }
@group(0) @binding(0) var source: texture_2d_array<u32>;
@group(0) @binding(1) var<storage, read_write> probes: Probes;

@compute @workgroup_size(1) fn main() {
  let cell = probes.cells[probes.done];
  probes.cells[probes.done] = textureLoad(source, vec2(0, 0), cell / 4u, i32(cell % 4u)).x;
  probes.done += 1u;
}
)";
static_assert(Cells::kLevels == 4);

class Probe {
 public:
  explicit Probe(const Gpu& gpu)
      : gpu_(gpu),
        pipeline_(gpu.computePipeline(kProbeShader)),
        layout_(wgpuComputePipelineGetBindGroupLayout(pipeline_, 0)) {}

  void aimAt(std::vector<uint32_t> cells) {
    cells.insert(cells.begin(), 0);
    words_ = cells.size();
    probes_ = gpu_.filled(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, cells);
  }
  BindGroup bind(WGPUTextureView view) const {
    return gpu_.bindGroupOf(layout_, {{.binding = 0, .textureView = view},
                                      {.binding = 1, .buffer = probes_, .size = WGPU_WHOLE_SIZE}});
  }
  std::vector<uint32_t> values() const {
    const std::vector<uint32_t> words = gpu_.read(probes_, words_);
    return {words.begin() + 1, words.end()};
  }
  WGPUComputePipeline pipeline() const { return pipeline_; }

 private:
  const Gpu& gpu_;
  ComputePipeline pipeline_;
  BindGroupLayout layout_;
  Buffer probes_;
  size_t words_ = 0;
};

// Each pass on one cell is followed by a dispatch that binds the whole texture.
void discardThenBindAll(Trial& trial) {
  const Cells cells(trial.gpu, trial.count, Spread::OneTexture, WGPUTextureUsage_RenderAttachment);
  Probe probe(trial.gpu);
  while (trial.again()) {
    const auto order = trial.shuffled();
    probe.aimAt(order);
    const BindGroup whole = probe.bind(cells.arrayView(0, cells.layers(), Cells::kLevels));
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      for (const uint32_t cell : order) {
        clearAndMostlyDiscard(encoder, cells, cell);
        ComputePass(encoder, probe.pipeline()).dispatch(whole);
      }
    });
    trial.expect(probe.values(), [&](uint32_t i) { return valueAfterDiscards(order[i]); });
  }
}

// Views of a new texture, no two alike, are each made, bound, used by a dispatch and released.
void useNewViews(Trial& trial) {
  constexpr uint32_t kStarts = 512;
  constexpr uint32_t kMostLayers = 32;
  check(trial.count <= kStarts * kMostLayers, "there are not that many different views");
  Probe probe(trial.gpu);
  while (trial.again()) {
    const Cells cells(trial.gpu, kStarts + kMostLayers * Cells::kLevels, Spread::OneTexture);
    cells.fill();
    const auto kinds = trial.shuffled(kStarts * kMostLayers);
    probe.aimAt(std::vector<uint32_t>(trial.count));
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      const ComputePass pass(encoder, probe.pipeline());
      for (const uint32_t kind : std::span(kinds).first(trial.count)) {
        pass.dispatch(probe.bind(cells.arrayView(kind % kStarts, 1 + kind / kStarts, 1)));
      }
    });
    trial.expect(probe.values(), [&](uint32_t i) { return valueOf(kinds[i] % kStarts); });
  }
}

void checkWrittenAndCleared(const Trial& trial, const Cells& cells) {
  trial.expect(cells.read(0), valueOf);
  trial.expect(cells.read(1), [](uint32_t) { return 0; });
}

void writeNewCells(Trial& trial) {
  while (trial.again()) {
    const Cells cells(trial.gpu, trial.count, Spread::OneTexture);
    const auto order = trial.shuffled();
    trial.time([&] {
      for (const uint32_t cell : order) cells.write(cell, valueOf(cell));
    });
    checkWrittenAndCleared(trial, cells);
  }
}

void copyToNewCells(Trial& trial, Spread spread) {
  const Cells source(trial.gpu, trial.count, spread);
  source.fill();
  while (trial.again()) {
    const Cells cells(trial.gpu, trial.count, spread);
    const auto order = trial.shuffled();
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      for (const uint32_t cell : order) source.copy(encoder, cell, cells);
    });
    checkWrittenAndCleared(trial, cells);
  }
}

// Copies from cells of which only one in seven has been written, so the rest must read as zero.
void readNewCells(Trial& trial) {
  while (trial.again()) {
    const Cells cells(trial.gpu, trial.count, Spread::OneTexture);
    for (uint32_t cell = 0; cell < trial.count; cell += 7) cells.write(cell, valueOf(cell));
    const Buffer values = trial.gpu.storage(trial.count * sizeof(uint32_t));
    const auto order = trial.shuffled();
    trial.timeCommands([&](WGPUCommandEncoder encoder) {
      for (const uint32_t cell : order) cells.copy(encoder, cell, values);
    });
    trial.expect(trial.gpu.read(values, trial.count),
                 [](uint32_t cell) { return cell % 7 == 0 ? valueOf(cell) : 0; });
  }
}

// The default limit on the layers of a texture is too low for these.
constexpr Needs kLayers = Needs::AdapterLimits;

const Growth cases[] = {
    {"texture-uses", [](Trial& t) { drawWithCells(t, 4, Spread::OneTexture); }},
    {"subresource-uses", [](Trial& t) { drawWithCells(t, t.count, Spread::OneTexture); }, kLayers},
    {"texture-discards", [](Trial& t) { discardThenCopy(t, Spread::ManyTextures); }},
    {"subresource-discards", [](Trial& t) { discardThenCopy(t, Spread::OneTexture); }, kLayers},
    {"whole-uses", discardThenBindAll, kLayers},
    {"first-reads", readNewCells, kLayers},
    {"subresource-writes", writeNewCells, kLayers},
    {"subresource-copies", [](Trial& t) { copyToNewCells(t, Spread::OneTexture); }, kLayers},
    {"texture-copies", [](Trial& t) { copyToNewCells(t, Spread::ManyTextures); }},
    {"views", useNewViews},
};

}  // namespace
}  // namespace bench
