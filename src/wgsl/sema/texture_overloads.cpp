// The overloads of the texture functions (WGSL, "Texture Built-in Functions").
// The texture's type decides the types of the other arguments.

#include <algorithm>

#include "wgsl/diagnostics.h"
#include "wgsl/sema/overloads.h"

namespace skua::wgsl {
namespace {

enum class TextureClass : uint8_t {
  // clang-format off
  Float, Integer, Depth, Multisampled, ReadStorage, WriteStorage, ReadWriteStorage, External,
  AtomicStorage,
  // clang-format on
};

// A Texel is one number for a depth texture, and otherwise four. Gathered is always four.
enum class TextureResult : uint8_t { Nothing, Count, Extents, Texel, Gathered };

using Classes = EnumSet<TextureClass>;
using Dimensions = EnumSet<Dimension>;

struct TextureOverload {
  Builtin key;
  Classes classes;
  Dimensions dimensions;
  TextureResult result;
  // In order. ArrayIndex and Offset apply only to a dimension whose row has them, and a call may
  // leave Offset out.
  TextureArguments roles;
};

using enum Builtin;
using enum Dimension;
using enum TextureArgument;
using enum TextureClass;
using enum TextureResult;

constexpr Classes kMipmapped = {Float, Integer, Depth};
constexpr Dimensions kAny = Dimensions::all();
constexpr Dimensions kFaces = {D2, D2Array, Cube, CubeArray};
constexpr Dimensions kNot1D = kFaces | Dimensions{D3};
constexpr Dimensions kNotCube = {D1, D2, D2Array, D3};

// The parameters of a sampling function, with `own` between the usual ones and the offset.
constexpr TextureArguments sampling(TextureArguments own = {}) {
  TextureArguments roles = {Texture, Sampler, Coords, ArrayIndex};
  for (const TextureArgument role : own) roles.add(role);
  roles.add(Offset);
  return roles;
}

constexpr TextureOverload texelAtomic(Builtin builtin) {
  return {builtin, {AtomicStorage}, kAny, Nothing, {Texture, Coords, ArrayIndex, Operand}};
}

constexpr TextureOverload kTextureOverloads[] = {
    {TextureSample, {Float, Depth}, kAny, Texel, sampling()},
    {TextureSampleLevel, {Float, Depth}, kAny, Texel, sampling({Level})},
    {TextureSampleBias, {Float}, kNot1D, Texel, sampling({Bias})},
    {TextureSampleGrad, {Float}, kNot1D, Texel, sampling({Ddx, Ddy})},
    {TextureSampleCompare, {Depth}, kAny, Texel, sampling({DepthRef})},
    {TextureSampleCompareLevel, {Depth}, kAny, Texel, sampling({DepthRef})},
    // clang-format off
    {TextureSampleBaseClampToEdge, {Float, External}, {D2}, Texel, {Texture, Sampler, Coords}},
    {TextureGather, {Float, Integer}, kFaces, Gathered,
     {Component, Texture, Sampler, Coords, ArrayIndex, Offset}},
    {TextureGather, {Depth}, kAny, Gathered, sampling()},
    {TextureGatherCompare, {Depth}, kAny, Gathered, sampling({DepthRef})},
    {TextureLoad, kMipmapped, kNotCube, Texel, {Texture, Coords, ArrayIndex, Level}},
    {TextureLoad, {Multisampled}, kAny, Texel, {Texture, Coords, SampleIndex}},
    {TextureLoad, {ReadStorage, ReadWriteStorage, AtomicStorage, External}, kAny, Texel,
     {Texture, Coords, ArrayIndex}},
    {TextureStore, {WriteStorage, ReadWriteStorage, AtomicStorage}, kAny, Nothing,
     {Texture, Coords, ArrayIndex, Value}},
    // clang-format on
    texelAtomic(TextureAtomicAdd),
    texelAtomic(TextureAtomicAnd),
    texelAtomic(TextureAtomicMax),
    texelAtomic(TextureAtomicMin),
    texelAtomic(TextureAtomicOr),
    texelAtomic(TextureAtomicXor),
    {TextureDimensions, Classes::all(), kAny, Extents, {Texture}},
    {TextureDimensions, kMipmapped, kAny, Extents, {Texture, Level}},
    {TextureNumLayers, Classes::all(), {D2Array, CubeArray}, Count, {Texture}},
    {TextureNumLevels, kMipmapped, kAny, Count, {Texture}},
    {TextureNumSamples, {Multisampled}, kAny, Count, {Texture}},
};

using TextureOverloads = PartialTable<kTextureOverloads, isInFamily<BuiltinFamily::Texture>,
                                      std::size(kTextureOverloads)>;

TextureClass classOf(const Type& texture) {
  if (texture.multisampled) return Multisampled;
  if (texture.is(TypeKind::DepthTexture)) return Depth;
  if (texture.is(TypeKind::ExternalTexture)) return External;
  if (texture.is(TypeKind::SampledTexture)) return isFloat(texture.scalar) ? Float : Integer;
  SKUA_CHECK(texture.is(TypeKind::StorageTexture));
  if (texture.takesAtomics) return AtomicStorage;
  switch (texture.access) {
    case Access::Read: return ReadStorage;
    case Access::Write: return WriteStorage;
    case Access::ReadWrite: return ReadWriteStorage;
  }
  failUnreachable();
}

const Type* resultType(TextureResult result, const Type& texture) {
  switch (result) {
    case Nothing: return nullptr;
    case Count: return scalarType(ScalarKind::U32);
    case Extents: return vectorType(ScalarKind::U32, rowOf(texture.dimension).extents);
    case Texel: return vectorType(texture.scalar, texture.is(TypeKind::DepthTexture) ? 1 : 4);
    case Gathered: return vectorType(texture.scalar, 4);
  }
  failUnreachable();
}

// An overload as it applies to one type of texture.
class Candidate {
 public:
  Candidate(const TextureOverload& overload, const Type& texture, TypeTable& types)
      : result_(overload.result), texture_(texture), types_(types) {
    const DimensionRow& dimension = rowOf(texture.dimension);
    for (const TextureArgument role : overload.roles) {
      if (role == ArrayIndex && !dimension.isArrayed) continue;
      if (role != Offset || dimension.takesOffset) roles_.add(role);
    }
  }

  bool match(const Expr& call, Signature& signature) const {
    signature = {.result = resultType(result_, texture_)};
    uint32_t next = 0;
    for (const TextureArgument role : roles_) {
      if (next == call.operandCount) return role == Offset;
      const Expr& operand = call.operand(next);
      const Type* type = typeOf(role);
      if (type->isAbstract) type = indexType(operand, type->rows);
      if (!types_.canConvert(operand.type, type)) return false;
      signature.parameters[next++] = type;
      signature.textureArguments.add(role);
    }
    return next == call.operandCount;
  }

  std::string describe() const {
    std::string list;
    for (const TextureArgument role : roles_) {
      const Type* type = typeOf(role);
      const std::string text = type->isAbstract
                                   ? format("{}|{}", *vectorType(ScalarKind::I32, type->rows),
                                            *vectorType(ScalarKind::U32, type->rows))
                                   : toText(*type);
      list += format("{}{}{}: {}", list.empty() ? "" : ", ", role == Offset ? "optional " : "",
                     role, text);
    }
    return format("\nit takes ({})", list);
  }

 private:
  // An abstract integer stands for either i32 or u32.
  const Type* typeOf(TextureArgument role) const {
    const uint32_t width = rowOf(texture_.dimension).coordinates;
    const bool samples = roles_.has(Sampler);
    switch (role) {
      case Texture: return &texture_;
      case Sampler:
        return types_.handle(
            {roles_.has(DepthRef) ? TypeKind::ComparisonSampler : TypeKind::Sampler});
      case Coords: return vectorType(samples ? ScalarKind::F32 : ScalarKind::AbstractInt, width);
      case Level:
        return scalarType(samples && !texture_.is(TypeKind::DepthTexture)
                              ? ScalarKind::F32
                              : ScalarKind::AbstractInt);
      case Bias:
      case DepthRef: return scalarType(ScalarKind::F32);
      case Ddx:
      case Ddy: return vectorType(ScalarKind::F32, width);
      case Offset: return vectorType(ScalarKind::I32, width);
      case Value: return vectorType(texture_.scalar, 4);
      case Operand: return scalarType(texture_.scalar);
      case Component:
      case ArrayIndex:
      case SampleIndex: return scalarType(ScalarKind::AbstractInt);
    }
    failUnreachable();
  }

  TextureResult result_;
  TextureArguments roles_;
  const Type& texture_;
  TypeTable& types_;
};

bool applies(const TextureOverload& overload, const Type& texture) {
  return overload.classes.has(classOf(texture)) && overload.dimensions.has(texture.dimension);
}

[[noreturn]] void failTextureType(const Expr& call, const Type& texture) {
  const auto fits = [&](const TextureOverload& row) { return applies(row, texture); };
  std::string functions;
  for (const Builtin builtin : kAll<Builtin>) {
    const auto overloads = TextureOverloads::all(builtin);
    if (std::none_of(overloads.begin(), overloads.end(), fits)) continue;
    functions += format("{}{}", functions.empty() ? "" : ", ", builtin);
  }
  const char* need = "";
  if (call.builtin == Builtin::TextureStore) {
    need = "\nit needs a storage texture with the access mode 'write' or 'read_write'";
  } else if (traitsOf(call.builtin).extension == Extension::TextureAtomic) {
    need = "\nit needs a storage texture with the access mode 'atomic'";
  } else if (call.builtin == Builtin::TextureLoad && texture.is(TypeKind::StorageTexture)) {
    need = "\nit needs the access mode 'read' or 'read_write'";
  } else if (texture.is(TypeKind::SampledTexture) && isInteger(texture.scalar)) {
    need = "\nintegers cannot be filtered";
  }
  fail(call.span, "'{}' cannot be used with '{}'{}\nthe functions for that type are {}",
       call.builtin, texture, need, functions);
}

}  // namespace

Signature resolveTextureBuiltin(const Expr& call, TypeTable& types) {
  const Type* texture = nullptr;
  for (const Expr* operand : call.operands()) {
    if (!texture && operand->type->isTexture()) texture = operand->type;
  }
  if (!texture) failArguments(call, toText(call.builtin), "\nit needs a texture");
  Signature signature;
  for (const TextureOverload& overload : TextureOverloads::all(call.builtin)) {
    if (!applies(overload, *texture)) continue;
    if (Candidate(overload, *texture, types).match(call, signature)) return signature;
  }
  std::string candidates;
  for (const TextureOverload& overload : TextureOverloads::all(call.builtin)) {
    if (applies(overload, *texture)) candidates += Candidate(overload, *texture, types).describe();
  }
  if (candidates.empty()) failTextureType(call, *texture);
  failArguments(call, toText(call.builtin), candidates);
}

}  // namespace skua::wgsl
