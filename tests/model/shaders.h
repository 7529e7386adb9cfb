// The shaders that programs run, and their pipelines.
//
// To a shader every binding is a row of cells: the words of a buffer, or the texels of a view. Each
// has a bind group to itself, so that a step can change one binding and keep the others. Group 0 is
// always a uniform buffer, the salt. A shader blends it with cells of its source, and a kernel
// blends the result into its sink, so a wrong value spreads and is seldom lost.

#pragma once

#include <map>

#include "model/cases.h"
#include "model/resources.h"

namespace skua::test {
class Gpu;
}

namespace skua::test::model {

// A hash that depends on the order of its two inputs. The shaders have the same function.
constexpr uint32_t blend(uint32_t a, uint32_t b) {
  const uint32_t product = (a * 31 + b + 1) * 0x9E3779B1;
  return product ^ (product >> 15);
}

// A kind of binding.
struct Port {
  WGPUBindGroupLayoutEntry layout;
  // Declares the variable `$`, and those of $Count(), $Load(i) and $Store(i, value) that apply.
  std::string wgsl;
  bool loads = true;  // Otherwise $Load() gives 0.
  bool storesCounts = false;
};

constexpr uint32_t kSaltBytes = 16;
extern const Port kSaltPort;

struct Kernel {
  Case name;
  const Port* source;
  const Port* sink;
  uint32_t sourceGroup = 1;
  uint32_t sinkGroup = 2;
  bool takesImmediate = false;  // It adds a word of immediate data to the salt.
};

std::span<const Kernel> kernels();

// A render pipeline, which draws a point for each vertex. Its source, if any, is group 1. Its sink
// is group 2, where each fragment adds to one cell.
struct Style {
  Case name;
  const Port* source = nullptr;
  const Port* sink = nullptr;
};

// The attachments of a render pass or a bundle, and the pipelines that can draw to them.
struct Targets {
  std::vector<WGPUTextureFormat> colors;
  WGPUTextureFormat depthStencil = WGPUTextureFormat_Undefined;
  bool depthReadOnly = false;
  bool stencilReadOnly = false;
  uint32_t sampleCount = 1;
  std::vector<Style> styles;

  bool hasStencil() const { return depthStencil == WGPUTextureFormat_Depth24PlusStencil8; }
};

std::span<const Targets> allTargets();

// The stencil test compares these bits of the reference and the texel, with GreaterEqual.
constexpr uint32_t kStencilReadMask = 3;

// Makes each pipeline when it is first needed. Compiling is slow, so programs share one of these.
class Pipelines {
 public:
  explicit Pipelines(const Gpu& gpu) : gpu_(gpu) {}

  const Gpu& gpu() const { return gpu_; }
  // On a device that has binding arrays, a port with no dynamic offset is one element of an array.
  static constexpr uint32_t kElement = 1;
  bool isInArray(const Port& port) const;
  WGPUBindGroupLayout layout(const Port& port);
  WGPUComputePipeline pipeline(const Kernel& kernel);
  WGPURenderPipeline pipeline(const Targets& targets, const Style& style);
  // Encodes a dispatch that turns each 64-bit number of a slice into 0 or 1.
  void encodeNormalise(WGPUCommandEncoder encoder, const Slice& slice);

 private:
  std::string declare(const Port* port, uint32_t group, std::string_view name) const;
  PipelineLayout layout(const std::vector<const Port*>& ports, uint32_t immediateSize = 0);

  const Gpu& gpu_;
  std::map<const Port*, BindGroupLayout> layouts_;
  std::map<const Kernel*, ComputePipeline> kernels_;
  std::map<const Style*, RenderPipeline> styles_;
  ComputePipeline normalise_;
};

}  // namespace skua::test::model
