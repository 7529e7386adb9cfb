// Generating `buffer` types, and views of them.

#include "generator.h"

namespace skua::fuzz {

const Type* Generator::bufferType(const std::string& space) {
  if (space == "storage" && choose_.oneIn(2)) return types_.unsizedBuffer("", leastBufferSize_);
  const uint32_t size = leastBufferSize_ + choose_.pick({0U, 2U, 4U, 48U, 1000U});
  if (space != "workgroup" || !choose_.oneIn(3)) return types_.buffer(size);
  return types_.unsizedBuffer(declareCount(size), size);
}

// A type that a pointer to `argument` converts to.
const Type* Generator::bufferParameterType(const Type* argument) {
  if (choose_.oneIn(3)) return types_.unsizedBuffer("", leastBufferSize_);
  if (argument->count == 0 || choose_.oneIn(4)) return argument;
  return types_.buffer(choose_.between(leastBufferSize_, argument->count) & ~1U);
}

// `buffer` may be any type.
bool Generator::canView(const Type* buffer, const Type* type) const {
  if (buffer->shape != Shape::Buffer || type->shape == Shape::Buffer) return false;
  const bool isOverrideSized = type->count == 0 && !type->isRuntimeSized;
  if (isOverrideSized || type->kind >= AbstractInt) return false;
  if (type->hasBool || type->hasAtomic || type->hasSubgroupMatrix) return false;
  return type->size + (type->isRuntimeSized ? mostMatrixBytes_ : 0) <= buffer->size;
}

// Whether an argument that points to a `type` can be made of a reference to `whole`.
bool Generator::canPass(const Type* whole, const Type* type) const {
  if (whole->contains(type) || canView(whole, type)) return true;
  return whole->shape == Shape::Buffer && type->shape == Shape::Buffer &&
         (type->isRuntimeSized || (type->count != 0 && type->count < whole->count));
}

const Type* Generator::anyViewType(const Type* buffer) {
  const auto part = [&] {
    const Type* type = valueType();
    while (!canView(buffer, type)) type = valueType();
    return type;
  };
  const Type* type = part();
  if (choose_.oneIn(3)) type = types_.unsizedArray(type, "");
  if (choose_.oneIn(4)) type = declareStruct({part(), type});
  return canView(buffer, type) ? type : part();
}

// A reference to a `type` in the buffer.
Generator::Symbol Generator::view(Symbol buffer, const Type* type) {
  const uint32_t spare = buffer.type->size - type->size;
  const bool hasSize = type->isRuntimeSized && choose_.oneIn(2);
  const uint32_t beforeView = hasSize ? choose_.below(spare + 1) : spare;
  std::string list = addressOf(buffer);
  list += ", " + oneOf(0, type->align, beforeView);
  if (hasSize) list += ", " + oneOf(type->size, type->tail()->size, buffer.type->size - beforeView);
  buffer.text = format("(*buffer{}View<{}>({}))", hasSize ? "Array" : "", type->name, list);
  buffer.type = type;
  buffer.isInView = true;
  return buffer;
}

// The same, but the view may be of an array or a structure that has a `type` in it.
Generator::Symbol Generator::partOfView(const Symbol& buffer, const Type* type) {
  const Type* whole = type;
  if (!type->isRuntimeSized && choose_.oneIn(2)) {
    whole = choose_.oneIn(2) ? types_.unsizedArray(type, "") : types_.array(type, 3);
  }
  if (whole->tail() == whole && choose_.oneIn(6)) whole = declareStruct({flatType(), whole});
  return descendTo(view(buffer, canView(buffer.type, whole) ? whole : type), type);
}

}  // namespace skua::fuzz
