#include "strict_library.h"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>

#include "base/math.h"

namespace skua::fuzz {
namespace {

using namespace replay;

constexpr uint64_t kLargestMapping = 1 << 16;

struct Fake {
  uint16_t type;
  uint64_t serial, device;  // The second is the serial of the device that it comes from.
  uint64_t size = 0;
  std::unique_ptr<char[]> mapping;
  uint64_t pendingMap = 0;
};

struct Future {
  AnyCallbackInfo info;
  ShapeId callback;
  uint64_t device;
  const void* buffer;
};

std::map<const void*, std::unique_ptr<Fake>> fakes;
std::map<uint64_t, Future> futures;
uint64_t lastSerial = 0;
Dialect currentDialect;
volatile char sink;

void require(bool holds, const char* fault) {
  if (holds) return;
  std::fprintf(stderr, "the replayer %s\n", fault);
  std::abort();
}

Fake& fakeOf(const void* handle, uint16_t type) {
  const auto found = fakes.find(handle);
  require(found != fakes.end(), "passed a handle that is not live");
  require(found->second->type == type, "passed a handle of the wrong type");
  return *found->second;
}

Fake* makeFake(uint16_t type, uint64_t device) {
  ++lastSerial;
  auto fake =
      std::make_unique<Fake>(Fake{type, lastSerial, type == object::kDevice ? lastSerial : device});
  return (fakes[fake.get()] = std::move(fake)).get();
}

void touch(const char* bytes, size_t size) {
  for (size_t i = 0; i < size; ++i) sink = bytes[i];
}

void checkFields(ShapeId shape, const char* base);

void checkChain(ShapeId base, const WGPUChainedStruct* link) {
  for (; link; link = link->next) {
    for (const Link& known : links()) {
      if (known.sType != link->sType) continue;
      const Shape& shape = kShapes[known.shape];
      require(!shape.has(trait::kOutside), "passed a struct that reaches outside the capture");
      require(!shape.has(trait::kExtension) || currentDialect == Dialect::Skua,
              "passed a struct of Skua's to another library");
      require(known.shape != id::kSkuaPipelineCacheOptions, "let a file choose a folder");
      if (known.base == base) checkFields(known.shape, reinterpret_cast<const char*>(link));
    }
  }
}

void checkItem(const Field& field, const char* item) {
  touch(item, field.kind == Kind::Struct ? 0 : field.size);
  if (field.kind == Kind::Handle && load<void*>(item)) {
    fakeOf(load<void*>(item), field.type);
  } else if (field.kind == Kind::String) {
    const auto text = load<WGPUStringView>(item);
    if (text.data) touch(text.data, text.length);
  } else if (field.kind == Kind::Struct) {
    checkFields(field.type, item);
  } else if (field.kind == Kind::Chain) {
    checkChain(field.type, load<const WGPUChainedStruct*>(item));
  }
}

void checkFields(ShapeId shape, const char* base) {
  for (const Field& field : kShapes[shape].fields()) {
    if (field.isOutput) continue;
    const bool isInPlace = field.form == Form::Value || field.form == Form::Fixed;
    const char* items = isInPlace ? base + field.offset : load<const char*>(base, field.offset);
    uint64_t count = field.form == Form::Fixed ? field.count : 1;
    if (field.form == Form::Array) std::memcpy(&(count = 0), base + field.count, field.countSize);
    require(items || count == 0 || field.isOptional || currentDialect == Dialect::Skua,
            "passed a null pointer to a library that need not take one");
    for (size_t i = 0; items && i < count; ++i) checkItem(field, items + i * field.itemSize());
  }
}

void mapIfSmall(Fake& buffer) {
  if (buffer.size <= kLargestMapping && !buffer.mapping)
    buffer.mapping.reset(new char[buffer.size]());
}

template <typename... Args>
void callBack(void (*callback)(Args...), Word* words) {
  Words<Args...>::apply(callback, words);
}

void deliver(uint64_t number) {
  auto node = futures.extract(number);
  if (!node) return;
  const Future& future = node.mapped();
  const Shape& shape = kShapes[future.callback];
  Word words[16] = {WGPUStatus_Success};
  if (future.buffer) {
    const auto found = fakes.find(future.buffer);
    if (found != fakes.end() && found->second->pendingMap == number) {
      found->second->pendingMap = 0;
      mapIfSmall(*found->second);
    } else {
      words[0] = WGPUMapAsyncStatus_Aborted;
    }
  }
  for (const Field& field : shape.fields()) {
    if (field.kind == Kind::Handle) store(words, field.offset, makeFake(field.type, future.device));
  }
  store(words, shape.size - kRoom<void*, void*>, future.info.userdata1);
#define SKUA_CALLBACK(Name)           \
  if (future.callback == id::k##Name) \
    callBack(reinterpret_cast<WGPU##Name>(future.info.callback), words);
#include "replay/lists.inc"
}

// Returns the call's result.
Word act(ShapeId id, Word* words, Fake* self) {
  switch (id) {
    case id::kInstanceWaitAny:
      deliver(load<WGPUFutureWaitInfo*>(words + 2)->future.id);
      return WGPUWaitStatus_Success;
    case id::kBufferUnmap:
    case id::kBufferDestroy: self->mapping = nullptr; return self->pendingMap = 0;
    case id::kBufferGetMapState:
      return self->mapping ? WGPUBufferMapState_Mapped : WGPUBufferMapState_Unmapped;
    case id::kBufferGetMappedRange:
    case id::kBufferGetConstMappedRange:
      if (!self->mapping || !fitsIn(words[1], words[2], self->size)) return 0;
      return reinterpret_cast<uintptr_t>(self->mapping.get() + words[1]);
    case id::kDeviceDestroy:
    case id::kDeviceRelease:
      for (const auto& [handle, fake] : fakes) {
        if (fake->device == self->serial) fake->mapping = nullptr;
      }
      return 0;
    default: return 1;  // That is true, and Success.
  }
}

void run(ShapeId id, Word* words) {
  const Shape& shape = kShapes[id];
  const std::span<const Field> fields = shape.fields();
  require(!shape.has(trait::kOutside) || shape.has(trait::kRelease),
          "made a call that reaches outside");
  checkFields(id, reinterpret_cast<const char*>(words));
  Fake* self =
      fields[0].kind == Kind::Handle ? &fakeOf(load<void*>(words), fields[0].type) : nullptr;
  Word& result = words[shape.size / sizeof(Word)] = act(id, words, self);
  if (shape.has(trait::kRelease)) {
    fakes.erase(self);
  } else if (shape.callback != kNoShape) {
    const bool isMap = id == id::kBufferMapAsync;
    futures[result = ++lastSerial] = {
        load<AnyCallbackInfo>(words, shape.size - kRoom<AnyCallbackInfo>), shape.callback,
        self->device, isMap ? self : nullptr};
    if (isMap && !self->mapping && self->pendingMap == 0) self->pendingMap = result;
  } else if (fields.back().isOutput && fields.back().kind == Kind::Handle) {
    Fake* made = makeFake(fields.back().type, self ? self->device : 0);
    result = reinterpret_cast<uintptr_t>(made);
    if (const auto* desc =
            id == id::kDeviceCreateBuffer ? load<WGPUBufferDescriptor*>(words + 1) : nullptr) {
      made->size = desc->size;
      if (desc->mappedAtCreation) mapIfSmall(*made);
    }
  }
}

template <ShapeId kShape, typename Value, typename... Args>
WGPUProc functionLike(Value (*)(Args...)) {
  return reinterpret_cast<WGPUProc>(+[](Args... args) -> Value {
    Words words(args...);
    run(kShape, words.data());
    if constexpr (!std::is_void_v<Value>) return load<Value>(words.data(), kRoom<Args...>);
  });
}

}  // namespace

Library strictLibrary(Dialect dialect) {
  currentDialect = dialect;
  static const std::map<std::string_view, WGPUProc> kFunctions = {
#define SKUA_FUNCTION(Name) {"wgpu" #Name, functionLike<id::k##Name>(decltype (&wgpu##Name)())},
#include "replay/lists.inc"  // NOLINT(readability-duplicate-include)
  };
  return Library([&](std::string_view name) -> WGPUProc {
    if (name == "wgpuDeviceTick" && dialect == Dialect::Dawn) return [] {};
    const auto found = kFunctions.find(name);
    const bool isHidden = dialect != Dialect::Skua && name.find("Skua") != name.npos;
    return found == kFunctions.end() || isHidden ? nullptr : found->second;
  });
}

void requireAllReleased() {
  require(fakes.empty(), "has not released an object");
  require(futures.empty(), "has left a callback to come after its end");
}

}  // namespace skua::fuzz
