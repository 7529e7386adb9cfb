// Generating calls of the built-in functions that take textures or pointers.

#include "generator.h"

namespace skua::fuzz {
namespace {

// What the name of a texture's type says.
struct Texture {
  explicit Texture(const Type* type) : type(type) {}

  bool is(const char* part) const { return type->name.find(part) != std::string::npos; }
  uint32_t coordinates() const { return is("1d") ? 1 : is("3d") || is("cube") ? 3 : 2; }
  bool hasLevels() const { return !is("storage") && !is("multisampled") && !is("external"); }
  Kind kind() const { return is("u32") || is("uint") ? U32 : is("i32") || is("sint") ? I32 : F32; }
  uint32_t channels() const { return is("depth") ? 1 : 4; }

  const Type* type;
};

constexpr const char* kFormats =
    "r8unorm r8snorm r8uint r8sint rg8unorm rg8sint rgba8unorm rgba8snorm rgba8uint rgba8sint "
    "bgra8unorm r16unorm r16uint r16float rg16snorm rg16sint rg16float rgba16unorm rgba16uint "
    "rgba16sint rgba16float r32uint r32sint r32float rg32uint rg32float rgba32uint rgba32sint "
    "rgba32float rgb10a2unorm rgb10a2uint rg11b10ufloat";

}  // namespace

// A texture or sampler that is in scope, or else a new one.
std::string Generator::handle(const Type* type) {
  const auto found = find([&](const Symbol& symbol) { return symbol.type == type; });
  return found ? found->text : declareResource("", type).text;
}

const Type* Generator::anyTextureType() {
  const auto found = find([](const Symbol& s) { return s.type->name.starts_with("texture"); });
  if (found && choose_.oneIn(2)) return found->type;
  switch (choose_.below(8)) {
    case 0: return types_.handle(choose_.word("texture_external texture_depth_multisampled_2d"));
    case 1:
    case 2: return types_.handle("texture_depth_" + choose_.word("2d 2d_array cube cube_array"));
    case 3:
      if (stage_ != Stage::Vertex && choose_.oneIn(6)) return atomicTextureType();
      return types_.handle(format("texture_storage_{}<{}, {}>", choose_.word("1d 2d 2d_array 3d"),
                                  choose_.word(kFormats), choose_.word("read write read_write")));
    default:
      return types_.handle(format("texture_{}<{}>",
                                  choose_.word("1d 2d 2d_array 3d cube cube_array multisampled_2d"),
                                  choose_.word("f32 f32 f32 i32 u32")));
  }
}

std::string Generator::integers(uint32_t width) {
  return loose(types_.vector(choose_.pick({I32, U32}), width));
}

// A call that gives a scalar or a vector.
Generator::Symbol Generator::resourceCall() {
  ++runtimeUses_;
  if (const auto atomic = choose_.oneIn(2) ? atomicCall(false) : std::nullopt) return *atomic;
  if (const auto length = choose_.oneIn(4) ? lengthCall() : std::nullopt) return *length;
  const Type* type = anyTextureType();
  const Texture texture(type);
  const bool canSample = texture.hasLevels() || texture.is("external");
  if (canSample && choose_.oneIn(2)) {
    if (const auto call = textureSampling(type)) return *call;
  }
  if (texture.is("cube") || texture.is(" write") || choose_.oneIn(2)) return textureQuery(type);
  std::string list = format("{}, {}", handle(type), integers(texture.coordinates()));
  if (texture.is("array")) list += ", " + integers(1);
  if (texture.hasLevels() || texture.is("multisampled")) list += ", " + integers(1);
  return {format("textureLoad({})", list), types_.vector(texture.kind(), texture.channels())};
}

// Gives nothing if there is no buffer or runtime-sized array.
std::optional<Generator::Symbol> Generator::lengthCall() {
  auto whole = find([](const Symbol& symbol) {
    return symbol.type->isRuntimeSized || symbol.type->shape == Shape::Buffer;
  });
  if (!whole) return std::nullopt;
  if (whole->type->shape == Shape::Buffer) {
    const Type* viewed = anyViewType(whole->type);
    if (!viewed->isRuntimeSized) {
      return Symbol{format("bufferLength({})", addressOf(*whole)), types_.vector(U32)};
    }
    whole = view(*whole, viewed);
  }
  const Symbol array = descendTo(*whole, whole->type->tail());
  return Symbol{format("arrayLength({})", addressOf(array)), types_.vector(U32)};
}

Generator::Symbol Generator::textureQuery(const Type* type) {
  const Texture texture(type);
  const auto count = [&](const char* what) {
    return Symbol{format("textureNum{}({})", what, handle(type)), types_.vector(U32)};
  };
  if (texture.is("array") && choose_.oneIn(2)) return count("Layers");
  if (texture.is("multisampled") && choose_.oneIn(2)) return count("Samples");
  if (texture.hasLevels() && choose_.oneIn(3)) return count("Levels");
  const std::string level = texture.hasLevels() && choose_.oneIn(2) ? integers(1) : "";
  return {format("textureDimensions({}, {})", handle(type), level),
          types_.vector(U32, texture.is("cube") ? 2 : texture.coordinates())};
}

// Gives nothing if the function that it chooses does not suit the texture or the stage.
std::optional<Generator::Symbol> Generator::textureSampling(const Type* type) {
  const Texture texture(type);
  const bool isDepth = texture.is("depth");
  std::string name = choose_.word(
      isDepth ? "Sample SampleLevel SampleCompare SampleCompareLevel Gather GatherCompare"
              : "Sample SampleLevel SampleBias SampleGrad Gather");
  if (texture.kind() != F32) name = "Gather";
  const bool isClamped = texture.is("external") || (texture.is("e_2d<f32>") && choose_.oneIn(4));
  if (isClamped) name = "SampleBaseClampToEdge";
  const bool gathers = name.starts_with("Gather");
  const bool compares = name.find("Compare") != std::string::npos;
  const bool derives = name == "Sample" || name == "SampleBias" || name == "SampleCompare";
  if ((derives && stage_ != Stage::Fragment) || (gathers && texture.is("3d")) ||
      (texture.is("1d") && name != "Sample" && name != "SampleLevel")) {
    return std::nullopt;
  }

  const Type* point = types_.vector(F32, texture.coordinates());
  std::string list = gathers && !isDepth ? choose_.word("0, 1i, 3u,") : "";
  list += format("{}, {}, {}", handle(type),
                 handle(types_.handle(compares ? "sampler_comparison" : "sampler")), loose(point));
  if (texture.is("array")) list += ", " + integers(1);
  if (name == "SampleGrad") {
    list += expand(", {t}, {t}", point);
  } else if (name == "SampleLevel" && isDepth) {
    list += ", " + integers(1);
  } else if (name == "SampleLevel" || name == "SampleBias" || compares) {
    list += expand(", {s}", point);
  }
  if (!isClamped && !texture.is("1d") && !texture.is("cube") && choose_.oneIn(2)) {
    list += format(", vec{}({})", point->count, choose_.word("-8 0 7i"));
  }
  return Symbol{format("texture{}({})", name, list),
                types_.vector(texture.kind(), gathers ? 4 : texture.channels())};
}

std::string Generator::textureStore() {
  const Type* type = anyTextureType();
  while (!Texture(type).is("write")) type = anyTextureType();
  const Texture texture(type);
  std::string list = format("{}, {}", handle(type), integers(texture.coordinates()));
  if (texture.is("array")) list += ", " + integers(1);
  return format("textureStore({}, {})", list, loose(types_.vector(texture.kind(), 4)));
}

const Type* Generator::atomicTextureType() {
  const std::string dimension = choose_.word("1d 2d 2d_array 3d");
  return types_.handle(
      format("texture_storage_{}<{}, atomic>", dimension, choose_.word("r32uint r32sint")));
}

std::string Generator::textureAtomic() {
  const Texture texture(atomicTextureType());
  std::string list = format("{}, {}", handle(texture.type), integers(texture.coordinates()));
  if (texture.is("array")) list += ", " + integers(1);
  list += ", " + loose(types_.vector(texture.kind()));
  return format("textureAtomic{}({})", choose_.word("Add And Max Min Or Xor"), list);
}

// Gives nothing if there is no atomic. With `stores`, the call has no result.
std::optional<Generator::Symbol> Generator::atomicCall(bool stores) {
  // An atomic<vec2u> can only be stored to.
  const auto suits = [&](const Type* type) {
    return type->shape == Shape::Atomic && (stores || type->count == 1);
  };
  const auto whole =
      find([&](const Symbol& s) { return s.type->hasAtomic && s.type->findPart(suits); });
  if (!whole) return std::nullopt;
  const Type* atomic = whole->type->findPart(suits);
  const Type* type = types_.vector(atomic->kind, atomic->count);
  const std::string pointer = addressOf(descendTo(*whole, atomic));
  if (stores) {
    const std::string name = atomic->count == 1 ? "" : choose_.word("Min Max");
    return Symbol{format("atomicStore{}({}, {})", name, pointer, loose(type))};
  }
  if (choose_.oneIn(8)) return Symbol{format("atomicLoad({})", pointer), type};
  const bool isFloat = atomic->kind == F32;
  if (!isFloat && choose_.oneIn(4)) {
    const std::string call =
        format("atomicCompareExchangeWeak({}, {})", pointer, expand("{t}, {t}", type));
    return choose_.oneIn(2) ? Symbol{call + ".old_value", type}
                            : Symbol{call + ".exchanged", types_.vector(Bool)};
  }
  const std::string name =
      choose_.word(isFloat ? "Add Sub Exchange" : "Add Sub Max Min And Or Xor Exchange");
  return Symbol{format("atomic{}({}, {})", name, pointer, loose(type)), type};
}

}  // namespace skua::fuzz
