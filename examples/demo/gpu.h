// Shorthand for the WebGPU objects that the demo makes. A Gpu keeps each object it makes until it
// ends; each thread has its own, over the same device.

#pragma once

#include <functional>
#include <initializer_list>
#include <vector>

#include "setup.h"

namespace demo {

constexpr uint32_t kWidth = 1280;
constexpr uint32_t kHeight = 720;
constexpr WGPUTextureFormat kLightFormat = WGPUTextureFormat_RGBA16Float;

inline WGPUBindGroupEntry bind(uint32_t binding, WGPUBuffer buffer) {
  return {.binding = binding, .buffer = buffer, .size = WGPU_WHOLE_SIZE};
}
inline WGPUBindGroupEntry bind(uint32_t binding, WGPUTextureView view) {
  return {.binding = binding, .textureView = view};
}
inline WGPUBindGroupEntry bind(uint32_t binding, WGPUSampler sampler) {
  return {.binding = binding, .sampler = sampler};
}

// A pipeline and the one bind group that it runs with. A trace shows its passes under the label.
struct Kernel {
  const char* label;
  WGPUComputePipeline pipeline;
  WGPUBindGroup group;

  void dispatch(WGPUCommandEncoder encoder, uint32_t x, uint32_t y = 1) const;
};

// Draws a quadrilateral whose corners come from the shader.
struct Quad {
  const char* label;
  WGPURenderPipeline pipeline;
  WGPUBindGroup group;

  void draw(WGPUCommandEncoder encoder, WGPUTextureView target, WGPULoadOp loadOp,
            uint32_t instance = 0) const;
};

class Gpu {
 public:
  using Bindings = std::initializer_list<WGPUBindGroupEntry>;

  Gpu(WGPUInstance instance, WGPUDevice device);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  WGPUBuffer buffer(const char* label, uint64_t size, WGPUBufferUsage usage);
  WGPUTexture texture(const char* label, WGPUExtent3D size, WGPUTextureFormat format,
                      WGPUTextureUsage usage);
  WGPUTextureView view(WGPUTexture texture);
  WGPUSampler smoothSampler(WGPUAddressMode addressMode);
  WGPUShaderModule shader(const char* wgsl);
  Kernel kernel(WGPUShaderModule shader, const char* entryPoint, Bindings bindings);
  // The shader has one vertex and one fragment entry point.
  WGPURenderPipeline quadPipeline(const char* label, WGPUShaderModule shader,
                                  WGPUTextureFormat format, const WGPUBlendState* blend = nullptr);
  Quad quad(const char* label, WGPURenderPipeline pipeline, Bindings bindings);

  WGPUInstance instance;
  WGPUDevice device;
  WGPUQueue queue;

 private:
  template <typename Handle>
  Handle keep(Handle handle, void (*release)(Handle)) {
    releases_.emplace_back([=] { release(handle); });
    return handle;
  }
  WGPUBindGroup bindGroup(WGPUBindGroupLayout layout, Bindings bindings);

  std::vector<std::function<void()>> releases_;
};

}  // namespace demo
