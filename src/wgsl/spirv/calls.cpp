#include "wgsl/spirv/calls.h"

namespace skua::wgsl::spirv {

namespace {

constexpr uint32_t kEndOfPlace = UINT32_MAX;
constexpr uint64_t kStepsPerVariant = 64;
// A function with this many variants gets copies of large values, so that it needs few more.
constexpr uint32_t kManyVariants = 64;

bool isMember(const Place& place) { return place.parent->type->is(TypeKind::Struct); }

}  // namespace

Value Calls::call(const Function& function, std::span<const Argument> arguments) {
  Passed passed = pass(function, arguments);
  uint32_t& variantCount = variantCounts_[&function];
  std::vector<Argument> copies;
  if (passed.operands.size() - 1 > kMaxFunctionParameters ||
      (variantCount >= kManyVariants && !byKey_.contains(passed.key))) {
    copies = withLocalCopies(function, arguments);
    arguments = copies;
    passed = pass(function, arguments);
  }

  Variant*& variant = byKey_[passed.key];
  if (!variant) {
    code_.budget().spend(kStepsPerVariant + arguments.size());
    ++variantCount;
    variant = &variants_.emplace_back(Variant{code_.newId(), &function, {}});
    for (const Argument& argument : arguments) variant->places.push_back(argument.place);
  }
  if (current_) current_->calls.push_back({variant, code_.nesting().current()});
  passed.operands[0] = variant->id;
  return code_.op(spv::OpFunctionCall, function.returnType, passed.operands);
}

Calls::Passed Calls::pass(const Function& function, std::span<const Argument> arguments) {
  Passed passed = {{function.index}, {0}};
  for (const Argument& argument : arguments) {
    if (argument.place) {
      pass(*argument.place, passed.key, passed.operands);
      passed.key.push_back(kEndOfPlace);
    } else {
      passed.operands.push_back(argument.value);
    }
  }
  code_.budget().spend(passed.key.size());
  return passed;
}

// The same arguments, with each large value in a whole variable of the calling function.
std::vector<Argument> Calls::withLocalCopies(const Function& function,
                                             std::span<const Argument> arguments) {
  std::vector<Argument> copies(arguments.begin(), arguments.end());
  for (size_t i = 0; i < copies.size(); ++i) {
    const Place*& place = copies[i].place;
    if (isLarge(*function.parameters[i]->type) && (place->parent || !place->root.isLocal())) {
      place = memory_.spill(memory_.load(place));
    }
  }
  return copies;
}

void Calls::pass(const Place& place, Words& key, Words& operands) {
  if (!place.parent) {
    key.push_back(place.root.isLocal() ? 0 : place.root.pointer);
    key.push_back(place.type->id);
    if (place.root.isLocal()) operands.push_back(place.root.pointer);
    return;
  }
  pass(*place.parent, key, operands);
  key.push_back(isMember(place) ? place.constantIndex : place.type->id);
  if (!isMember(place)) operands.push_back(memory_.indexOf(place));
  if (place.elementCount) operands.push_back(place.elementCount);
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

void Calls::end() {
  current_->words = code_.endFunction();
  current_->depth = code_.nesting().endFunction();
}

Depth Calls::measureInlined() {
  // A key starts with the function's index, so callees come first.
  for (const auto& [key, variant] : byKey_) {
    for (const Variant::Call& call : variant->calls) {
      variant->words += call.callee->words;
      variant->depth.raiseTo(call.depth + call.callee->depth);
    }
    if (variant->words > kMaxInlinedWords)
      failTooLarge(kMaxInlinedWords, "words with its calls inlined");
  }
  return variants_.front().depth;
}

void Calls::addParameterTypes(const Place& place, Words& types) {
  if (place.parent) {
    addParameterTypes(*place.parent, types);
    const Id u32 = code_.typeOf(scalarType(ScalarKind::U32));
    if (!isMember(place)) types.push_back(u32);
    if (place.elementCount) types.push_back(u32);
  } else if (place.root.isLocal()) {
    types.push_back(code_.pointerType(spv::StorageClassFunction, code_.typeOf(place.type)));
  }
}

const Place* Calls::receive(const Place& place, const Id*& parameter) {
  if (!place.parent) {
    return place.root.isLocal() ? memory_.parameter(*parameter++, place.type) : &place;
  }
  const Place* parent = receive(*place.parent, parameter);
  if (place.isView()) return memory_.moved(place, parent, [&](Id) { return *parameter++; });
  return isMember(place) ? memory_.part(parent, place.constantIndex)
                         : memory_.partAt(parent, *parameter++);
}

}  // namespace skua::wgsl::spirv
