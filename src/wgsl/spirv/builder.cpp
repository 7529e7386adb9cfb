#include "wgsl/spirv/builder.h"

#include <algorithm>

namespace skua::wgsl::spirv {

namespace {

constexpr uint32_t kVersion = 0x00010600;

// From "Universal Limits" in the SPIR-V specification.
constexpr size_t kMaxInstructionWords = 0xffff;
constexpr uint32_t kMaxLocalVariables = 524287;
constexpr Id kMaxIdBound = 0x3fffff;

constexpr size_t kMaxNameLength = 1024;

Words literalString(std::string_view text) {
  Words words(text.size() / 4 + 1);
  for (size_t i = 0; i < text.size(); ++i) {
    words[i / 4] |= uint32_t{static_cast<uint8_t>(text[i])} << (i % 4 * 8);
  }
  return words;
}

bool isFloatArithmetic(spv::Op op) {
  constexpr spv::Op kOps[] = {spv::OpFNegate,
                              spv::OpFAdd,
                              spv::OpFSub,
                              spv::OpFMul,
                              spv::OpFDiv,
                              spv::OpFRem,
                              spv::OpVectorTimesScalar,
                              spv::OpMatrixTimesScalar,
                              spv::OpVectorTimesMatrix,
                              spv::OpMatrixTimesVector,
                              spv::OpMatrixTimesMatrix,
                              spv::OpDot};
  return std::find(std::begin(kOps), std::end(kOps), op) != std::end(kOps);
}

template <typename T>
void addOnce(std::vector<T>& list, T item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

uint64_t mix(uint64_t hash) { return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15; }

uint32_t firstWord(spv::Op op, size_t operandCount) {
  if (operandCount >= kMaxInstructionWords)
    failTooLarge(kMaxInstructionWords, "words in one instruction");
  return static_cast<uint32_t>(operandCount + 1) << spv::WordCountShift | op;
}

}  // namespace

void failTooLarge(uint64_t limit, const char* what) {
  fail(kNowhere, "the shader is too large: its SPIR-V needs more than {} {}", limit, what);
}

void Section::add(spv::Op op, Operands first, Operands rest) {
  budget_.spend(1 + first.size() + rest.size());
  words_.push_back(firstWord(op, first.size() + rest.size()));
  for (uint32_t word : first) words_.push_back(word);
  for (uint32_t word : rest) words_.push_back(word);
}

void Section::append(const Section& other) {
  words_.insert(words_.end(), other.words_.begin(), other.words_.end());
}

Builder::Builder(Budget& budget) : budget_(budget), glslInstructions_(newId()) {
  require(spv::CapabilityShader);
  require(spv::CapabilityVulkanMemoryModel);
}

Id Builder::newId() {
  if (nextId_ == kMaxIdBound) failTooLarge(kMaxIdBound - 1, "ids");
  return nextId_++;
}

void Builder::require(Capability capability) {
  addOnce<uint32_t>(capabilities_, capability.id);
  if (capability.extension) addOnce<std::string_view>(extensions_, capability.extension);
}

bool Builder::has(spv::Capability capability) const {
  return std::find(capabilities_.begin(), capabilities_.end(), capability) != capabilities_.end();
}

void Builder::name(Id target, std::string_view text) {
  if (text.size() <= kMaxNameLength) names_.add(spv::OpName, {target}, literalString(text));
}

void Builder::decorate(Id target, spv::Decoration decoration, Operands operands) {
  decorations_.add(spv::OpDecorate, {target, decoration}, operands);
}

void Builder::decorateMember(Id type, uint32_t member, spv::Decoration decoration,
                             Operands operands) {
  decorations_.add(spv::OpMemberDecorate, {type, member, decoration}, operands);
}

void Builder::executionMode(Id entryPoint, spv::ExecutionMode mode, Operands operands) {
  modes_.add(spv::OpExecutionMode, {entryPoint, mode}, operands);
}

Id Builder::intern(spv::Op op, Id type, Operands operands) {
  budget_.spend(1 + operands.size());
  // The address is a seed that the source cannot know, so it cannot choose constants that collide.
  uint64_t hash = reinterpret_cast<uintptr_t>(this) ^ (uint64_t{type} << 32 | op);
  for (uint32_t word : operands) hash = mix(hash) + word;
  hash = mix(hash);

  const size_t idWords = type ? 2 : 1;
  const uint32_t first = firstWord(op, idWords + operands.size());
  for (auto [at, end] = interned_.equal_range(hash); at != end; ++at) {
    const uint32_t* words = &globals_.words()[at->second.offset];
    if (words[0] == first && (!type || words[1] == type) &&
        std::equal(operands.begin(), operands.end(), words + 1 + idWords)) {
      return at->second.id;
    }
  }

  const Id id = newId();
  interned_.emplace(hash, Interned{id, static_cast<uint32_t>(globals_.words().size())});
  if (type) {
    globals_.add(op, {type, id}, operands);
  } else {
    globals_.add(op, {id}, operands);
  }
  return id;
}

Id Builder::distinctType(spv::Op op, Operands operands) {
  const Id id = newId();
  globals_.add(op, {id}, operands);
  return id;
}

Id Builder::pointerType(spv::StorageClass storage, Id pointee) {
  return type(spv::OpTypePointer, {storage, pointee});
}

Id Builder::globalVariable(spv::StorageClass storage, Id type, Id initializer) {
  const Id pointer = pointerType(storage, type);
  const Id id = newId();
  if (initializer) {
    globals_.add(spv::OpVariable, {pointer, id, storage, initializer});
  } else {
    globals_.add(spv::OpVariable, {pointer, id, storage});
  }
  globalVariables_.push_back(id);
  return id;
}

Words Builder::beginFunction(Id function, Id returnType, Operands parameterTypes) {
  if (parameterTypes.size() > kMaxFunctionParameters)
    failTooLarge(kMaxFunctionParameters, "parameters in one function");
  Words signature = {returnType};
  signature.insert(signature.end(), parameterTypes.begin(), parameterTypes.end());
  functions_.add(spv::OpFunction, {returnType, function, spv::FunctionControlMaskNone,
                                   type(spv::OpTypeFunction, signature)});
  Words parameters;
  for (Id parameterType : parameterTypes) {
    parameters.push_back(newId());
    functions_.add(spv::OpFunctionParameter, {parameterType, parameters.back()});
  }
  block_ = newId();
  functions_.add(spv::OpLabel, {block_});
  return parameters;
}

size_t Builder::endFunction() {
  SKUA_CHECK(block_ == 0);
  const size_t size = variables_.words().size() + body_.words().size();
  functions_.append(variables_);
  functions_.append(body_);
  functions_.add(spv::OpFunctionEnd);
  variables_.clear();
  body_.clear();
  return size;
}

Id Builder::localVariable(Id type, Id initializer) {
  if (++localVariables_ > kMaxLocalVariables) failTooLarge(kMaxLocalVariables, "local variables");
  const Id pointer = pointerType(spv::StorageClassFunction, type);
  const Id id = newId();
  if (initializer) {
    variables_.add(spv::OpVariable, {pointer, id, spv::StorageClassFunction, initializer});
  } else {
    variables_.add(spv::OpVariable, {pointer, id, spv::StorageClassFunction});
  }
  return id;
}

Id Builder::value(spv::Op op, Id type, Operands operands) {
  SKUA_CHECK(block_ != 0);
  const Id id = newId();
  body_.add(op, {type, id}, operands);
  if (forbidsContraction_ && isFloatArithmetic(op)) decorate(id, spv::DecorationNoContraction);
  return id;
}

void Builder::beginBlock(Id label) {
  SKUA_CHECK(block_ == 0);
  body_.add(spv::OpLabel, {label});
  block_ = label;
}

void Builder::endBlock(spv::Op terminator, Operands operands) {
  SKUA_CHECK(block_ != 0);
  body_.add(terminator, operands);
  block_ = 0;
}

Words Builder::finish(spv::ExecutionModel model, Id entryPoint, std::string_view entryName) {
  Section preamble(budget_);
  for (uint32_t capability : capabilities_) preamble.add(spv::OpCapability, {capability});
  for (std::string_view name : extensions_) preamble.add(spv::OpExtension, literalString(name));
  preamble.add(spv::OpExtInstImport, {glslInstructions_}, literalString("GLSL.std.450"));
  const spv::AddressingModel addressing = has(spv::CapabilityPhysicalStorageBufferAddresses)
                                              ? spv::AddressingModelPhysicalStorageBuffer64
                                              : spv::AddressingModelLogical;
  preamble.add(spv::OpMemoryModel, {addressing, spv::MemoryModelVulkan});
  Words nameAndInterface = literalString(entryName);
  nameAndInterface.insert(nameAndInterface.end(), globalVariables_.begin(), globalVariables_.end());
  preamble.add(spv::OpEntryPoint, {model, entryPoint}, nameAndInterface);

  Words module = {spv::MagicNumber, kVersion, 0, nextId_, 0};
  for (const Section* section :
       {&preamble, &modes_, &names_, &decorations_, &globals_, &functions_}) {
    module.insert(module.end(), section->words().begin(), section->words().end());
  }
  return module;
}

}  // namespace skua::wgsl::spirv
