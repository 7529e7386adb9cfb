// Any bytes as WGSL: an error is fine, as long as it is well formed.

#include "oracle.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view source(reinterpret_cast<const char*>(data), size);
  // The options follow from the length, so that an input is nothing but a shader.
  skua::wgsl::Options options = {.lenient = size % 4 == 0, .lenientBitcasts = size % 3 == 0};
  if (size % 2 == 0) options.enabled = skua::wgsl::kEnabledByFeature;
  if (size % 32 == 1) options.extensions = {};
  using enum skua::wgsl::MatrixComponent;
  const skua::fuzz::Adapter adapter = {{{F16, F32, 8, 8, 8}, {I8, I32, 8, 8, 16}}, 32};
  skua::fuzz::checkCompiler(source, options, adapter, [](std::string_view) {});
  return 0;
}
