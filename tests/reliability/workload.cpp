#include "reliability/workload.h"

#include <skua/skua.h>

#include <numeric>
#include <string>

namespace skua::test {
namespace {

constexpr std::string_view kShader = R"(
  override variant = 0u;
  @group(0) @binding(0) var<storage, read_write> words: array<u32>;
  @compute @workgroup_size(1) fn count() { words[0] += 1 + variant; }

  @group(0) @binding(0) var picture: texture_2d<f32>;
  @group(0) @binding(1) var nearest: sampler;
  @vertex fn place(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }
  @fragment fn paint() -> @location(0) vec4f { return textureSample(picture, nearest, vec2f()); }
)";

// It just fills the room that an encoder has for names, so that pushing it allocates halfway.
const std::string kGroupName(96, 'g');
constexpr uint32_t kTexel = 0xFF336699;
constexpr uint32_t kWordCount = 4096;
constexpr uint32_t kSmallWrites = 40;
constexpr auto kFormat = WGPUTextureFormat_RGBA8Unorm;
constexpr auto kDepthFormat = WGPUTextureFormat_Depth24PlusStencil8;
constexpr WGPUBufferUsage kCopies = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;

// The contents of the buffer that vertices, indices and indirect arguments come from.
struct Inputs {
  float vertices[6] = {-1, -1, 3, -1, -1, 3};
  uint32_t indices[3] = {0, 1, 2};
  uint32_t draw[5] = {3, 1, 0, 0, 0};
  uint32_t dispatch[3] = {1, 1, 1};
};

// Where each result is in the buffer that is read back, in words.
enum Place : uint32_t {
  kPixels = 0,
  kOcclusion = 64,
  kUploaded = 66,
  kCompressed = 128,
  kUntouched = 130,
  kWords = 192
};

class Workload {
 public:
  Workload(Witness& witness, const Connection& connection, uint32_t variant)
      : witness_(witness),
        instance_(connection.instance),
        device_(connection.device),
        queue_(connection.queue),
        variant_(variant) {}

  bool run() {
    createResources();
    createPipelines();
    makeMistakes();
    upload();
    compute();
    // A bundle that has run before is kept as a command buffer of the driver's.
    const RenderBundle bundle = recordBundle();
    render(bundle);
    render(bundle);
    render(nullptr);
    copyResults();
    wgpuTextureDestroy(picture_);
    wgpuBufferDestroy(inputs_);
    wgpuQuerySetDestroy(occlusion_);
    askAbout();
    return readResults();
  }

 private:
  Buffer createBuffer(uint64_t size, WGPUBufferUsage usage, const void* contents = nullptr) {
    const WGPUBufferDescriptor desc{nullptr, view("a buffer with a long label"), usage, size,
                                    contents != nullptr};
    Buffer buffer = wgpuDeviceCreateBuffer(device_, &desc);
    if (contents) {
      wgpuBufferWriteMappedRange(buffer, 0, contents, size);
      wgpuBufferUnmap(buffer);
    }
    return buffer;
  }

  Texture createTexture(WGPUTextureFormat format, WGPUTextureUsage usage) {
    const WGPUTextureDescriptor desc{
        .usage = usage, .size = {4, 4, 1}, .format = format, .mipLevelCount = 1, .sampleCount = 1};
    return wgpuDeviceCreateTexture(device_, &desc);
  }

  bool has(WGPUFeatureName feature) const { return wgpuDeviceHasFeature(device_, feature); }

  void createResources() {
    const Inputs inputs;
    inputs_ = createBuffer(
        sizeof inputs, WGPUBufferUsage_Vertex | WGPUBufferUsage_Index | WGPUBufferUsage_Indirect,
        &inputs);
    words_ = createBuffer(4 * kWordCount, kCopies | WGPUBufferUsage_Storage);
    resolved_ = createBuffer(512, kCopies | WGPUBufferUsage_QueryResolve);
    upload_ = createBuffer(8, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc);
    results_ =
        createBuffer(4 * (kWords + kWordCount), WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
    picture_ = createTexture(kFormat, WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst);
    target_ = createTexture(kFormat, WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc);
    depth_ = createTexture(kDepthFormat, WGPUTextureUsage_RenderAttachment);
    WGPUQuerySetDescriptor queries{.type = WGPUQueryType_Occlusion, .count = 2};
    occlusion_ = wgpuDeviceCreateQuerySet(device_, &queries);
    if (has(WGPUFeatureName_TimestampQuery)) {
      queries.type = WGPUQueryType_Timestamp;
      timestamps_ = wgpuDeviceCreateQuerySet(device_, &queries);
    }
  }

  ShaderModule createModule(std::string_view code) {
    WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, view(code)};
    const WGPUShaderModuleDescriptor desc{&source.chain};
    return wgpuDeviceCreateShaderModule(device_, &desc);
  }

  void createPipelines() {
    const ShaderModule module = createModule(kShader);
    const WGPUConstantEntry constant{nullptr, view("variant"), static_cast<double>(variant_)};
    const WGPUComputePipelineDescriptor desc{
        .compute = {nullptr, module, view("count"), 1, &constant}};
    Witness::Call& compiled = witness_.newCall();
    compiled.future = wgpuDeviceCreateComputePipelineAsync(
        device_, &desc, compiled.info<WGPUCreateComputePipelineAsyncCallbackInfo>());
    if (witness_.await(instance_, compiled)) counter_ = std::move(compiled.computePipeline);
    const WGPUBindGroupEntry entry{.buffer = words_, .size = WGPU_WHOLE_SIZE};
    counterGroup_ =
        createGroup(BindGroupLayout(wgpuComputePipelineGetBindGroupLayout(counter_, 0)), 1, &entry);
    createPainter(module);
  }

  BindGroup createGroup(WGPUBindGroupLayout layout, size_t count,
                        const WGPUBindGroupEntry* entries) {
    const WGPUBindGroupDescriptor desc{.layout = layout, .entryCount = count, .entries = entries};
    return wgpuDeviceCreateBindGroup(device_, &desc);
  }

  void createPainter(WGPUShaderModule module) {
    constexpr WGPUShaderStage kStage = WGPUShaderStage_Fragment;
    const WGPUBindGroupLayoutEntry bindings[] = {
        {.binding = 0, .visibility = kStage, .texture = {nullptr, WGPUTextureSampleType_Float}},
        {.binding = 1,
         .visibility = kStage,
         .sampler = {nullptr, WGPUSamplerBindingType_Filtering}}};
    const WGPUBindGroupLayoutDescriptor groupDesc{.entryCount = 2, .entries = bindings};
    const BindGroupLayout groupLayout = wgpuDeviceCreateBindGroupLayout(device_, &groupDesc);
    WGPUBindGroupLayout groups[] = {groupLayout};
    const WGPUPipelineLayoutDescriptor layoutDesc{.bindGroupLayoutCount = 1,
                                                  .bindGroupLayouts = groups};
    const PipelineLayout layout = wgpuDeviceCreatePipelineLayout(device_, &layoutDesc);

    const TextureView picture = wgpuTextureCreateView(picture_, nullptr);
    const Sampler sampler = wgpuDeviceCreateSampler(device_, nullptr);
    const WGPUBindGroupEntry entries[] = {{.binding = 0, .textureView = picture},
                                          {.binding = 1, .sampler = sampler}};
    painterGroup_ = createGroup(groupLayout, 2, entries);

    const WGPUVertexAttribute attribute{.format = WGPUVertexFormat_Float32x2};
    const WGPUVertexBufferLayout buffer{nullptr, WGPUVertexStepMode_Vertex, 8, 1, &attribute};
    const WGPUColorTargetState target{.format = kFormat, .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment{nullptr, module, view("paint"), 0, nullptr, 1, &target};
    const WGPUDepthStencilState depth{.format = kDepthFormat,
                                      .depthWriteEnabled = WGPUOptionalBool_True,
                                      .depthCompare = WGPUCompareFunction_Always};
    const WGPURenderPipelineDescriptor desc{
        .layout = layout,
        .vertex = {nullptr, module, view("place"), 0, nullptr, 1, &buffer},
        .depthStencil = &depth,
        .multisample = WGPU_MULTISAMPLE_STATE_INIT,
        .fragment = &fragment};
    painter_ = wgpuDeviceCreateRenderPipeline(device_, &desc);
  }

  // Reporting an error takes memory too.
  void makeMistakes() {
    wgpuDevicePushErrorScope(device_, WGPUErrorFilter_Validation);
    const ShaderModule module = createModule("fn f() { missing(); }");
    Witness::Call& explained = witness_.newCall();
    explained.future = wgpuShaderModuleGetCompilationInfo(
        module, explained.info<WGPUCompilationInfoCallbackInfo>(WGPUCallbackMode_AllowSpontaneous));
    const uint32_t word = 0;
    const Buffer buffer = createBuffer(4, WGPUBufferUsage_None, &word);
    const CommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device_, nullptr);
    wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 4);
    submit(encoder);
    Witness::Call& popped = witness_.newCall();
    popped.future = wgpuDevicePopErrorScope(device_, popped.info<WGPUPopErrorScopeCallbackInfo>());
    sawMistake_ = witness_.await(instance_, popped) && popped.errorType == WGPUErrorType_Validation;
  }

  bool map(WGPUBuffer buffer, WGPUMapMode mode) {
    Witness::Call& call = witness_.newCall();
    call.future = wgpuBufferMapAsync(buffer, mode, 0, WGPU_WHOLE_MAP_SIZE,
                                     call.info<WGPUBufferMapCallbackInfo>());
    return witness_.await(instance_, call);
  }

  // Each word gets its own number, and then every other one of the first few gets 0.
  void upload() {
    std::array<uint32_t, kWordCount> words;
    std::iota(words.begin(), words.end(), 0);
    wgpuQueueWriteBuffer(queue_, words_, 0, words.data(), sizeof words);
    if (map(upload_, WGPUMapMode_Write)) {
      auto* range = static_cast<uint32_t*>(wgpuBufferGetMappedRange(upload_, 0, 8));
      if (range) range[1] = kTexel;
    }
    wgpuBufferUnmap(upload_);
    for (uint64_t i = 0; i < kSmallWrites; ++i) {
      wgpuQueueWriteBuffer(queue_, words_, 8 * i, words.data(), 4);
    }
    const WGPUTexelCopyTextureInfo destination{picture_};
    const WGPUTexelCopyBufferLayout layout{0, 4, 1};
    const WGPUExtent3D size{1, 1, 1};
    wgpuQueueWriteTexture(queue_, &destination, &kTexel, 4, &layout, &size);
  }

  void submit(WGPUCommandEncoder encoder) {
    const CommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
    WGPUCommandBuffer list[] = {commands};
    wgpuQueueSubmit(queue_, 1, list);
  }

  // Six command buffers, of which the last are small enough to be left for the submit.
  void compute() {
    std::array<CommandBuffer, 6> commands;
    std::array<WGPUCommandBuffer, 6> list;
    for (size_t i = 0; i < commands.size(); ++i) {
      const CommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device_, nullptr);
      const WGPUPassTimestampWrites writes{nullptr, timestamps_, 0, 1};
      const WGPUComputePassDescriptor desc{nullptr, view("count"),
                                           i == 0 && timestamps_ ? &writes : nullptr};
      const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, &desc);
      wgpuComputePassEncoderSetPipeline(pass, counter_);
      wgpuComputePassEncoderSetBindGroup(pass, 0, counterGroup_, 0, nullptr);
      if (i == 0) {
        wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, inputs_, offsetof(Inputs, dispatch));
      } else {
        wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
      }
      wgpuComputePassEncoderEnd(pass);
      list[i] = commands[i] = wgpuCommandEncoderFinish(encoder, nullptr);
    }
    wgpuQueueSubmit(queue_, list.size(), list.data());
  }

  RenderBundle recordBundle() {
    const WGPURenderBundleEncoderDescriptor desc{.colorFormatCount = 1,
                                                 .colorFormats = &kFormat,
                                                 .depthStencilFormat = kDepthFormat,
                                                 .sampleCount = 1};
    const RenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(device_, &desc);
    wgpuRenderBundleEncoderSetPipeline(encoder, painter_);
    wgpuRenderBundleEncoderSetBindGroup(encoder, 0, painterGroup_, 0, nullptr);
    wgpuRenderBundleEncoderSetVertexBuffer(encoder, 0, inputs_, 0, WGPU_WHOLE_SIZE);
    wgpuRenderBundleEncoderSetIndexBuffer(encoder, inputs_, WGPUIndexFormat_Uint32,
                                          offsetof(Inputs, indices), sizeof Inputs::indices);
    wgpuRenderBundleEncoderDrawIndexedIndirect(encoder, inputs_, offsetof(Inputs, draw));
    for (int i = 0; i < 64; ++i) wgpuRenderBundleEncoderDraw(encoder, 3, 0, 0, 0);
    return wgpuRenderBundleEncoderFinish(encoder, nullptr);
  }

  void drawIndirectly(WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderSetPipeline(pass, painter_);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, painterGroup_, 0, nullptr);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, inputs_, 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetIndexBuffer(pass, inputs_, WGPUIndexFormat_Uint32,
                                        offsetof(Inputs, indices), sizeof Inputs::indices);
    wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
    wgpuRenderPassEncoderDrawIndexedIndirect(pass, inputs_, offsetof(Inputs, draw));
    wgpuRenderPassEncoderEndOcclusionQuery(pass);
    if (has(WGPUFeatureName_SkuaMultiDrawIndirect)) {
      wgpuRenderPassEncoderSkuaMultiDrawIndirect(pass, inputs_, offsetof(Inputs, draw), 1, nullptr,
                                                 0);
    }
  }

  void render(WGPURenderBundle bundle) {
    const TextureView color = wgpuTextureCreateView(target_, nullptr);
    const TextureView depth = wgpuTextureCreateView(depth_, nullptr);
    const WGPURenderPassColorAttachment colors{nullptr, color,           WGPU_DEPTH_SLICE_UNDEFINED,
                                               nullptr, WGPULoadOp_Load, WGPUStoreOp_Store};
    const WGPURenderPassDepthStencilAttachment depthStencil{
        nullptr, depth, WGPULoadOp_Clear, WGPUStoreOp_Discard,
        1,       false, WGPULoadOp_Load,  WGPUStoreOp_Store};
    const WGPURenderPassDescriptor desc{nullptr, view("paint"), 1,
                                        &colors, &depthStencil, occlusion_};
    const CommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device_, nullptr);
    wgpuCommandEncoderPushDebugGroup(encoder, view(kGroupName));
    const RenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &desc);
    wgpuRenderPassEncoderSetPipeline(pass, painter_);  // Before a bundle, this needs a filler.
    bundle ? wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle) : drawIndirectly(pass);
    wgpuRenderPassEncoderEnd(pass);
    wgpuCommandEncoderPopDebugGroup(encoder);
    submit(encoder);
  }

  void copyResults() {
    const CommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device_, nullptr);
    const auto copyTexels = [&](WGPUTexture texture, Place place, WGPUExtent3D size) {
      const WGPUTexelCopyTextureInfo source{texture};
      const WGPUTexelCopyBufferInfo destination{{uint64_t{4} * place, 256, 1}, results_};
      wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &size);
    };
    const auto copy = [&](WGPUBuffer buffer, Place place, uint64_t size) {
      wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, results_, uint64_t{4} * place, size);
    };
    copyTexels(target_, kPixels, {4, 1, 1});
    if (has(WGPUFeatureName_TextureCompressionBC)) {
      copyTexels(createTexture(WGPUTextureFormat_BC1RGBAUnorm, WGPUTextureUsage_CopySrc),
                 kCompressed, {4, 4, 1});
    }
    wgpuCommandEncoderResolveQuerySet(encoder, occlusion_, 0, 2, resolved_, 0);
    if (timestamps_) wgpuCommandEncoderResolveQuerySet(encoder, timestamps_, 0, 2, resolved_, 256);
    copy(resolved_, kOcclusion, 8);
    copy(upload_, kUploaded, 8);
    copy(words_, kWords, WGPU_WHOLE_SIZE);
    submit(encoder);
  }

  void askAbout() {
    wgpuBufferSetLabel(results_, view("another long label for a buffer"));
    WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
    wgpuDeviceSkuaGetMemoryReport(device_, 2, &report);
    wgpuSkuaMemoryReportFreeMembers(report);
    WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
    wgpuDeviceGetAdapterInfo(device_, &info);
    wgpuAdapterInfoFreeMembers(info);

    const uint64_t wake = wgpuInstanceSkuaAddWakeCallback(
        instance_, [](void*, void*) {}, nullptr, nullptr);
    Witness::Call& own = witness_.newCall();
    own.future = wgpuInstanceSkuaCreateUserFuture(
        instance_, own.info<WGPUSkuaUserFutureCallbackInfo>(WGPUCallbackMode_AllowProcessEvents));
    wgpuInstanceSkuaCompleteUserFuture(instance_, own.future);
    wgpuInstanceProcessEvents(instance_);
    if (wake != 0) wgpuInstanceSkuaRemoveWakeCallback(instance_, wake);
    Witness::Call& done = witness_.newCall();
    done.future = wgpuQueueOnSubmittedWorkDone(
        queue_, done.info<WGPUQueueWorkDoneCallbackInfo>(WGPUCallbackMode_AllowSpontaneous));
    witness_.await(instance_, done);
  }

  bool readResults() {
    std::array<uint32_t, kWords + kWordCount> r;
    if (!map(results_, WGPUMapMode_Read) ||
        wgpuBufferReadMappedRange(results_, 0, r.data(), sizeof r) != WGPUStatus_Success) {
      return false;
    }
    bool isRight = sawMistake_ && r[kPixels] == kTexel && r[kPixels + 3] == kTexel &&
                   r[kOcclusion] != 0 && r[kUploaded] == 0 && r[kUploaded + 1] == kTexel &&
                   r[kCompressed] == 0 && r[kUntouched] == 0 && r[kWords] == 6 * (1 + variant_);
    for (uint32_t i = 1; i < kWordCount; ++i) {
      isRight &= r[kWords + i] == (i < 2 * kSmallWrites && i % 2 == 0 ? 0 : i);
    }
    return isRight;
  }

  Witness& witness_;
  WGPUInstance instance_;
  WGPUDevice device_;
  WGPUQueue queue_;
  const uint32_t variant_;
  bool sawMistake_ = false;
  Buffer inputs_, words_, resolved_, upload_, results_;
  Texture picture_, target_, depth_;
  QuerySet occlusion_, timestamps_;
  ComputePipeline counter_;
  RenderPipeline painter_;
  BindGroup counterGroup_, painterGroup_;
};

}  // namespace

Connection::Connection(Witness& witness, WGPUChainedStruct* chain) {
  const WGPUInstanceFeatureName timed = WGPUInstanceFeatureName_TimedWaitAny;
  const WGPUInstanceDescriptor instanceDesc{nullptr, 1, &timed};
  instance = wgpuCreateInstance(&instanceDesc);
  Witness::Call& found = witness.newCall();
  found.future =
      wgpuInstanceRequestAdapter(instance, nullptr, found.info<WGPURequestAdapterCallbackInfo>());
  if (!witness.await(instance, found)) return;
  adapter = std::move(found.adapter);

  WGPUSupportedFeatures features = WGPU_SUPPORTED_FEATURES_INIT;
  wgpuAdapterGetFeatures(adapter, &features);
  WGPUDeviceDescriptor desc = witness.deviceDescriptor();
  desc.nextInChain = chain;
  desc.label = desc.defaultQueue.label = view("a device with a long label");
  desc.requiredFeatureCount = features.featureCount;
  desc.requiredFeatures = features.features;
  Witness::Call& made = witness.newCall();
  made.future =
      wgpuAdapterRequestDevice(adapter, &desc, made.info<WGPURequestDeviceCallbackInfo>());
  wgpuSupportedFeaturesFreeMembers(features);
  if (!witness.await(instance, made)) return;
  device = std::move(made.device);
  queue = wgpuDeviceGetQueue(device);
}

bool runWorkload(Witness& witness, const Connection& connection, uint32_t variant) {
  return Workload(witness, connection, variant).run();
}

}  // namespace skua::test
