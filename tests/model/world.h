// All the state of a running program: its objects, its encoders and its listing.
//
// A step chooses its operands, lists itself, calls the API, and says what that does to the model.
// A queue operation changes the model at once. A command leaves an Effect in its encoder, which
// runs when that is submitted. No choice depends on the contents of the model or on the GPU.

#pragma once

#include <array>
#include <functional>

#include "model/program.h"
#include "model/raster.h"
#include "model/scope.h"
#include "model/shaders.h"
#include "support/driver.h"

namespace skua::test::model {

// A view that the program has kept, perhaps for longer than its texture.
struct ViewModel {
  std::string description;
  TextureView handle;
};

// A bind group, with either a slice or a part. It keeps that usable after the program releases it.
struct GroupModel {
  std::string name;
  const Port* port;
  BindGroup handle;
  Slice slice;
  Part part;
};
using GroupPtr = std::shared_ptr<GroupModel>;

struct BoundGroup {
  GroupPtr group;
  uint32_t dynamicOffset = 0;
};

// What a pass or a bundle has set.
struct Bindings {
  std::array<BoundGroup, 3> groups;
  const Kernel* kernel = nullptr;
  const Style* style = nullptr;
  Slice vertices;
  Slice indices;
  uint32_t indexBytes = 0;
};

// The draws of a render pass or of a bundle. One of the two handles is set while it is recorded.
struct Drawing {
  std::string name;
  const Targets* targets;
  RenderPassEncoder pass;
  RenderBundleEncoder bundleEncoder;
  Bindings bindings;
  Scope scope;
  std::vector<std::function<void(Raster&)>> effects;
};

struct BundleModel : Drawing {
  RenderBundle handle;
  bool isLarge = false;
};
using BundlePtr = std::shared_ptr<BundleModel>;

struct RenderPassModel : Drawing {
  Framebuffer framebuffer;
  std::vector<uint32_t> unusedQueries;
  bool isQueryOpen = false;
};

struct ComputePassModel {
  ComputePassEncoder handle;
  Bindings bindings;
  std::optional<uint32_t> immediate;
};

// It may point into the model of any resource that its encoder uses.
using Effect = std::function<void()>;

// A command encoder, and later its command buffer.
struct EncoderModel {
  std::string name;
  CommandEncoder handle;
  CommandBuffer commandBuffer;
  bool isReusable = false;
  uint32_t submitCount = 0;
  std::optional<ComputePassModel> computePass;
  std::optional<RenderPassModel> renderPass;
  std::vector<ResourcePtr> uses;
  std::vector<Effect> effects;

  void add(const Scope& scope, Effect effect) {
    for (const Claim& claim : scope.claims) uses.push_back(claim.resource);
    effects.push_back(std::move(effect));
  }
  bool isUsing(const Resource& resource) const;
  // A command has happened only once it is submitted.
  void countAtSubmit(const Case& what) {
    effects.emplace_back([&what] { what.count(); });
  }
};
using EncoderPtr = std::shared_ptr<EncoderModel>;

// A copy of something that is on its way to the CPU, and what it must hold.
struct Snapshot {
  std::string name;
  Buffer readback;
  Bytes expected;
  std::function<std::string(size_t offset)> describePlace;
};

struct World {
  World(Pipelines& pipelines, uint32_t seed, const Options& options);

  // Adds a line to the listing. Do so before the call, which may crash.
  template <typename... Args>
  void list(FormatString<Args...> pattern, const Args&... args) {
    options.onLine(skua::format(pattern, args...));
  }
  // "b7" for "b": a name that no other object has.
  std::string newName(const char* prefix) { return prefix + std::to_string(++nameCount); }
  // Lets the GPU go, if it is held and the future has not settled without it.
  void wait(WGPUFuture future);

  Random random;
  Pipelines& pipelines;
  const WGPUDevice device;
  const WGPUQueue queue;
  const Options& options;
  uint32_t nameCount = 0;
  uint32_t snapshotCount = 0;

  // What steps can choose from, the most recently chosen last.
  std::vector<BufferPtr> buffers;
  std::vector<TexturePtr> textures;
  std::vector<QuerySetPtr> querySets;
  std::vector<ViewModel> views;
  std::vector<GroupPtr> groups;
  std::vector<BundlePtr> bundles;
  std::vector<BufferPtr> arenas;  // During a tangle, the buffers that come first.

  std::vector<EncoderPtr> encoders;
  EncoderPtr encoder;                // The one in which the running step records.
  std::vector<EncoderPtr> finished;  // In the order of finishing.
  std::vector<Snapshot> snapshots;
  std::optional<GpuHold> hold;  // While it exists, all that is submitted stays in flight.
};

}  // namespace skua::test::model
