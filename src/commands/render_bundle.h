// Render bundles and their encoder (WebGPU, "Bundles"). A bundle is a recording that is never
// translated by itself. A pass that executes it adds all of its uses to the pass's own usage scope,
// and the pass's translator translates its commands.

#pragma once

#include "commands/draw_encoder.h"
#include "commands/product.h"
#include "device/held_object.h"

namespace skua {

class RenderBundle final : public Product<HeldObject> {
 public:
  // Below this many draws, what a bundle could prepare by itself costs a pass more than it saves.
  static constexpr uint64_t kFewestDrawsOfLarge = 32;

  RenderBundle(const Object& encoder, const WGPURenderBundleDescriptor& desc)
      : Product(encoder, WGPUSkuaObjectType_RenderBundle, desc.label) {}
  ~RenderBundle() override { releaseResources(); }

  // A copy of what every execution needs from the recording. That is large and scattered, and a
  // program may execute thousands of bundles in a pass.
  struct Outline {
    CommandList::Reader commands;
    BundleUses uses;
    Activities activities = 0;
    bool hasChecks = false;
    bool hasProbes = false;
  };

  const Outline& outline() const { return outline_; }
  const Recording& recording() const { return *recording_; }
  const RenderTargets& targets() const { return targets_; }
  uint64_t drawCount() const { return drawCount_; }
  // A *large* bundle has its argument checks ready to run, with memory of its own for the values.
  // A pass takes those of a small one among its own.
  bool isLarge() const { return drawCount_ >= kFewestDrawsOfLarge; }
  SecondaryCache& secondaries() const { return secondaries_; }

 private:
  friend class RenderBundleEncoder;

  // While the bundle is held, so is each resource that it uses.
  void holdResources() noexcept;
  void releaseResources() noexcept;
  void onHeldChanged() noexcept override { releaseResources(); }

  RenderTargets targets_;
  uint64_t drawCount_ = 0;
  Outline outline_;
  std::unique_ptr<Recording> recording_;
  bool holdsResources_ = false;
  BundlePlaces places_;
  mutable SecondaryCache secondaries_{*this};
};

class RenderBundleEncoder final : public DrawEncoder {
 public:
  static Result<Ref<RenderBundleEncoder>> create(Device& device,
                                                 const WGPURenderBundleEncoderDescriptor& desc);

  RenderBundleEncoder(Device& device, const WGPURenderBundleEncoderDescriptor& desc)
      : DrawEncoder(device, WGPUSkuaObjectType_RenderBundleEncoder, desc.label) {}

  Result<Ref<RenderBundle>> finish(const WGPURenderBundleDescriptor& desc);

 private:
  std::unique_ptr<Recording> owned_;
};

}  // namespace skua
