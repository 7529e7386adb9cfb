// A fast f16 matrix product: on subgroup matrices (tensor cores) where the adapter has them, and in
// plain WGSL elsewhere. It checks the result, and prints the speed.
//
//   matmul [--plain] [ROWS COLUMNS DEPTH]

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <skua/skua.hpp>
#include <span>
#include <stdexcept>

#include "kernels.h"
#include "operands.h"

namespace co = skua::co;
using matmul::Kernel;
using matmul::Size;

namespace {

constexpr std::array kMatrixFeatures{wgpu::FeatureName::SkuaSubgroupMatrix,
                                     wgpu::FeatureName::ShaderF16};

// Takes the first suitable shape, since the adapter lists those that it prefers first.
std::optional<Kernel> chooseMatrixKernel(const wgpu::Adapter& adapter, const wgpu::Limits& limits,
                                         Size size) {
  for (const wgpu::FeatureName feature : kMatrixFeatures) {
    if (!adapter.HasFeature(feature)) return std::nullopt;
  }
  wgpu::SkuaSubgroupMatrixConfigs list;
  wgpu::AdapterInfo info;
  info.nextInChain = &list;
  adapter.GetInfo(&info);
  for (const wgpu::SkuaSubgroupMatrixConfig& config : std::span(list.configs, list.configCount)) {
    using enum wgpu::SkuaSubgroupMatrixComponentType;
    if (config.componentType != F16 || config.resultComponentType != F32) continue;
    const matmul::Hardware hardware{
        {config.sizeM, config.sizeN, config.sizeK},
        info.subgroupMinSize,
        info.subgroupMaxSize,
        std::min(limits.maxComputeWorkgroupSizeX, limits.maxComputeInvocationsPerWorkgroup),
        limits.maxComputeWorkgroupStorageSize};
    if (std::optional<Kernel> kernel = matmul::matrixKernel(size, hardware)) {
      std::printf("Subgroup matrices of %u x %u x %u\n", config.sizeM, config.sizeN, config.sizeK);
      return kernel;
    }
    std::printf("The tiling does not suit %u x %u x %u\n", config.sizeM, config.sizeN,
                config.sizeK);
  }
  std::puts("The adapter's list of shapes does not suit a product of f16 into f32");
  return std::nullopt;
}

// A kernel's pipeline and buffers on a device.
class Product {
 public:
  Product(wgpu::Device device, const Kernel& kernel, const matmul::Operands& operands)
      : device_(std::move(device)), workgroups_(kernel.workgroups) {
    const wgpu::ShaderSourceWGSL source{{.code = kernel.source.c_str()}};
    const wgpu::ShaderModuleDescriptor module{.nextInChain = &source};
    const wgpu::ComputePipelineDescriptor pipeline{
        .compute = {.module = device_.CreateShaderModule(&module)}};
    pipeline_ = device_.CreateComputePipeline(&pipeline);

    c_ = buffer(Storage | CopySrc, sizeof(float) * kernel.padded.rows * kernel.padded.columns);
    const wgpu::BindGroupEntry entries[] = {{.binding = 0, .buffer = upload(operands.a)},
                                            {.binding = 1, .buffer = upload(operands.b)},
                                            {.binding = 2, .buffer = c_}};
    const wgpu::BindGroupDescriptor group{
        .layout = pipeline_.GetBindGroupLayout(0), .entryCount = 3, .entries = entries};
    group_ = device_.CreateBindGroup(&group);
  }

  // Multiplies `count` times, and gives the seconds that one took.
  co::Task<double> time(int count) const {
    const auto start = std::chrono::steady_clock::now();
    const wgpu::CommandEncoder encoder = device_.CreateCommandEncoder();
    const wgpu::ComputePassEncoder pass = encoder.BeginComputePass();
    pass.SetPipeline(pipeline_);
    pass.SetBindGroup(0, group_);
    for (int i = 0; i < count; ++i) {
      pass.DispatchWorkgroups(workgroups_[0], workgroups_[1], workgroups_[2]);
    }
    pass.End();
    submit(encoder);
    co_await co::onSubmittedWorkDone(device_.GetQueue());
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    co_return elapsed.count() / count;
  }

  co::Task<std::vector<float>> read() const {
    const wgpu::Buffer copy = buffer(MapRead | CopyDst, c_.GetSize());
    const wgpu::CommandEncoder encoder = device_.CreateCommandEncoder();
    encoder.CopyBufferToBuffer(c_, 0, copy, 0, c_.GetSize());
    submit(encoder);
    const auto mapped = co_await co::mapAsync(copy, wgpu::MapMode::Read);
    if (mapped.status != wgpu::MapAsyncStatus::Success) throw std::runtime_error(mapped.message);
    const auto* entries = static_cast<const float*>(copy.GetConstMappedRange());
    co_return std::vector(entries, entries + c_.GetSize() / sizeof(float));
  }

 private:
  using enum wgpu::BufferUsage;

  wgpu::Buffer buffer(wgpu::BufferUsage usage, uint64_t size) const {
    const wgpu::BufferDescriptor descriptor{.usage = usage, .size = size};
    return device_.CreateBuffer(&descriptor);
  }

  wgpu::Buffer upload(std::span<const uint16_t> halves) const {
    wgpu::Buffer made = buffer(Storage | CopyDst, halves.size_bytes());
    device_.GetQueue().WriteBuffer(made, 0, halves.data(), halves.size_bytes());
    return made;
  }

  void submit(const wgpu::CommandEncoder& encoder) const {
    const wgpu::CommandBuffer commands = encoder.Finish();
    device_.GetQueue().Submit(1, &commands);
  }

  wgpu::Device device_;
  std::array<uint32_t, 3> workgroups_;
  wgpu::ComputePipeline pipeline_;
  wgpu::Buffer c_;
  wgpu::BindGroup group_;
};

struct Options {
  bool plain = false;
  std::optional<Size> size;
};

// A software adapter would take minutes over the size that suits a GPU.
Size defaultSize(const wgpu::Adapter& adapter) {
  wgpu::AdapterInfo info;
  adapter.GetInfo(&info);
  const uint32_t side = info.adapterType == wgpu::AdapterType::CPU ? 512 : 4096;
  return {side, side, side};
}

void checkFits(Size padded, const wgpu::Limits& limits) {
  const uint64_t most = std::min(limits.maxStorageBufferBindingSize, limits.maxBufferSize);
  const auto check = [&](const char* name, uint64_t bytes) {
    if (bytes <= most) return;
    throw std::runtime_error(std::string(name) + " takes " + std::to_string(bytes) +
                             " bytes, and this adapter can bind " + std::to_string(most));
  };
  check("the left matrix", sizeof(uint16_t) * uint64_t{padded.rows} * padded.depth);
  check("the right matrix", sizeof(uint16_t) * uint64_t{padded.columns} * padded.depth);
  check("the product", sizeof(float) * uint64_t{padded.rows} * padded.columns);
}

co::Task<> measure(wgpu::Device device, Kernel kernel, Size size) {
  const matmul::Operands operands(size, kernel.padded);
  using enum wgpu::ErrorFilter;
  constexpr std::array kFilters{Validation, Internal, OutOfMemory};  // Causes are popped first.
  for (const wgpu::ErrorFilter filter : kFilters) device.PushErrorScope(filter);
  const Product product(device, kernel, operands);
  for (size_t i = 0; i < kFilters.size(); ++i) {
    const auto error = co_await co::popErrorScope(device);
    if (error.value != wgpu::ErrorType::NoError) throw std::runtime_error(error.message);
  }

  // The first run waits for the uploads too. The second tells how many fit in a fifth of a second.
  co_await product.time(1);
  const double once = co_await product.time(1);
  const double seconds =
      co_await product.time(static_cast<int>(std::clamp(0.2 / once, 1.0, 200.0)));
  const std::vector<float> c = co_await product.read();
  if (!operands.haveProduct(c)) throw std::runtime_error("the product is wrong");
  std::printf("%u x %u x %u is right, and takes %.3f ms: %.4g TFLOP/s\n", size.rows, size.columns,
              size.depth, seconds * 1e3, 2e-12 * size.rows * size.columns * size.depth / seconds);
}

co::Task<> multiply(wgpu::Instance instance, Options options) {
  const wgpu::RequestAdapterOptions fastest{.powerPreference =
                                                wgpu::PowerPreference::HighPerformance};
  const auto adapter = co_await co::requestAdapter(instance, &fastest);
  if (!adapter.value) throw std::runtime_error(adapter.message);
  // Large tiles need more workgroup memory than the default limit, so ask for all there is.
  wgpu::Limits limits;
  adapter.value.GetLimits(&limits);

  const Size size = options.size.value_or(defaultSize(adapter.value));
  std::optional<Kernel> withMatrices;
  if (!options.plain) withMatrices = chooseMatrixKernel(adapter.value, limits, size);
  if (!withMatrices) std::puts("Plain WGSL, without subgroup matrices");
  const Kernel kernel = withMatrices.value_or(matmul::plainKernel(size));
  checkFits(kernel.padded, limits);

  wgpu::DeviceDescriptor wanted;
  wanted.requiredFeatureCount = withMatrices ? kMatrixFeatures.size() : 0;
  wanted.requiredFeatures = kMatrixFeatures.data();
  wanted.requiredLimits = &limits;
  const auto device = co_await co::requestDevice(adapter.value, &wanted);
  if (!device.value) throw std::runtime_error(device.message);
  co_await measure(device.value, kernel, size);
}

uint32_t parseSide(const char* text) {
  uint32_t side = 0;
  const char* end = text + std::strlen(text);
  if (std::from_chars(text, end, side).ptr == end && side >= 1 && side <= 16384) return side;
  throw std::runtime_error(std::string(text) + " is not a size from 1 to 16384");
}

Options parseOptions(std::span<char*> arguments) {
  Options options;
  options.plain = !arguments.empty() && std::strcmp(arguments[0], "--plain") == 0;
  const std::span<char*> sides = arguments.subspan(options.plain ? 1 : 0);
  if (sides.empty()) return options;
  if (sides.size() != 3) throw std::runtime_error("usage: matmul [--plain] [ROWS COLUMNS DEPTH]");
  options.size = Size{parseSide(sides[0]), parseSide(sides[1]), parseSide(sides[2])};
  return options;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Options options = parseOptions({argv + 1, argv + argc});
    const wgpu::Instance instance = wgpu::CreateInstance();
    co::run(instance, multiply(instance, options));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
