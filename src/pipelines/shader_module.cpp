#include "pipelines/shader_module.h"

#include <vector>

#include "base/log.h"
#include "device/requirements.h"
#include "vulkan/feature_rows.h"
#include "wgsl/limits.h"

namespace skua {

namespace {

constexpr uint32_t kMaxSpirvWords = 4 << 20;

std::atomic<uint64_t> lastCodeId = 0;

wgsl::EnumSet<wgsl::Extension> allowedExtensions(const Device& device) {
  wgsl::EnumSet<wgsl::Extension> allowed;
  for (const vk::FeatureRow& row : vk::featureRows()) {
    if (row.wgslExtension && device.has(row.name)) allowed.add(*row.wgslExtension);
  }
  return allowed;
}

// A line for a diagnostic about an extension whose feature the device lacks. Such a diagnostic
// points at the extension's name, or has the feature's at the end of its first line.
std::string featureNote(const Device& device, std::string_view source,
                        const wgsl::Diagnostic& diagnostic) {
  const std::string_view word =
      source.substr(std::min<size_t>(diagnostic.offset, source.size()), diagnostic.length);
  const std::string_view message = diagnostic.message;
  const std::string_view headline = message.substr(0, message.find('\n'));
  for (const vk::FeatureRow& row : vk::featureRows()) {
    if (!row.wgslExtension || word.empty() || device.has(row.name)) continue;
    if (wgsl::findEitherSpelling<wgsl::Extension>(word) == row.wgslExtension ||
        headline.ends_with(format("the feature '{}'", rowOf(*row.wgslExtension).feature))) {
      return format("\n  '{}' needs {}", word, NamedFeature{device, row.name});
    }
  }
  return {};
}

WGPUCompilationMessage toMessage(const wgsl::Diagnostic& diagnostic) {
  WGPUCompilationMessageType type = WGPUCompilationMessageType_Info;
  if (diagnostic.severity == wgsl::Severity::Error) type = WGPUCompilationMessageType_Error;
  if (diagnostic.severity == wgsl::Severity::Warning) type = WGPUCompilationMessageType_Warning;
  return {.message = toApi(diagnostic.message),
          .type = type,
          .lineNum = diagnostic.line,
          .linePos = diagnostic.column,
          .offset = diagnostic.offset,
          .length = diagnostic.length};
}

}  // namespace

ShaderCode::ShaderCode(std::unique_ptr<const wgsl::Module> module)
    : id(++lastCodeId), module(std::move(module)) {}

ShaderCode::ShaderCode(SpirvInput spirv) : id(++lastCodeId), spirv(std::move(spirv)) {}

Ref<ShaderModule> ShaderModule::create(Device& device, const WGPUShaderModuleDescriptor& desc,
                                       Error& error) {
  Ref<ShaderModule> module = makeRef<ShaderModule>(device, desc);
  error = catchingOutOfMemory([&] { return module->compile(desc); }).takeError();
  if (error) module->invalidate(error.message());
  return module;
}

Ref<ShaderModule> ShaderModule::createInvalid(std::string_view reason, Device& device,
                                              const WGPUShaderModuleDescriptor& desc) {
  Ref<ShaderModule> module = makeInvalid<ShaderModule>(reason, device, desc);
  module->code_ =
      makeRef<ShaderCode>(SpirvInput{.diagnostics = {{.message = std::string(reason)}}});
  return module;
}

ShaderModule::ShaderModule(Device& device, const WGPUShaderModuleDescriptor& desc)
    : Object(device, WGPUSkuaObjectType_ShaderModule, desc.label) {}

Result<> ShaderModule::compile(const WGPUShaderModuleDescriptor& desc) {
  TRY(validateChain(desc));
  TRY_ASSIGN(omittedChecks_, omittedChecksOf(findInChain<WGPUSkuaShaderCheckOptions>(desc)));
  omittedChecks_ |= device().settings().omittedChecks;
  const auto* math = findInChain<WGPUSkuaShaderMathOptions>(desc);
  hasStrictMath_ = math && math->strict;

  const auto* text = findInChain<WGPUShaderSourceWGSL>(desc);
  const auto* words = findInChain<WGPUShaderSourceSPIRV>(desc);
  REQUIRE(text || words, "the descriptor has no source: chain a WGPUShaderSourceWGSL to it");
  REQUIRE(!text || !words, "the descriptor has both WGSL and SPIR-V");
  REQUIRE(text || !hasStrictMath_,
          "strict math is for WGSL; SPIR-V asks for it itself, with NoContraction");
  const trace::Span span(trace::Category::Compile, typeName(type()));
  span.setLabelOf(this);
  return text ? compileWgsl(fromApi(text->code)) : readSpirv(*words);
}

Result<> ShaderModule::readSpirv(const WGPUShaderSourceSPIRV& source) {
  REQUIRE(device().adapter().instance().has(WGPUInstanceFeatureName_ShaderSourceSPIRV),
          "SPIR-V needs the instance feature ShaderSourceSPIRV, which builds with SKUA_SPIRV_INPUT "
          "have");
  REQUIRE_ARRAY(source.code, source.codeSize);
  REQUIRE(source.codeSize <= kMaxSpirvWords, "the SPIR-V has {} words, and Skua takes {}",
          source.codeSize, kMaxSpirvWords);
  SpirvInput input = {.words = {source.code, source.code + source.codeSize}};
  Result<> reflected;
  if constexpr (SKUA_SPIRV_INPUT) {
    reflected = reflect(input, device().features(), device().vulkan().physical.capabilities);
  }
  if (!reflected) {
    input.diagnostics.push_back({.message = std::string(reflected.error().message())});
  }
  code_ = makeRef<ShaderCode>(std::move(input));
  REQUIRE(reflected, "the SPIR-V cannot be used: {}", reflected.error().message());
  return {};
}

Result<> ShaderModule::compileWgsl(std::string_view source) {
  CacheTable& cache = device().part<PipelineCache>().shaderCode;
  // The compiler refuses a larger source without reading it.
  if (source.size() <= wgsl::kMaxSourceBytes) code_ = cache.find<ShaderCode>(source);
  if (code_) return {};

  const std::string name = label();
  wgsl::Options options = {.extensions = allowedExtensions(device())};
  if (!name.empty()) options.name = name;
  options.enabled = options.extensions & wgsl::kEnabledByFeature;
  options.lenient = device().allows(WGPUSkuaLenience_WGSL);
  options.lenientBitcasts = device().allows(WGPUSkuaLenience_NegativeBitcast);
  options.printsLikeDawn = device().allows(WGPUSkuaLenience_ChromiumPrint);
  const Ref<ShaderCode> code = makeRef<ShaderCode>(wgsl::compile(source, options));
  code_ = code;

  // Diagnostics name the module, so only code without any can be shared.
  if (code->module->diagnostics.empty()) {
    cache.add(std::string(source), *code);
    return {};
  }
  std::string report;
  for (const wgsl::Diagnostic& diagnostic : code->module->diagnostics) {
    report += "\n" + diagnostic.text;
    if (report.back() == '\n') report.pop_back();
    report += featureNote(device(), source, diagnostic);
  }
  REQUIRE(code->module->valid(), "the WGSL is invalid:{}", report);
  log(LogLevel::Info, "{} has warnings:{}", *this, report);
  return {};
}

WGPUFuture ShaderModule::getCompilationInfo(const WGPUCompilationInfoCallbackInfo& info) {
  std::vector<WGPUCompilationMessage> messages;
  if (code_ && !device().isLost()) {
    for (const wgsl::Diagnostic& diagnostic : code_->diagnostics()) {
      messages.push_back(toMessage(diagnostic));
    }
  }
  // The messages point into the module's code.
  auto deliver = [module = Ref(this), messages = std::move(messages)](const auto& callback,
                                                                      bool cancelled) {
    const WGPUCompilationInfo result = {.messageCount = cancelled ? 0 : messages.size(),
                                        .messages = messages.data()};
    callback(cancelled ? WGPUCompilationInfoRequestStatus_CallbackCancelled
                       : WGPUCompilationInfoRequestStatus_Success,
             &result);
  };
  return device().futures().addComplete(makeFuture(FutureKind::Cpu, info, std::move(deliver)));
}

}  // namespace skua
