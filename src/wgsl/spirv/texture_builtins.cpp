// Emits the texture built-in functions. Each has a row in kTextureFunctions.

#include "wgsl/spirv/context.h"
#include "wgsl/spirv/operators.h"

namespace skua::wgsl::spirv {

namespace {

using Role = TextureArgument;

// The optional operands of an image instruction. They must be added in the order of their bits.
class ImageOperands {
 public:
  void add(spv::ImageOperandsMask bit, Operands operands = {}) {
    words_[0] |= bit;
    words_.insert(words_.end(), operands.begin(), operands.end());
  }

  Words after(Words required) const {
    if (words_[0]) required.insert(required.end(), words_.begin(), words_.end());
    return required;
  }

 private:
  Words words_ = {spv::ImageOperandsMaskNone};
};

class TextureCall {
 public:
  TextureCall(Context& context, const Expr& call, std::span<const Argument> arguments)
      : context_(context),
        code_(context.code),
        call_(call),
        arguments_(arguments),
        image_(context.memory.load(find(Role::Texture)->place)),
        texture_(*image_.type),
        texel_(vectorType(texture_.scalar, 4)),
        clamps_(context.options.robustness && !context.options.robustImageAccess2) {}

  // The ways to emit a function. `op` is the instruction in its row.
  Value dimensions(spv::Op) { return code_.truncate(size(level()), call_.type->rows); }
  Value layerCount(spv::Op) {
    return code_.extract(size(level()), rowOf(texture_.dimension).extents);
  }
  Value query(spv::Op op);
  Value load(spv::Op op);
  Value store(spv::Op op);
  Value update(spv::Op op);
  Value sample(spv::Op op);

  ScalarKind channel() const { return texture_.scalar; }
  void probeBounds();

 private:
  const Argument* find(Role role) const;
  // Has no id if the call has no such argument.
  Value argument(Role role) const { return find(role) ? find(role)->value : Value{}; }

  bool hasLevels() const {
    return !texture_.multisampled && !texture_.is(TypeKind::StorageTexture);
  }
  Value size(Value level);
  Value below(Value value, Value limit);
  Value level();
  Value withLayer(Value coords, Value layer);
  Value texelAddress();
  void addCoherence(ImageOperands& operands, spv::ImageOperandsMask direction);
  Value result(Value texel);

  Id sampledImage();
  Value samplePoint();
  ImageOperands samplingOperands(spv::Op op);

  Context& context_;
  Code& code_;
  const Expr& call_;
  std::span<const Argument> arguments_;
  Value image_;
  const Type& texture_;
  const Type* texel_;
  bool clamps_;
};

const Argument* TextureCall::find(Role role) const {
  const Expr* operand = textureArgument(call_, role);
  for (uint32_t i = 0; i < call_.operandCount; ++i) {
    if (&call_.operand(i) == operand) return &arguments_[i];
  }
  return nullptr;
}

Value TextureCall::query(spv::Op op) {
  code_.require(spv::CapabilityImageQuery);
  return code_.op(op, scalarType(ScalarKind::U32), {image_});
}

// The extent of a level, followed by the layer count if the texture is an array.
Value TextureCall::size(Value level) {
  code_.require(spv::CapabilityImageQuery);
  const DimensionRow& dimension = rowOf(texture_.dimension);
  const uint32_t width = dimension.extents + (dimension.isArrayed ? 1 : 0);
  const Type* type = vectorType(ScalarKind::U32, width);
  if (!hasLevels()) return code_.op(spv::OpImageQuerySize, type, {image_});
  if (!context_.options.deriveLevelSizes) {
    return code_.op(spv::OpImageQuerySizeLod, type, {image_, level});
  }

  const Value zero = code_.u32(0);
  const Value base = code_.op(spv::OpImageQuerySizeLod, type, {image_, zero});
  if (level.id == zero.id) return base;
  const Value shifts =
      dimension.isArrayed ? code_.construct(type, {level, level, zero}) : code_.splat(level, type);
  const Value halved = code_.op(spv::OpShiftRightLogical, type, {base, shifts});
  Value least = code_.number(type, 1);
  if (find(Role::Texture)->place->root.isBindingArray) {  // An unbound element has a size of 0.
    least = code_.glsl(GLSLstd450UMin, type, {base, least});
  }
  return code_.glsl(GLSLstd450UMax, type, {halved, least});
}

Value TextureCall::below(Value value, Value limit) {
  const Value last = code_.op(spv::OpISub, limit.type, {limit, code_.number(limit.type, 1)});
  return code_.glsl(GLSLstd450UMin, limit.type, {value, last});
}

// The integer level argument, or level 0.
Value TextureCall::level() {
  const Value level = argument(Role::Level);
  if (!level.id || (level.constant && level.constant->components[0].i == 0)) return code_.u32(0);
  const Value wanted = code_.asUnsigned(level);
  return clamps_ ? below(wanted, query(spv::OpImageQueryLevels)) : wanted;
}

Value TextureCall::withLayer(Value coords, Value layer) {
  if (!layer.id) return coords;
  const ScalarKind kind = coords.type->scalar;
  return code_.construct(vectorType(kind, coords.type->rows + 1),
                         {coords, convert(code_, layer, scalarType(kind))});
}

Value TextureCall::texelAddress() {
  return withLayer(code_.asUnsigned(argument(Role::Coords)), argument(Role::ArrayIndex));
}

void TextureCall::addCoherence(ImageOperands& operands, spv::ImageOperandsMask direction) {
  if (texture_.access != Access::ReadWrite) return;
  const bool hasWorkgroup = context_.shader.entryPoint->stage == Stage::Compute;
  operands.add(direction, {code_.u32(hasWorkgroup ? spv::ScopeWorkgroup : spv::ScopeQueueFamily)});
  operands.add(spv::ImageOperandsNonPrivateTexelMask);
}

// Depth textures give only the first component.
Value TextureCall::result(Value texel) { return code_.truncate(texel, call_.type->rows); }

Value TextureCall::load(spv::Op op) {
  const Value level = this->level();
  Value address = texelAddress();
  if (clamps_) address = below(address, size(level));

  ImageOperands operands;
  if (texture_.is(TypeKind::StorageTexture)) {
    addCoherence(operands, spv::ImageOperandsMakeTexelVisibleMask);
    return code_.op(spv::OpImageRead, texel_, operands.after({image_, address}));
  }
  if (texture_.multisampled) {
    Value sample = code_.asUnsigned(argument(Role::SampleIndex));
    if (clamps_) sample = below(sample, query(spv::OpImageQuerySamples));
    operands.add(spv::ImageOperandsSampleMask, {sample});
  } else {
    operands.add(spv::ImageOperandsLodMask, {level});
  }
  return result(code_.op(op, texel_, operands.after({image_, address})));
}

// With robustImageAccess a write out of bounds does nothing, as WGSL wants.
Value TextureCall::store(spv::Op op) {
  ImageOperands operands;
  addCoherence(operands, spv::ImageOperandsMakeTexelAvailableMask);
  code_.add(op, operands.after({image_, texelAddress(), argument(Role::Value)}));
  return {};
}

// An atomic function, which does nothing out of bounds either.
Value TextureCall::update(spv::Op op) {
  const Value address = texelAddress();
  const auto apply = [&] {
    const Value operand = argument(Role::Operand);
    const Id type = code_.pointerType(spv::StorageClassImage, code_.typeOf(operand.type));
    const Place* texture = find(Role::Texture)->place;
    const Id image = context_.memory.pointerTo(texture);
    const Id texel = context_.memory.markBinding(
        code_.value(spv::OpImageTexelPointer, type, {image, address, code_.u32(0)}), *texture);
    code_.op(op, operand.type,
             {texel, code_.u32(spv::ScopeQueueFamily), code_.u32(spv::MemorySemanticsMaskNone),
              operand});
  };
  if (clamps_) {
    const Value isOut = code_.any(code_.compare(spv::OpUGreaterThanEqual, address, size({})));
    code_.when(code_.op(spv::OpLogicalNot, isOut.type, {isOut}), apply);
  } else {
    apply();
  }
  return {};
}

// A sampler wraps or clamps coordinates and levels by design. Only its layer can be a mistake.
void TextureCall::probeBounds() {
  const auto probe = [&](Probe::Kind kind, Value value, Value limit, Value isMeaningful = {}) {
    Value isOut =
        code_.any(code_.compare(spv::OpUGreaterThanEqual, code_.asUnsigned(value), limit));
    if (isMeaningful.id) isOut = code_.compare(spv::OpLogicalAnd, isOut, isMeaningful);
    const Span subject = textureArgument(call_, Role::Texture)->span;
    context_.probes.report({isOut, {kind, call_.span, subject}, {value, limit}});
  };
  const uint32_t extents = rowOf(texture_.dimension).extents;
  if (const Value layer = argument(Role::ArrayIndex); layer.id) {
    probe(Probe::Layer, layer, code_.extract(size(code_.u32(0)), extents));
  }
  if (find(Role::Sampler)) return;

  Value level = code_.u32(0);
  Value levelExists;
  if (const Value given = argument(Role::Level);
      given.id && code_.asUnsigned(given).id != level.id) {
    const Value count = query(spv::OpImageQueryLevels);
    probe(Probe::Level, given, count);
    levelExists = code_.compare(spv::OpULessThan, code_.asUnsigned(given), count);
    level = below(code_.asUnsigned(given), count);
  }
  if (const Value coords = argument(Role::Coords); coords.id) {
    probe(Probe::Texel, coords, code_.truncate(size(level), extents), levelExists);
  }
  if (const Value sample = argument(Role::SampleIndex); sample.id) {
    probe(Probe::Sample, sample, query(spv::OpImageQuerySamples));
  }
}

Id TextureCall::sampledImage() {
  const Value sampler = context_.memory.load(find(Role::Sampler)->place);
  const Id type = code_.type(spv::OpTypeSampledImage, {code_.typeOf(&texture_)});
  const Id pair = code_.value(spv::OpSampledImage, type, {image_, sampler});
  context_.memory.markBinding(pair, *find(Role::Texture)->place);
  return context_.memory.markBinding(pair, *find(Role::Sampler)->place);
}

Value TextureCall::samplePoint() {
  const Value coords = argument(Role::Coords);
  if (call_.builtin != Builtin::TextureSampleBaseClampToEdge) {
    return withLayer(coords, argument(Role::ArrayIndex));
  }
  const Type* type = coords.type;
  const Value extent = convert(code_, size(code_.u32(0)), type);
  const Value halfTexel = code_.op(spv::OpFDiv, type, {code_.number(type, 0.5), extent});
  const Value farEdge = code_.op(spv::OpFSub, type, {code_.number(type, 1), halfTexel});
  return code_.glsl(GLSLstd450FMin, type,
                    {code_.glsl(GLSLstd450FMax, type, {coords, halfTexel}), farEdge});
}

ImageOperands TextureCall::samplingOperands(spv::Op op) {
  const Type* f32 = scalarType(ScalarKind::F32);
  ImageOperands operands;
  if (find(Role::Bias)) {
    const Value bias =
        code_.glsl(GLSLstd450FClamp, f32,
                   {argument(Role::Bias), code_.number(f32, -16), code_.number(f32, 15.99F)});
    operands.add(spv::ImageOperandsBiasMask, {bias});
  } else if (find(Role::Level)) {
    operands.add(spv::ImageOperandsLodMask, {convert(code_, argument(Role::Level), f32)});
  } else if (find(Role::Ddx)) {
    operands.add(spv::ImageOperandsGradMask, {argument(Role::Ddx), argument(Role::Ddy)});
  } else if (op == spv::OpImageSampleExplicitLod || op == spv::OpImageSampleDrefExplicitLod) {
    operands.add(spv::ImageOperandsLodMask, {code_.number(f32, 0)});
  }
  if (const Value offset = argument(Role::Offset); offset.id) {
    operands.add(spv::ImageOperandsConstOffsetMask, {offset});
  }
  return operands;
}

Value TextureCall::sample(spv::Op op) {
  const ImageOperands operands = samplingOperands(op);
  const Value point = samplePoint();
  Words required = {sampledImage(), point};
  if (const Value reference = argument(Role::DepthRef); reference.id) required.push_back(reference);
  if (op == spv::OpImageGather) {
    const Value component = argument(Role::Component);
    required.push_back(component.id ? component : code_.u32(0));
  }

  const Words all = operands.after(required);
  // An instruction that compares gives just what the function returns. The others give four
  // numbers.
  return find(Role::DepthRef) ? code_.op(op, call_.type, all) : result(code_.op(op, texel_, all));
}

struct TextureFunction {
  Builtin key;
  Value (TextureCall::*emit)(spv::Op);
  ByClass<spv::Op> instructions = {};  // By the kind of a channel.
  Capability capability = {};
};

constexpr TextureFunction kTextureFunctions[] = {
    {Builtin::TextureDimensions, &TextureCall::dimensions},
    {Builtin::TextureNumLayers, &TextureCall::layerCount},
    {Builtin::TextureNumLevels, &TextureCall::query, {spv::OpImageQueryLevels}},
    {Builtin::TextureNumSamples, &TextureCall::query, {spv::OpImageQuerySamples}},
    {Builtin::TextureLoad, &TextureCall::load, {spv::OpImageFetch}},
    {Builtin::TextureStore, &TextureCall::store, {spv::OpImageWrite}},
    {Builtin::TextureAtomicAdd, &TextureCall::update, {spv::OpAtomicIAdd}},
    {Builtin::TextureAtomicAnd, &TextureCall::update, {spv::OpAtomicAnd}},
    {Builtin::TextureAtomicMax,
     &TextureCall::update,
     {spv::OpNop, spv::OpAtomicSMax, spv::OpAtomicUMax}},
    {Builtin::TextureAtomicMin,
     &TextureCall::update,
     {spv::OpNop, spv::OpAtomicSMin, spv::OpAtomicUMin}},
    {Builtin::TextureAtomicOr, &TextureCall::update, {spv::OpAtomicOr}},
    {Builtin::TextureAtomicXor, &TextureCall::update, {spv::OpAtomicXor}},
    {Builtin::TextureGather, &TextureCall::sample, {spv::OpImageGather}},
    {Builtin::TextureGatherCompare, &TextureCall::sample, {spv::OpImageDrefGather}},
    {Builtin::TextureSample, &TextureCall::sample, {spv::OpImageSampleImplicitLod}},
    {Builtin::TextureSampleBias, &TextureCall::sample, {spv::OpImageSampleImplicitLod}},
    {Builtin::TextureSampleLevel, &TextureCall::sample, {spv::OpImageSampleExplicitLod}},
    {Builtin::TextureSampleGrad, &TextureCall::sample, {spv::OpImageSampleExplicitLod}},
    {Builtin::TextureSampleBaseClampToEdge, &TextureCall::sample, {spv::OpImageSampleExplicitLod}},
    {Builtin::TextureSampleCompare, &TextureCall::sample, {spv::OpImageSampleDrefImplicitLod}},
    {Builtin::TextureSampleCompareLevel, &TextureCall::sample, {spv::OpImageSampleDrefExplicitLod}},
};

using TextureFunctions = PartialTable<kTextureFunctions, isInFamily<BuiltinFamily::Texture>>;

}  // namespace

Value callTextureBuiltin(Context& context, const Expr& call, std::span<const Argument> arguments) {
  const TextureFunction& row = TextureFunctions::find(call.builtin);
  context.code.require(row.capability);
  TextureCall emitter(context, call, arguments);
  if (context.probes.looksFor(Fault::Bounds, call)) emitter.probeBounds();
  return (emitter.*row.emit)(row.instructions[emitter.channel()]);
}

}  // namespace skua::wgsl::spirv
