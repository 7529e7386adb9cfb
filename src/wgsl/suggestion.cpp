#include "wgsl/suggestion.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "wgsl/diagnostics.h"

namespace skua::wgsl {
namespace {

constexpr size_t kLongestSuggestion = 64;
// After comparing this many pairs of characters, a guess is no longer worth the time.
constexpr size_t kMostEffort = size_t{1} << 22;

// Insertions, deletions, replacements and swaps of neighbours count 2, and a change of case 1.
size_t editDistance(std::string_view a, std::string_view b) {
  using Row = std::array<size_t, kLongestSuggestion + 1>;
  Row older = {};
  Row previous = {};
  Row row = {};
  for (size_t j = 0; j <= b.size(); ++j) row[j] = 2 * j;
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  for (size_t i = 1; i <= a.size(); ++i) {
    older = previous;
    previous = row;
    row[0] = 2 * i;
    for (size_t j = 1; j <= b.size(); ++j) {
      size_t cost = a[i - 1] == b[j - 1] ? 0 : 1;
      if (lower(a[i - 1]) != lower(b[j - 1])) cost = 2;
      row[j] = std::min({previous[j] + 2, row[j - 1] + 2, previous[j - 1] + cost});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 2);
      }
    }
  }
  return row[b.size()];
}

}  // namespace

void Suggestion::consider(std::string_view candidate) {
  if (candidate == written_ || std::max(candidate.size(), written_.size()) > kLongestSuggestion)
    return;
  effort_ += written_.size() * candidate.size();
  if (effort_ > kMostEffort) return;
  const size_t distance = editDistance(written_, candidate);
  const size_t allowed = written_.size() < 3 ? 1 : 2 * (written_.size() / 3);
  if (distance <= allowed && distance < bestDistance_) {
    best_ = candidate;
    bestDistance_ = distance;
  }
}

void Suggestion::consider(Spellings candidates) {
  for (const std::string_view candidate : candidates) consider(candidate);
}

std::string Suggestion::hint() const {
  return best_.empty() ? std::string() : format("\ndid you mean '{}'?", best_);
}

std::string translateName(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> kTranslations[] = {
      // clang-format off
      {"float", "f32"}, {"half", "f16"}, {"int", "i32"}, {"uint", "u32"},
      {"float2", "vec2f"}, {"float3", "vec3f"}, {"float4", "vec4f"},
      {"ivec2", "vec2i"}, {"ivec3", "vec3i"}, {"ivec4", "vec4i"},
      {"uvec2", "vec2u"}, {"uvec3", "vec3u"}, {"uvec4", "vec4u"},
      {"mat2", "mat2x2f"}, {"mat3", "mat3x3f"}, {"mat4", "mat4x4f"}, {"float4x4", "mat4x4f"},
      {"lerp", "mix"}, {"frac", "fract"}, {"rsqrt", "inverseSqrt"},
      {"dFdx", "dpdx"}, {"dFdy", "dpdy"}, {"ddx", "dpdx"}, {"ddy", "dpdy"},
      {"texture", "textureSample"}, {"texelFetch", "textureLoad"},
      {"textureLod", "textureSampleLevel"}, {"textureSize", "textureDimensions"},
      {"imageStore", "textureStore"}, {"barrier", "workgroupBarrier"},
      // clang-format on
  };
  for (const auto& [foreign, word] : kTranslations) {
    if (foreign == name) return format("\nWGSL calls it '{}'", word);
  }
  return {};
}

void failUnknown(Span span, std::string_view what, std::string_view written, Spellings choices) {
  Suggestion suggestion(written);
  suggestion.consider(choices);
  std::string hint = suggestion.hint();
  if (hint.empty()) {
    for (const std::string_view choice : choices) {
      hint += format("{}{}", hint.empty() ? "\nthe choices are " : ", ", choice);
    }
  }
  fail(span, "'{}' is not {}{}", written, what, hint);
}

}  // namespace skua::wgsl
