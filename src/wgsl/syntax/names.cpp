#include "wgsl/syntax/names.h"

#include <algorithm>
#include <bit>

#include "wgsl/diagnostics.h"
#include "wgsl/suggestion.h"

namespace skua::wgsl {
namespace {

// WGSL, "Reserved Words". A space follows each.
constexpr std::string_view kReserved =
    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
    "become cast catch class co_await co_return co_yield coherent column_major common compile "
    "compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype "
    "delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external "
    "fallthrough filter final finally friend from fxgroup get goto groupshared highp impl "
    "implements import inline instanceof interface layout lowp macro macro_rules match mediump "
    "meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation "
    "non_coherent noncoherent noperspective null nullptr of operator package packoffset partition "
    "pass patch pixelfragment precise precision premerge priv protected pub public readonly ref "
    "regardless register reinterpret_cast require resource restrict self set shared sizeof smooth "
    "snorm static static_assert static_cast std subroutine super target template this "
    "thread_local throw trait try type typedef typeid typename typeof union unless unorm unsafe "
    "unsized use using varying virtual volatile wgsl where with writeonly yield ";

constexpr HandleTypeName kHandleTypes[] = {
    {"sampler", TypeKind::Sampler},
    {"sampler_comparison", TypeKind::ComparisonSampler},
    {"texture_1d", TypeKind::SampledTexture, Dimension::D1},
    {"texture_2d", TypeKind::SampledTexture},
    {"texture_2d_array", TypeKind::SampledTexture, Dimension::D2Array},
    {"texture_3d", TypeKind::SampledTexture, Dimension::D3},
    {"texture_cube", TypeKind::SampledTexture, Dimension::Cube},
    {"texture_cube_array", TypeKind::SampledTexture, Dimension::CubeArray},
    {"texture_multisampled_2d", TypeKind::SampledTexture, Dimension::D2, true},
    {"texture_depth_2d", TypeKind::DepthTexture},
    {"texture_depth_2d_array", TypeKind::DepthTexture, Dimension::D2Array},
    {"texture_depth_cube", TypeKind::DepthTexture, Dimension::Cube},
    {"texture_depth_cube_array", TypeKind::DepthTexture, Dimension::CubeArray},
    {"texture_depth_multisampled_2d", TypeKind::DepthTexture, Dimension::D2, true},
    {"texture_storage_1d", TypeKind::StorageTexture, Dimension::D1},
    {"texture_storage_2d", TypeKind::StorageTexture},
    {"texture_storage_2d_array", TypeKind::StorageTexture, Dimension::D2Array},
    {"texture_storage_3d", TypeKind::StorageTexture, Dimension::D3},
    {"texture_external", TypeKind::ExternalTexture},
};

}  // namespace

std::span<const HandleTypeName> handleTypeNames() { return kHandleTypes; }

// The keywords, reserved words and predeclared names, from which each module copies what it meets.
struct NameTable::Standard {
  using Kind = Predeclared::Kind;

  Arena arena;
  Budget budget;
  NameTable table{arena, SIZE_MAX, budget};

  Standard() {
    table.isStandard_ = true;
    for (const TokenKind token : kAll<TokenKind>) {
      if (rowOf(token).tokenClass == TokenClass::Keyword)
        table.intern(toText(token))->token = token;
    }
    for (std::string_view rest = kReserved; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
      table.intern(rest.substr(0, rest.find(' ')))->token = TokenKind::Reserved;
    }
    addBasicTypes();
    add("array", Kind::Array);
    add("atomic", Kind::Atomic);
    add("ptr", Kind::Pointer);
    add("buffer", Kind::Buffer);
    add("binding_array", Kind::BindingArray);
    for (size_t i = 0; i < std::size(kHandleTypes); ++i) add(kHandleTypes[i].text, Kind::Handle, i);
    addAll<MatrixRole>(Kind::SubgroupMatrix);
    addSome<MatrixComponent>(Kind::Byte, isByte);
    const auto isPredeclared = [](auto value) { return rowOf(value).isPredeclared; };
    addSome<Builtin>(Kind::Function, isPredeclared);
    addSome<AddressSpace>(Kind::AddressSpace, isPredeclared);
    addAll<Access>(Kind::Access);
    addAll<TexelFormat>(Kind::TexelFormat);
    addAll<Majorness>(Kind::Majorness);
  }

  void add(std::string_view text, Kind kind, size_t index = 0) {
    SKUA_CHECK(index <= UINT8_MAX);
    const std::span<char> kept = arena.copy(text.data(), text.size());
    table.intern({kept.data(), kept.size()})->predeclared = {kind, static_cast<uint8_t>(index)};
  }

  template <typename Enum, typename Predicate>
  void addSome(Kind kind, Predicate isWanted) {
    for (const Enum value : kAll<Enum>) {
      if (isWanted(value)) add(toText(value), kind, numberOf(value));
    }
  }

  template <typename Enum>
  void addAll(Kind kind) {
    addSome<Enum>(kind, [](Enum) { return true; });
  }

  void addBasicTypes() {
    for (const Type& type : std::span(kBasicTypes, kBasicTypeCount)) {
      const bool isMatrix = type.is(TypeKind::Matrix);
      if (type.isAbstract || (isMatrix && (type.rows == 1 || !isFloat(type.scalar)))) continue;
      const std::string text = toText(type);
      const std::string shape = text.substr(0, text.find('<'));
      if (type.is(TypeKind::Scalar)) {
        add(text, Kind::BasicType, type.id);
      } else if (const char suffix = rowOf(type.scalar).suffix) {
        add(shape, Kind::BasicGenerator, type.id);
        add(shape + suffix, Kind::BasicType, type.id);
      }
    }
  }
};

const NameTable& NameTable::standard() {
  // Never destroyed: another thread may be compiling while the program exits.
  static const Standard* const kStandard = new Standard;
  return kStandard->table;
}

NameTable::NameTable(Arena& arena, size_t sourceSize, Budget& budget)
    : arena_(arena),
      budget_(budget),
      buckets_(std::bit_ceil(std::clamp<size_t>(sourceSize / 16, 128, 2048))) {}

Name* NameTable::intern(std::string_view text) {
  uint32_t hash = kEmptyHash;
  for (const char c : text) hash = addToHash(hash, c);
  return intern(text, hash);
}

Name* NameTable::insert(Name*& bucket, std::string_view text, uint32_t hash) {
  const Name* known =
      isStandard_ ? nullptr : standard().buckets_[standard().position(text, hash, budget_)];
  Name* name = bucket = known ? arena_.make<Name>(*known) : arena_.make<Name>(text, hash);
  if (++count_ * 2 > buckets_.size()) {
    const std::vector<Name*> old = std::exchange(buckets_, std::vector<Name*>(buckets_.size() * 4));
    for (Name* moved : old) {
      if (moved) buckets_[position(moved->text, moved->hash, budget_)] = moved;
    }
  }
  return name;
}

void NameTable::suggestPredeclared(Suggestion& suggestion) {
  for (const Name* name : standard().buckets_) {
    if (name && name->token == TokenKind::Identifier) suggestion.consider(name->text);
  }
}

}  // namespace skua::wgsl
