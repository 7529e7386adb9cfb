/* Programs to capture. The first argument names one. Each checks what it reads back. */

#include <pthread.h>
#include <skua/skua.h>
#include <string.h>

#include "setup.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#define COPIES (WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)

static const char* self;
static WGPUInstance instance;
static WGPUDevice device;
static WGPUQueue queue;

static void startWith(WGPUFeatureName feature, const WGPULimits* limits) {
  const WGPUDeviceDescriptor desc = {
      .requiredFeatureCount = 1, .requiredFeatures = &feature, .requiredLimits = limits};
  instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUAdapter adapter = requestAdapter(instance, NULL);
  device = requestDeviceWith(instance, adapter, desc);
  queue = wgpuDeviceGetQueue(device);
  wgpuAdapterRelease(adapter);
}

static void start(void) { startWith(WGPUFeatureName_TimestampQuery, NULL); }

static void stop(void) {
  wgpuQueueRelease(queue);
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
}

static WGPUBuffer createReadable(const char* label, uint64_t size) {
  return createBuffer(device, label, size, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
}

static WGPUCommandEncoder createEncoder(void) {
  return wgpuDeviceCreateCommandEncoder(device, NULL);
}

/* Releases `readable` while it is still mapped. */
static void take(WGPUBuffer readable, void* out, size_t size) {
  memcpy(out, mapForReading(instance, readable), size);
  wgpuBufferRelease(readable);
}

static void readBack(const char* label, WGPUBuffer buffer, void* out, size_t size) {
  WGPUBuffer readable = createReadable(label, size);
  WGPUCommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, readable, 0, size);
  submit(queue, encoder);
  take(readable, out, size);
}

/* ---- Compute ---- */

static const char* const kAdd =
    "@group(0) @binding(0) var<storage, read_write> sum: atomic<u32>;\n"
    "override step: u32;\n"
    "@compute @workgroup_size(1) fn main() { atomicAdd(&sum, step); }";

typedef struct {
  WGPUBuffer sum;
  WGPUComputePipeline pipeline;
  WGPUBindGroup group;
} Adder;

/* A callback that calls the API. */
static void onPipeline(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                       WGPUStringView message, void* result, void* unused) {
  if (!pipeline) fail(message);
  Adder* adder = result;
  const WGPUBindGroupEntry entry = {.buffer = adder->sum, .size = WGPU_WHOLE_SIZE};
  const WGPUBindGroupDescriptor desc = {
      .layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0),
      .entryCount = 1,
      .entries = &entry};
  adder->pipeline = pipeline;
  adder->group = wgpuDeviceCreateBindGroup(device, &desc);
  wgpuBindGroupLayoutRelease(desc.layout);
}

static Adder createAdder(uint32_t step) {
  Adder adder = {createBuffer(device, "sum", 4, WGPUBufferUsage_Storage | COPIES)};
  const WGPUConstantEntry constant = {NULL, text("step"), step};
  const WGPUComputePipelineDescriptor desc = {
      .compute = {NULL, createShader(device, kAdd), text("main"), 1, &constant}};
  const WGPUCreateComputePipelineAsyncCallbackInfo info = {NULL, WGPUCallbackMode_WaitAnyOnly,
                                                           onPipeline, &adder};
  const WGPUFuture made = wgpuDeviceCreateComputePipelineAsync(device, &desc, info);
  wgpuShaderModuleRelease(desc.compute.module);
  await(instance, made);
  return adder;
}

static void releaseAdder(Adder adder) {
  wgpuBindGroupRelease(adder.group);
  wgpuComputePipelineRelease(adder.pipeline);
  wgpuBufferRelease(adder.sum);
}

static void encodeAdd(WGPUCommandEncoder encoder, const Adder* adder, uint32_t count,
                      const WGPUPassTimestampWrites* timestamps) {
  const WGPUComputePassDescriptor desc = {.timestampWrites = timestamps};
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, &desc);
  wgpuComputePassEncoderSetPipeline(pass, adder->pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, adder->group, 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, count, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
}

/* All that the command buffer uses is released before its second submit. */
static void reuse(void) {
  const Adder adder = createAdder(7);
  WGPUBuffer readable = createReadable("reused", 4);
  WGPUCommandEncoder encoder = createEncoder();
  encodeAdd(encoder, &adder, 2, NULL);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, adder.sum, 0, readable, 0, 4);
  WGPUSkuaCommandBufferReuse link = {{NULL, WGPUSType_SkuaCommandBufferReuse}, WGPU_TRUE};
  const WGPUCommandBufferDescriptor desc = {&link.chain};
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, &desc);
  wgpuCommandEncoderRelease(encoder);
  releaseAdder(adder);
  for (int i = 0; i < 3; ++i) wgpuQueueSubmit(queue, 1, &commands);
  wgpuCommandBufferRelease(commands);
  uint32_t sum;
  take(readable, &sum, 4);
  require(sum == 42, "the reused commands gave a wrong sum");
}

/* One buffer gets two timestamps, by way of another, and then a sum. */
static void timestamps(void) {
  const Adder adder = createAdder(0xC0FFEE);
  const WGPUQuerySetDescriptor desc = {.type = WGPUQueryType_Timestamp, .count = 2};
  const WGPUPassTimestampWrites writes = {NULL, wgpuDeviceCreateQuerySet(device, &desc), 0, 1};
  WGPUBuffer resolved = createBuffer(device, "resolved", 20, WGPUBufferUsage_QueryResolve | COPIES);
  WGPUCommandEncoder encoder = createEncoder();
  encodeAdd(encoder, &adder, 1, &writes);
  wgpuCommandEncoderResolveQuerySet(encoder, writes.querySet, 0, 2, resolved, 0);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, adder.sum, 0, resolved, 16, 4);
  submit(queue, encoder);
  uint32_t words[5];
  readBack("times", resolved, words, sizeof words);
  require(words[4] == 0xC0FFEE && (words[0] || words[1]), "the timestamps or the sum are missing");
  wgpuBufferRelease(resolved);
  wgpuQuerySetRelease(writes.querySet);
  releaseAdder(adder);
}

/* ---- Mappings and writes ---- */

static void mappings(void) {
  const WGPUBufferDescriptor desc = {
      NULL, text("staging"), WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc, 32, WGPU_TRUE};
  WGPUBuffer buffer = wgpuDeviceCreateBuffer(device, &desc);
  char* late = wgpuBufferGetMappedRange(buffer, 24, 8);
  memcpy(wgpuBufferGetMappedRange(buffer, 0, 8), "at first", 8);
  wgpuBufferWriteMappedRange(buffer, 8, "by copy.", 8);
  memcpy(late, "the last", 8);
  wgpuBufferUnmap(buffer);

  const WGPUBufferMapCallbackInfo info = {NULL, WGPUCallbackMode_AllowProcessEvents};
  wgpuBufferMapAsync(buffer, WGPUMapMode_Write, 0, 8, info);
  wgpuBufferUnmap(buffer); /* That map is aborted. */
  wgpuBufferMapAsync(buffer, WGPUMapMode_Write, 16, 8, info);
  while (wgpuBufferGetMapState(buffer) != WGPUBufferMapState_Mapped) {
    wgpuInstanceProcessEvents(instance);
  }
  memcpy(wgpuBufferGetMappedRange(buffer, 16, 8), "remapped", 8);
  wgpuBufferUnmap(buffer);

  WGPUBuffer readable = createReadable("text", 32);
  WGPUCommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, readable, 0, 32);
  submit(queue, encoder);
  const WGPUBufferMapCallbackInfo mapped = {NULL, WGPUCallbackMode_WaitAnyOnly, onMapped};
  await(instance, wgpuBufferMapAsync(readable, WGPUMapMode_Read, 0, 32, mapped));
  char all[32];
  wgpuBufferReadMappedRange(readable, 0, all, 32);
  require(!memcmp(all, "at firstby copy.remappedthe last", 32), "the mapped writes are wrong");
  wgpuBufferRelease(readable);
  wgpuBufferRelease(buffer);
}

static WGPUTexelCopyTextureInfo createTexture(WGPUTextureFormat format, WGPUExtent3D size) {
  const WGPUTextureDescriptor desc = {.usage = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst |
                                               WGPUTextureUsage_RenderAttachment,
                                      .size = size,
                                      .format = format,
                                      .mipLevelCount = 1,
                                      .sampleCount = 1};
  const WGPUTexelCopyTextureInfo whole = {wgpuDeviceCreateTexture(device, &desc)};
  return whole;
}

/* Releases the texture. Its rows are 256 bytes apart in `out`. */
static void readTexture(const char* label, WGPUTexelCopyTextureInfo whole, WGPUExtent3D size,
                        char* out) {
  const size_t bytes = (size_t)256 * size.height * size.depthOrArrayLayers;
  const WGPUTexelCopyBufferInfo to = {{0, 256, size.height}, createReadable(label, bytes)};
  WGPUCommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &whole, &to, &size);
  submit(queue, encoder);
  take(to.buffer, out, bytes);
  wgpuTextureRelease(whole.texture);
}

/* Two layers of two rows of one texel, with bytes around them that must stay out of the capture. */
static void paddedWrite(void) {
  const char data[] = "PRIVATE!tex1PRIVtex2PRIVATE!PRIVtex3PRIVtex4PRIVATE!";
  const WGPUExtent3D size = {1, 2, 2};
  const WGPUTexelCopyBufferLayout layout = {8, 8, 3};
  const WGPUTexelCopyTextureInfo whole = createTexture(WGPUTextureFormat_RGBA8Uint, size);
  wgpuQueueWriteTexture(queue, &whole, data, sizeof data, &layout, &size);
  char out[1024];
  readTexture("layers", whole, size, out);
  require(!memcmp(out + 256, "tex2", 4) && !memcmp(out + 768, "tex4", 4), "the texels are wrong");
}

/* ---- Drawing ---- */

static const char* const kOrange =
    "@vertex fn place(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, "
    "1); }\n"
    "@fragment fn paint() -> @location(0) vec4f { return vec4f(1, 0.4, 0, 1); }";

/* A bundle paints the left one of two blue texels orange. */
static void draw(void) {
  const float corners[] = {0, -3, 0, 3, -4, 0};
  WGPUBuffer vertices =
      createBuffer(device, "corners", sizeof corners, WGPUBufferUsage_Vertex | COPIES);
  wgpuQueueWriteBuffer(queue, vertices, 0, corners, sizeof corners);

  const WGPUTextureFormat format = WGPUTextureFormat_BGRA8Unorm;
  WGPUShaderModule module = createShader(device, kOrange);
  const WGPUVertexAttribute attribute = {.format = WGPUVertexFormat_Float32x2};
  /* As in Dear ImGui, its chain is not one. */
  const WGPUVertexBufferLayout layout = {(WGPUChainedStruct*)8, WGPUVertexStepMode_Vertex, 8, 1,
                                         &attribute};
  const WGPUColorTargetState target = {.format = format, .writeMask = WGPUColorWriteMask_All};
  const WGPUFragmentState fragment = {NULL, module, text("paint"), .targetCount = 1,
                                      .targets = &target};
  WGPURenderPipelineDescriptor desc = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
  desc.vertex.module = module;
  desc.vertex.bufferCount = 1;
  desc.vertex.buffers = &layout;
  desc.fragment = &fragment;
  WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(device, &desc);

  const WGPURenderBundleEncoderDescriptor formats = {
      .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
  WGPURenderBundleEncoder bundler = wgpuDeviceCreateRenderBundleEncoder(device, &formats);
  wgpuRenderBundleEncoderSetPipeline(bundler, pipeline);
  wgpuRenderBundleEncoderSetVertexBuffer(bundler, 0, vertices, 0, WGPU_WHOLE_SIZE);
  wgpuRenderBundleEncoderDraw(bundler, 3, 1, 0, 0);
  WGPURenderBundle bundle = wgpuRenderBundleEncoderFinish(bundler, NULL);

  const WGPUExtent3D size = {2, 1, 1};
  const WGPUTexelCopyTextureInfo whole = createTexture(format, size);
  const WGPURenderPassColorAttachment color = {NULL,
                                               wgpuTextureCreateView(whole.texture, NULL),
                                               WGPU_DEPTH_SLICE_UNDEFINED,
                                               NULL,
                                               WGPULoadOp_Clear,
                                               WGPUStoreOp_Store,
                                               {0, 0, 1, 1}};
  const WGPURenderPassDescriptor passDesc = {.colorAttachmentCount = 1, .colorAttachments = &color};
  WGPUCommandEncoder encoder = createEncoder();
  WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &passDesc);
  wgpuRenderPassEncoderSetViewport(pass, 0, 0, 2, 1, 0.25f, 1);
  wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
  wgpuRenderPassEncoderEnd(pass);
  submit(queue, encoder);
  char out[256];
  readTexture("picture", whole, size, out);
  require(!memcmp(out, "\x00\x66\xff\xff\xff\x00\x00\xff", 8), "the picture is wrong");
  /* The rest is left for the exit. */
}

/* ---- Binding arrays ---- */

/* As the JavaScript package does, it requires their limits and leaves them undefined. */
static void restartWithArrayLimits(WGPUFeatureName feature) {
  WGPUSkuaBindingArrayLimits arrays = WGPU_SKUA_BINDING_ARRAY_LIMITS_INIT;
  WGPULimits limits = WGPU_LIMITS_INIT;
  limits.nextInChain = &arrays.chain;
  stop();
  startWith(feature, &limits);
}

static void arrayLimits(void) { restartWithArrayLimits(WGPUFeatureName_TimestampQuery); }

static const char* const kGather =
    "@group(0) @binding(0) var<storage, read_write> found: array<u32, 6>;\n"
    "@group(0) @binding(1) var<storage> buffers: binding_array<u32, 3>;\n"
    "@group(0) @binding(4) var textures: binding_array<texture_2d<f32>, 3>;\n"
    "@group(0) @binding(7) var samplers: binding_array<sampler, 3>;\n"
    "@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {\n"
    "  found[i] = buffers[i];\n"
    "  let texel = textureSampleLevel(textures[i], samplers[i], vec2f(1.25, 0.5), 0);\n"
    "  found[3 + i] = u32(round(255 * texel.r));\n"
    "}";

/* It has two texels. */
static WGPUTextureView createStrip(const char* texels) {
  const WGPUTextureDescriptor desc = {
      .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
      .size = {2, 1, 1},
      .format = WGPUTextureFormat_R8Unorm,
      .mipLevelCount = 1,
      .sampleCount = 1};
  const WGPUTexelCopyTextureInfo whole = {wgpuDeviceCreateTexture(device, &desc)};
  const WGPUTexelCopyBufferLayout layout = {0, 256, 1};
  wgpuQueueWriteTexture(queue, &whole, texels, 2, &layout, &desc.size);
  WGPUTextureView view = wgpuTextureCreateView(whole.texture, NULL);
  wgpuTextureRelease(whole.texture);
  return view;
}

/* Each kind of list has an unbound element, and only the group keeps the others. The sampler that
   repeats finds a strip's first texel, and the default one its last. */
static WGPUBindGroup createArrays(WGPUBindGroupLayout layout, WGPUBuffer found) {
  const uint32_t words[65] = {[0] = 10, [64] = 30};
  WGPUBuffer source = createBuffer(device, "words", sizeof words, WGPUBufferUsage_Storage | COPIES);
  wgpuQueueWriteBuffer(queue, source, 0, words, sizeof words);
  WGPUSamplerDescriptor repeating = WGPU_SAMPLER_DESCRIPTOR_INIT;
  repeating.addressModeU = WGPUAddressMode_Repeat;

  const WGPUSkuaBufferBinding buffers[] = {{source, 256, 4}, {NULL}, {source, 0, WGPU_WHOLE_SIZE}};
  const WGPUTextureView views[] = {createStrip("ab"), createStrip("cd"), NULL};
  const WGPUSampler samplers[] = {NULL, wgpuDeviceCreateSampler(device, &repeating)};
  const WGPUChainedStruct link = {NULL, WGPUSType_SkuaBindingArray};
  WGPUSkuaBindingArray lists[] = {{link, .bufferCount = 3, .buffers = buffers},
                                  {link, .textureViewCount = 3, .textureViews = views},
                                  {link, .samplerCount = 2, .samplers = samplers}};
  const WGPUBindGroupEntry entries[] = {{.buffer = found, .size = WGPU_WHOLE_SIZE},
                                        {&lists[0].chain, 1},
                                        {&lists[1].chain, 4},
                                        {&lists[2].chain, 7}};
  const WGPUBindGroupDescriptor desc = {.layout = layout, .entryCount = 4, .entries = entries};
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(device, &desc);
  wgpuBufferRelease(source);
  wgpuTextureViewRelease(views[0]);
  wgpuTextureViewRelease(views[1]);
  wgpuSamplerRelease(samplers[1]);
  return group;
}

static void bindingArrays(void) {
  restartWithArrayLimits(WGPUFeatureName_SkuaBindingArrays);
  uint32_t found[6];
  const WGPUComputePipelineDescriptor desc = {
      .compute = {NULL, createShader(device, kGather), text("main")}};
  Adder gather = {createBuffer(device, "found", sizeof found, WGPUBufferUsage_Storage | COPIES),
                  wgpuDeviceCreateComputePipeline(device, &desc)};
  WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(gather.pipeline, 0);
  gather.group = createArrays(layout, gather.sum);
  WGPUCommandEncoder encoder = createEncoder();
  encodeAdd(encoder, &gather, 1, NULL);
  submit(queue, encoder);
  readBack("gathered", gather.sum, found, sizeof found);
  const uint32_t expected[] = {30, 0, 10, 'b', 'c', 0};
  require(!memcmp(found, expected, sizeof found), "the arrays have the wrong elements");
  wgpuBindGroupLayoutRelease(layout);
  wgpuShaderModuleRelease(desc.compute.module);
  releaseAdder(gather);
}

/* ---- Mistakes ---- */

static void onScope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                    void* unused1, void* unused2) {
  require(type == WGPUErrorType_Validation, "a mistake gave no error");
}

/* The library reads none of the memory that these calls claim to have. */
static void mistakes(void) {
  const uint32_t word = 9;
  WGPUChainedStruct circle = {&circle, WGPUSType_ShaderSourceWGSL};
  const WGPUBufferDescriptor desc = {&circle, text("circular"), COPIES, 4};
  WGPUBuffer good = createBuffer(device, "spared", 4, COPIES);
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  WGPUBuffer invalid = wgpuDeviceCreateBuffer(device, &desc);
  wgpuQueueWriteBuffer(queue, good, 0, &word, (size_t)1 << 40);
  wgpuQueueWriteBuffer(queue, good, 0, &word, 4);
  wgpuQueueSubmit(queue, 1, NULL);
  WGPUCommandEncoder encoder = createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, good, 0, 4);
  wgpuCommandEncoderClearBuffer(encoder, invalid, 0, 4);
  submit(queue, encoder);
  const WGPUPopErrorScopeCallbackInfo info = {NULL, WGPUCallbackMode_WaitAnyOnly, onScope};
  await(instance, wgpuDevicePopErrorScope(device, info));
  uint32_t out;
  readBack("uncleared", good, &out, 4);
  require(out == word, "an invalid command buffer has run");
  wgpuBufferRelease(invalid);
  wgpuBufferRelease(good);
}

/* ---- The programs ---- */

/* A log has timestamps in each of many slots but the last, which a refused submit leaves alone. */
static void timestampLog(void) {
  enum { kSlots = 3000, kSize = 256 * (kSlots + 1) };
  const Adder adder = createAdder(1);
  const WGPUQuerySetDescriptor desc = {.type = WGPUQueryType_Timestamp, .count = 2};
  const WGPUPassTimestampWrites writes = {NULL, wgpuDeviceCreateQuerySet(device, &desc), 0, 1};
  WGPUBuffer slots = createBuffer(device, "slots", kSize,
                                  WGPUBufferUsage_QueryResolve | WGPUBufferUsage_Storage | COPIES);
  WGPUCommandEncoder encoder = createEncoder();
  encodeAdd(encoder, &adder, 1, &writes);
  for (uint64_t i = 0; i < kSlots; ++i) {
    wgpuCommandEncoderResolveQuerySet(encoder, writes.querySet, 0, 2, slots, 256 * i);
  }
  submit(queue, encoder);

  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  encoder = createEncoder();
  wgpuCommandEncoderResolveQuerySet(encoder, writes.querySet, 0, 2, slots, kSize - 256);
  wgpuCommandEncoderPopDebugGroup(encoder);
  submit(queue, encoder);
  const WGPUPopErrorScopeCallbackInfo info = {NULL, WGPUCallbackMode_WaitAnyOnly, onScope};
  await(instance, wgpuDevicePopErrorScope(device, info));

  void* out = malloc(kSize);
  readBack("log", slots, out, kSize);
  free(out);
  wgpuBufferRelease(slots);
  wgpuQuerySetRelease(writes.querySet);
  releaseAdder(adder);
}

static void tour(void) {
  mappings();
  paddedWrite();
  draw();
  timestamps();
  stop();
  start(); /* The objects of a second instance take the addresses of the first's. */
  reuse();
}

/* Numbers of each type that a tolerance knows, which a test then changes in the file. */
static void numbers(void) {
  const struct {
    float floats[2];
    uint32_t integer;
    uint16_t halves[2];
  } plain = {{0.5f, 1000}, 77777, {0x3555, 0x3C00}};
  WGPUBuffer readable = createReadable("plain", sizeof plain);
  wgpuQueueWriteBuffer(queue, readable, 0, &plain, sizeof plain);
  char out[256];
  take(readable, out, sizeof plain);

  const WGPUExtent3D size = {1, 1, 1};
  const WGPUTexelCopyBufferLayout layout = {0, 256, 1};
  WGPUTexelCopyTextureInfo whole = createTexture(WGPUTextureFormat_RGBA8Unorm, size);
  wgpuQueueWriteTexture(queue, &whole, "\x11\x22\x33\x44", 4, &layout, &size);
  readTexture("bytes", whole, size, out);
  whole = createTexture(WGPUTextureFormat_RG16Float, size);
  wgpuQueueWriteTexture(queue, &whole, "\x66\x36\x77\x37", 4, &layout, &size);
  readTexture("halves", whole, size, out);
}

enum { kThreads = 4, kRounds = 25 };

/* What a round reads depends on the order in which the submits of all threads reach the queue. */
static void* race(void* adder) {
  for (int i = 0; i < kRounds; ++i) {
    WGPUBuffer readable = createReadable("so far", 4);
    WGPUCommandEncoder encoder = createEncoder();
    encodeAdd(encoder, adder, 1, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, ((Adder*)adder)->sum, 0, readable, 0, 4);
    submit(queue, encoder);
    uint32_t sum;
    take(readable, &sum, 4);
    require(sum > (uint32_t)i && sum <= kThreads * kRounds, "a sum is out of range");
  }
  return NULL;
}

static void threads(void) {
  Adder adder = createAdder(1);
  pthread_t all[kThreads];
  for (int i = 0; i < kThreads; ++i)
    require(!pthread_create(&all[i], NULL, race, &adder), "no thread");
  for (int i = 0; i < kThreads; ++i) pthread_join(all[i], NULL);
  releaseAdder(adder);
}

/* More than a chunk holds. */
static void large(void) {
  enum { kSize = 3 << 20 };
  uint32_t* words = malloc(kSize);
  for (uint32_t i = 0; i < kSize / 4; ++i) words[i] = i * 2654435761u;
  WGPUBuffer readable = createReadable("large", kSize);
  wgpuQueueWriteBuffer(queue, readable, 0, words, kSize);
  take(readable, words, kSize);
  require(words[1] == 2654435761u, "the large write is wrong");
  free(words);
}

/* It takes the two halves of one mapping in turn, and then of another. */
static void halves(void) {
  WGPUBuffer readable = createReadable("halves", 32);
  const WGPUBufferMapCallbackInfo mapped = {NULL, WGPUCallbackMode_WaitAnyOnly, onMapped};
  for (int round = 0; round < 2; ++round) {
    await(instance, wgpuBufferMapAsync(readable, WGPUMapMode_Read, 0, 32, mapped));
    for (size_t i = 1; i < 100; ++i) wgpuBufferGetConstMappedRange(readable, i % 2 * 16, 16);
    wgpuBufferGetConstMappedRange(readable, 8, 16);
    wgpuBufferUnmap(readable);
  }
  wgpuBufferRelease(readable);
}

static void noCallback(void) {
  const WGPUQueueWorkDoneCallbackInfo none = WGPU_QUEUE_WORK_DONE_CALLBACK_INFO_INIT;
  await(instance, wgpuQueueOnSubmittedWorkDone(queue, none));
}

static void fence(void) {
  WGPUSkuaSharedFence shared = wgpuDeviceSkuaCreateSharedFence(device, NULL);
  wgpuQueueSkuaSignalFence(queue, shared, 1);
  wgpuSkuaSharedFenceRelease(shared);
  numbers();
}

static void spin(void) {
  enum { kRing = 40 };
  WGPUBuffer ring[kRing];
  for (int i = 0; i < kRing; ++i) ring[i] = createReadable("ring", 4);
  for (int i = 0; i < 100000; ++i) {
    wgpuInstanceProcessEvents(instance);
    wgpuBufferGetMapState(ring[i % kRing]);
  }
  for (int i = 0; i < kRing; ++i) wgpuBufferRelease(ring[i]);
}

static void die(const WGPUDevice* unused, WGPUErrorType type, WGPUStringView message, void* unused1,
                void* unused2) {
#ifdef _WIN32
  TerminateProcess(GetCurrentProcess(), 3); /* Even _Exit() runs the destructors of a DLL. */
#endif
  _Exit(3);
}

/* The process ends inside a call, and no exit handler runs. */
static void crash(void) {
  numbers();
  const WGPUDeviceDescriptor desc = {.uncapturedErrorCallbackInfo.callback = die};
  WGPUDevice doomed = NULL;
  const WGPURequestDeviceCallbackInfo info = {NULL, WGPUCallbackMode_AllowSpontaneous, onDevice,
                                              &doomed};
  await(instance, wgpuAdapterRequestDevice(requestAdapter(instance, NULL), &desc, info));
  createBuffer(doomed, "fatal", 4, WGPUBufferUsage_None);
}

#ifndef _WIN32
static void forks(void) {
  const pid_t child = fork();
  if (child == 0) {
    wgpuBufferRelease(NULL);
    exit(0);
  }
  waitpid(child, NULL, 0);
  numbers();
}

/* A second program finds the file in use. */
static void spawn(void) {
  const pid_t child = fork();
  if (child == 0) execl(self, self, "numbers", (char*)NULL);
  waitpid(child, NULL, 0);
}

/* A driver may keep its memory in a file, so the limit holds only for a call that needs none. */
static void fillDisk(void) {
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  const struct rlimit limit = {1 << 20, usual.rlim_max};
  numbers();
  char* zeros = calloc(2, 1 << 20);
  const WGPUStringView tooMuch = {zeros, 2 << 20};
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &limit);
  wgpuQueueSetLabel(queue, tooMuch);
  setrlimit(RLIMIT_FSIZE, &usual);
  free(zeros);
}
#endif

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } kPrograms[] = {
      {"tour", tour},
      {"mistakes", mistakes},
      {"numbers", numbers},
      {"threads", threads},
      {"large", large},
      {"fence", fence},
      {"spin", spin},
      {"crash", crash},
      {"timestamp-log", timestampLog},
      {"no-callback", noCallback},
      {"halves", halves},
      {"array-limits", arrayLimits},
      {"binding-arrays", bindingArrays},
#ifndef _WIN32
      {"fork", forks},
      {"spawn", spawn},
      {"fill-disk", fillDisk},
#endif
  };
  self = argv[0];
  start();
  for (int i = 1; i < argc; ++i) {
    size_t k = 0;
    while (strcmp(argv[i], kPrograms[k].name) != 0) {
      require(++k < sizeof kPrograms / sizeof *kPrograms, "there is no such program");
    }
    kPrograms[k].run();
  }
  stop();
  return 0;
}
