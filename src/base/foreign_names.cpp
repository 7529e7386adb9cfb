#include "base/foreign_names.h"

#include "base/format.h"

namespace skua {
namespace {

constexpr std::string_view kUnknownName = "unknown";

constinit std::span<const ForeignName> foreignNames;

}  // namespace

void setForeignNames(std::span<const ForeignName> names) { foreignNames = names; }

std::string_view foreignName(std::string_view type, uint64_t value) {
  for (const ForeignName& name : foreignNames) {
    if (name.value == value && name.type == type) return name.text;
  }
  return kUnknownName;
}

std::string bracketedIfKnown(std::string_view name) {
  return name == kUnknownName ? std::string() : format(" ({})", name);
}

}  // namespace skua
