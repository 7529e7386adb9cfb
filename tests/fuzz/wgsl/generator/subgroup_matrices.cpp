// Generating subgroup matrices, and the arrays that they are loaded from and stored to.

#include "base/math.h"
#include "generator.h"

namespace skua::fuzz {
namespace {

// How a matrix lies in an array with the least stride. A line is a row or a column.
struct Lines {
  Lines(const Type* matrix, bool isByColumns, uint32_t elementSize)
      : count(isByColumns ? matrix->count : matrix->rows),
        length(divideRoundingUp(
            (isByColumns ? matrix->rows : matrix->count) * matrix->component->size, elementSize)) {}

  uint32_t count;
  uint32_t length;  // In elements of the array.
};

// Enough for the matrix in either order.
uint32_t elementsFor(const Type* matrix, uint32_t elementSize) {
  const Lines rows(matrix, false, elementSize);
  const Lines columns(matrix, true, elementSize);
  return std::max(rows.count * rows.length, columns.count * columns.length);
}

bool canHold(const Type* array, const Type* matrix) {
  if (array->shape != Shape::Array) return false;
  const Type* element = array->parts[0];
  return element->isScalarOrVector() && !element->hasBool && !is64Bit(element->kind) &&
         element->count != 3 && element->size >= matrix->component->size &&
         (array->isRuntimeSized ||
          array->size / element->size >= elementsFor(matrix, element->size));
}

}  // namespace

void Generator::chooseProducts() {
  if (target_.products && target_.products->empty()) return;
  const auto side = [&] { return choose_.pick({1U, 2U, 3U, 4U, 5U, 8U, 8U, 8U, 16U, 16U, 32U}); };
  const auto anyProduct = [&]() -> Product {
    // The factors and the result are both floats or both integers.
    const std::span all(kComponents);
    const std::span<const Component> family = choose_.oneIn(2) ? all.first(2) : all.subspan(2);
    return {&family[choose_.below(family.size())], &family[choose_.below(family.size())], side(),
            side(), side()};
  };
  for (uint32_t i = choose_.between(1, 2); i > 0; --i) {
    products_.push_back(target_.products ? choose_.pick(*target_.products) : anyProduct());
    for (const Type* matrix : matricesOf(products_.back())) {
      constexpr uint32_t kLargestElement = 16;
      mostMatrixBytes_ =
          std::max(mostMatrixBytes_, elementsFor(matrix, kLargestElement) * kLargestElement);
    }
  }
}

// The left, the right and the result.
std::array<const Type*, 3> Generator::matricesOf(const Product& product) {
  return {types_.subgroupMatrix("left", *product.component, product.k, product.m),
          types_.subgroupMatrix("right", *product.component, product.n, product.k),
          types_.subgroupMatrix("result", *product.resultComponent, product.n, product.m)};
}

// A subgroup matrix, or an array or a structure that has one.
const Type* Generator::matrixHolderType() {
  if (!choose_.oneIn(3)) return anyMatrixType();
  if (!matrixStructs_.empty() && choose_.oneIn(3)) return choose_.pick(matrixStructs_);
  const Type* part = matrixHolderType();
  if (part->scalars > 8) return part;
  if (!choose_.oneIn(3)) return types_.array(part, choose_.between(1, 3));
  std::vector<const Type*> members = {flatType(), choose_.oneIn(2) ? anyMatrixType() : valueType()};
  members.insert(members.begin() + choose_.below(3), part);
  return matrixStructs_.emplace_back(declareStruct(members));
}

// An array that can hold the matrix. `space` is "view" for one in a buffer.
const Type* Generator::matrixArrayType(const Type* matrix, const std::string& space) {
  const Type* element = types_.vector(matrix->component->scalar);
  if (choose_.oneIn(2)) {
    const Kind kind = choose_.pick({I32, U32, F32, F16});
    const Type* other = types_.vector(kind, choose_.pick({1U, 2U, 4U}));
    if (other->size >= matrix->component->size) element = other;
  }
  if (space != "workgroup" && choose_.oneIn(2)) return types_.unsizedArray(element, "");
  const uint32_t least = elementsFor(matrix, element->size);
  const uint32_t count = least + choose_.pick({0U, 1U, 8U, least});
  if (space != "workgroup" || !choose_.oneIn(3)) return types_.array(element, count);
  return types_.unsizedArray(element, declareCount(count), count);
}

// A variable that is such an array, or has one in it.
Generator::Symbol Generator::declareMatrixMemory(const Type* matrix, bool isWritable) {
  const std::string space = isWritable && choose_.oneIn(2) ? "workgroup" : "storage";
  const Type* type = matrixArrayType(matrix, space);
  if (type->count != 0 && choose_.oneIn(4)) type = types_.array(type, 2);
  if ((type->count != 0 || type->isRuntimeSized) && choose_.oneIn(3)) {
    const Kind kind = choose_.pick({U32, F16});
    type = declareStruct({types_.vector(kind, choose_.between(1, 4)), type});
  }
  return declareVariable(space, isWritable, type);
}

// A reference to an array that can hold the matrix.
Generator::Symbol Generator::matrixMemory(const Type* matrix, bool isWritable) {
  const auto holds = [&](const Type* type) { return canHold(type, matrix); };
  auto whole = find([&](const Symbol& symbol) {
    return (symbol.space == "storage" || symbol.space == "workgroup") &&
           (symbol.isWritable || !isWritable) &&
           (symbol.type->shape == Shape::Buffer || symbol.type->findPart(holds));
  });
  if (whole && whole->type->shape == Shape::Buffer) {
    const Type* array = matrixArrayType(matrix, "view");
    if (canView(whole->type, array)) return partOfView(*whole, array);
    whole.reset();
  }
  if (!whole) whole = declareMatrixMemory(matrix, isWritable || choose_.oneIn(2));
  return descendTo(*whole, whole->type->findPart(holds));
}

// A load or a store, in either spelling.
std::string Generator::matrixAccess(const Type* matrix, bool stores) {
  const Symbol array = matrixMemory(matrix, stores);
  const Type* element = array.type->parts[0];
  const bool isByColumns = choose_.oneIn(2);
  const bool isOlder = element == types_.vector(matrix->component->scalar) && choose_.oneIn(2);

  // The elements that the matrix leaves go partly between its lines, and partly before it.
  const Lines lines(matrix, isByColumns, element->size);
  const uint32_t spare = array.type->isRuntimeSized
                             ? 256
                             : array.type->size / element->size - lines.count * lines.length;
  const uint32_t gap = choose_.below(spare / lines.count + 1);
  const uint32_t step = choose_.pick({1U, 4U, 8U, 16U});
  // The older spelling counts components.
  const uint32_t unit = isOlder ? element->size / matrix->component->size : 1;

  const char* sizing = array.type->isRuntimeSized ? "runtime"
                       : array.type->count        ? "fixed"
                                                  : "override";
  std::string list = format("/*{}{}*/", sizing, array.isInView ? " view" : "") + addressOf(array);
  list += ", " + oneOf(0, step, (spare - gap * lines.count) * unit);
  if (stores) list += ", " + exact(matrix);
  if (isOlder) list += isByColumns ? ", true" : ", false";
  list += ", " + oneOf(lines.length * unit, step, (lines.length + gap) * unit);

  const char* order = isByColumns ? "col_major" : "row_major";
  if (!stores) {
    return format("subgroupMatrixLoad<{}, {}>({})", matrix->name, isOlder ? "" : order, list);
  }
  return format("subgroupMatrixStore{}({})", isOlder ? "" : format("<{}>", order), list);
}

std::string Generator::matrixOperation(const Type* type) {
  const auto [left, right, result] = matricesOf(choose_.pick(products_));
  if (result == type && !choose_.oneIn(3)) {
    std::string factors = exact(left);
    factors += ", " + exact(right);
    if (choose_.oneIn(2)) {
      const std::string named = choose_.oneIn(2) ? type->name : type->component->name;
      return format("subgroupMatrixMultiply<{}>({})", named, factors);
    }
    const std::string list = choose_.oneIn(3) ? format("<{}>", type->name) : "";
    return format("subgroupMatrixMultiplyAccumulate{}({}, {})", list, factors, exact(type));
  }
  if (!choose_.oneIn(3)) return matrixAccess(type, false);
  std::string text = format("subgroupMatrixScalar{}(", choose_.word("Add Subtract Multiply"));
  text += exact(type);
  return text + format(", {})", loose(types_.vector(type->component->scalar)));
}

}  // namespace skua::fuzz
