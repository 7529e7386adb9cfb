#include "oracle.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "base/format.h"
#include "base/math.h"
#include "validator.h"
#include "wgsl/spirv/spirv.h"
#include "wgsl/syntax/unicode.h"

namespace skua::fuzz {
namespace {

using Random = std::minstd_rand;

bool isPrintable(const std::string& text) {
  for (size_t i = 0; i < text.size();) {
    const wgsl::CodePoint point = wgsl::decodeUtf8(text.c_str() + i);
    if (point.length == 0 || (point.value < ' ' && point.value != '\n')) return false;
    i += point.length;
  }
  return true;
}

void checkReport(std::string_view source, const std::string& text, wgsl::Severity severity) {
  const std::string_view headline = std::string_view(text).substr(0, text.find('\n'));
  if (!headline.starts_with("shader:") || !text.ends_with('\n') || !isPrintable(text) ||
      headline.find(format(": {}: ", severity)) == std::string_view::npos) {
    breach(source, "a malformed report:\n" + text);
  }
}

void checkDiagnostics(std::string_view source, const wgsl::Module& module) {
  for (const wgsl::Diagnostic& diagnostic : module.diagnostics) {
    checkReport(source, diagnostic.text, diagnostic.severity);
    const bool endsInvalidModule = !module.valid() && &diagnostic == &module.diagnostics.back();
    const bool hasPlace = diagnostic.line != 0;
    if ((diagnostic.severity == wgsl::Severity::Error) != endsInvalidModule ||
        diagnostic.message.empty() || !isPrintable(diagnostic.message) ||
        uint64_t{diagnostic.offset} + diagnostic.length > source.size() ||
        hasPlace != (diagnostic.column != 0) || diagnostic.column > diagnostic.offset + 1 ||
        (hasPlace && diagnostic.text.find('^') == std::string::npos)) {
      breach(source, "a malformed diagnostic:\n" + diagnostic.text);
    }
  }
  if (!module.valid() && module.diagnostics.empty()) breach(source, "invalid, with no diagnostic");
}

// Mostly a value that suits any use.
double overrideValue(Random& random) {
  constexpr double kEdges[] = {0,      -1,      0.5,    31,     32,     65504, 65520,
                               0x1p31, -0x1p31, 0x1p32, 0x1p63, 0x1p64, 1e39,  NAN};
  return random() % 16 != 0 ? 1 << random() % 4 : kEdges[random() % std::size(kEdges)];
}

wgsl::Shader specialize(const wgsl::Module& module, const wgsl::EntryPoint& entry, Random& random) {
  std::vector<std::string> keys;
  for (const wgsl::Override& constant : module.overrides) {
    if (!constant.hasDefault || random() % 4 == 0) keys.push_back(constant.key());
  }
  std::vector<wgsl::OverrideValue> values;
  for (const std::string& key : keys) values.push_back({key, overrideValue(random)});
  return wgsl::specialize(module, entry, values);
}

wgsl::spirv::Binary emit(const wgsl::Shader& shader, bool hasStandardLayout, Random& random) {
  const auto oneIn = [&](uint32_t count) { return random() % count == 0; };
  std::vector<wgsl::spirv::BindingRemap> bindings;
  if (oneIn(2)) {
    for (const wgsl::Resource& resource : shader.entryPoint->resources) {
      bindings.push_back({resource.group, resource.binding, static_cast<uint32_t>(bindings.size()),
                          static_cast<uint32_t>(bindings.size() % 4)});
    }
  }
  wgsl::spirv::Options options = {
      .bindings = bindings,
      // As in the runtime, it lies after all immediate data.
      .depthRangeOffset = std::max(64U, roundUp(shader.entryPoint->immediateSize, 8)),
      .colorTargets = oneIn(2) ? std::optional<uint32_t>(random()) : std::nullopt,
      .robustBufferAccess2 = oneIn(2),
      .robustImageAccess2 = oneIn(2),
      .uniformBufferStandardLayout = hasStandardLayout,
      .uniformAndStorageBuffer16BitAccess = oneIn(2),
      .storagePushConstant16 = oneIn(2),
      .pointSize = oneIn(2),
      .fragCoordZIsPerSample = oneIn(2),
      .deriveSubgroupIds = oneIn(2),
      .leaveLoopsAtTheirStart = oneIn(2),
      .saturateByMinMax = oneIn(2),
      .changeSignsByBits = oneIn(2),
      .storeWorkgroupZeros = oneIn(2),
      .acquireWorkgroupLoads = oneIn(2),
      .packBytesByArithmetic = oneIn(2),
      .askLengthsInTurn = oneIn(2),
      // So low a limit makes all control flow flat.
      .maxNesting = oneIn(3) ? 43 : wgsl::spirv::kAnyNesting,
      .subgroupMinSize = 4U << random() % 4,
      // With too little, there is no room to relay a matrix that is not aligned.
      .maxWorkgroupBytes = oneIn(4) ? 16384U : 1U << random() % 24,
      .zeroWorkgroupMemory = !oneIn(8),
      .robustness = !oneIn(8),
  };
  if (oneIn(3)) {
    for (const wgsl::Fault fault : wgsl::kAll<wgsl::Fault>) {
      if (!oneIn(4)) options.faults.add(fault);
    }
    options.mayTestEarly = oneIn(2);
  }
  wgsl::spirv::Binary binary = wgsl::spirv::emit(shader, options);
  if (binary.error.find("left to relay") == std::string::npos) return binary;
  options.maxWorkgroupBytes = UINT32_MAX;
  return wgsl::spirv::emit(shader, options);
}

// The whole adapter is expected to suit the shader. With only some of its products, or with wider
// subgroups, an error need only be well formed.
void checkMatrices(std::string_view source, const wgsl::Shader& shader, const Adapter& adapter,
                   Random& random, const std::function<void(std::string_view)>& onError) {
  const auto errorWith = [&](size_t configs, uint32_t size) {
    const std::string error =
        wgsl::checkSubgroupMatrices(shader, std::span(adapter.configs).first(configs), size);
    if (!error.empty()) checkReport(source, error, wgsl::Severity::Error);
    return error;
  };
  const std::string error = errorWith(adapter.configs.size(), adapter.subgroupMaxSize);
  if (!error.empty()) onError(error);
  const size_t some = random() % (adapter.configs.size() + 1);
  errorWith(some, adapter.subgroupMaxSize << random() % 3);
}

}  // namespace

void breach(std::string_view source, std::string_view what) {
  const std::string report = format("{}\n\nBREACH: {}\n", source, what);
  std::fwrite(report.data(), 1, report.size(), stderr);
  std::abort();
}

size_t checkCompiler(std::string_view source, const wgsl::Options& options, const Adapter& adapter,
                     const std::function<void(std::string_view)>& onError) {
  const auto module = wgsl::compile(source, options);
  checkDiagnostics(source, *module);
  if (!module->valid()) onError(module->diagnostics.back().text);

  Random random(std::hash<std::string_view>()(source));
  size_t validated = 0;
  for (const wgsl::EntryPoint& entry : module->entryPoints) {
    const wgsl::Shader shader = specialize(*module, entry, random);
    const bool hasStandardLayout = random() % 2 == 0;
    if (!shader.error.empty()) {
      checkReport(source, shader.error, wgsl::Severity::Error);
      onError(shader.error);
      continue;
    }
    // Some other adapter may have what this one lacks, so the shader is emitted either way.
    checkMatrices(source, shader, adapter, random, onError);
    const wgsl::spirv::Binary binary = emit(shader, hasStandardLayout, random);
    if (!binary.error.empty()) {
      checkReport(source, binary.error, wgsl::Severity::Error);
      onError(binary.error);
      continue;
    }
    if (!binary.warning.empty()) checkReport(source, binary.warning, wgsl::Severity::Warning);
    const std::string invalidity = findInvalidity(binary.words, hasStandardLayout);
    if (!invalidity.empty()) breach(source, "invalid SPIR-V: " + invalidity);
    ++validated;
  }
  return validated;
}

}  // namespace skua::fuzz
