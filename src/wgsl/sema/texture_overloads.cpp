// The overloads of the texture functions. The texture's type decides those of the other arguments.

#include <algorithm>

#include "wgsl/diagnostics.h"
#include "wgsl/sema/overloads.h"
#include "wgsl/words.h"

namespace skua::wgsl {
namespace {

enum class Family : uint8_t {
  // clang-format off
  Float, Integer, Depth, Multisampled, ReadStorage, WriteStorage, ReadWriteStorage, External,
  // clang-format on
};

using Families = EnumSet<Family>;
using Dimensions = EnumSet<Dimension>;
using Roles = EnumSet<TextureArgument>;

struct TextureOverload {
  Builtin function;
  Families families;
  Dimensions dimensions;
  // Besides the texture. An array index goes with the coordinates of an arrayed texture, and an
  // offset is optional, and only for 2D and 3D textures.
  Roles roles;
};

using enum Builtin;
using enum Dimension;
using enum Family;
using enum TextureArgument;

constexpr Families kMipmapped = {Float, Integer, Depth};
constexpr Dimensions kAny = Dimensions::all();
constexpr Dimensions kFaces = {D2, D2Array, Cube, CubeArray};
constexpr Dimensions kNot1D = kFaces | Dimensions{D3};
constexpr Dimensions kNotCube = {D1, D2, D2Array, D3};
constexpr Roles kSample = {Sampler, Coords, Offset};

constexpr TextureOverload kTextureOverloads[] = {
    {TextureSample, {Float, Depth}, kAny, kSample},
    {TextureSampleLevel, {Float, Depth}, kAny, kSample | Roles{Level}},
    {TextureSampleBias, {Float}, kNot1D, kSample | Roles{Bias}},
    {TextureSampleGrad, {Float}, kNot1D, kSample | Roles{Ddx, Ddy}},
    {TextureSampleCompare, {Depth}, kAny, kSample | Roles{DepthRef}},
    {TextureSampleCompareLevel, {Depth}, kAny, kSample | Roles{DepthRef}},
    {TextureSampleBaseClampToEdge, {Float, External}, {D2}, {Sampler, Coords}},
    {TextureGather, {Float, Integer}, kFaces, kSample | Roles{Component}},
    {TextureGather, {Depth}, kAny, kSample},
    {TextureGatherCompare, {Depth}, kAny, kSample | Roles{DepthRef}},
    {TextureLoad, kMipmapped, kNotCube, {Coords, Level}},
    {TextureLoad, {Multisampled}, kAny, {Coords, SampleIndex}},
    {TextureLoad, {ReadStorage, ReadWriteStorage, External}, kAny, {Coords}},
    {TextureStore, {WriteStorage, ReadWriteStorage}, kAny, {Coords, Value}},
    {TextureDimensions, Families::all(), kAny, {}},
    {TextureDimensions, kMipmapped, kAny, {Level}},
    {TextureNumLayers, Families::all(), {D2Array, CubeArray}, {}},
    {TextureNumLevels, kMipmapped, kAny, {}},
    {TextureNumSamples, {Multisampled}, kAny, {}},
};

constexpr auto kRoleNames = words<13>(
    "component t s coords array_index level sample_index bias depth_ref ddx ddy offset value");

Family familyOf(const Type& texture) {
  if (texture.multisampled) return Multisampled;
  if (texture.is(TypeKind::DepthTexture)) return Depth;
  if (texture.is(TypeKind::ExternalTexture)) return External;
  if (texture.is(TypeKind::SampledTexture)) return isFloat(texture.scalar) ? Float : Integer;
  if (texture.access == Access::ReadWrite) return ReadWriteStorage;
  return texture.access == Access::Read ? ReadStorage : WriteStorage;
}

uint32_t coordinateCount(const Type& texture) {
  if (texture.dimension == D1) return 1;
  return texture.dimension == D2 || texture.dimension == D2Array ? 2 : 3;
}

const Type* resultType(Builtin builtin, const Type& texture) {
  switch (builtin) {
    case TextureStore: return nullptr;
    case TextureNumLayers:
    case TextureNumLevels:
    case TextureNumSamples: return scalarType(ScalarKind::U32);
    case TextureDimensions: {
      const bool isCube = texture.dimension == Cube || texture.dimension == CubeArray;
      return vectorType(ScalarKind::U32, isCube ? 2 : coordinateCount(texture));
    }
    case TextureGather:
    case TextureGatherCompare: return vectorType(texture.scalar, 4);
    default: return vectorType(texture.scalar, texture.is(TypeKind::DepthTexture) ? 1 : 4);
  }
}

// An overload as it applies to one type of texture.
class Candidate {
 public:
  Candidate(const TextureOverload& overload, const Type& texture, TypeTable& types)
      : roles_(overload.roles), texture_(texture), types_(types) {
    const Dimension dimension = texture.dimension;
    roles_.add(Texture);
    if (roles_.has(Coords) && (dimension == D2Array || dimension == CubeArray))
      roles_.add(ArrayIndex);
    if (dimension != D2 && dimension != D2Array && dimension != D3) roles_.remove(Offset);
  }

  bool match(const Expr& call, Signature& signature) const {
    signature.textureArguments = 0;
    uint32_t next = 0;
    for (uint32_t bit = 0; bit < kRoleNames.size(); ++bit) {
      const auto role = static_cast<TextureArgument>(bit);
      if (!roles_.has(role)) continue;
      if (next == call.operandCount) return role == Offset;
      const Expr& operand = call.operand(next);
      const Type* type = typeOf(role);
      if (type->isAbstract) type = indexType(operand, type->rows);
      if (!types_.canConvert(operand.type, type)) return false;
      signature.parameters[next++] = type;
      signature.textureArguments |= 1U << bit;
    }
    return next == call.operandCount;
  }

  std::string describe() const {
    std::string list;
    for (uint32_t bit = 0; bit < kRoleNames.size(); ++bit) {
      const auto role = static_cast<TextureArgument>(bit);
      if (!roles_.has(role)) continue;
      const Type* type = typeOf(role);
      const std::string text = type->isAbstract
                                   ? format("{}|{}", *vectorType(ScalarKind::I32, type->rows),
                                            *vectorType(ScalarKind::U32, type->rows))
                                   : toText(*type);
      list += format("{}{}{}: {}", list.empty() ? "" : ", ", role == Offset ? "optional " : "",
                     kRoleNames[bit], text);
    }
    return format("\nit takes ({})", list);
  }

 private:
  // An abstract integer stands for either i32 or u32.
  const Type* typeOf(TextureArgument role) const {
    const uint32_t width = coordinateCount(texture_);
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
      default: return scalarType(ScalarKind::AbstractInt);
    }
  }

  Roles roles_;
  const Type& texture_;
  TypeTable& types_;
};

bool applies(const TextureOverload& overload, Builtin builtin, const Type& texture) {
  return overload.function == builtin && overload.families.has(familyOf(texture)) &&
         overload.dimensions.has(texture.dimension);
}

[[noreturn]] void failTextureType(const Expr& call, const Type& texture) {
  std::string functions;
  for (auto i = static_cast<uint32_t>(Builtin::TextureDimensions);
       i <= static_cast<uint32_t>(Builtin::TextureStore); ++i) {
    const auto builtin = static_cast<Builtin>(i);
    const auto fits = [&](const TextureOverload& row) { return applies(row, builtin, texture); };
    if (std::none_of(std::begin(kTextureOverloads), std::end(kTextureOverloads), fits)) continue;
    functions += format("{}{}", functions.empty() ? "" : ", ", builtin);
  }
  const char* need = "";
  if (call.builtin == Builtin::TextureStore) {
    need = "\nit needs a storage texture with the access mode 'write' or 'read_write'";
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
  Signature signature = {.result = resultType(call.builtin, *texture)};
  for (const TextureOverload& overload : kTextureOverloads) {
    if (!applies(overload, call.builtin, *texture)) continue;
    if (Candidate(overload, *texture, types).match(call, signature)) return signature;
  }
  std::string candidates;
  for (const TextureOverload& overload : kTextureOverloads) {
    if (applies(overload, call.builtin, *texture))
      candidates += Candidate(overload, *texture, types).describe();
  }
  if (candidates.empty()) failTextureType(call, *texture);
  failArguments(call, toText(call.builtin), candidates);
}

}  // namespace skua::wgsl
