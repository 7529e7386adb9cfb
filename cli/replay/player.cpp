#include "replay/player.h"

#include <algorithm>

#include "base/format.h"
#include "base/math.h"
#include "replay/listing.h"

namespace skua::replay {
namespace {

// The calls that a replay has no need of, besides those that only ask something.
constexpr ShapeId kNeedless[] = {
    // Events have what these did.
    id::kBufferReadMappedRange, id::kBufferWriteMappedRange, id::kInstanceWaitAny,
    // With no scopes, each error is seen at the call that raises it.
    id::kDevicePushErrorScope, id::kDevicePopErrorScope,
    // These only concern the program's own event loop and log.
    id::kInstanceSkuaCreateUserFuture, id::kInstanceSkuaCompleteUserFuture,
    id::kInstanceSkuaRemoveWakeCallback, id::kSkuaSetLogLevel, id::kSurfaceSetLabel};

bool isNeedless(ShapeId call) {
  return (kShapes[call].has(trait::kQuery) && call != id::kSurfaceGetCurrentTexture) ||
         std::find(std::begin(kNeedless), std::end(kNeedless), call) != std::end(kNeedless);
}

// Calls visit(number, type) for each handle that is not null.
template <typename Visit>
void visitHandles(const Definition& definition, const std::vector<Value>& values, Visit& visit) {
  for (size_t i = 0; i < values.size(); ++i) {
    const FieldDefinition& field = definition.fields[i];
    const bool isOne = field.form == Form::Value;
    for (const Value& item : isOne ? std::span(&values[i], 1) : std::span(values[i].items)) {
      if (field.letter == Letter::Handle && item.number != kNullHandle) {
        visit(item.number, field.objectType);
      } else if (field.letter == Letter::Struct) {
        visitHandles(*field.structure, item.items, visit);
      }
    }
  }
}

// Notes what later calls need to know of a new object.
void describe(Object& made, const Arguments& arguments, const Object& self) {
  switch (arguments.call().shape) {
    case id::kDeviceCreateBuffer:
      if (const auto* desc = arguments.get<const WGPUBufferDescriptor*>(1)) {
        made.buffer->size = desc->size;
        made.buffer->isStorage = (desc->usage & WGPUBufferUsage_Storage) != 0;
        if (desc->mappedAtCreation) made.buffer->mapping = {WGPUMapMode_Write, 0, desc->size};
      }
      break;
    case id::kDeviceCreateTexture:
      if (const auto* desc = arguments.get<const WGPUTextureDescriptor*>(1)) {
        made.format = desc->format;
      }
      break;
    case id::kDeviceCreateQuerySet:
      if (const auto* desc = arguments.get<const WGPUQuerySetDescriptor*>(1)) {
        made.hasTimestamps = desc->type == WGPUQueryType_Timestamp;
      }
      break;
    case id::kDeviceCreateCommandEncoder: made.commands = std::make_shared<Commands>(); break;
    default: made.commands = self.commands;
  }
}

// Notes what a call changes of the objects that it is given.
void noteEffects(const Arguments& arguments, Object& self) {
  const PreparedCall call = arguments.call();
  switch (call.shape) {
    case id::kBufferUnmap:
    case id::kBufferDestroy:
      self.buffer->mapping = {};
      self.buffer->pendingMap = 0;
      ++self.buffer->unmapCount;
      break;
    case id::kDeviceDestroy:
    case id::kTextureDestroy: self.isDestroyed = true; break;
    case id::kBufferSetLabel: self.label = arguments.label(); break;
    case id::kQueueWriteBuffer:
      if (const ObjectPointer buffer = arguments.objectOf(arguments.get<WGPUBuffer>(1));
          buffer && fitsIn(call.words[2], call.words[4], buffer->buffer->size)) {
        buffer->buffer->origins.set(call.words[2], call.words[4], {});
      }
      break;
    default: break;
  }
}

}  // namespace

Survey Survey::of(std::string_view file) {
  Survey survey;
  Reader reader(file, true);
  std::map<uint64_t, uint64_t> openCalls;  // By thread: its last call, or 0 once that has returned.
  for (Record record; reader.next(record);) {
    if (record.shape() == id::kErrorRaised) survey.callsWithErrors.insert(record.call);
    uint64_t& open = openCalls[record.thread];
    if (record.type == RecordType::Call) open = record.call;
    if (record.type == RecordType::Return && record.call == open) open = 0;
  }
  for (const auto& [thread, call] : openCalls) {
    if (call != 0 && !reader.isWhole()) survey.callsAtCut.insert(call);
  }
  survey.callCount = reader.callCount();
  survey.isWhole = reader.isWhole();
  survey.reusesCommandBuffers = reader.defines(id::kSkuaCommandBufferReuse);
  survey.hasSpirv = reader.defines(id::kShaderSourceSPIRV);
  return survey;
}

void play(std::string_view file, const Survey& survey, const Library& library,
          const Settings& settings, Report& report) {
  Reader reader(file, false);
  Player player(survey, library, settings, report);
  for (Record record; reader.next(record);) {
    try {
      player.play(record);
    } catch (const Damage& damage) {
      throw Damage(format("it is damaged at call {}: {}", reader.callCount(), damage.what()));
    }
  }
  player.finish();
}

Player::Player(const Survey& survey, const Library& library, const Settings& settings,
               Report& report)
    : survey_(survey),
      library_(library),
      settings_(settings),
      report_(report),
      stopwatch_(report.stopwatch),
      keepsScripts_(survey.reusesCommandBuffers && !library.isSkua()),
      context_{library, objects_, report, settings.isTrusted},
      arena_(std::in_place) {}

// A callback must have its outcome to write to, whenever it comes.
Player::~Player() {
  for (auto& [call, pending] : pending_) settle(pending);
  pending_.clear();
  results_.clear();
  objects_.clear();
}

void Player::play(const Record& record) {
  if (record.type == RecordType::Call) {
    ++report_.calls;
    playCall(record);
  } else if (record.type == RecordType::Return) {
    playReturn(record);
  } else {
    playEvent(record);
  }
  if (batch_.empty()) arena_.emplace();
  reportErrors();
}

void Player::finish() {
  flushCommands();
  for (const ObjectPointer& device : objects_.allOf(object::kDevice)) waitForQueue(device);
  reportErrors();
}

// ---- Calls ----

void Player::playCall(const Record& record) {
  const ShapeId id = record.shape();
  if (id == kNoShape) return skip(record.definition->name, "only a newer Skua has it");
  const Shape& shape = kShapes[id];
  if (shape.has(trait::kAddRef | trait::kRelease)) return countReference(record);
  if (isNeedless(id)) return;
  if (shape.has(trait::kOutside)) {
    return skip(nameOf(id), "it is about something outside the capture, so it cannot be replayed");
  }
  if (shape.has(trait::kHook)) return;  // The program's function is not there to be given.
  // wgpu-native aborts at most functions that set a label.
  if (library_.isWgpuNative() && nameOf(id).ends_with("SetLabel")) return;

  const std::span<const Field> fields = shape.fields();
  ObjectPointer self;
  if (!fields.empty() && fields[0].kind == Kind::Handle && !fields[0].isOutput) {
    if (record[0].number == kNullHandle) return;  // The program's call did nothing either.
    self = objects_.find(record[0].number, fields[0].type);
    if (!self || self->isMissing()) {
      return skip(nameOf(id), "its object is one that the replay does not have");
    }
  }
  if (!shape.has(trait::kCommand)) {
    flushCommands();
    callNumber_ = record.call;
    callShape_ = id;
  }
  if (id == id::kInstanceCreateSurface) {  // Its descriptor is about a window, which is gone.
    (results_[record.call] = makeObject(object::kSurface, nullptr, self))->surface =
        std::make_unique<SurfaceState>();
    return;
  }
  const bool isScripted = keepsScripts_ && self && self->commands;
  const Arguments arguments(context_, record, isScripted ? self->commands->arena : *arena_);
  if (!arguments.obstacle().empty()) return skip(nameOf(id), arguments.obstacle());
  makeCall(arguments, self);
}

void Player::countReference(const Record& record) {
  const Shape& shape = kShapes[record.shape()];
  const uint16_t type = shape.fields()[0].type;
  if (shape.has(trait::kAddRef)) return objects_.addRef(record[0].number, type);
  flushCommands();
  stopwatch_.time(record.shape(), [&] { objects_.release(record[0].number, type); });
}

// The cases are the calls that cannot go to the library just as the program made them.
void Player::makeCall(const Arguments& arguments, const ObjectPointer& self) {
  const PreparedCall call = arguments.call();
  switch (call.shape) {
    case id::kCreateInstance: return createInstance(arguments);
    case id::kInstanceRequestAdapter: {
      const auto* options = arguments.get<const WGPURequestAdapterOptions*>(1);
      return requestAdapter(options ? *options : WGPURequestAdapterOptions{}, self);
    }
    case id::kInstanceEnumerateAdapters: {
      Pending pending = startAdapter({}, self, false);
      results_[call.number] = settle(pending);
      return;
    }
    case id::kAdapterRequestDevice: return requestDevice(arguments, self);
    case id::kDevicePoll: return waitForQueue(self);
    case id::kQueueSubmit: return submit(arguments, self);
    case id::kCommandEncoderWriteBuffer: return encodeWrite(arguments, self);
    case id::kBufferMapAsync: return mapBuffer(arguments, self);
    case id::kSurfaceConfigure: return configure(arguments, *self);
    case id::kSurfaceUnconfigure: self->device = nullptr; return;
    case id::kSurfaceGetCurrentTexture:  // Its return says whether there is one.
      results_[call.number] = self;
      return;
    case id::kSurfacePresent: return present(*self);
    case id::kDeviceCreateShaderModule:
      if (self->instance->needsPortableWgsl) makeSourcePortable(arguments);
      return passOn(arguments, self);
    default: return passOn(arguments, self);
  }
}

void Player::makeSourcePortable(const Arguments& arguments) {
  auto* wgsl = arguments.findLink<WGPUShaderSourceWGSL>(id::kShaderSourceWGSL);
  if (!wgsl || !wgsl->code.data || !settings_.makePortable) return;
  const std::string_view source(wgsl->code.data, wgsl->code.length);
  if (const std::string portable = settings_.makePortable(source); portable != source) {
    report_.warn("shaders that need Skua's leniences are rewritten as standard WGSL");
    wgsl->code = {arena_->copy(portable.c_str(), portable.size() + 1).data(), portable.size()};
  }
}

void Player::passOn(const Arguments& arguments, const ObjectPointer& self) {
  const PreparedCall call = arguments.call();
  if (self) noteEffects(arguments, *self);
  const Shape& shape = kShapes[call.shape];
  if (!library_.has(call.shape) || (self && !self->handle)) {
    skip(nameOf(call.shape), "the library does not have it");
  } else if (shape.has(trait::kCommand)) {
    encode(arguments, self);
  } else if (shape.callback != kNoShape) {
    (pending_[call.number] = start(call.shape, call.words, self)).label = arguments.label();
  } else if (ObjectPointer made = callPlainly(arguments, self)) {
    results_[call.number] = std::move(made);
  }
}

// Returns the object that the call makes, if it is one that makes an object.
ObjectPointer Player::callPlainly(const Arguments& arguments, const ObjectPointer& self) {
  const PreparedCall call = arguments.call();
  stopwatch_.time(call.shape, [&] { library_.call(call.shape, call.words); });
  const std::span<const Field> fields = kShapes[call.shape].fields();
  if (!self || !fields.back().isOutput || fields.back().kind != Kind::Handle) return nullptr;

  ObjectPointer made =
      makeObject(fields.back().type, load<void*>(call.words, fields.back().offset), self);
  made->label = arguments.label();
  describe(*made, arguments, *self);
  if (keepsScripts_ && self->commands) {
    addToScript(call, arguments.objects(), *self->commands);
    const auto* reuse = arguments.findLink<WGPUSkuaCommandBufferReuse>(id::kSkuaCommandBufferReuse);
    self->commands->isReusable |= reuse && reuse->reusable;
  }
  return made;
}

void Player::skip(std::string_view call, std::string_view reason) {
  ++report_.skippedCalls;
  report_.warn(format("{} is skipped: {}", call, reason));
}

// ---- What comes of calls ----

void Player::playReturn(const Record& record) {
  auto node = results_.extract(record.call);
  numberObjects(record, node ? std::move(node.mapped()) : nullptr);
}

void Player::playEvent(const Record& record) {
  switch (record.shape()) {
    case id::kWritten: return playWritten(record);
    case id::kReadBack: return playReadBack(record);
    case id::kAdapterUsed: report_.capturedAdapter = quoted(record[0].bytes); return;
    case id::kImplicitFeature: implicitFeatures_.insert(record[0].number); return;
    case id::kUnrecorded:
      return report_.warn(format("the program called {}, which a capture cannot hold",
                                 messageText(record[0].bytes)));
    case id::kProgram:
    case id::kErrorRaised: return;
    default:
      if (record.definition->name.ends_with("Callback")) playCallback(record);
  }
}

// Gives `made` the number that the record has for it. Any other object there is missing.
void Player::numberObjects(const Record& record, ObjectPointer made) {
  const auto add = [&](uint64_t number, uint16_t type) {
    if (made && made->surface && type == object::kTexture) made = nextFrame(*made);
    const bool isNew = made && made->type == type && made->number == 0;
    if (isNew && made->isMissing()) {
      report_.raise(format("call {}, {}, gives no object, though it gave the program one",
                           record.call, record.definition->name));
    }
    objects_.add(number, isNew ? std::move(made) : makeObject(type, nullptr, nullptr));
    made = nullptr;
  };
  visitHandles(*record.definition, record.values, add);
}

ObjectPointer Player::makeObject(uint16_t type, void* handle, const ObjectPointer& parent) const {
  auto made = std::make_shared<Object>(library_, type, handle, parent);
  if (type == object::kBuffer) made->buffer = std::make_unique<BufferState>();
  return made;
}

// ---- Errors ----

void Player::noteError(std::string message) {
  const std::lock_guard lock(errorsMutex_);
  errors_.emplace_back(PreparedCall{callShape_, nullptr, callNumber_}, std::move(message));
  hasErrors_ = true;
}

void Player::reportErrors() {
  if (!hasErrors_) return;
  const std::lock_guard lock(errorsMutex_);
  hasErrors_ = false;
  for (const auto& [call, message] : std::exchange(errors_, {})) {
    if (survey_.callsWithErrors.contains(call.number)) continue;
    if (survey_.callsAtCut.contains(call.number)) {
      report_.warn(
          format("call {}, {}, has an error, and the file ends too soon to tell whether the "
                 "program got it: {}",
                 call.number, nameOf(call.shape), messageText(message)));
    } else {
      report_.raise(format("call {}, {}, has an error that the program did not get: {}",
                           call.number, nameOf(call.shape), messageText(message)));
    }
  }
}

}  // namespace skua::replay
