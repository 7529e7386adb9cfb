// What the calls of one input work on. Each object has a role, which says how it is usually made
// and where it is usually used. A call that makes one puts it in the place of the last.

#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <optional>
#include <vector>

#include "input.h"
#include "support/driver.h"
#include "support/gpu.h"

namespace skua::fuzz {

using namespace test;

// Reports a finding, and ends the process.
[[noreturn]] void fail(std::string_view finding);

enum BufferRole { kInputs, kStorage, kSource, kDestination, kReadable, kWritable, kBufferRoles };
// A texture's view has the same role.
enum TextureRole {
  kColor,
  kDepth,
  kMultisampled,
  kSampled,
  kStorageTexture,
  kVolume,
  kCompressed,
  kRow,
  kTextureRoles
};
enum QueryRole { kOcclusion, kTimestamps, kStatistics, kQueryRoles };
enum GroupRole { kReadGroup, kWriteGroup, kGroupRoles };

template <typename T, size_t N>
class Places : public std::array<T, N> {
 public:
  // As an argument: the usual object, another one, or null.
  auto argument(Input& in, size_t usual) const {
    const size_t place = in.isUnusual() ? in.below(N + 1) : usual;
    return place < N ? (*this)[place].get() : nullptr;
  }
  T& any(Input& in) { return (*this)[in.below(N)]; }
};

// A future, and how often its callback has run.
struct Started {
  WGPUFuture future{};
  std::atomic<int> calls{0};
};

struct World {
  // The first device, or as an unusual argument the second or null.
  WGPUDevice device(Input& in) const { return devices.argument(in, 0); }
  WGPUQueue queue(Input& in) const { return queues.argument(in, 0); }

  // Calls start(info), which gives a future whose callback is counted.
  template <typename Info, typename Start>
  void startFuture(Input& in, Start start) {
    Started& started = futures.emplace_back();
    const auto mode =
        in.value(static_cast<WGPUCallbackMode>(1 + in.below(3)), WGPUCallbackMode_AllowSpontaneous);
    started.future = start(Info{in.chain(), mode, onCallback, nullptr, &started});
  }

  WGPUInstance instance = nullptr;
  Places<Device, 2> devices;
  Places<Queue, 2> queues;
  bool isSwapped = false;  // The first device is the one with default features and limits.

  Places<Buffer, kBufferRoles> buffers;
  Places<Texture, kTextureRoles> textures;
  Places<TextureView, kTextureRoles> views;
  Places<Sampler, 2> samplers;
  Places<QuerySet, kQueryRoles> querySets;
  Places<BindGroupLayout, kGroupRoles> groupLayouts;
  Places<BindGroup, kGroupRoles> groups;
  Places<PipelineLayout, 1> layouts;
  Places<ShaderModule, 1> modules;
  Places<ComputePipeline, 2> computePipelines;
  Places<RenderPipeline, 2> renderPipelines;

  Places<CommandEncoder, 2> encoders;
  Places<ComputePassEncoder, 2> computePasses;
  Places<RenderPassEncoder, 2> renderPasses;
  Places<RenderBundleEncoder, 1> bundleEncoders;
  Places<RenderBundle, 2> bundles;
  Places<CommandBuffer, 6> commandBuffers;
  bool isComputePassOpen = false;
  bool isRenderPassOpen = false;

  Places<SharedFence, 2> fences;
  uint64_t lastFenceValue = 0;
  Places<Borrow, 3> borrows;

  std::deque<Started> futures;
  std::optional<NthFault> fault;

 private:
  static void release(WGPUAdapter adapter) { Adapter{adapter}; }
  static void release(WGPUDevice device) { Device{device}; }
  static void release(WGPUComputePipeline pipeline) { ComputePipeline{pipeline}; }
  static void release(WGPURenderPipeline pipeline) { RenderPipeline{pipeline}; }
  static void release(auto) {}

  template <typename... Args>
  static void onCallback(Args... args) {
    (release(args), ...);
    ++static_cast<Started*>(std::get<sizeof...(Args) - 1>(std::tie(args...)))->calls;
  }
};

// One or a few calls of the API.
using Call = void (*)(World& world, Input& in);

std::span<const Call> objectCalls();
std::span<const Call> pipelineCalls();
std::span<const Call> commandCalls();
std::span<const Call> queueCalls();
std::span<const Call> sharingCalls();

// Each fills its places with usual objects.
void createResources(World& world);
void createPipelines(World& world);
void createEncoders(World& world);

// Ends the passes, and submits what has been encoded.
void submitEverything(World& world);

// Frees the images that an input has wrapped, once the library has disposed of them.
void freeWrappedImages();

// A texture's side of a copy, and a size and a layout that usually go with it.
struct TexelCopy {
  TexelCopy(World& world, Input& in, size_t role);

  WGPUTexelCopyTextureInfo texture;
  WGPUExtent3D size;
  WGPUTexelCopyBufferLayout layout;
};

}  // namespace skua::fuzz
