#include "renderer.h"

#include <cstddef>

namespace bench {
namespace {

constexpr WGPUTextureFormat kShadowFormat = WGPUTextureFormat_Depth32Float;
constexpr WGPUTextureFormat kDepthFormat = WGPUTextureFormat_Depth24Plus;
constexpr WGPUTextureFormat kRadianceFormat = WGPUTextureFormat_RGBA16Float;
constexpr WGPUTextureFormat kColorFormat = WGPUTextureFormat_RGBA8Unorm;

constexpr const char* kCommonShader = R"(
struct View { camera: mat4x4f, sun: mat4x4f, sunshine: f32, ambient: f32 }
struct Placement { model: mat4x4f, tint: vec4f }
struct Vertex { @location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f }

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var<uniform> placement: Placement;
)";

constexpr const char* kShadowShader = R"(
@vertex fn place(vertex: Vertex) -> @builtin(position) vec4f {
  return view.sun * (placement.model * vec4f(vertex.position, 1));
}
)";

constexpr const char* kOpaqueShader = R"(
@group(0) @binding(1) var shadowMap: texture_depth_2d;
@group(0) @binding(2) var shadowSampler: sampler_comparison;
@group(2) @binding(0) var<uniform> color: vec4f;
@group(2) @binding(1) var albedo: texture_2d<f32>;
@group(2) @binding(2) var albedoSampler: sampler;

struct Surface {
  @builtin(position) position: vec4f,
  @location(0) fromSun: vec3f,
  @location(1) normal: vec3f,
  @location(2) uv: vec2f,
}

@vertex fn place(vertex: Vertex) -> Surface {
  let world = placement.model * vec4f(vertex.position, 1);
  let normal = placement.model * vec4f(vertex.normal, 0);
  return Surface(view.camera * world, (view.sun * world).xyz, normal.xyz, vertex.uv);
}

@fragment fn paint(surface: Surface) -> @location(0) vec4f {
  let inMap = surface.fromSun.xy * vec2f(0.5, -0.5) + 0.5;
  let lit = textureSampleCompare(shadowMap, shadowSampler, inMap, surface.fromSun.z - 0.03);
  let facing = max(dot(normalize(surface.normal), normalize(vec3f(-1, 0, 1))), 0.001);
  let light = view.ambient + view.sunshine * lit * pow(facing, 1.0 + FINISH);
  return textureSample(albedo, albedoSampler, surface.uv) * color * placement.tint * light;
}
)";

constexpr const char* kPostShader = R"(
@group(0) @binding(0) var radiance: texture_2d<f32>;

@vertex fn place(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index / 2u) * 4.0 - 1.0, f32(index % 2u) * 4.0 - 1.0, 0, 1);
}

@fragment fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let color = textureLoad(radiance, vec2u(position.xy), 0).rgb;
  return vec4f(color / (1.0 + color), 1);
}
)";

// This and createGroup() number the bindings in the order given.
BindGroupLayout createLayout(const Gpu& gpu, std::vector<WGPUBindGroupLayoutEntry> entries) {
  for (uint32_t i = 0; i < entries.size(); ++i) {
    entries[i].binding = i;
    entries[i].visibility |= WGPUShaderStage_Fragment;
  }
  const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(),
                                                 .entries = entries.data()};
  return wgpuDeviceCreateBindGroupLayout(gpu.device(), &descriptor);
}

BindGroup createGroup(const Gpu& gpu, WGPUBindGroupLayout layout,
                      std::vector<WGPUBindGroupEntry> entries) {
  for (uint32_t i = 0; i < entries.size(); ++i) {
    entries[i].binding = i;
    entries[i].size = WGPU_WHOLE_SIZE;
  }
  const WGPUBindGroupDescriptor descriptor{
      .layout = layout, .entryCount = entries.size(), .entries = entries.data()};
  return wgpuDeviceCreateBindGroup(gpu.device(), &descriptor);
}

Sampler createSampler(const Gpu& gpu, WGPUAddressMode mode, WGPUCompareFunction compare) {
  const WGPUSamplerDescriptor descriptor{.addressModeU = mode,
                                         .addressModeV = mode,
                                         .addressModeW = mode,
                                         .magFilter = WGPUFilterMode_Linear,
                                         .minFilter = WGPUFilterMode_Linear,
                                         .mipmapFilter = WGPUMipmapFilterMode_Nearest,
                                         .lodMaxClamp = 32,
                                         .compare = compare,
                                         .maxAnisotropy = 1};
  return wgpuDeviceCreateSampler(gpu.device(), &descriptor);
}

// A pipeline with a depth format draws meshes; one without makes its own vertices.
RenderPipeline createPipeline(const Gpu& gpu, const std::string& wgsl,
                              const std::vector<WGPUBindGroupLayout>& groups,
                              WGPUTextureFormat colorFormat, WGPUTextureFormat depthFormat) {
  const ShaderModule module = gpu.shader(wgsl);
  const WGPUPipelineLayoutDescriptor layoutDescriptor{.bindGroupLayoutCount = groups.size(),
                                                      .bindGroupLayouts = groups.data()};
  const PipelineLayout layout = wgpuDeviceCreatePipelineLayout(gpu.device(), &layoutDescriptor);
  using Vertex = Town::Vertex;
  const WGPUVertexAttribute attributes[] = {
      {.format = WGPUVertexFormat_Float32x3, .offset = offsetof(Vertex, position)},
      {.format = WGPUVertexFormat_Float32x3,
       .offset = offsetof(Vertex, normal),
       .shaderLocation = 1},
      {.format = WGPUVertexFormat_Float32x2, .offset = offsetof(Vertex, uv), .shaderLocation = 2}};
  const WGPUVertexBufferLayout vertices{.stepMode = WGPUVertexStepMode_Vertex,
                                        .arrayStride = sizeof(Vertex),
                                        .attributeCount = std::size(attributes),
                                        .attributes = attributes};
  const WGPUStencilFaceState keep{WGPUCompareFunction_Always, WGPUStencilOperation_Keep,
                                  WGPUStencilOperation_Keep, WGPUStencilOperation_Keep};
  const WGPUDepthStencilState depth{.format = depthFormat,
                                    .depthWriteEnabled = WGPUOptionalBool_True,
                                    .depthCompare = WGPUCompareFunction_Less,
                                    .stencilFront = keep,
                                    .stencilBack = keep};
  const WGPUColorTargetState target{.format = colorFormat, .writeMask = WGPUColorWriteMask_All};
  const WGPUFragmentState fragment{
      .module = module, .entryPoint = {"paint", WGPU_STRLEN}, .targetCount = 1, .targets = &target};
  const WGPURenderPipelineDescriptor descriptor{
      .layout = layout,
      .vertex = {.module = module,
                 .entryPoint = {"place", WGPU_STRLEN},
                 .bufferCount = depthFormat ? 1u : 0u,
                 .buffers = &vertices},
      .primitive = {.topology = WGPUPrimitiveTopology_TriangleList,
                    .frontFace = WGPUFrontFace_CW,
                    .cullMode = WGPUCullMode_Back},
      .depthStencil = depthFormat ? &depth : nullptr,
      .multisample = {.count = 1, .mask = ~0u},
      .fragment = colorFormat ? &fragment : nullptr};
  RenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(gpu.device(), &descriptor);
  gpu.checkErrors();
  return pipeline;
}

// Clears the attachments that it is given. Depth is kept only where it is the pass's product.
RenderPassEncoder beginPass(WGPUCommandEncoder encoder, WGPUTextureView color,
                            WGPUTextureView depth) {
  const WGPURenderPassColorAttachment colorAttachment{.view = color,
                                                      .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                      .loadOp = WGPULoadOp_Clear,
                                                      .storeOp = WGPUStoreOp_Store};
  const WGPURenderPassDepthStencilAttachment depthAttachment{
      .view = depth,
      .depthLoadOp = WGPULoadOp_Clear,
      .depthStoreOp = color ? WGPUStoreOp_Discard : WGPUStoreOp_Store,
      .depthClearValue = 1};
  const WGPURenderPassDescriptor descriptor{
      .colorAttachmentCount = color ? 1u : 0u,
      .colorAttachments = &colorAttachment,
      .depthStencilAttachment = depth ? &depthAttachment : nullptr};
  return wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
}

}  // namespace

Renderer::Renderer(const Gpu& gpu, Town& town) : gpu_(gpu), town_(town) {
  createPipelines();
  createTargets();
  loadMaterials();
  loadObjects();
  gpu.flush();
  gpu.checkErrors();
}

void Renderer::createPipelines() {
  using Entry = WGPUBindGroupLayoutEntry;
  const Entry uniforms{.visibility = WGPUShaderStage_Vertex,
                       .buffer = {.type = WGPUBufferBindingType_Uniform}};
  const auto texture = [](WGPUTextureSampleType type) {
    return Entry{.texture = {.sampleType = type, .viewDimension = WGPUTextureViewDimension_2D}};
  };
  const auto sampler = [](WGPUSamplerBindingType type) { return Entry{.sampler = {.type = type}}; };
  uniformLayout_ = createLayout(gpu_, {uniforms});
  litLayout_ = createLayout(gpu_, {uniforms, texture(WGPUTextureSampleType_Depth),
                                   sampler(WGPUSamplerBindingType_Comparison)});
  materialLayout_ = createLayout(gpu_, {uniforms, texture(WGPUTextureSampleType_Float),
                                        sampler(WGPUSamplerBindingType_Filtering)});
  postLayout_ = createLayout(gpu_, {texture(WGPUTextureSampleType_Float)});

  const std::string common = kCommonShader;
  shadowPipeline_ = createPipeline(gpu_, common + kShadowShader, {uniformLayout_, uniformLayout_},
                                   WGPUTextureFormat_Undefined, kShadowFormat);
  for (uint32_t finish = 0; finish < Town::kFinishes; ++finish) {
    const std::string constant = "const FINISH = " + std::to_string(finish) + ".0;";
    opaquePipelines_.push_back(createPipeline(gpu_, constant + common + kOpaqueShader,
                                              {litLayout_, uniformLayout_, materialLayout_},
                                              kRadianceFormat, kDepthFormat));
  }
  postPipeline_ =
      createPipeline(gpu_, kPostShader, {postLayout_}, kColorFormat, WGPUTextureFormat_Undefined);
}

void Renderer::createTargets() {
  const auto target = [&](WGPUTextureFormat format, WGPUTextureUsage usage) {
    return gpu_.texture(size(), format, usage | WGPUTextureUsage_RenderAttachment);
  };
  shadowMap_ =
      wgpuTextureCreateView(target(kShadowFormat, WGPUTextureUsage_TextureBinding), nullptr);
  depth_ = wgpuTextureCreateView(target(kDepthFormat, WGPUTextureUsage_None), nullptr);
  radiance_ =
      wgpuTextureCreateView(target(kRadianceFormat, WGPUTextureUsage_TextureBinding), nullptr);
  picture_ = target(kColorFormat, WGPUTextureUsage_CopySrc);

  view_ = gpu_.buffer(sizeof(Town::View), WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
  const Sampler sampler =
      createSampler(gpu_, WGPUAddressMode_ClampToEdge, WGPUCompareFunction_LessEqual);
  shadowGroup_ = gpu_.bindGroup(uniformLayout_, {view_});
  litGroup_ = createGroup(gpu_, litLayout_,
                          {{.buffer = view_}, {.textureView = shadowMap_}, {.sampler = sampler}});
}

void Renderer::loadMaterials() {
  constexpr uint32_t kSide = Town::kTextureSize;
  const WGPUExtent3D extent{kSide, kSide, 1};
  const Sampler sampler =
      createSampler(gpu_, WGPUAddressMode_Repeat, WGPUCompareFunction_Undefined);
  for (uint32_t material = 0; material < Town::kMaterials; ++material) {
    std::array<uint32_t, kSide * kSide> texels;
    for (uint32_t i = 0; i < texels.size(); ++i) {
      texels[i] = Town::texel(material, i % kSide, i / kSide);
    }
    const Texture albedo = gpu_.texture(extent, kColorFormat,
                                        WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst);
    const WGPUTexelCopyTextureInfo to{.texture = albedo, .aspect = WGPUTextureAspect_All};
    const WGPUTexelCopyBufferLayout layout{0, kSide * 4, kSide};
    wgpuQueueWriteTexture(gpu_.queue(), &to, texels.data(), sizeof texels, &layout, &extent);

    const TextureView view = wgpuTextureCreateView(albedo, nullptr);
    Bound& bound = materials_.emplace_back();
    bound.uniforms = gpu_.filled(WGPUBufferUsage_Uniform, Town::color(material));
    bound.group =
        createGroup(gpu_, materialLayout_,
                    {{.buffer = bound.uniforms}, {.textureView = view}, {.sampler = sampler}});
  }
}

void Renderer::loadObjects() {
  const std::vector<uint16_t> indices = Town::indices();
  for (const Town::Size& box : town_.meshes()) {
    meshes_.push_back({gpu_.filled(WGPUBufferUsage_Vertex, Town::vertices(box)),
                       gpu_.filled(WGPUBufferUsage_Index, indices),
                       static_cast<uint32_t>(indices.size())});
  }
  for (const Town::Object& object : town_.objects()) {
    Bound& bound = objects_.emplace_back();
    bound.uniforms = gpu_.filled(WGPUBufferUsage_Uniform, std::array{Town::placement(object)});
    bound.group = gpu_.bindGroup(uniformLayout_, {bound.uniforms});
  }
}

void Renderer::submitFrame() {
  for (const uint32_t moved : town_.advance()) {
    const Town::Placement placement = Town::placement(town_.objects()[moved]);
    wgpuQueueWriteBuffer(gpu_.queue(), objects_[moved].uniforms, 0, &placement, sizeof placement);
  }
  const Town::View view = town_.view();
  wgpuQueueWriteBuffer(gpu_.queue(), view_, 0, &view, sizeof view);
  gpu_.submit(gpu_.record([&](WGPUCommandEncoder encoder) {
    encodeShadows(encoder);
    encodeOpaque(encoder);
    encodePost(encoder);
  }));
}

void Renderer::draw(WGPURenderPassEncoder pass, size_t object) const {
  const Mesh& mesh = meshes_[town_.objects()[object].mesh];
  wgpuRenderPassEncoderSetBindGroup(pass, 1, objects_[object].group, 0, nullptr);
  wgpuRenderPassEncoderSetVertexBuffer(pass, 0, mesh.vertices, 0, WGPU_WHOLE_SIZE);
  wgpuRenderPassEncoderSetIndexBuffer(pass, mesh.indices, WGPUIndexFormat_Uint16, 0,
                                      WGPU_WHOLE_SIZE);
  wgpuRenderPassEncoderDrawIndexed(pass, mesh.indexCount, 1, 0, 0, 0);
}

void Renderer::encodeShadows(WGPUCommandEncoder encoder) const {
  const RenderPassEncoder pass = beginPass(encoder, nullptr, shadowMap_);
  wgpuRenderPassEncoderSetPipeline(pass, shadowPipeline_);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, shadowGroup_, 0, nullptr);
  for (size_t i = 0; i < town_.boxCount(); ++i) draw(pass, i);
  wgpuRenderPassEncoderEnd(pass);
}

void Renderer::encodeOpaque(WGPUCommandEncoder encoder) const {
  const RenderPassEncoder pass = beginPass(encoder, radiance_, depth_);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, litGroup_, 0, nullptr);
  uint32_t finish = Town::kFinishes;
  uint32_t material = Town::kMaterials;
  for (size_t i = 0; i < objects_.size(); ++i) {
    const uint32_t wanted = town_.objects()[i].material;
    if (std::exchange(finish, Town::finish(wanted)) != Town::finish(wanted)) {
      wgpuRenderPassEncoderSetPipeline(pass, opaquePipelines_[finish]);
    }
    if (std::exchange(material, wanted) != wanted) {
      wgpuRenderPassEncoderSetBindGroup(pass, 2, materials_[material].group, 0, nullptr);
    }
    draw(pass, i);
  }
  wgpuRenderPassEncoderEnd(pass);
}

// The view and the bind group last one frame, as with a surface and a pool of render targets.
void Renderer::encodePost(WGPUCommandEncoder encoder) const {
  const TextureView target = wgpuTextureCreateView(picture_, nullptr);
  const BindGroup source = createGroup(gpu_, postLayout_, {{.textureView = radiance_}});
  const RenderPassEncoder pass = beginPass(encoder, target, nullptr);
  wgpuRenderPassEncoderSetPipeline(pass, postPipeline_);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, source, 0, nullptr);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
}

}  // namespace bench
