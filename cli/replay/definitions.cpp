#include "replay/definitions.h"

#include <algorithm>
#include <deque>
#include <map>

#include "base/enums.h"
#include "base/format.h"

namespace skua::replay {
namespace {

constexpr size_t kMostFields = 256;

constexpr std::string_view kObjectTypeNames[] = {
#define SKUA_OBJECT(Name) #Name,
#include "replay/lists.inc"
};

// Removes the text up to the first separator, and that too.
std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// The types that a file may know by a former name, with the present one.
constexpr std::pair<std::string_view, std::string_view> kFormerNames[] = {
    {"SkuaConservativeState", "SkuaConservativeRasterizationState"},
    {"SkuaFenceStatus", "SkuaFenceReachedStatus"},
    {"SkuaWrappedImage", "SkuaWrappedVulkanImage"},
};

// So a name from a file is always safe to print, and is the one that Skua has today.
std::string_view checkedName(std::string_view name) {
  constexpr std::string_view kLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  if (name.empty() || name.size() > 128 || name.find_first_not_of(kLetters) != name.npos) {
    throw Damage("a definition has a name that is none");
  }
  for (const auto& [former, present] : kFormerNames) {
    if (name == former) return present;
  }
  return name;
}

FieldDefinition parseField(std::string_view text) {
  FieldDefinition field{.isOutput = text.starts_with('>')};
  text.remove_prefix(field.isOutput);
  field.name = checkedName(takeUntil(text, ':'));
  const std::string_view code = takeUntil(text, ':');
  const std::string_view form = code.substr(!code.empty());
  if (code.find_first_of("uifdshtcbp") != 0 || (!form.empty() && form != "*" && form != "[]")) {
    throw Damage(format("the field {} has no known type", field.name));
  }
  field.letter = static_cast<Letter>(code[0]);
  field.form = form.empty() ? Form::Value : form == "*" ? Form::Pointer : Form::Array;
  field.type = text.empty() ? text : checkedName(text);
  const auto* type = std::find(std::begin(kObjectTypeNames), std::end(kObjectTypeNames), text);
  if (field.letter == Letter::Handle && type != std::end(kObjectTypeNames)) {
    field.objectType = static_cast<uint16_t>(type - kObjectTypeNames);
  }
  return field;
}

Definition parseAlone(std::string_view text) {
  Definition definition{.name = checkedName(takeUntil(text, ' '))};
  while (!text.empty()) {
    if (definition.fields.size() == kMostFields) throw Damage("a definition has too many fields");
    definition.fields.push_back(parseField(takeUntil(text, ' ')));
  }
  return definition;
}

struct OwnDefinitions {
  OwnDefinitions() {
    for (const Shape& shape : kShapes) {
      all.push_back(parseAlone(texts.emplace_back(shape.definition())));
      byName[all.back().name] = static_cast<ShapeId>(&shape - kShapes);
    }
  }

  std::deque<std::string> texts;
  std::vector<Definition> all;
  std::map<std::string_view, ShapeId> byName;
};

const OwnDefinitions& ownDefinitions() {
  static const OwnDefinitions own;
  return own;
}

int placeOf(const FieldDefinition& own, const Definition& theirs) {
  const auto found = std::find_if(theirs.fields.begin(), theirs.fields.end(),
                                  [&](const auto& field) { return field.name == own.name; });
  if (found == theirs.fields.end()) return -1;
  if (found->letter != own.letter || found->form != own.form || found->type != own.type ||
      found->isOutput != own.isOutput) {
    throw Damage(format("it gives {} of {} the wrong type", own.name, theirs.name));
  }
  return static_cast<int>(found - theirs.fields.begin());
}

template <typename Enum>
std::string enumText(uint64_t number) {
  const auto value = static_cast<Enum>(number);
  return number <= INT32_MAX && isKnown(value) ? std::string(toText(value))
                                               : format("{:#x}", number);
}

}  // namespace

Definition parseDefinition(std::string_view text) {
  Definition definition = parseAlone(text);
  const auto& byName = ownDefinitions().byName;
  if (const auto found = byName.find(definition.name); found != byName.end()) {
    definition.shape = found->second;
    for (const FieldDefinition& own : definitionOf(definition.shape).fields) {
      definition.places.push_back(placeOf(own, definition));
    }
  }
  return definition;
}

const Definition& definitionOf(ShapeId shape) { return ownDefinitions().all[shape]; }

std::string_view objectTypeName(uint16_t type) {
  return type < std::size(kObjectTypeNames) ? kObjectTypeNames[type] : "object";
}

std::string numberText(std::string_view type, uint64_t number) {
  static constexpr std::pair<std::string_view, std::string (*)(uint64_t)> kPrinters[] = {
#define SKUA_ENUM(Name) {#Name, enumText<WGPU##Name>},
#define SKUA_FLAGS(Name, text) {#Name, text},
#include "replay/lists.inc"  // NOLINT(readability-duplicate-include)
  };
  for (const auto& [name, print] : kPrinters) {
    if (name == type) return print(number);
  }
  return std::to_string(number);
}

}  // namespace skua::replay
