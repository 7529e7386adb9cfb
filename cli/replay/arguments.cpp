#include "replay/arguments.h"

#include <algorithm>

#include "base/format.h"

namespace skua::replay {
namespace {

// What stands in for a link that does not belong. Skua and Dawn refuse it by its sType.
constexpr auto kBadSType = static_cast<WGPUSType>(0x7FFFFFFE);

// So that no time goes to reading the file while the library copies from it.
void pageIn(std::string_view bytes) {
  for (size_t i = 0; i < bytes.size(); i += 4096) {
    [[maybe_unused]] const char byte = *static_cast<const volatile char*>(&bytes[i]);
  }
}

// In each of these enums, Undefined is 1 and stands for the entry 2. Dawn refuses it.
bool isBindingType(std::string_view type) {
  return type == "BufferBindingType" || type == "SamplerBindingType" ||
         type == "TextureSampleType" || type == "StorageTextureAccess";
}

// Whether the link asks for what the standard does anyway. The drop-in libraries chain such ones.
bool isPlain(const Value& link) {
  const auto holds = [&](ShapeId shape, uint64_t value) {
    return link.link->shape == shape && valueOf(*link.link, link.items, 0).number == value;
  };
  return holds(id::kSkuaPolygonState, WGPUSkuaPolygonMode_Fill) ||
         holds(id::kSkuaSamplerBorder, WGPUSkuaBorderColor_TransparentBlack) ||
         holds(id::kSkuaShaderMathOptions, false) ||
         holds(id::kSkuaShaderCheckOptions, WGPUSkuaShaderCheck_None);
}

}  // namespace

Arguments::Arguments(const Context& context, const Record& record, Arena& arena)
    : context_(context), arena_(arena) {
  char* words = allocate(kShapes[record.shape()].size + sizeof(Word));
  call_ = {record.shape(), reinterpret_cast<Word*>(words), record.call};
  fillFields(*record.definition, record.values, words);
}

ObjectPointer Arguments::objectOf(const void* handle) const {
  const auto found = std::find_if(objects_.begin(), objects_.end(),
                                  [&](const auto& each) { return each->handle == handle; });
  return handle && found != objects_.end() ? *found : nullptr;
}

char* Arguments::allocate(size_t size) {
  return reinterpret_cast<char*>(arena_.array<Word>(size / sizeof(Word) + 1).data());
}

// A field that the file lacks stays zero, unless the library could not take that.
void Arguments::fillFields(const Definition& definition, const std::vector<Value>& values,
                           char* base) {
  const std::span<const Field> fields = kShapes[definition.shape].fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const FieldDefinition& own = definitionOf(definition.shape).fields[i];
    if (const int place = definition.places[i]; fields[i].isOutput) {
      if (fields[i].form == Form::Pointer) {
        store(base, fields[i].offset, allocate(fields[i].itemSize()));
      }
    } else if (place >= 0) {
      fillField(fields[i], definition.fields[place], values[place], base);
    } else if (fields[i].kind == Kind::Handle || fields[i].kind == Kind::Struct) {
      if (!fields[i].isOptional) refuseUnlessSkua(own.name, "is absent");
    }
  }
}

void Arguments::fillField(const Field& field, const FieldDefinition& about, const Value& value,
                          char* base) {
  char* items = base + field.offset;
  if (field.form == Form::Value) {
    return fillItem(field, about, value, items);
  }
  if (field.form == Form::Array) {
    std::memcpy(base + field.count, &value.number, field.countSize);
  }
  if (field.form == Form::Fixed) {
    if (value.items.size() != field.count)
      throw Damage(format("{} has the wrong length", about.name));
  } else if (!value.isPresent) {
    // Skua gives an error for a null pointer. The standard lets another library crash.
    const bool isFine = field.form == Form::Array ? value.number == 0 : field.isOptional;
    return isFine ? void() : refuseUnlessSkua(about.name, "is null");
  } else if (field.kind == Kind::Bytes) {
    pageIn(value.bytes);
    return store(items, 0, value.bytes.data());
  } else {
    items = allocate(value.items.size() * field.itemSize());
    store(base, field.offset, items);
  }
  for (size_t i = 0; i < value.items.size(); ++i) {
    fillItem(field, about, value.items[i], items + i * field.itemSize());
  }
}

void Arguments::fillItem(const Field& field, const FieldDefinition& about, const Value& value,
                         char* item) {
  switch (field.kind) {
    case Kind::Unsigned:
      // Those of features are dealt with one by one, when an instance or a device is asked for.
      if (field.size == 4 && !about.type.empty() && value.number > 0xFFFF &&
          !about.type.ends_with("FeatureName")) {
        refuseUnlessSkua(about.name, "has a value that is not the standard's");
      }
      if (value.number == WGPUBufferBindingType_Undefined && !context_.library.isSkua() &&
          isBindingType(about.type)) {
        return store(item, 0, WGPUBufferBindingType_Uniform);
      }
      [[fallthrough]];
    case Kind::Signed:
    case Kind::Float:
    case Kind::Double: std::memcpy(item, &value.number, field.size); return;
    case Kind::String:
    case Kind::CString: {
      if (about.name == "label" && label_.empty()) label_ = value.bytes;
      // A terminator does no harm, and some libraries look for one.
      char* text = value.isPresent ? allocate(value.bytes.size()) : nullptr;
      if (text) value.bytes.copy(text, value.bytes.size());
      if (field.kind == Kind::CString) return store(item, 0, text ? text : "");
      const size_t length = value.number == kNullString ? WGPU_STRLEN : value.bytes.size();
      return store(item, 0, WGPUStringView{text, length});
    }
    case Kind::Handle: return fillHandle(field, about, value.number, item);
    case Kind::Struct: return fillFields(*about.structure, value.items, item);
    case Kind::Chain: return store(item, 0, makeChain(field.type, value));
    case Kind::Bytes:
    case Kind::Address: return;
  }
}

void Arguments::fillHandle(const Field& field, const FieldDefinition& about, uint64_t number,
                           char* item) {
  if (number == kNullHandle) {
    // The standard allows holes among the layouts of a pipeline's groups.
    if (!field.isOptional && about.name != "bindGroupLayouts")
      refuseUnlessSkua(about.name, "is null");
  } else if (ObjectPointer object = context_.objects.find(number, field.type);
             object && !object->isMissing()) {
    store(item, 0, object->handle);
    objects_.push_back(std::move(object));
  } else if (droppedDepth_ == 0) {
    obstacle_ = format("its {} is an object that the replay does not have", about.name);
  }
}

WGPUChainedStruct* Arguments::makeChain(ShapeId base, const Value& chain) {
  WGPUChainedStruct* first = nullptr;
  WGPUChainedStruct** end = &first;
  for (const Value& value : chain.items) {
    if (WGPUChainedStruct* link = makeLink(base, value)) {
      *std::exchange(end, &link->next) = link;
    }
  }
  return first;
}

// Null if the library is not to get it.
WGPUChainedStruct* Arguments::makeLink(ShapeId base, const Value& value) {
  if (!value.link) {
    if (!context_.library.isDawn()) {
      refuseUnlessSkua("nextInChain", "has a struct that does not belong there");
    }
    return arena_.make<WGPUChainedStruct>(nullptr, kBadSType);
  }
  const ShapeId shape = value.link->shape;
  const std::span<const Link> all = links();
  const auto known = std::find_if(all.begin(), all.end(), [&](const Link& each) {
    return each.shape == shape && each.base == base;
  });
  if (known == all.end()) {
    context_.report.warn(format("WGPU{} is left out of {}: only a newer Skua has it there",
                                value.link->name, nameOf(call_.shape)));
    return nullptr;
  }
  const bool isDropped = !isGiven(value);
  char* memory = allocate(kShapes[shape].size);
  auto* link = reinterpret_cast<WGPUChainedStruct*>(memory);
  link->sType = known->sType;
  links_.emplace_back(shape, link);
  droppedDepth_ += isDropped;
  fillFields(*value.link, value.items, memory);
  droppedDepth_ -= isDropped;
  return isDropped ? nullptr : link;
}

// Whether the library gets a link. If it does not, and that could matter, the user is told.
bool Arguments::isGiven(const Value& value) {
  if (isPlain(value)) return context_.library.isSkua();
  const ShapeId link = value.link->shape;
  const auto drop = [&](std::string_view reason) {
    context_.report.warn(
        format("WGPU{} is left out of {}: {}", nameOf(link), nameOf(call_.shape), reason));
    return false;
  };
  // A file must not choose a folder to write to, and a cache changes no result.
  if (link == id::kSkuaPipelineCacheOptions || link == id::kSkuaPipelineCacheCallbacks)
    return false;
  // A device has its adapter's limits for binding arrays, whatever it requires.
  if (link == id::kSkuaBindingArrayLimits) return false;
  if (kShapes[link].has(trait::kOutside)) {
    return drop("it is about something outside the capture, so it cannot be replayed");
  }
  if (link == id::kSkuaShaderCheckOptions && !context_.isTrusted) {
    return drop("shaders keep their checks unless --trust is given");
  }
  if (context_.library.isSkua() || !kShapes[link].has(trait::kExtension)) return true;
  const bool isDawnsToggle = link == id::kSkuaShaderCheckOptions &&
                             call_.shape == id::kAdapterRequestDevice && context_.library.isDawn();
  if (isDawnsToggle || link == id::kSkuaLenienceOptions || link == id::kSkuaCommandBufferReuse) {
    return false;  // The replayer does its job in another way.
  }
  return drop("the library is not Skua");
}

void Arguments::refuseUnlessSkua(std::string_view field, const char* fault) {
  if (!context_.library.isSkua() && droppedDepth_ == 0) {
    obstacle_ = format("its {} {}, which only Skua is sure to take", field, fault);
  }
}

}  // namespace skua::replay
