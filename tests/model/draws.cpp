#include "model/draws.h"

#include "model/bind_groups.h"
#include "model/operands.h"

// Calls a function that both a render pass encoder and a bundle encoder have.
#define ENCODE(drawing, Function, ...)                                           \
  ((drawing).pass ? wgpuRenderPassEncoder##Function((drawing).pass, __VA_ARGS__) \
                  : wgpuRenderBundleEncoder##Function((drawing).bundleEncoder, __VA_ARGS__))

namespace skua::test::model {
namespace {

const Case kIndirectPoints("an indirect draw has points");
const Case kIndexedIndirectPoints("an indexed indirect draw has points");
const Case kShortIndices("indices have 16 bits");
const Case kBundleReused("an older bundle is used");

// Enough for any index plus any baseVertex.
constexpr uint32_t kVertexCount = 32;
constexpr size_t kMostBundles = 6;

// ---- Setting state ----

void setPipeline(World& world, Drawing& drawing) {
  const Style& style = world.random.among(drawing.targets->styles);
  drawing.bindings.style = &style;
  world.list("{}: setPipeline \"{}\"", drawing.name, style.name.name());
  ENCODE(drawing, SetPipeline, world.pipelines.pipeline(*drawing.targets, style));
}

void setVertexBuffer(World& world, Drawing& drawing) {
  constexpr uint32_t kSize = 4 * kVertexCount;
  const Slice& slice = drawing.bindings.vertices =
      chooseSlice(world, drawing.scope,
                  {WGPUBufferUsage_Vertex, Access::Read, Holding::Anything, kSize, kSize});
  world.list("{}: setVertexBuffer {}", drawing.name, slice);
  ENCODE(drawing, SetVertexBuffer, 0, slice.buffer->handle, slice.range.first, kSize);
}

void setIndexBuffer(World& world, Drawing& drawing) {
  const Slice& slice = drawing.bindings.indices = chooseSlice(
      world, drawing.scope, {WGPUBufferUsage_Index, Access::Read, Holding::Counts, 32, 64});
  const uint32_t indexBytes = drawing.bindings.indexBytes = world.random.among({2, 4, 4});
  world.list("{}: setIndexBuffer {}, {} bits", drawing.name, slice, 8 * indexBytes);
  ENCODE(drawing, SetIndexBuffer, slice.buffer->handle,
         indexBytes == 2 ? WGPUIndexFormat_Uint16 : WGPUIndexFormat_Uint32, slice.range.first,
         slice.range.count);
}

// ---- The model ----

// The arguments of drawIndexed. Those of draw have no baseVertex.
struct Arguments {
  uint32_t count;
  uint32_t instanceCount;
  uint32_t first;
  uint32_t baseVertex;
  uint32_t firstInstance;
};

std::string toText(const Arguments& arguments) {
  return format("{} from {}, instances {}", arguments.count, arguments.first,
                Range{arguments.firstInstance, arguments.instanceCount});
}

struct Draw {
  const Style& style;
  Shading shading;
  Slice indices;
  uint32_t indexBytes;  // 0 if the draw is not indexed.

  uint32_t indexCount() const { return indices.range.count / indexBytes; }

  void run(Raster& raster, const Arguments& arguments) const {
    style.name.count();
    if (indexBytes == 2) kShortIndices.count();
    for (uint32_t instance = 0; instance < arguments.instanceCount; ++instance) {
      for (uint32_t i = arguments.first; i < arguments.first + arguments.count; ++i) {
        const uint32_t vertex =
            indexBytes ? loadNumber(indices.data() + size_t{i} * indexBytes, indexBytes) : i;
        raster.drawPoint(shading, vertex + arguments.baseVertex,
                         instance + arguments.firstInstance);
      }
    }
  }

  // It does nothing if its indices are out of range, or the device cannot have its firstInstance.
  void runIndirect(Raster& raster, const Slice& words, bool allowsFirstInstance) const {
    const Arguments arguments{words.word(0), words.word(1), words.word(2),
                              indexBytes ? words.word(3) : 0, words.word(indexBytes ? 4 : 3)};
    if (arguments.firstInstance != 0 && !allowsFirstInstance) return;
    if (indexBytes && arguments.first + arguments.count > indexCount()) return;
    if (arguments.count && arguments.instanceCount) {
      (indexBytes ? kIndexedIndirectPoints : kIndirectPoints).count();
    }
    run(raster, arguments);
  }
};

Draw prepareDraw(World& world, Drawing& drawing, bool isIndexed, bool prefersKeeping) {
  Bindings& bindings = drawing.bindings;
  const auto changes = [&] { return !prefersKeeping && world.random.oneIn(2); };
  if (!bindings.style || changes()) setPipeline(world, drawing);
  if (!bindings.vertices.buffer || changes()) setVertexBuffer(world, drawing);
  if (isIndexed && (!bindings.indices.buffer || changes())) setIndexBuffer(world, drawing);

  const GroupSetter setter{drawing.name, bindings, drawing.scope,
                           [&](auto... arguments) { ENCODE(drawing, SetBindGroup, arguments...); }};
  const Style& style = *bindings.style;
  Shading shading{bind(world, setter, 0, kSaltPort, prefersKeeping), bindings.vertices};
  if (style.source) shading.source = bind(world, setter, 1, *style.source, prefersKeeping);
  if (style.sink) shading.sink = bind(world, setter, 2, *style.sink, prefersKeeping);
  return {style, shading, bindings.indices, isIndexed ? bindings.indexBytes : 0};
}

// `total` is the number of vertices or indices.
Arguments chooseArguments(Random& random, uint32_t total) {
  const Range range = random.oneIn(16) ? Range{} : random.rangeIn(total);
  return {range.count, random.between(1, 3), range.first, 0, random.below(3)};
}

// ---- Bundles ----

void recordSmallBundle(World& world, BundleModel& bundle) {
  for (uint32_t left = world.random.between(1, 3); left > 0; --left) {
    const bool isIndexed = world.random.oneIn(2);
    if (world.random.oneIn(3)) {
      drawIndirect(world, bundle, isIndexed);
    } else {
      (isIndexed ? drawIndexed : draw)(world, bundle, false);
    }
  }
}

void recordLargeBundle(World& world, BundleModel& bundle) {
  for (uint32_t left = world.random.between(32, 40); left > 0; --left) {
    // A sink is set anew for each draw, and so many would crowd out the other buffers.
    while (!bundle.bindings.style || bundle.bindings.style->sink) setPipeline(world, bundle);
    const bool prefersKeeping = !world.random.oneIn(8);
    (world.random.oneIn(2) ? drawIndexed : draw)(world, bundle, prefersKeeping);
  }
  if (world.random.oneIn(4)) drawIndirect(world, bundle, false);
}

BundlePtr createBundle(World& world, const Targets& targets, const Scope& scope, bool isLarge) {
  const auto bundle = std::make_shared<BundleModel>();
  bundle->name = world.newName("bundle");
  bundle->targets = &targets;
  bundle->isLarge = isLarge;
  world.list("{} = bundle encoder", bundle->name);
  const WGPURenderBundleEncoderDescriptor desc{.colorFormatCount = targets.colors.size(),
                                               .colorFormats = targets.colors.data(),
                                               .depthStencilFormat = targets.depthStencil,
                                               .sampleCount = targets.sampleCount,
                                               .depthReadOnly = targets.depthReadOnly,
                                               .stencilReadOnly = targets.stencilReadOnly};
  bundle->bundleEncoder = wgpuDeviceCreateRenderBundleEncoder(world.device, &desc);

  // The claims of the pass steer the choice of operands, but are not the bundle's own.
  bundle->scope = scope;
  (isLarge ? recordLargeBundle : recordSmallBundle)(world, *bundle);
  std::vector<Claim>& claims = bundle->scope.claims;
  claims.erase(claims.begin(), claims.begin() + scope.claims.size());

  world.list("{}: finish", bundle->name);
  bundle->handle = wgpuRenderBundleEncoderFinish(bundle->bundleEncoder, nullptr);
  bundle->bundleEncoder.reset();
  bundle->bindings = {};
  return bundle;
}

}  // namespace

void draw(World& world, Drawing& drawing, bool prefersKeeping) {
  const Draw work = prepareDraw(world, drawing, false, prefersKeeping);
  const Arguments arguments = chooseArguments(world.random, kVertexCount);
  world.list("{}: draw {}", drawing.name, arguments);
  ENCODE(drawing, Draw, arguments.count, arguments.instanceCount, arguments.first,
         arguments.firstInstance);
  drawing.effects.emplace_back([=](Raster& raster) { work.run(raster, arguments); });
}

void drawIndexed(World& world, Drawing& drawing, bool prefersKeeping) {
  const Draw work = prepareDraw(world, drawing, true, prefersKeeping);
  Arguments arguments = chooseArguments(world.random, work.indexCount());
  arguments.baseVertex = world.random.below(kVertexCount - kLargestCount);
  world.list("{}: drawIndexed {}, baseVertex {}", drawing.name, arguments, arguments.baseVertex);
  ENCODE(drawing, DrawIndexed, arguments.count, arguments.instanceCount, arguments.first,
         static_cast<int32_t>(arguments.baseVertex), arguments.firstInstance);
  drawing.effects.emplace_back([=](Raster& raster) { work.run(raster, arguments); });
}

void drawIndirect(World& world, Drawing& drawing, bool isIndexed) {
  const uint32_t count = world.random.between(1, 4);
  const uint32_t size = isIndexed ? 20 : 16;
  const uint32_t stride = world.random.among({size, kRecordBytes});
  const Slice records = chooseSlice(world, drawing.scope,
                                    {WGPUBufferUsage_Indirect, Access::Read, Holding::Counts,
                                     count * kRecordBytes, count * kRecordBytes, kRecordBytes});
  const bool allowsFirstInstance =
      wgpuDeviceHasFeature(world.device, WGPUFeatureName_IndirectFirstInstance);
  for (uint32_t i = 0; i < count; ++i) {
    const Draw work = prepareDraw(world, drawing, isIndexed, i != 0);
    // The first draw's arguments end where a record does.
    const uint32_t offset = records.range.first + kRecordBytes - size + i * stride;
    const Slice words{records.buffer, {offset, size}};
    world.list("{}: draw{}Indirect {}", drawing.name, isIndexed ? "Indexed" : "", words);
    if (isIndexed) {
      ENCODE(drawing, DrawIndexedIndirect, words.buffer->handle, offset);
    } else {
      ENCODE(drawing, DrawIndirect, words.buffer->handle, offset);
    }
    drawing.effects.emplace_back(
        [=](Raster& raster) { work.runIndirect(raster, words, allowsFirstInstance); });
  }
}

BundlePtr chooseBundle(World& world, const Targets& targets, const Scope& scope, bool isLarge) {
  const auto suits = [&](const BundleModel& bundle) {
    return bundle.targets == &targets && bundle.isLarge == isLarge && bundle.scope.isWhole() &&
           bundle.scope.allows(scope);
  };
  if (BundlePtr older = chooseRecent(world.random, world.bundles, suits);
      older && !world.random.oneIn(6)) {
    kBundleReused.count();
    return older;
  }
  if (world.bundles.size() == kMostBundles) {
    world.list("release {}", world.bundles[0]->name);
    world.bundles.erase(world.bundles.begin());
  }
  const BundlePtr bundle = createBundle(world, targets, scope, isLarge);
  world.bundles.push_back(bundle);
  return bundle;
}

}  // namespace skua::test::model
