// Variables, and reading and writing their parts.
// A WGSL reference or pointer is a Place, which exists only at compile time: a variable and a path
// of indices into it. Indices are clamped when the path is formed, so every Place is in bounds
// (WGSL, "Out-of-Bounds Access").

#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "wgsl/spirv/code.h"
#include "wgsl/spirv/layouts.h"
#include "wgsl/spirv/ranges.h"
#include "wgsl/spirv/spirv.h"

namespace skua::wgsl::spirv {

// How a SPIR-V variable holds its WGSL store type. A laid-out type is one that has offsets and
// strides (see layouts.h), and a block is the structure that Vulkan wants a buffer to be.
enum class Representation : uint8_t {
  Plain,    // As the type of its values.
  Block,    // As the laid-out type, which is a block.
  Wrapped,  // As the laid-out type, in the first member of a block.
  Rows,     // As an array of vec4<u32> in a block: see byte_access.cpp.
};

// The SPIR-V variable that a place lies in.
struct Root {
  Id pointer = 0;
  spv::StorageClass storage = spv::StorageClassFunction;
  Representation representation = Representation::Plain;
  bool isShared = false;    // Other invocations can write it.
  bool isCoherent = false;  // As in Variable, and so is the next.
  bool isVolatile = false;
  // The variable is an array of bindings, each of which has that representation.
  bool isBindingArray = false;

  bool isLocal() const { return storage == spv::StorageClassFunction; }
};

// The memory operand of an access to a coherent root, which its scope must follow. The Vulkan
// memory model has no decorations for this: each access says so itself.
inline uint32_t coherentAccess(const Root& root, bool isStore) {
  return spv::MemoryAccessNonPrivatePointerMask |
         (isStore ? spv::MemoryAccessMakePointerAvailableMask
                  : spv::MemoryAccessMakePointerVisibleMask) |
         (root.isVolatile ? spv::MemoryAccessVolatileMask : spv::MemoryAccessMaskNone);
}

struct Place {
  Root root;
  const Type* type = nullptr;
  const Place* parent = nullptr;  // Null if the place is the variable itself.
  // Which part of the parent it is. An index that is computed at run time is the u32 value
  // `variableIndex`. If there is none, that id is 0 and `constantIndex` applies.
  uint32_t constantIndex = 0;
  Id variableIndex = 0;
  // The place is a view of a buffer, or a part of one. A view's parent is the buffer, and its
  // `variableIndex` is an offset in bytes.
  bool isInView = false;
  Id elementCount = 0;  // For a view that has a runtime-sized array, the length of that array.

  bool isView() const { return isInView && !parent->isInView; }
  // Whether it is all of a variable, or all of one binding of a binding array.
  bool isWhole() const { return !parent || parent->type->is(TypeKind::BindingArray); }
  const Place& variable() const { return parent ? parent->variable() : *this; }
};

// What an expression gives: a place if it is a pointer, texture or sampler, and otherwise a value.
// A large value is a place too, whose memory does not change while the value is in use.
struct Argument {
  Value value;
  const Place* place = nullptr;
};

class Memory {
 public:
  Memory(Code& code, const Shader& shader, const Options& options);

  // A module-scope variable, declared on first use. Textures and samplers are places too.
  const Place* global(const Variable& variable);
  // A new variable of the current function, or one that it gets as a parameter.
  const Place* local(const Type* type, Id initializer = 0);
  const Place* parameter(Id pointer, const Type* type);
  // A new variable that holds a copy of `value`.
  const Place* spill(Value value);
  // A new variable that all functions can reach.
  const Place* privateVariable(const Type* type, Id initializer = 0);
  // The same, which holds a copy of `value` from here on.
  const Place* privateCopy(Value value);
  // A variable that holds a constant and is never written. All functions share it.
  const Place* table(Value constant);
  // A workgroup variable with `count` elements like those of `array`, which all who ask for the
  // same share, and which has no initial value. Null if the device has no room for it.
  const Place* spareWorkgroupArray(const Type* array, uint64_t count);
  // The same for a u32 that is the caller's alone.
  const Place* spareWorkgroupWord();

  // These two give the part at an index that must be in bounds: a constant, or a u32 value.
  const Place* part(const Place* parent, uint32_t index);
  const Place* partAt(const Place* parent, Id index);
  // The element at an integer `index`, which is known to lie in `range`. The index is clamped
  // unless that range is in bounds, or the options leave the check out.
  const Place* element(const Place* parent, Value index, Range range);
  // Returns `index` as a u32, which is clamped in the same way to be less than `count`.
  Value clampIndex(Value index, Range range, uint32_t count);

  // The same part or view as `place`, of another parent. Each value that it has is replaced.
  template <typename Replace>
  const Place* moved(Place place, const Place* parent, const Replace& replace) {
    place.root = parent->root;
    place.parent = parent;
    if (place.variableIndex) place.variableIndex = replace(place.variableIndex);
    if (place.elementCount) place.elementCount = replace(place.elementCount);
    return keep(place);
  }

  // Whether every driver lays out the type as WGSL does, even with no offsets to tell it so.
  bool isDense(const Type* type) {
    const Layouts::Facts facts = layouts_.factsOf(type);
    return !type->hasBool && !facts.hasPadding && !facts.hasVec3;
  }

  // Binding arrays: see binding_arrays.cpp. The length is 0 if it is not known.
  uint32_t bindingCount(const Place& array) const;
  // Which element of its binding array a place lies in, for an access chain.
  Id bindingIndexOf(const Place& place);
  // Returns `id`, which an instruction has made of the place's binding: a pointer into it, its
  // handle or a sampled image. Vulkan must be told if invocations may differ in that binding.
  Id markBinding(Id id, const Place& place);

  // Buffers: see views.cpp.
  Value bufferLength(const Place* buffer);
  // The buffer as an argument for a pointer to `type`, which may make it smaller.
  const Place* asBuffer(const Place* buffer, const Type* type);
  // `offset` and any `size` are an i32 or a u32 of bytes. They are clamped.
  const Place* view(const Place* buffer, const Type* type, Value offset, Value size = {});
  // The `unit` that is at an offset in the buffer of a view, as an ordinary place. In workgroup
  // memory it is a word, whatever is asked for.
  const Place* unitAt(const Place& inView, const Type* unit, Value byteOffset);

  // Which part of its parent a place is, as a u32 value.
  Id indexOf(const Place& place);

  Value load(const Place* place);
  void store(const Place* place, Value value);
  Id pointerTo(const Place* place);
  Value arrayLength(const Place* array);

  // For the start of the function that Vulkan enters. If the device cannot load the immediate data
  // in its own types, this copies it to the private variable that then stands for it.
  void unpackImmediates();

  // Limits a fragment's depth to the viewport's range.
  Value clampDepth(Value depth);
  // The address of the ProbeContext, as a vec2<u32>.
  Value probeAddress();

 private:
  struct StorageBuffer {
    const Variable* variable = nullptr;
    std::map<const Type*, const Place*> aliases;  // By the unit, if that is not u32.
  };

  struct BindingArray {
    Id element;
    uint32_t count;
  };

  const Place* keep(const Place& place);
  Root declare(const Variable& variable);
  Root declareBuffer(const Variable& variable);
  // `element` is the type of one binding. It sets the pointer of `root`.
  void declareResource(const Variable& variable, Root& root, Id element);
  const Place* binding(const Place* array, Value index, Range range);
  void requireIndexing(const Place& array);
  Value lengthInBinding(const Place& array);
  Root declareUnits(const Variable& buffer, const Type* unit);
  void decorateResource(Id pointer, const Variable& variable);
  bool isUnpacked(const Variable& immediate);
  Value unpack(const Type* type, uint32_t offset);
  Id pushConstants();
  Value pushConstant(uint32_t field, const Type* type);
  const Place* inLocalCopy(const Place* place);
  Id storedType(const Place& place);
  void storeParts(const Place* place, Value value);

  Code& code_;
  const Shader& shader_;
  const Options& options_;
  Layouts layouts_;
  std::deque<Place> places_;
  std::unordered_map<const Variable*, const Place*> globals_;
  std::unordered_map<Id, const Place*> tables_;           // By the constant.
  std::unordered_map<Id, StorageBuffer> storageBuffers_;  // Those of type `buffer`, by the root.
  std::map<std::pair<const Type*, uint64_t>, const Place*> spareArrays_;  // By element and count.
  std::unordered_map<Id, BindingArray> bindingArrays_;                    // By the root.
  std::unordered_set<Id> nonUniform_;
  uint64_t workgroupBytes_;
  Id pushConstants_ = 0;
  uint32_t pushConstantFields_ = 0;
};

// These two are for a place that is in a view, or whose representation is Rows.
Value loadByBytes(Code& code, Memory& memory, const Place& place);
void storeByBytes(Code& code, Memory& memory, const Place& place, Value value);
// Where WGSL's layout puts a place in its variable.
Value byteOffsetOf(Code& code, Memory& memory, const Place& place);
// The f16 in the low half of a u32 if `index` is 0, and in the high half if it is 1.
Value halfOfWord(Code& code, Value word, Value index);

}  // namespace skua::wgsl::spirv
