// A SPIR-V module that SPIRV-Tools has found valid for Vulkan 1.3, indexed for reflection.
// Since it is valid, every id has a definition and every instruction has its operands.

#pragma once

#include <map>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "base/result.h"

namespace skua {

class ParsedSpirv {
 public:
  using Id = uint32_t;
  static constexpr uint32_t kNoMember = UINT32_MAX;

  struct Instruction {
    uint32_t operator[](size_t index) const { return words[index]; }
    std::string_view stringAt(size_t index) const {
      return reinterpret_cast<const char*>(&words[index]);
    }

    spv::Op op;
    Id id;                            // Its result, or 0.
    std::span<const uint32_t> words;  // The first holds the opcode.
    std::vector<Id> uses;             // The operands that are ids, but for the result and its type.
  };

  // `words` must outlive the result.
  static Result<ParsedSpirv> parse(std::span<const uint32_t> words);

  std::span<const Instruction> instructions() const { return instructions_; }
  const Instruction& operator[](Id id) const { return instructions_[definitions_.at(id)]; }
  // From a function's OpFunction to its OpFunctionEnd.
  std::span<const Instruction> body(Id function) const;
  std::string_view nameOf(Id id) const;

  // The decoration's last word, which is its value if it has one; null if it is absent.
  const uint32_t* decoration(Id id, spv::Decoration kind, uint32_t member = kNoMember) const;

  // Of an integer constant. A specialization constant has its default.
  Result<uint32_t> valueOf(Id constant) const;

 private:
  void add(Instruction instruction);

  std::vector<Instruction> instructions_;
  std::unordered_map<Id, size_t> definitions_;
  std::unordered_map<Id, std::string_view> names_;
  std::map<std::tuple<Id, uint32_t, uint32_t>, const uint32_t*> decorations_;
};

}  // namespace skua
