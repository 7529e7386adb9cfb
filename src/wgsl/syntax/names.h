// The table of names. Each spelling in a module has one Name. The parser keeps in it what the name
// means at the current position, so resolving an identifier needs no search of scopes.

#pragma once

#include <string_view>
#include <vector>

#include "base/arena.h"
#include "wgsl/budget.h"
#include "wgsl/syntax/token.h"

namespace skua::wgsl {

struct Declaration;
class Suggestion;

// What a name means if the program does not declare it.
struct Predeclared {
  enum class Kind : uint8_t {
    None,
    BasicType,       // Index into kBasicTypes: f32, vec3f, mat4x4h.
    BasicGenerator,  // Index into kBasicTypes of a type of the same shape: vec3, mat4x4.
    Array,
    Atomic,
    Pointer,
    Buffer,
    BindingArray,
    Handle,  // Index into handleTypeNames().
    // For these, the index is `numberOf` a MatrixRole, MatrixComponent, Builtin, AddressSpace,
    // Access, TexelFormat or Majorness.
    SubgroupMatrix,
    Byte,
    Function,
    AddressSpace,
    Access,
    TexelFormat,
    Majorness,
  };

  Kind kind = Kind::None;
  uint8_t index = 0;
};

struct HandleTypeName {
  std::string_view text;
  TypeKind kind;
  Dimension dimension = Dimension::D2;
  bool multisampled = false;
};

std::span<const HandleTypeName> handleTypeNames();

// A name's declaration inside the function being parsed.
struct LocalBinding {
  Variable* variable = nullptr;
  uint32_t scopeDepth = 0;
  bool isSkipped = false;  // In a `continuing` block: a `continue` jumps over the declaration.
};

struct Name {
  std::string_view text;
  uint32_t hash = 0;
  TokenKind token = TokenKind::Identifier;
  Predeclared predeclared;
  LocalBinding local;
  Declaration* global = nullptr;
  const Declaration* lastUser = nullptr;    // The latest declaration whose `uses` has it.
  const Declaration* lastStruct = nullptr;  // The latest structure with a member of this name.
};

class NameTable {
 public:
  NameTable(Arena& arena, size_t sourceSize, Budget& budget);

  // The hash of a text is that of its bytes, added one by one to `kEmptyHash`.
  static constexpr uint32_t kEmptyHash = 2166136261U;
  static constexpr uint32_t addToHash(uint32_t hash, char c) {
    return (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  }

  // The table keeps `text`, not a copy.
  Name* intern(std::string_view text, uint32_t hash) {
    Name*& bucket = buckets_[position(text, hash, budget_)];
    return bucket ? bucket : insert(bucket, text, hash);
  }
  Name* intern(std::string_view text);

  static void suggestPredeclared(Suggestion& suggestion);

 private:
  struct Standard;
  static const NameTable& standard();

  // Names can be chosen to collide, so each one that is passed over costs steps.
  size_t position(std::string_view text, uint32_t hash, Budget& budget) const {
    const size_t mask = buckets_.size() - 1;
    size_t i = (hash ^ hash >> 15) & mask;
    for (; buckets_[i] && (buckets_[i]->hash != hash || buckets_[i]->text != text);
         i = (i + 1) & mask) {
      budget.spend(buckets_[i]->hash == hash ? text.size() : 1);
    }
    return i;
  }
  Name* insert(Name*& bucket, std::string_view text, uint32_t hash);

  Arena& arena_;
  Budget& budget_;
  std::vector<Name*> buckets_;  // Open addressing; the size is a power of two.
  size_t count_ = 0;
  bool isStandard_ = false;
};

}  // namespace skua::wgsl
