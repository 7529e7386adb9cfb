#include "pipelines/spirv_input/point_size.h"

#include <algorithm>
#include <bit>

#include "base/check.h"
#include "pipelines/spirv_input/parsed_spirv.h"

namespace skua {

namespace {

class PointSizeEditor {
  using Id = ParsedSpirv::Id;
  using Instruction = ParsedSpirv::Instruction;
  using Words = std::vector<uint32_t>;

  static constexpr size_t kHeaderWords = 5;
  static constexpr size_t kBoundWord = 3;  // Every id is below this word of the header.

 public:
  PointSizeEditor(const ParsedSpirv& spirv, std::span<const uint32_t> words,
                  const Instruction& entryPoint)
      : spirv_(spirv), header_(words.first(kHeaderWords)), entryPoint_(entryPoint) {}

  Words edit() {
    const Id type = findOrDeclare(spv::OpTypeFloat, {32});
    const Id one = nextId_++;
    add(declarations_, spv::OpConstant, {type, one, std::bit_cast<uint32_t>(1.0F)});
    const Id pointerType = findOrDeclare(spv::OpTypePointer, {spv::StorageClassOutput, type});
    Id pointer = findOutput(pointerType);
    if (pointer == 0) {
      pointer = newOutput_ = nextId_++;
      add(declarations_, spv::OpVariable, {pointerType, pointer, spv::StorageClassOutput});
      add(decorations_, spv::OpDecorate, {pointer, spv::DecorationBuiltIn, spv::BuiltInPointSize});
    }
    add(statements_, spv::OpStore, {pointer, one});
    return assemble();
  }

 private:
  static void add(Words& to, spv::Op op, const Words& operands) {
    to.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
    to.insert(to.end(), operands.begin(), operands.end());
  }

  // A module may declare a scalar type only once.
  Id findOrDeclare(spv::Op op, Words operands) {
    for (const Instruction& each : spirv_.instructions()) {
      if (each.op == op &&
          std::equal(each.words.begin() + 2, each.words.end(), operands.begin(), operands.end())) {
        return each.id;
      }
    }
    operands.insert(operands.begin(), nextId_);
    add(declarations_, op, operands);
    return nextId_++;
  }

  bool isPointSize(Id id, uint32_t member = ParsedSpirv::kNoMember) const {
    const uint32_t* builtin = spirv_.decoration(id, spv::DecorationBuiltIn, member);
    return builtin && *builtin == spv::BuiltInPointSize;
  }

  // A pointer to the size, if the entry point declares it by itself or in gl_PerVertex; or else 0.
  Id findOutput(Id pointerType) {
    for (const Id variable : std::span(entryPoint_.uses).subspan(1)) {
      if (spirv_[variable][3] != spv::StorageClassOutput) continue;
      if (isPointSize(variable)) return variable;
      const Instruction& block = spirv_[spirv_[spirv_[variable][1]][3]];
      for (uint32_t member = 0; member < block.uses.size(); ++member) {
        if (!isPointSize(block.id, member)) continue;
        const Id indexType = findOrDeclare(spv::OpTypeInt, {32, 0});
        const Id index = nextId_++;
        add(declarations_, spv::OpConstant, {indexType, index, member});
        add(statements_, spv::OpAccessChain, {pointerType, nextId_, variable, index});
        return nextId_++;
      }
    }
    return 0;
  }

  // A function starts with a label and its variables.
  const Instruction* endOfPrologue() const {
    const Instruction* last = nullptr;
    for (const Instruction& each : spirv_.body(entryPoint_[2])) {
      if (each.op == spv::OpVariable || (each.op == spv::OpLabel && !last)) last = &each;
    }
    return last;
  }

  Words assemble() {
    Words module(header_.begin(), header_.end());
    module[kBoundWord] = nextId_;
    const auto move = [&](Words& words) {
      module.insert(module.end(), words.begin(), words.end());
      words.clear();
    };
    const Instruction* prologueEnd = endOfPrologue();
    for (const Instruction& each : spirv_.instructions()) {
      // Decorations come before the first type and the first OpLine.
      const bool isType = each.op >= spv::OpTypeVoid && each.op <= spv::OpTypeFunction;
      if (isType || each.op == spv::OpLine || each.op == spv::OpNoLine) move(decorations_);
      if (each.op == spv::OpFunction) move(declarations_);
      Words operands(each.words.begin() + 1, each.words.end());
      if (each.op == spv::OpEntryPoint && each[2] == entryPoint_[2] && newOutput_ != 0) {
        operands.push_back(newOutput_);
      }
      add(module, each.op, operands);
      if (&each == prologueEnd) move(statements_);
    }
    return module;
  }

  const ParsedSpirv& spirv_;
  const std::span<const uint32_t> header_;
  const Instruction& entryPoint_;
  Id nextId_ = header_[kBoundWord];
  Id newOutput_ = 0;
  // What is to be added to each section of the module.
  Words decorations_;
  Words declarations_;
  Words statements_;
};

}  // namespace

Result<std::vector<uint32_t>> withPointSize(std::span<const uint32_t> words,
                                            std::string_view entryPoint) {
  TRY_ASSIGN(const ParsedSpirv spirv, ParsedSpirv::parse(words));
  const auto isWanted = [&](const ParsedSpirv::Instruction& each) {
    return each.op == spv::OpEntryPoint && each[1] == spv::ExecutionModelVertex &&
           each.stringAt(3) == entryPoint;
  };
  const auto all = spirv.instructions();
  const auto found = std::find_if(all.begin(), all.end(), isWanted);
  SKUA_CHECK(found != all.end());
  return PointSizeEditor(spirv, words, *found).edit();
}

}  // namespace skua
