// Entry points: the rules for their inputs, outputs and resources (WGSL, "Shader Interface"), and
// the description of each that the runtime gets.

#include <algorithm>

#include "wgsl/sema/analysis.h"

namespace skua::wgsl {
namespace {

constexpr uint32_t kSlotBytes = 4;
constexpr uint32_t kSlotCount = 64;
// What reaching one declaration costs, in steps: it takes memory in the result as well as time.
constexpr uint64_t kStepsPerUse = 8;

std::string whereAllowed(BuiltinValue builtin) {
  std::string places;
  const auto add = [&](const char* direction, Stage stage) {
    places += format("{} {} of a {} shader", places.empty() ? "\nit is an" : ", and an", direction,
                     stage);
  };
  for (const Stage stage : kAll<Stage>) {
    if (rowOf(builtin).inputOf.has(stage)) add("input", stage);
    if (rowOf(builtin).outputOf.has(stage)) add("output", stage);
  }
  return places;
}

// A bit for each four bytes of immediate data that hold any part of a value at `offset`, other than
// its padding. The specification calls this set AccessibleSlots.
uint64_t accessibleSlots(const Type& type, uint32_t offset, Budget& budget) {
  budget.spend(1);
  if (type.is(TypeKind::Scalar))
    return uint64_t{is64Bit(type.scalar) ? 0b11U : 1U} << offset / kSlotBytes;
  uint64_t slots = 0;
  for (uint32_t i = 0; i < type.partCount(); ++i) {
    const uint32_t start = offset + type.offsetOf(i);
    if (start >= kSlotBytes * kSlotCount) break;
    slots |= accessibleSlots(*type.part(i), start, budget);
  }
  return slots;
}

ResourceKind resourceKind(const Variable& variable) {
  switch (variable.space) {
    case AddressSpace::Uniform: return ResourceKind::UniformBuffer;
    case AddressSpace::Storage: return ResourceKind::StorageBuffer;
    case AddressSpace::Handle: return *rowOf(variable.type->bound().kind).handle;
    case AddressSpace::Function:
    case AddressSpace::Private:
    case AddressSpace::Workgroup:
    case AddressSpace::Immediate: break;
  }
  failUnreachable();
}

Resource describeResource(const Variable& variable) {
  const Type& type = variable.type->bound();
  return {.name = variable.name,
          .group = variable.group,
          .binding = variable.binding,
          .kind = resourceKind(variable),
          .access = type.isHandle() ? type.access : variable.access,
          .minBindingSize = type.size,
          .dimension = type.dimension,
          .sampledType = type.isTexture() ? type.scalar : ScalarKind::F32,
          .multisampled = type.multisampled,
          .format = type.format,
          .variable = &variable,
          .arraySize = &type == variable.type ? 1 : variable.type->count};
}

// The inputs or the outputs of one entry point.
class InterfaceChecker {
 public:
  InterfaceChecker(EntryPoint& entry, bool isInput, EnumSet<Extension> extensions)
      : entry_(entry), isInput_(isInput), extensions_(extensions) {}

  // A parameter or the return value, which may be a structure of several.
  void add(std::string_view name, const Type& type, const IoAttributes* io, Span span) {
    if (!type.is(TypeKind::Struct)) return addOne({name, span, &type, 0, 0, 0, *io});
    for (const Member& member : type.members) addOne(member);
  }

  // The structures' own rules leave only clashes between parameters.
  void checkLocations() {
    std::stable_sort(locations_.begin(), locations_.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    for (size_t i = 1; i < locations_.size(); ++i) {
      if (locations_[i].first != locations_[i - 1].first) continue;
      failWithNote(locations_[i].second, locations_[i - 1].second, "the other is here",
                   "'{}' has two inputs with @location({})", entry_.name, locations_[i].first);
    }
  }

 private:
  const char* direction() const { return isInput_ ? "input" : "output"; }

  void addOne(const Member& item) {
    if (item.io.builtin) return addBuiltin(*item.io.builtin, item);
    const Stage stage = entry_.stage;
    if (!item.io.location) {
      fail(item.span, "this {} of '{}' needs @location or @builtin{}", direction(), entry_.name,
           item.type->is(TypeKind::Struct) ? "\ninputs and outputs cannot be in nested structures"
                                           : "");
    }
    if (stage == Stage::Compute)
      fail(item.span,
           "a compute shader cannot have an {} with @location\nit exchanges data through buffers "
           "and textures",
           direction());
    if (item.io.blendSource && (isInput_ || stage != Stage::Fragment)) {
      fail(item.span, "@blend_src is only for the outputs of a fragment shader");
    }
    const bool isInterpolated = isInput_ == (stage == Stage::Fragment);
    const bool isPerVertex = item.io.interpolation == Interpolation::PerVertex;
    if (isPerVertex && !(isInput_ && stage == Stage::Fragment)) {
      fail(item.span, "@interpolate(per_vertex) is only for the inputs of a fragment shader");
    }
    const Type& type = isPerVertex ? *item.type->element : *item.type;
    if (isInterpolated && isInteger(type.scalar) && !isPerVertex &&
        item.io.interpolation != Interpolation::Flat) {
      fail(item.span,
           "an integer {} of a {} shader needs @interpolate(flat)\nintegers cannot be interpolated",
           direction(), stage);
    }
    if (isInput_) locations_.emplace_back(*item.io.location, item.span);
    (isInput_ ? entry_.inputs : entry_.outputs)
        .push_back({item.name, *item.io.location, item.io.blendSource, type.scalar, type.rows,
                    item.io.interpolation, item.io.sampling});
  }

  void addBuiltin(BuiltinValue builtin, const Member& item) {
    EnumSet<Stage> stages = isInput_ ? rowOf(builtin).inputOf : rowOf(builtin).outputOf;
    if (rowOf(builtin).extension == Extension::Subgroups && stages.has(Stage::Fragment) &&
        extensions_.has(Extension::VertexSubgroups)) {
      stages.add(Stage::Vertex);
    }
    if (!stages.has(entry_.stage)) {
      fail(item.span, "'{}' is not an {} of a {} shader{}", builtin, direction(), entry_.stage,
           whereAllowed(builtin));
    }
    EnumSet<BuiltinValue>& used = isInput_ ? entry_.builtinInputs : entry_.builtinOutputs;
    if (used.has(builtin))
      fail(item.span, "'{}' has the {} '{}' twice", entry_.name, direction(), builtin);
    used.add(builtin);
    if (builtin == BuiltinValue::ClipDistances) entry_.clipDistances = item.type->count;
    if (builtin == BuiltinValue::FragDepth) entry_.depthMode = item.io.depthMode;
  }

  EntryPoint& entry_;
  bool isInput_;
  EnumSet<Extension> extensions_;
  std::vector<std::pair<uint32_t, Span>> locations_;
};

size_t countInputsAndOutputs(const Function& function) {
  size_t count = function.returnType ? function.returnType->members.size() : 0;
  for (const Variable* parameter : function.parameters) count += parameter->type->members.size();
  return count;
}

void checkInterface(EntryPoint& entry, EnumSet<Extension> extensions) {
  const Function& function = *entry.function;
  InterfaceChecker inputs(entry, true, extensions);
  for (const Variable* parameter : function.parameters) {
    inputs.add(parameter->name, *parameter->type, parameter->io, parameter->span);
  }
  inputs.checkLocations();
  if (function.returnType) {
    InterfaceChecker(entry, false, extensions)
        .add({}, *function.returnType, &function.returnIo, function.returnTypeSyntax->span);
  }
  if (entry.stage == Stage::Vertex && !entry.builtinOutputs.has(BuiltinValue::Position)) {
    fail(function.span, "the vertex shader '{}' must return @builtin(position)", entry.name);
  }
  if (entry.depthMode && function.earlyDepthTest) {
    fail(function.span, "'{}' has both @early_depth_test and a depth mode for 'frag_depth'",
         entry.name);
  }
}

class EntryPointChecker {
 public:
  EntryPointChecker(Analysis& analysis, Module& module)
      : analysis_(analysis), module_(module), positions_(analysis.program.variables.size()) {}

  void run() {
    for (const Variable* variable : analysis_.program.variables) {
      if (variable->kind != VariableKind::Override) continue;
      positions_[variable->index] = static_cast<uint32_t>(module_.overrides.size());
      module_.overrides.push_back({variable->name, variable->overrideId, variable->type->scalar,
                                   variable->initializer != nullptr, variable});
    }
    for (Declaration* declaration : analysis_.syntax.declarations) {
      const Function* function = declaration->function;
      if (!function || !function->stage) continue;
      entry_ = &module_.entryPoints.emplace_back(EntryPoint{function->name, *function->stage});
      entry_->function = function;
      analysis_.budget.spend(kStepsPerUse * countInputsAndOutputs(*function), function->span);
      checkInterface(*entry_, analysis_.program.extensions);
      gatherUses(*declaration);
      sortResources();
      gatherSamplings();
      raiseBindingSizes();
      if (entry_->stage == Stage::Compute) findOnlyRead();
    }
  }

 private:
  // Visits everything that the entry point statically accesses.
  void gatherUses(Declaration& root) {
    immediate_ = nullptr;
    privateBytes_ = 0;
    pending_.assign(1, &root);
    while (!pending_.empty()) {
      const Declaration& declaration = *pending_.back();
      pending_.pop_back();
      if (declaration.function) addFunction(*declaration.function);
      analysis_.budget.spend(kStepsPerUse * declaration.uses.size(), root.span);
      for (const Use& use : declaration.uses) {
        Declaration* used = use.name->global;
        if (!used || std::exchange(used->lastEntryPoint, root.function) == root.function) continue;
        if (used->variable) addVariable(*used->variable, use.span);
        pending_.push_back(used);
      }
    }
    const auto byIndex = [](const auto* a, const auto* b) { return a->index < b->index; };
    std::sort(entry_->functions.begin(), entry_->functions.end(), byIndex);
    std::sort(entry_->variables.begin(), entry_->variables.end(), byIndex);
    std::sort(entry_->overrides.begin(), entry_->overrides.end());
  }

  [[noreturn]] void failStage(Span span, const char* what, const char* reason) const {
    failWithNote(span, entry_->function->span, "it is used by this entry point",
                 "{}'{}' cannot be used in a {} shader\n{}", what,
                 quote(analysis_.program.source, span), entry_->stage, reason);
  }

  void addFunction(const Function& function) {
    entry_->functions.push_back(&function);
    entry_->usesSubgroupMatrices |= !function.matrixCalls.empty();
    entry_->usesSubgroupBarrier |= function.callsSubgroupBarrier;
    const StageViolation& violation = analysis_.facts[function.index].notAllowedIn[entry_->stage];
    if (violation.reason) failStage(violation.span, "", violation.reason);
  }

  void addVariable(const Variable& variable, Span use) {
    if (variable.kind == VariableKind::Override)
      entry_->overrides.push_back(positions_[variable.index]);
    if (variable.kind != VariableKind::Var) return;
    entry_->variables.push_back(&variable);
    switch (variable.space) {
      case AddressSpace::Private: return addPrivate(variable, use);
      case AddressSpace::Immediate: return addImmediate(variable, use);
      case AddressSpace::Uniform:
      case AddressSpace::Storage:
      case AddressSpace::Handle: return addResource(variable, use);
      case AddressSpace::Workgroup:
        if (entry_->stage == Stage::Compute) return;
        failStage(use, "the workgroup variable ", kOnlyCompute.reason);
      case AddressSpace::Function: failUnreachable();
    }
  }

  void addPrivate(const Variable& variable, Span use) {
    privateBytes_ += variable.type->size;
    if (privateBytes_ <= kMaxValueBytes) return;
    fail(use, "with '{}', the private variables of '{}' take {} bytes; the limit is {}",
         variable.name, entry_->name, privateBytes_, kMaxValueBytes);
  }

  void addImmediate(const Variable& variable, Span use) {
    if (immediate_) {
      fail(use, "'{}' uses both '{}' and '{}', but can have only one var<immediate>", entry_->name,
           immediate_->name, variable.name);
    }
    immediate_ = &variable;
    entry_->immediateSize = variable.type->size;
    entry_->immediateSlots = accessibleSlots(*variable.type, 0, analysis_.budget);
  }

  void addResource(const Variable& variable, Span use) {
    const Resource& resource = entry_->resources.emplace_back(describeResource(variable));
    if (entry_->stage != Stage::Vertex || resource.access == Access::Read) return;
    if (analysis_.program.extensions.has(Extension::VertexWritableStorage)) return;
    failStage(use, "the writable resource ",
              "a vertex shader can use only the access mode 'read', unless the device has the "
              "feature 'skua-vertex-writable-storage'");
  }

  void sortResources() {
    std::vector<Resource>& resources = entry_->resources;
    const auto address = [](const Resource& r) { return uint64_t{r.group} << 32 | r.binding; };
    std::sort(resources.begin(), resources.end(), [&](const Resource& a, const Resource& b) {
      return std::pair(address(a), a.variable->span.offset) <
             std::pair(address(b), b.variable->span.offset);
    });
    for (uint32_t i = 0; i < resources.size(); ++i) {
      const Resource& resource = resources[i];
      positions_[resource.variable->index] = i;
      if (i == 0 || address(resources[i - 1]) != address(resource)) continue;
      failWithNote(resource.variable->span, resources[i - 1].variable->span, "the other is here",
                   "'{}' uses both '{}' and '{}', which share @group({}) @binding({})",
                   entry_->name, resources[i - 1].name, resource.name, resource.group,
                   resource.binding);
    }
  }

  void gatherSamplings() {
    std::vector<std::pair<uint32_t, uint32_t>> found;
    for (const Function* function : entry_->functions) {
      const std::span<const SampledPair> pairs = analysis_.facts[function->index].pairs;
      analysis_.budget.spend(kStepsPerUse * pairs.size(), function->span);
      for (const SampledPair& pair : pairs) {
        if (!pair.texture->atModuleScope || !pair.sampler->atModuleScope) continue;
        found.emplace_back(positions_[pair.texture->index], positions_[pair.sampler->index]);
      }
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    for (const auto& [texture, sampler] : found) {
      entry_->samplings.push_back({texture, sampler});
      entry_->resources[texture].usedWithSampler = true;
    }
  }

  void raiseBindingSizes() {
    for (const Function* function : entry_->functions) {
      analysis_.budget.spend(function->sizeNeeds.size(), function->span);
      for (const SizeNeed& need : function->sizeNeeds) {
        if (need.variable->space != AddressSpace::Storage) continue;
        uint64_t& size = entry_->resources[positions_[need.variable->index]].minBindingSize;
        size = std::max(size, need.bytes);
      }
    }
  }

  // A buffer with atomics is left out, since even loading one counts as a write to some tools.
  void findOnlyRead() {
    for (Resource& resource : entry_->resources) {
      resource.isOnlyRead = resource.kind == ResourceKind::StorageBuffer &&
                            resource.access == Access::ReadWrite &&
                            !resource.variable->type->hasAtomic && !resource.variable->isCoherent;
    }
    for (const Function* function : entry_->functions) {
      const std::span<const GlobalAccess> accesses = analysis_.facts[function->index].accesses;
      analysis_.budget.spend(accesses.size(), function->span);
      for (const auto& [variable, isWrite] : accesses) {
        if (isWrite && variable->space == AddressSpace::Storage) {
          entry_->resources[positions_[variable->index]].isOnlyRead = false;
        }
      }
    }
  }

  Analysis& analysis_;
  Module& module_;
  // By Variable::index: where it is in Module::overrides, or in this entry point's resources.
  std::vector<uint32_t> positions_;
  EntryPoint* entry_ = nullptr;
  const Variable* immediate_ = nullptr;
  uint32_t privateBytes_ = 0;
  std::vector<const Declaration*> pending_;
};

}  // namespace

void checkEntryPoints(Analysis& analysis, Module& module) {
  EntryPointChecker(analysis, module).run();
}

}  // namespace skua::wgsl
