// Shader modules: checked source, and the messages that checking it gave.

#pragma once

#include <memory>

#include "device/object.h"
#include "pipelines/pipeline_cache.h"
#include "pipelines/spirv_input/spirv_input.h"
#include "wgsl/wgsl.h"

namespace skua {

// What the modules of a device share if they have the same source. It never changes.
struct ShaderCode final : Cached {
  explicit ShaderCode(std::unique_ptr<const wgsl::Module> module);
  explicit ShaderCode(SpirvInput spirv);

  bool isSpirv() const { return module == nullptr; }
  const std::vector<wgsl::EntryPoint>& entryPoints() const {
    return isSpirv() ? spirv.entryPoints : module->entryPoints;
  }
  const std::vector<wgsl::Diagnostic>& diagnostics() const {
    return isSpirv() ? spirv.diagnostics : module->diagnostics;
  }

  const uint64_t id;                                 // Never reused.
  const std::unique_ptr<const wgsl::Module> module;  // Null for SPIR-V.
  const SpirvInput spirv;                            // Empty for WGSL.
};

class ShaderModule final : public Object {
 public:
  // An invalid module still has messages to give, so unlike other objects this always makes one.
  // If it is invalid, `error` is set for the caller to report.
  static Ref<ShaderModule> create(Device& device, const WGPUShaderModuleDescriptor& desc,
                                  Error& error);
  // An invalid module whose one compilation message is `reason`.
  static Ref<ShaderModule> createInvalid(std::string_view reason, Device& device,
                                         const WGPUShaderModuleDescriptor& desc);
  ShaderModule(Device& device, const WGPUShaderModuleDescriptor& desc);

  // Of a valid module.
  const ShaderCode& code() const { return *code_; }
  WGPUSkuaShaderCheck omittedChecks() const { return omittedChecks_; }
  bool hasStrictMath() const { return hasStrictMath_; }

  WGPUFuture getCompilationInfo(const WGPUCompilationInfoCallbackInfo& info);

 private:
  Result<> compile(const WGPUShaderModuleDescriptor& desc);
  Result<> compileWgsl(std::string_view source);
  Result<> readSpirv(const WGPUShaderSourceSPIRV& source);

  Ref<const ShaderCode> code_;
  WGPUSkuaShaderCheck omittedChecks_ = 0;
  bool hasStrictMath_ = false;
};

}  // namespace skua
