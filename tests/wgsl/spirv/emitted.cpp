#include "emitted.h"

#include <gtest/gtest.h>

#if HAS_SPIRV_TOOLS
#include <spirv-tools/libspirv.hpp>
#endif

namespace skua::test {
namespace {

#if HAS_SPIRV_TOOLS
std::string validated(const std::vector<uint32_t>& words, const wgsl::spirv::Options& options,
                      std::string_view source) {
  std::string complaints;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* message) { complaints += message; });
  spvtools::ValidatorOptions rules;
  rules.SetUniformBufferStandardLayout(options.uniformBufferStandardLayout);
  EXPECT_TRUE(tools.Validate(words.data(), words.size(), rules))
      << complaints << "\nin " << source.substr(0, 4000);
  std::string text;
  tools.Disassemble(words, &text,
                    SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
  return text;
}
#else
std::string validated(const std::vector<uint32_t>&, const wgsl::spirv::Options&, std::string_view) {
  return {};
}
#endif

}  // namespace

std::string emitValid(std::string_view source, const wgsl::spirv::Options& options,
                      std::span<const wgsl::OverrideValue> overrides) {
  const auto module = wgsl::compile(source);
  if (!module->valid()) {
    ADD_FAILURE() << module->diagnostics.back().text;
    return {};
  }
  EXPECT_FALSE(module->entryPoints.empty());

  std::string all;
  for (const wgsl::EntryPoint& entryPoint : module->entryPoints) {
    const wgsl::Shader shader = wgsl::specialize(*module, entryPoint, overrides);
    if (!shader.error.empty()) {
      ADD_FAILURE() << shader.error;
      continue;
    }
    const wgsl::spirv::Binary binary = wgsl::spirv::emit(shader, options);
    EXPECT_EQ(binary.error, "");
    all += validated(binary.words, options, source);
    // The code must be valid with every probe in it too.
    wgsl::spirv::Options probing = options;
    probing.faults = wgsl::EnumSet<wgsl::Fault>::all();
    probing.mayTestEarly = true;
    validated(wgsl::spirv::emit(shader, probing).words, options, source);
  }
  return all;
}

size_t occurrences(const std::string& text, std::string_view word) {
  size_t count = 0;
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

}  // namespace skua::test
