// The generator's own model of WGSL's types. It shares nothing with the compiler that it tests.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace skua::fuzz {

// The concrete integers come before F32, and the abstract kinds come last.
enum Kind : uint8_t { Bool, I32, U32, I64, U64, F32, F16, F64, AbstractInt, AbstractFloat };

constexpr bool is64Bit(Kind kind) { return kind == I64 || kind == U64 || kind == F64; }

enum class Shape : uint8_t {
  Scalar,
  Vector,
  Matrix,
  Array,
  Struct,
  Atomic,
  Handle,
  Buffer,
  SubgroupMatrix,
};

// What a subgroup matrix is made of.
struct Component {
  const char* name;
  Kind scalar;  // What stands for it outside a matrix.
  uint32_t size;
};

// In the order of WGPUSkuaSubgroupMatrixComponentType.
inline constexpr Component kComponents[] = {{"f32", F32, 4}, {"f16", F16, 2}, {"u32", U32, 4},
                                            {"i32", I32, 4}, {"u8", U32, 1},  {"i8", I32, 1}};

// Types are equal if their addresses are.
struct Type {
  std::string name;  // For an abstract type, that of its constructor.
  Shape shape = Shape::Scalar;
  Kind kind = Bool;    // Bool too if it is not made of one kind of scalar.
  uint32_t count = 1;  // Of components, columns, elements or bytes; 0 if that is not a constant.
  // The members of a structure, which are named m0, m1 and so on, or the one type of the elements.
  std::vector<const Type*> parts;
  bool isConstructible = true;  // False too for an array that is too long to spell out or copy.
  bool hasBool = false;
  bool hasArray = false;
  bool hasAtomic = false;
  bool hasSubgroupMatrix = false;
  bool isRuntimeSized = false;
  uint32_t scalars = 1;  // How many it holds.
  uint32_t size = 4;     // In bytes. If that is not a constant, it is the least that there may be.
  uint32_t align = 4;
  // These two are of a subgroup matrix.
  const Component* component = nullptr;
  uint32_t rows = 0;

  bool isScalarOrVector() const { return shape <= Shape::Vector; }
  bool contains(const Type* other) const;
  // The first that passes, of this type and all that it contains, or null.
  const Type* findPart(const std::function<bool(const Type*)>& filter) const;
  // As the element of an array.
  uint32_t stride() const;
  // The type itself, or the last member of a structure.
  const Type* tail() const { return shape == Shape::Struct ? parts.back() : this; }
};

// A member of a structure, with the arguments of its attributes, or 0 for those that it lacks.
struct Member {
  const Type* type;
  uint32_t align = 0;
  uint32_t size = 0;
};

class Types {
 public:
  // A width of 1 gives a scalar.
  const Type* vector(Kind kind, uint32_t width = 1);
  const Type* matrix(Kind kind, uint32_t columns, uint32_t rows);
  const Type* array(const Type* element, uint32_t count);
  // Runtime-sized if `count` is empty, and otherwise override-sized.
  const Type* unsizedArray(const Type* element, const std::string& count, uint32_t leastCount = 1);
  const Type* structure(const std::string& name, const std::vector<Member>& members);
  const Type* atomic(Kind kind, uint32_t width = 1);
  const Type* handle(const std::string& name);
  const Type* buffer(uint32_t size);
  // Runtime-sized if `size` is empty, and otherwise override-sized.
  const Type* unsizedBuffer(const std::string& size, uint32_t leastSize);
  const Type* subgroupMatrix(const char* role, const Component& component, uint32_t columns,
                             uint32_t rows);

  // The same scalar, vector, matrix or array of them, but of another kind.
  const Type* withKind(const Type* type, Kind kind);

 private:
  const Type* intern(Type type);

  std::map<std::tuple<std::string, Kind, uint32_t, std::vector<const Type*>>, Type> all_;
};

}  // namespace skua::fuzz
