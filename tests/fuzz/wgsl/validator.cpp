// Debian 12's SPIRV-Tools is older than SPV_KHR_cooperative_matrix, so the validator is given that
// extension's instructions as their counterparts of SPV_NV_cooperative_matrix. It then checks all
// but the two things that only the newer extension has: that the matrices of a product have the
// right uses, and which of them are signed. tests/wgsl/spirv/matrices_test.cpp runs such products.

#include "validator.h"

#include <cstring>
#include <map>
#include <set>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>
#include <utility>
#include <vector>

namespace skua::fuzz {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr size_t kBoundWord = 3;

// From the extension's specification, and not from the compiler that is under test.
constexpr char kExtensionKhr[] = "SPV_KHR_cooperative_matrix";
constexpr uint32_t kCapabilityKhr = 6022;
constexpr uint32_t kOpTypeKhr = 4456;
constexpr uint32_t kOpLoadKhr = 4457;
constexpr uint32_t kOpStoreKhr = 4458;
constexpr uint32_t kOpMulAddKhr = 4459;

using Words = std::vector<uint32_t>;

Words wordsOf(std::string_view text) {
  Words words(text.size() / 4 + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

// What it does not understand it leaves as it is, for the validator to refuse.
class MatrixRewriter {
 public:
  Words rewrite(std::span<const uint32_t> words) {
    size_t at = std::min(kHeaderWords, words.size());
    out_.assign(words.data(), words.data() + at);
    while (at < words.size()) {
      const size_t count = words[at] >> spv::WordCountShift;
      if (count == 0 || count > words.size() - at) break;
      translate(words[at] & spv::OpCodeMask, {words.data() + at + 1, words.data() + at + count});
      at += count;
    }
    out_.insert(out_.end(), words.data() + at, words.data() + words.size());
    return std::move(out_);
  }

 private:
  void translate(uint32_t op, Words operands) {
    const size_t count = operands.size();
    if (op == spv::OpCapability && operands == Words{kCapabilityKhr}) {
      operands = {spv::CapabilityCooperativeMatrixNV};
    } else if (op == spv::OpExtension && operands == wordsOf(kExtensionKhr)) {
      operands = wordsOf("SPV_NV_cooperative_matrix");
    } else if (op == spv::OpTypeBool && count == 1) {
      boolType_ = operands[0];
    } else if (op == spv::OpConstant && count == 3) {
      constants_[operands[1]] = {operands[0], operands[2]};
    } else if (op == spv::OpFunction && !matrixTypes_.empty() && flag_ == 0) {
      declareFlag();
    } else if (op == kOpTypeKhr && count == 6 && constants_.contains(operands[2]) &&
               isConstantBelow(operands[5], 3)) {
      op = spv::OpTypeCooperativeMatrixNV;
      operands[2] = scopeFor(operands[2], operands[5]);
      operands.pop_back();
      matrixTypes_.insert(operands[0]);
    } else if (const size_t layout = op == kOpLoadKhr ? 3 : 2;
               (op == kOpLoadKhr || op == kOpStoreKhr) && count >= layout + 2 &&
               isConstantBelow(operands[layout], 2)) {
      // The layout and the stride become the stride and a flag, whose value is of no account here.
      op = op == kOpLoadKhr ? spv::OpCooperativeMatrixLoadNV : spv::OpCooperativeMatrixStoreNV;
      operands[layout] = std::exchange(operands[layout + 1], flag_);
    } else if (op == kOpMulAddKhr && (count == 5 || count == 6)) {
      op = spv::OpCooperativeMatrixMulAddNV;
      operands.resize(5);
    } else if ((op == spv::OpFMul || op == spv::OpIMul) && count == 4 &&
               matrixTypes_.contains(operands[0])) {
      // The older extension cannot multiply by components, but a sum has the same rules.
      op = op == spv::OpFMul ? spv::OpFAdd : spv::OpIAdd;
    }
    add(op, operands);
  }

  bool isConstantBelow(uint32_t id, uint32_t limit) const {
    return constants_.contains(id) && constants_.at(id).value < limit;
  }

  // Types that differ only in their use stay different, since each use has a copy of the scope.
  uint32_t scopeFor(uint32_t scope, uint32_t use) {
    uint32_t& copy = scopes_[{scope, use}];
    if (copy == 0) {
      copy = newId();
      add(spv::OpConstant, {constants_.at(scope).type, copy, constants_.at(scope).value});
    }
    return copy;
  }

  void declareFlag() {
    if (boolType_ == 0) {
      boolType_ = newId();
      add(spv::OpTypeBool, {boolType_});
    }
    flag_ = newId();
    add(spv::OpConstantFalse, {boolType_, flag_});
  }

  uint32_t newId() { return out_[kBoundWord]++; }

  void add(uint32_t op, const Words& operands) {
    out_.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
    out_.insert(out_.end(), operands.begin(), operands.end());
  }

  struct Constant {
    uint32_t type;
    uint32_t value;
  };

  Words out_;
  std::map<uint32_t, Constant> constants_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> scopes_;  // By the ids of a scope and a use.
  std::set<uint32_t> matrixTypes_;
  uint32_t boolType_ = 0;
  uint32_t flag_ = 0;
};

}  // namespace

std::string findInvalidity(std::span<const uint32_t> words, bool hasStandardLayout) {
  static const spvtools::Context kContext(SPV_ENV_VULKAN_1_3);
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);  // Making them is much of the validator's time.
  options.SetUniformBufferStandardLayout(hasStandardLayout);
  const Words rewritten = MatrixRewriter().rewrite(words);
  spv_const_binary_t binary = {rewritten.data(), rewritten.size()};
  spv_diagnostic complaint = nullptr;
  const bool isValid =
      spvValidateWithOptions(kContext.CContext(), options, &binary, &complaint) == SPV_SUCCESS;
  const std::string text = complaint ? complaint->error : "the validator gives no reason";
  spvDiagnosticDestroy(complaint);
  return isValid ? "" : text;
}

}  // namespace skua::fuzz
