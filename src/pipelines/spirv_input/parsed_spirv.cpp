#include "pipelines/spirv_input/parsed_spirv.h"

#include <spirv-tools/libspirv.h>

#include <memory>

namespace skua {

namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Result<> validate(spv_const_context context, std::span<const uint32_t> words) {
  // SPIRV-Tools also reads the other byte order, which drivers do not.
  REQUIRE(!words.empty() && words[0] == spv::MagicNumber,
          "it does not start with SPIR-V's magic number");
  const Owned<spv_validator_options_t> options(spvValidatorOptionsCreate(),
                                               spvValidatorOptionsDestroy);
  spvValidatorOptionsSetUniformBufferStandardLayout(options.get(), true);
  spvValidatorOptionsSetAllowLocalSizeId(options.get(), true);

  spv_const_binary_t binary = {words.data(), words.size()};
  spv_diagnostic raw = nullptr;
  const spv_result_t result = spvValidateWithOptions(context, options.get(), &binary, &raw);
  const Owned<spv_diagnostic_t> diagnostic(raw, spvDiagnosticDestroy);
  REQUIRE(result == SPV_SUCCESS, "{}", diagnostic ? diagnostic->error : "SPIRV-Tools refuses it");
  return {};
}

ParsedSpirv::Instruction toInstruction(const spv_parsed_instruction_t& parsed) {
  ParsedSpirv::Instruction instruction = {
      static_cast<spv::Op>(parsed.opcode), parsed.result_id, {parsed.words, parsed.num_words}};
  for (const spv_parsed_operand_t& operand : std::span(parsed.operands, parsed.num_operands)) {
    if (operand.type == SPV_OPERAND_TYPE_ID) {
      instruction.uses.push_back(parsed.words[operand.offset]);
    }
  }
  return instruction;
}

}  // namespace

Result<ParsedSpirv> ParsedSpirv::parse(std::span<const uint32_t> words) {
  const Owned<spv_context_t> context(spvContextCreate(SPV_ENV_VULKAN_1_3), spvContextDestroy);
  TRY(validate(context.get(), words));

  ParsedSpirv module;
  const auto onInstruction = [](void* self, const spv_parsed_instruction_t* parsed) {
    static_cast<ParsedSpirv*>(self)->add(toInstruction(*parsed));
    return SPV_SUCCESS;
  };
  REQUIRE(spvBinaryParse(context.get(), &module, words.data(), words.size(), nullptr, onInstruction,
                         nullptr) == SPV_SUCCESS,
          "SPIRV-Tools cannot parse it");
  return module;
}

void ParsedSpirv::add(Instruction instruction) {
  const std::span<const uint32_t> words = instruction.words;
  if (instruction.id != 0) definitions_[instruction.id] = instructions_.size();
  if (instruction.op == spv::OpName) names_[words[1]] = instruction.stringAt(2);
  if (instruction.op == spv::OpDecorate) {
    decorations_[{words[1], kNoMember, words[2]}] = &words.back();
  }
  if (instruction.op == spv::OpMemberDecorate) {
    decorations_[{words[1], words[2], words[3]}] = &words.back();
  }
  instructions_.push_back(std::move(instruction));
}

std::span<const ParsedSpirv::Instruction> ParsedSpirv::body(Id function) const {
  const Instruction* first = &(*this)[function];
  const Instruction* last = first;
  while (last->op != spv::OpFunctionEnd) ++last;
  return {first, last};
}

std::string_view ParsedSpirv::nameOf(Id id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? "" : found->second;
}

const uint32_t* ParsedSpirv::decoration(Id id, spv::Decoration kind, uint32_t member) const {
  const auto found = decorations_.find({id, member, kind});
  return found == decorations_.end() ? nullptr : found->second;
}

Result<uint32_t> ParsedSpirv::valueOf(Id constant) const {
  const Instruction& definition = (*this)[constant];
  REQUIRE(definition.op == spv::OpConstant || definition.op == spv::OpSpecConstant,
          "the size %{} is not a plain constant", constant);
  const bool hasHighWord = definition.words.size() > 4;
  REQUIRE(!hasHighWord || definition[4] == 0, "the size %{} does not fit in 32 bits", constant);
  return definition[3];
}

}  // namespace skua
