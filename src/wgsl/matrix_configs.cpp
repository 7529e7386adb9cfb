// Checks a shader's subgroup matrices against those that a device has.

#include <algorithm>

#include "wgsl/diagnostics.h"
#include "wgsl/tree.h"
#include "wgsl/wgsl.h"

namespace skua::wgsl {
namespace {

class ConfigChecker {
 public:
  ConfigChecker(const Program& program, std::span<const MatrixConfig> configs)
      : configs_(configs), isChecked_(program.typeCount) {}

  // Every matrix is the result of some call, so the calls have all the types.
  void checkCall(const Expr& call) {
    if (call.type) checkType(*call.type, call.span);
    if (call.builtin != Builtin::SubgroupMatrixMultiply &&
        call.builtin != Builtin::SubgroupMatrixMultiplyAccumulate) {
      return;
    }
    const MatrixShape& left = call.operand(0).type->shape;
    const MatrixShape& result = call.type->shape;
    if (std::none_of(configs_.begin(), configs_.end(), [&](const MatrixConfig& config) {
          return config.shapeOf(left.role) == left && config.shapeOf(result.role) == result;
        })) {
      const MatrixConfig needed = {left.component, result.component, result.rows, result.columns,
                                   left.columns};
      fail(call.span, "the device cannot multiply {}{}", describe(needed), listConfigs());
    }
  }

 private:
  void checkType(const Type& type, Span span) {
    if (!type.hasSubgroupMatrix || isChecked_[type.id]) return;
    isChecked_[type.id] = true;
    if (type.is(TypeKind::Array)) return checkType(*type.element, span);
    for (const Member& member : type.members) checkType(*member.type, span);
    if (type.is(TypeKind::SubgroupMatrix) &&
        std::none_of(configs_.begin(), configs_.end(), [&](const MatrixConfig& config) {
          return config.shapeOf(type.shape.role) == type.shape;
        })) {
      fail(span,
           "the device has no '{}'\nthe sizes are <K, M> on the left, <N, K> on the right, "
           "and <N, M> in a result{}",
           type, listConfigs());
    }
  }

  static std::string describe(const MatrixConfig& config) {
    return format("{} into {} with M={} N={} K={}", config.component, config.resultComponent,
                  config.m, config.n, config.k);
  }

  std::string listConfigs() const {
    std::string list;
    for (const MatrixConfig& config : configs_) {
      list += format("{}{}", list.empty() ? "\nit multiplies " : "; ", describe(config));
    }
    return list;
  }

  std::span<const MatrixConfig> configs_;
  std::vector<bool> isChecked_;  // By Type::id.
};

// The driver must divide the workgroup into subgroups that are all full.
void checkWidth(const Shader& shader, uint32_t subgroupMaxSize) {
  if (shader.subgroupSize != 0 || shader.workgroupSize[0] % subgroupMaxSize == 0) return;
  fail(shader.entryPoint->function->workgroupSize[0]->span,
       "the workgroup's width {} is not a multiple of {}, the adapter's subgroupMaxSize\n"
       "subgroup matrices need every subgroup to be full",
       shader.workgroupSize[0], subgroupMaxSize);
}

}  // namespace

std::string checkSubgroupMatrices(const Shader& shader, std::span<const MatrixConfig> configs,
                                  uint32_t subgroupMaxSize) {
  if (!shader.entryPoint->usesSubgroupMatrices) return {};
  const Program& program = *shader.module->program;
  try {
    checkWidth(shader, subgroupMaxSize);
    ConfigChecker checker(program, configs);
    for (const Function* function : shader.entryPoint->functions) {
      for (const Expr* call : function->matrixCalls) checker.checkCall(*call);
    }
  } catch (const Report& error) {
    return render(error, program.name, program.source).text;
  }
  return {};
}

}  // namespace skua::wgsl
