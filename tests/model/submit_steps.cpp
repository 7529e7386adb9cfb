// The steps that begin, finish, submit and drop command buffers, and that pace the GPU.

#include <algorithm>
#include "model/steps.h"

namespace skua::test::model {
namespace {

const Case kOutOfOrder("a command buffer is submitted before one that was finished earlier");
const Case kReused("a reusable command buffer is submitted again");
const Case kSeveral("a submit has several command buffers");
const Case kUsesReleased("a command buffer is submitted after a resource of it was released");
const Case kUsesDestroyed("a command buffer is dropped, since a resource of it was destroyed");

constexpr size_t kMostEncoders = 3;
constexpr size_t kMostCommandBuffers = 8;

// Takes a random one off the list of finished command buffers.
EncoderPtr takeFinished(World& world) {
  const auto place = world.finished.begin() + world.random.below(world.finished.size());
  if (place != world.finished.begin()) kOutOfOrder.count();
  EncoderPtr taken = *place;
  world.finished.erase(place);
  return taken;
}

// Unmaps the buffers of a command buffer. Returns false if it can never be submitted.
bool makeSubmittable(World& world, const EncoderModel& encoder) {
  const auto isDestroyed = [](const ResourcePtr& each) { return each->isDestroyed; };
  if (std::any_of(encoder.uses.begin(), encoder.uses.end(), isDestroyed)) {
    kUsesDestroyed.count();
    world.list("release {}, which uses what is destroyed", encoder.name);
    return false;
  }
  for (const BufferPtr& buffer : world.buffers) {
    if (buffer->mapping && encoder.isUsing(*buffer)) endMapping(world, buffer);
  }
  const auto isReleased = [](const ResourcePtr& each) { return each->isReleased; };
  if (std::any_of(encoder.uses.begin(), encoder.uses.end(), isReleased)) kUsesReleased.count();
  return true;
}

bool submit(World& world) {
  if (world.finished.empty()) return false;
  std::vector<EncoderPtr> taken(
      world.random.oneIn(2) ? 1 : 1 + world.random.below(world.finished.size()));
  for (EncoderPtr& each : taken) each = takeFinished(world);
  submitInOrder(world, taken);
  return true;
}

bool finish(World& world) {
  finishEncoder(world);
  std::erase(world.encoders, world.encoder);
  world.finished.push_back(world.encoder);
  if (world.finished.size() > kMostCommandBuffers) submit(world);
  return true;
}

bool dropCommandBuffer(World& world) {
  if (world.finished.empty()) return false;
  const EncoderPtr dropped = world.random.among(world.finished);
  world.list("release {} unsubmitted", dropped->name);
  std::erase(world.finished, dropped);
  return true;
}

// It may be in a pass.
bool dropEncoder(World& world) {
  if (world.encoders.empty()) return false;
  const EncoderPtr dropped = world.random.among(world.encoders);
  world.list("release {} unfinished", dropped->name);
  std::erase(world.encoders, dropped);
  return true;
}

// ---- Pacing the GPU ----

// Whether the GPU is held can depend on timing, so these steps are the same in either case.

bool holdGpu(World& world) {
  world.list("hold the GPU");
  if (!world.hold) world.hold.emplace(world.device);
  return true;
}

bool letGpuRunHalf(World& world) {
  world.list("let the GPU run the first half of what is held");
  if (world.hold) world.hold->allow(world.hold->submissions() / 2);
  return true;
}

bool letGpuGo(World& world) {
  world.list("let the GPU go");
  world.hold.reset();
  return true;
}

bool waitForQueue(World& world) {
  world.list("wait for onSubmittedWorkDone");
  world.wait(wgpuQueueOnSubmittedWorkDone(world.queue, {nullptr, WGPUCallbackMode_WaitAnyOnly}));
  return true;
}

const Step kSteps[] = {
    {"an encoder beside another", Place::Queue, 10, beginEncoder},
    {"finish", Place::Encoder, 14, finish},
    {"submit", Place::Queue, 16, submit},
    {"a command buffer is released unsubmitted", Place::Queue, 1, dropCommandBuffer},
    {"an encoder is released unfinished", Place::Queue, 1, dropEncoder},
    {"the GPU is held", Place::Queue, 6, holdGpu},
    {"the GPU runs half of what is held", Place::Queue, 2, letGpuRunHalf},
    {"the GPU is let go", Place::Queue, 1, letGpuGo},
    {"onSubmittedWorkDone", Place::Queue, 2, waitForQueue},
};

}  // namespace

EncoderPtr createEncoder(World& world) {
  auto encoder = std::make_shared<EncoderModel>(EncoderModel{world.newName("e")});
  world.list("{} = command encoder", encoder->name);
  const WGPUCommandEncoderDescriptor desc{.label = view(encoder->name)};
  encoder->handle = wgpuDeviceCreateCommandEncoder(world.device, &desc);
  return encoder;
}

void finishEncoder(World& world) {
  EncoderModel& encoder = *world.encoder;
  encoder.isReusable = world.random.oneIn(4);
  world.list("{}: finish{}", encoder.name, encoder.isReusable ? ", reusable" : "");
  WGPUSkuaCommandBufferReuse reuse{{nullptr, WGPUSType_SkuaCommandBufferReuse}, encoder.isReusable};
  const WGPUCommandBufferDescriptor desc{&reuse.chain, view(encoder.name)};
  encoder.commandBuffer = wgpuCommandEncoderFinish(encoder.handle, &desc);
  encoder.handle.reset();
}

void submitInOrder(World& world, const std::vector<EncoderPtr>& commandBuffers) {
  std::vector<EncoderPtr> batch;
  std::vector<WGPUCommandBuffer> handles;
  std::string names;
  for (const EncoderPtr& encoder : commandBuffers) {
    if (!makeSubmittable(world, *encoder)) continue;
    batch.push_back(encoder);
    handles.push_back(encoder->commandBuffer);
    names += " " + encoder->name;
    if (encoder->submitCount++ != 0) kReused.count();
    if (encoder->isReusable && !world.random.oneIn(3)) world.finished.push_back(encoder);
  }
  if (batch.size() > 1) kSeveral.count();
  world.list("submit{}", names);
  wgpuQueueSubmit(world.queue, handles.size(), handles.data());
  for (const EncoderPtr& encoder : batch) {
    for (const Effect& effect : encoder->effects) effect();
  }
  if (world.options.checksOften) checkUnnoticed(world);
}

bool beginEncoder(World& world) {
  if (world.encoders.size() == kMostEncoders) return false;
  world.encoders.push_back(createEncoder(world));
  return true;
}

void submitEverything(World& world) {
  while (!world.encoders.empty()) {
    world.encoder = world.encoders.back();
    if (world.encoder->computePass) endComputePass(world);
    if (world.encoder->renderPass) endRenderPass(world);
    finish(world);
  }
  world.encoder.reset();
  while (!world.finished.empty()) submit(world);
}

std::span<const Step> submitSteps() { return kSteps; }

}  // namespace skua::test::model
