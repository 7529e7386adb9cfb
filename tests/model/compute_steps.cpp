// The steps of compute passes, and the model of the kernels.

#include "model/bind_groups.h"
#include "model/operands.h"
#include "model/steps.h"

namespace skua::test::model {
namespace {

const Case kOneBufferTwice("a dispatch has two writable ranges of one buffer");
const Case kIndirectWork("an indirect dispatch has workgroups");

struct Dispatch {
  const Kernel& kernel;
  Cells salt;
  Cells source;
  Cells sink;
  uint32_t immediate;

  void run(uint32_t x, uint32_t y, uint32_t z) const {
    if (x * y * z == 0) return;
    kernel.name.count();
    const uint32_t start = blend(blend(blend(salt.asSalt() + immediate, x), y), z);
    const uint32_t sources = kernel.source->loads ? source.count() : 1;
    const uint32_t sinks = sink.count();
    for (uint32_t i = 0; i < sinks; ++i) {
      uint32_t value = blend(start + i, kernel.sink->loads ? sink.load(i) : 0);
      for (uint32_t j = i; j < std::max(sources, sinks); j += sinks) {
        value = blend(value, kernel.source->loads ? source.load(j % sources) : 0);
      }
      sink.store(i, kernel.sink->storesCounts ? toCount(i, value) : value);
    }
  }
};

// Often the one that is set, or another that can keep the sink which is set. A tangle seldom has
// textures.
const Kernel& chooseKernel(World& world) {
  Random& random = world.random;
  const Kernel* current = world.encoder->computePass->bindings.kernel;
  if (current && random.oneIn(3)) return *current;
  const std::span<const Kernel> all = kernels();
  const bool keepsSink = current && random.oneIn(2);
  const bool shunsTextures = !world.arenas.empty() && !keepsSink && !random.oneIn(8);
  while (true) {
    const Kernel& kernel = random.among(all);
    if (shunsTextures && !(kernel.source->layout.buffer.type && kernel.sink->layout.buffer.type)) {
      continue;
    }
    if (!keepsSink || kernel.sink == current->sink) return kernel;
  }
}

// Sets the pipeline and the groups.
Dispatch prepareDispatch(World& world, Scope& scope, const Kernel& kernel) {
  EncoderModel& encoder = *world.encoder;
  ComputePassModel& pass = *encoder.computePass;
  if (std::exchange(pass.bindings.kernel, &kernel) != &kernel || world.random.oneIn(4)) {
    world.list("{}: setPipeline \"{}\"", encoder.name, kernel.name.name());
    wgpuComputePassEncoderSetPipeline(pass.handle, world.pipelines.pipeline(kernel));
  }
  const GroupSetter setter{encoder.name, pass.bindings, scope, [&](auto... arguments) {
                             wgpuComputePassEncoderSetBindGroup(pass.handle, arguments...);
                           }};
  const bool keeps = world.random.oneIn(4);
  const Cells sink = bind(world, setter, kernel.sinkGroup, *kernel.sink, keeps);
  const Cells source = bind(world, setter, kernel.sourceGroup, *kernel.source, keeps);
  const Cells salt = bind(world, setter, 0, kSaltPort, keeps);
  const auto& groups = pass.bindings.groups;
  if (groups[1].group->slice.buffer &&
      groups[1].group->slice.buffer == groups[2].group->slice.buffer) {
    encoder.countAtSubmit(kOneBufferTwice);
  }
  if (kernel.takesImmediate && (!pass.immediate || world.random.oneIn(2))) {
    pass.immediate = world.random.below(1000);
    world.list("{}: setImmediates {}", encoder.name, *pass.immediate);
    wgpuComputePassEncoderSetImmediates(pass.handle, 0, &*pass.immediate, 4);
  }
  return {kernel, salt, source, sink, kernel.takesImmediate ? *pass.immediate : 0};
}

void dispatch(World& world, const Kernel& kernel) {
  Scope scope;
  const Dispatch work = prepareDispatch(world, scope, kernel);
  const uint32_t x = world.random.oneIn(16) ? 0 : world.random.between(1, 4);
  const uint32_t y = world.random.between(1, 2);
  EncoderModel& encoder = *world.encoder;
  world.list("{}: dispatchWorkgroups {}, {}", encoder.name, x, y);
  wgpuComputePassEncoderDispatchWorkgroups(encoder.computePass->handle, x, y, 1);
  encoder.add(scope, [=] { work.run(x, y, 1); });
}

// They take many ranges or views of the few resources that suit the kernel.
bool dispatchManyTimes(World& world) {
  const Kernel& kernel = chooseKernel(world);
  for (uint32_t left = world.random.between(10, 40); left > 0; --left) dispatch(world, kernel);
  return true;
}

const Step kSteps[] = {
    {"beginComputePass", Place::Encoder, 16, beginComputePass},
    {"dispatchWorkgroups", Place::ComputePass, 24, dispatchOnce},
    {"many dispatches of one kernel", Place::ComputePass, 1, dispatchManyTimes},
    {"dispatchWorkgroupsIndirect", Place::ComputePass, 8, dispatchIndirect},
    {"the end of a compute pass", Place::ComputePass, 12, endComputePass},
};

}  // namespace

bool beginComputePass(World& world) {
  EncoderModel& encoder = *world.encoder;
  world.list("{}: beginComputePass", encoder.name);
  encoder.computePass = {wgpuCommandEncoderBeginComputePass(encoder.handle, nullptr)};
  return true;
}

bool dispatchOnce(World& world) {
  dispatch(world, chooseKernel(world));
  return true;
}

bool dispatchIndirect(World& world) {
  Scope scope;
  const Dispatch work = prepareDispatch(world, scope, chooseKernel(world));
  const Slice counts =
      chooseSlice(world, scope, {WGPUBufferUsage_Indirect, Access::Read, Holding::Counts, 12, 12});
  EncoderModel& encoder = *world.encoder;
  world.list("{}: dispatchWorkgroupsIndirect {}", encoder.name, counts);
  wgpuComputePassEncoderDispatchWorkgroupsIndirect(encoder.computePass->handle,
                                                   counts.buffer->handle, counts.range.first);
  encoder.add(scope, [=] {
    if (counts.word(0) && counts.word(1) && counts.word(2)) kIndirectWork.count();
    work.run(counts.word(0), counts.word(1), counts.word(2));
  });
  return true;
}

bool endComputePass(World& world) {
  EncoderModel& encoder = *world.encoder;
  world.list("{}: end", encoder.name);
  wgpuComputePassEncoderEnd(encoder.computePass->handle);
  encoder.computePass.reset();
  return true;
}

std::span<const Step> computeSteps() { return kSteps; }

}  // namespace skua::test::model
