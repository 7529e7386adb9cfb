// Owning handles for the C API's objects. One takes over the reference that it is made from, and
// converts to the plain handle wherever the API wants that.

#pragma once

#include <skua/skua.h>

#include <string_view>
#include <utility>

namespace skua::test {

template <typename Raw, void (*kAddRef)(Raw), void (*kRelease)(Raw)>
class Handle {
 public:
  Handle() = default;
  Handle(Raw raw) : raw_(raw) {}  // NOLINT(google-explicit-constructor)
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  Handle(const Handle& other) : raw_(other.raw_) {
    if (raw_) kAddRef(raw_);
  }
  ~Handle() {
    if (raw_) kRelease(raw_);
  }

  Handle& operator=(Handle other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }

  operator Raw() const { return raw_; }  // NOLINT(google-explicit-constructor)
  Raw get() const { return raw_; }
  void reset() { *this = Handle(); }

 private:
  Raw raw_ = nullptr;
};

#define SKUA_TEST_HANDLE(T) using T = Handle<WGPU##T, wgpu##T##AddRef, wgpu##T##Release>
SKUA_TEST_HANDLE(Adapter);
SKUA_TEST_HANDLE(BindGroup);
SKUA_TEST_HANDLE(BindGroupLayout);
SKUA_TEST_HANDLE(Buffer);
SKUA_TEST_HANDLE(CommandBuffer);
SKUA_TEST_HANDLE(CommandEncoder);
SKUA_TEST_HANDLE(ComputePassEncoder);
SKUA_TEST_HANDLE(ComputePipeline);
SKUA_TEST_HANDLE(Device);
SKUA_TEST_HANDLE(Instance);
SKUA_TEST_HANDLE(PipelineLayout);
SKUA_TEST_HANDLE(QuerySet);
SKUA_TEST_HANDLE(Queue);
SKUA_TEST_HANDLE(RenderBundle);
SKUA_TEST_HANDLE(RenderBundleEncoder);
SKUA_TEST_HANDLE(RenderPassEncoder);
SKUA_TEST_HANDLE(RenderPipeline);
SKUA_TEST_HANDLE(Sampler);
SKUA_TEST_HANDLE(ShaderModule);
SKUA_TEST_HANDLE(Surface);
SKUA_TEST_HANDLE(Texture);
SKUA_TEST_HANDLE(TextureView);
#undef SKUA_TEST_HANDLE
using Borrow = Handle<WGPUSkuaBorrow, wgpuSkuaBorrowAddRef, wgpuSkuaBorrowRelease>;
using SharedFence =
    Handle<WGPUSkuaSharedFence, wgpuSkuaSharedFenceAddRef, wgpuSkuaSharedFenceRelease>;

inline WGPUStringView view(std::string_view text) { return {text.data(), text.size()}; }

inline std::string_view text(WGPUStringView view) {
  if (!view.data) return {};
  return view.length == WGPU_STRLEN ? std::string_view(view.data)
                                    : std::string_view(view.data, view.length);
}

}  // namespace skua::test
