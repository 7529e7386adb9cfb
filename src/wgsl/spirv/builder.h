// Assembles a SPIR-V module from instructions given in any order. It knows nothing of WGSL.
// It fails if the module outgrows SPIR-V's limits or the budget, which each word is charged to.
// Types and constants are interned, so equal ids mean equal types or values.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "wgsl/budget.h"

namespace skua::wgsl::spirv {

using Id = uint32_t;  // 0 stands for none.
using Words = std::vector<uint32_t>;

// The operands of one instruction. It borrows them, so it is only ever a parameter.
struct Operands : std::span<const uint32_t> {
  Operands() = default;
  Operands(std::initializer_list<uint32_t> list) : span(list.begin(), list.size()) {}
  Operands(const Words& words) : span(words) {}
};

// From "Universal Limits" in the SPIR-V specification.
inline constexpr size_t kMaxFunctionParameters = 255;

[[noreturn]] void failTooLarge(uint64_t limit, const char* what);

// A capability that some instruction needs. One that is not in core SPIR-V 1.6 names its extension.
struct Capability {
  constexpr Capability(spv::Capability id = spv::CapabilityShader, const char* extension = nullptr)
      : id(id), extension(extension) {}

  spv::Capability id;
  const char* extension;
};

// A run of instructions.
class Section {
 public:
  explicit Section(Budget& budget) : budget_(budget) {}

  void add(spv::Op op, Operands first = {}, Operands rest = {});
  void append(const Section& other);
  void clear() { words_.clear(); }
  void replace(size_t position, uint32_t word) { words_[position] = word; }
  const Words& words() const { return words_; }

 private:
  Budget& budget_;
  Words words_;
};

class Builder {
 public:
  explicit Builder(Budget& budget);

  Budget& budget() { return budget_; }
  Id newId();
  Id glslInstructions() const { return glslInstructions_; }

  // Declares the capability and its extension, if the module does not have them yet.
  void require(Capability capability);
  bool has(spv::Capability capability) const;
  // From now on, the driver is told to do each arithmetic instruction on floats as it is written.
  void forbidContraction() { forbidsContraction_ = true; }
  void name(Id target, std::string_view text);
  void decorate(Id target, spv::Decoration decoration, Operands operands = {});
  void decorateMember(Id type, uint32_t member, spv::Decoration decoration, Operands operands = {});
  void executionMode(Id entryPoint, spv::ExecutionMode mode, Operands operands = {});

  Id type(spv::Op op, Operands operands = {}) { return intern(op, 0, operands); }
  // A struct or array type of its own, for the caller to decorate.
  Id distinctType(spv::Op op, Operands operands);
  Id pointerType(spv::StorageClass storage, Id pointee);
  Id constant(spv::Op op, Id type, Operands operands = {}) { return intern(op, type, operands); }
  Id globalVariable(spv::StorageClass storage, Id type, Id initializer = 0);

  // Functions are written one at a time. Instructions go to the end of the current block.
  // Returns the ids of the parameters.
  Words beginFunction(Id function, Id returnType, Operands parameterTypes);
  // Returns the size of its body, in words.
  size_t endFunction();
  Id localVariable(Id type, Id initializer = 0);
  Id value(spv::Op op, Id type, Operands operands);
  void add(spv::Op op, Operands operands = {}) { body_.add(op, operands); }
  // How many words the function's body has so far, and a way to change one of them.
  size_t bodySize() const { return body_.words().size(); }
  void replaceInBody(size_t position, uint32_t word) { body_.replace(position, word); }

  void beginBlock(Id label);
  void endBlock(spv::Op terminator, Operands operands = {});
  // The label of the current block, or 0 after a terminator, where no instruction may be added.
  Id block() const { return block_; }

  Words finish(spv::ExecutionModel model, Id entryPoint, std::string_view entryName);

 private:
  struct Interned {
    Id id;
    uint32_t offset;  // Of the instruction, in `globals_`.
  };

  Id intern(spv::Op op, Id type, Operands operands);

  Budget& budget_;
  Id nextId_ = 1;
  bool forbidsContraction_ = false;
  uint32_t localVariables_ = 0;
  Id glslInstructions_;
  Words capabilities_;
  std::vector<std::string_view> extensions_;
  Words globalVariables_;
  std::unordered_multimap<uint64_t, Interned> interned_;  // By the instruction's hash.
  Section modes_{budget_}, names_{budget_}, decorations_{budget_}, globals_{budget_},
      functions_{budget_};

  Id block_ = 0;
  Section variables_{budget_}, body_{budget_};
};

}  // namespace skua::wgsl::spirv
