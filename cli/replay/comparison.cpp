#include "replay/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/format.h"

namespace skua::replay {
namespace {

// In a buffer with more changes of origin, further bytes have an unknown one, and so are compared.
// That bounds the work of a copy, and leaves room for 65,536 separate runs of timestamps.
constexpr size_t kMostChanges = size_t{1} << 17;

const NumberType& kF32 = *findNumberType("f32");
const NumberType& kI32 = *findNumberType("i32");
const NumberType& kU8 = *findNumberType("u8");

// Read as an f32, an integer of up to 23 bits is subnormal, or a NaN if it is negative. Any
// tolerance would then pass any two.
bool looksLikeInteger(const char* bytes) { return std::abs(kI32.read(bytes)) < (1 << 23); }

// The least tolerance under which two numbers whose bits differ count as equal.
double distance(const NumberType& type, double captured, double replayed, double tolerance) {
  if (captured == replayed || (std::isnan(captured) && std::isnan(replayed))) return 0;
  if (!std::isfinite(captured) || !std::isfinite(replayed)) return INFINITY;
  const double gap = std::abs(captured - replayed);
  if (type.kind == NumberType::Kind::Float) return gap / std::max(1.0, std::abs(captured));
  // For a normalised type, a tolerance of 1 or more would otherwise pass everything.
  const double fraction = gap / type.fullScale();
  return tolerance < 1 && fraction < 0.99 ? fraction : gap;
}

std::string valueText(const NumberType& type, const char* bytes) {
  const double value = type.read(bytes);
  return type.kind == NumberType::Kind::Float ? format("{}", static_cast<float>(value))
                                              : format("{:.0f}", value);
}

void compareNumber(const char* captured, const char* replayed, uint64_t offset,
                   const NumberType& type, double tolerance, bool isExact, Comparison& result) {
  const double needed =
      isExact ? INFINITY : distance(type, type.read(captured), type.read(replayed), tolerance);
  if (tolerance > 0 && needed <= tolerance) {
    ++result.tolerated;
    return;
  }
  if (result.different++ == 0) {
    result.firstOffset = offset;
    result.firstText = format("the {} is {} and was {}", type.name, valueText(type, replayed),
                              valueText(type, captured));
  }
  result.neededTolerance = std::max(result.neededTolerance, needed);
}

}  // namespace

Origin Origins::at(uint64_t offset) const {
  const auto after = changes_.upper_bound(offset);
  return after == changes_.begin() ? Origin() : std::prev(after)->second;
}

void Origins::set(uint64_t offset, uint64_t size, Origin origin) {
  if (size == 0 || (changes_.empty() && origin == Origin())) return;
  const Origin before = offset == 0 ? Origin() : at(offset - 1), after = at(offset + size);
  changes_.erase(changes_.lower_bound(offset), changes_.upper_bound(offset + size));
  if (changes_.size() >= kMostChanges) origin = {};
  if (origin != before) changes_[offset] = origin;
  if (origin != after) changes_[offset + size] = after;
}

void Origins::copy(const Origins& from, uint64_t fromOffset, uint64_t offset, uint64_t size) {
  for (const Span& span : from.within(fromOffset, size)) {
    set(span.start - fromOffset + offset, span.end - span.start, span.origin);
  }
}

std::vector<Origins::Span> Origins::within(uint64_t offset, uint64_t size) const {
  const uint64_t end = offset + size;
  std::vector<Span> spans{{offset, end, at(offset)}};
  for (auto it = changes_.upper_bound(offset); it != changes_.end() && it->first < end; ++it) {
    spans.back().end = it->first;
    spans.push_back({it->first, end, it->second});
  }
  return spans;
}

Comparison compare(std::string_view captured, const char* replayed, uint64_t offset,
                   const Origins& origins, const Tolerance& tolerance) {
  Comparison result;
  for (const auto& [start, end, origin] : origins.within(offset, captured.size())) {
    if (origin.kind == Origin::Kind::Timestamps) {
      result.timestampBytes += end - start;
      continue;
    }
    const size_t first = start - offset, last = end - offset;
    if (std::memcmp(captured.data() + first, replayed + first, last - first) == 0) continue;

    const bool isTexels = origin.kind == Origin::Kind::Texels;
    const NumberType* known = isTexels ? origin.type : tolerance.type;
    for (size_t at = first; at < last;) {
      const char *was = captured.data() + at, *is = replayed + at;
      const NumberType* type = known ? known : &kF32;
      // Packed texels, and parts of a number, can only be equal or not.
      const bool isExact =
          (isTexels && !known) || (offset + at) % type->size != 0 || last - at < type->size;
      if (isExact) {
        type = &kU8;
      } else if (!known && looksLikeInteger(was) && looksLikeInteger(is)) {
        type = &kI32;
      }
      if (std::memcmp(was, is, type->size) != 0) {
        compareNumber(was, is, offset + at, *type, tolerance.amount, isExact, result);
      }
      at += type->size;
    }
  }
  return result;
}

}  // namespace skua::replay
