#include "wgsl/spirv/calls.h"

namespace skua::wgsl::spirv {

namespace {

constexpr uint32_t kEndOfPlace = UINT32_MAX;
constexpr uint64_t kStepsPerVariant = 64;

bool isMember(const Place& place) { return place.parent->type->is(TypeKind::Struct); }

}  // namespace

Value Calls::call(const Function& function, std::span<const Argument> arguments) {
  Words key = {function.index};
  Words operands = {0};
  for (const Argument& argument : arguments) {
    if (argument.place) {
      pass(*argument.place, key, operands);
      key.push_back(kEndOfPlace);
    } else {
      operands.push_back(argument.value);
    }
  }

  code_.budget().spend(key.size());
  Variant*& variant = byKey_[key];
  if (!variant) {
    code_.budget().spend(kStepsPerVariant + arguments.size());
    variant = &variants_.emplace_back(Variant{code_.newId(), &function, {}});
    for (const Argument& argument : arguments) variant->places.push_back(argument.place);
  }
  if (current_) current_->callees.push_back(variant);
  operands[0] = variant->id;
  return code_.op(spv::OpFunctionCall, function.returnType, operands);
}

void Calls::pass(const Place& place, Words& key, Words& operands) {
  if (!place.parent) {
    key.push_back(place.root.variable ? place.root.pointer : 0);
    key.push_back(place.type->id);
    if (!place.root.variable) operands.push_back(place.root.pointer);
    return;
  }
  pass(*place.parent, key, operands);
  key.push_back(isMember(place) ? place.constantIndex : 0);
  if (!isMember(place)) operands.push_back(memory_.indexOf(place));
}

Variant* Calls::nextPending() {
  return handedOut_ < variants_.size() ? &variants_[handedOut_++] : nullptr;
}

std::vector<Argument> Calls::begin(Variant& variant) {
  current_ = &variant;
  const Function& function = *variant.function;
  Words types;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    if (variant.places[i]) {
      addParameterTypes(*variant.places[i], types);
    } else {
      types.push_back(code_.typeOf(function.parameters[i]->type));
    }
  }
  code_.name(variant.id, function.name);
  const Words ids = code_.beginFunction(variant.id, code_.typeOf(function.returnType), types);

  std::vector<Argument> parameters(function.parameters.size());
  const Id* next = ids.data();
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (variant.places[i]) {
      parameters[i].place = receive(*variant.places[i], next);
    } else {
      parameters[i].value = {*next++, function.parameters[i]->type};
    }
  }
  return parameters;
}

void Calls::end() { current_->words = code_.endFunction(); }

void Calls::checkInlinedSize() {
  // A key starts with the function's index, so callees come first.
  for (const auto& [key, variant] : byKey_) {
    for (const Variant* callee : variant->callees) variant->words += callee->words;
    if (variant->words > kMaxInlinedWords)
      failTooLarge(kMaxInlinedWords, "words with its calls inlined");
  }
}

void Calls::addParameterTypes(const Place& place, Words& types) {
  if (place.parent) {
    addParameterTypes(*place.parent, types);
    if (!isMember(place)) types.push_back(code_.typeOf(scalarType(ScalarKind::U32)));
  } else if (!place.root.variable) {
    types.push_back(code_.pointerType(spv::StorageClassFunction, code_.typeOf(place.type)));
  }
}

const Place* Calls::receive(const Place& place, const Id*& parameter) {
  if (!place.parent) {
    return place.root.variable ? &place : memory_.parameter(*parameter++, place.type);
  }
  const Place* whole = receive(*place.parent, parameter);
  return isMember(place) ? memory_.part(whole, place.constantIndex)
                         : memory_.partAt(whole, *parameter++);
}

}  // namespace skua::wgsl::spirv
