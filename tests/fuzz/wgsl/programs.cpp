#include "programs.h"

#include <algorithm>
#include "generator/generator.h"
#include "oracle.h"

namespace skua::fuzz {
namespace {

// The generator does not evaluate constants and overrides, so it cannot avoid these errors.
constexpr std::string_view kErrorsOfValue[] = {
    "cannot hold",
    "division by zero",
    "this constant is",
    "cannot shift by",
    "is out of bounds",
    "is negative",
    "an array's length must be positive",
    "bytes; the limit is 4294967295",  // An override-sized array.
    "is above the high bound",
    "both edges are",
    "do not fit in",
    "the exponent is",
    "the invocation is",
    "the delta is",
    "the mask is",
};

// The generator keeps within an override-sized array or buffer only if it has its default size.
constexpr std::string_view kErrorsOfOverriddenSize[] = {
    "a buffer's size must be",
    "this call needs",
    "this view ends at byte",
    "this matrix ends at byte",
};

bool isAmong(std::span<const std::string_view> errors, std::string_view report) {
  const std::string_view headline = report.substr(0, report.find('\n'));
  return std::any_of(errors.begin(), errors.end(),
                     [&](std::string_view part) { return headline.find(part) != headline.npos; });
}

bool suitsItsDefaultSizes(const std::string& source) {
  const auto module = wgsl::compile(source);
  std::vector<std::string> keys;
  for (const wgsl::Override& constant : module->overrides) {
    if (!constant.hasDefault) keys.push_back(constant.key());
  }
  std::vector<wgsl::OverrideValue> values;
  for (const std::string& key : keys) values.push_back({key, 1});
  const auto fails = [&](const wgsl::EntryPoint& entry) {
    return isAmong(kErrorsOfOverriddenSize, wgsl::specialize(*module, entry, values).error);
  };
  return module->valid() &&
         std::none_of(module->entryPoints.begin(), module->entryPoints.end(), fails);
}

wgsl::MatrixConfig configOf(const Product& product) {
  const auto named = [&](const Component* component) {
    return wgsl::findSpelling<wgsl::MatrixComponent>(component->name).value();
  };
  return {named(product.component), named(product.resultComponent), product.m, product.n,
          product.k};
}

}  // namespace

CheckedProgram checkProgram(std::span<const uint8_t> bytes) {
  const Target target = {.hasBindingArrays = true};
  Generator generator(bytes, target);
  const std::string source = generator.module();
  Adapter adapter = {.subgroupMaxSize = target.subgroupMaxSize};
  for (const Product& product : generator.products()) adapter.configs.push_back(configOf(product));

  const size_t emitted = checkCompiler(source, {}, adapter, [&](std::string_view report) {
    if (isAmong(kErrorsOfValue, report)) return;
    if (isAmong(kErrorsOfOverriddenSize, report) && suitsItsDefaultSizes(source)) return;
    breach(source, report);
  });
  return {source, emitted > 0};
}

}  // namespace skua::fuzz
