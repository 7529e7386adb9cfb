// Variables, and reading and writing their parts.
// A WGSL reference or pointer is a Place, which exists only at compile time: a variable and a path
// of indices into it. Indices are clamped when the path is formed, so every Place is in bounds
// (WGSL, "Out-of-Bounds Access").

#pragma once

#include <deque>
#include <unordered_map>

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
  Rows,     // As an array of vec4<u32> in a block: see uniform_rows.cpp.
};

// The SPIR-V variable that a place lies in.
struct Root {
  Id pointer = 0;
  spv::StorageClass storage = spv::StorageClassFunction;
  Representation representation = Representation::Plain;
  bool isShared = false;  // Other invocations can write it.

  bool isLocal() const { return storage == spv::StorageClassFunction; }
};

struct Place {
  Root root;
  const Type* type = nullptr;
  const Place* parent = nullptr;  // Null if the place is the variable itself.
  // Which part of the parent it is. An index that is computed at run time is the u32 value
  // `variableIndex`. If there is none, that id is 0 and `constantIndex` applies.
  uint32_t constantIndex = 0;
  Id variableIndex = 0;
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
  // A variable that holds a constant and is never written. All functions share it.
  const Place* table(Value constant);

  // These two give the part at an index that must be in bounds: a constant, or a u32 value.
  const Place* part(const Place* parent, uint32_t index);
  const Place* partAt(const Place* parent, Id index);
  // The element at an i32 or u32 `index`, which is known to lie in `range`. The index is clamped
  // unless that range is in bounds, or the options leave the check out.
  const Place* element(const Place* parent, Value index, Range range);
  // Returns `index` as a u32, which is clamped in the same way to be less than `count`.
  Value clampIndex(Value index, Range range, uint32_t count);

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

 private:
  const Place* keep(const Place& place);
  Root declare(const Variable& variable);
  Root declareBuffer(const Variable& variable);
  void decorateResource(Id pointer, const Variable& variable);
  bool isUnpacked(const Variable& immediate);
  Value unpack(const Type* type, uint32_t offset);
  Id pushConstants();
  const Place* inLocalCopy(const Place* place);
  Id storedType(const Place& place);
  void storeParts(const Place* place, Value value);

  Code& code_;
  const Shader& shader_;
  const Options& options_;
  Layouts layouts_;
  std::deque<Place> places_;
  std::unordered_map<const Variable*, const Place*> globals_;
  std::unordered_map<Id, const Place*> tables_;  // By the constant.
  Id pushConstants_ = 0;
};

// Reads a place whose representation is Rows.
Value loadFromRows(Code& code, Memory& memory, const Place& place);

}  // namespace skua::wgsl::spirv
