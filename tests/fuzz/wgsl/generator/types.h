// The generator's own model of WGSL's types. It shares nothing with the compiler that it tests.

#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace skua::fuzz {

enum Kind : uint8_t { Bool, I32, U32, F32, F16, AbstractInt, AbstractFloat };

enum class Shape : uint8_t { Scalar, Vector, Matrix, Array, Struct, Atomic, Handle };

// Types are equal if their addresses are.
struct Type {
  std::string name;  // For an abstract type, that of its constructor.
  Shape shape = Shape::Scalar;
  Kind kind = Bool;
  uint32_t count = 1;  // Of components, columns or elements; 0 if that is not a constant.
  // The members of a structure, which are named m0, m1 and so on, or the one type of the elements.
  std::vector<const Type*> parts;
  bool isConstructible = true;
  bool hasBool = false;
  bool hasArray = false;
  bool hasAtomic = false;
  uint32_t scalars = 1;  // How many it holds.

  bool isScalarOrVector() const { return shape <= Shape::Vector; }
  bool contains(const Type* other) const;
};

class Types {
 public:
  // A width of 1 gives a scalar.
  const Type* vector(Kind kind, uint32_t width = 1);
  const Type* matrix(Kind kind, uint32_t columns, uint32_t rows);
  const Type* array(const Type* element, uint32_t count);
  // Runtime-sized if `count` is empty, and otherwise override-sized.
  const Type* unsizedArray(const Type* element, const std::string& count);
  const Type* structure(const std::string& name, std::vector<const Type*> members);
  const Type* atomic(Kind kind);
  const Type* handle(const std::string& name);

  // The same scalar, vector, matrix or array of them, but of another kind.
  const Type* withKind(const Type* type, Kind kind);

 private:
  const Type* intern(Type type);

  std::map<std::tuple<std::string, Kind, uint32_t, std::vector<const Type*>>, Type> all_;
};

}  // namespace skua::fuzz
