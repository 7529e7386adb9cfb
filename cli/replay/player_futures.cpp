// The part of the player that starts futures, and waits where the program got their callbacks.

#include "base/api.h"
#include "base/format.h"
#include "replay/player.h"

namespace skua::replay {
namespace {

// Every callback of a future starts with its status, and has at most one object and one message.
void takeOutcome(const Word* words, size_t size) {
  auto& outcome = *load<Player::Outcome*>(words, size - kRoom<void*, void*>);
  outcome.status = load<uint32_t>(words);
  for (const Field& field : kShapes[outcome.callback].fields()) {
    if (field.kind == Kind::Handle && field.form == Form::Value) {
      outcome.objectType = field.type;
      outcome.handle = load<void*>(words, field.offset);
    } else if (field.kind == Kind::String) {
      outcome.message = fromApi(load<WGPUStringView>(words, field.offset));
    }
  }
  outcome.isDone = true;
}

template <typename... Args>
WGPUProc receiverLike(void (*)(Args...)) {
  return reinterpret_cast<WGPUProc>(
      +[](Args... args) { takeOutcome(Words(args...).data(), kRoom<Args...>); });
}

WGPUProc receiverOf(ShapeId callback) {
#define SKUA_CALLBACK(Name) \
  if (callback == id::k##Name) return receiverLike(WGPU##Name());
#include "replay/lists.inc"
  return nullptr;
}

}  // namespace

// The words have room for the callback info, which this fills in, and for the result.
Player::Pending Player::start(ShapeId call, Word* words, const ObjectPointer& self) {
  const Shape& shape = kShapes[call];
  Pending pending{.call = call, .self = self, .outcome = std::make_unique<Outcome>()};
  pending.outcome->callback = shape.callback;
  const WGPUCallbackMode mode =
      library_.isWgpuNative() ? WGPUCallbackMode_AllowProcessEvents : WGPUCallbackMode_WaitAnyOnly;
  store(words, shape.size - kRoom<AnyCallbackInfo>,
        AnyCallbackInfo{nullptr, mode, receiverOf(shape.callback), pending.outcome.get()});
  stopwatch_.time(call, [&] { library_.call(call, words); });
  pending.future = load<WGPUFuture>(words, shape.size);
  return pending;
}

void Player::wait(Pending& pending, size_t activity) {
  const Object& self = *pending.self;
  const auto instance = (self.instance ? *self.instance : self).as<WGPUInstance>();
  const Object* device = self.type == object::kDevice ? &self : self.device.get();
  const std::atomic<bool>& isDone = pending.outcome->isDone;
  if (isDone) return;
  stopwatch_.time(activity, [&] {
    if (!library_.isWgpuNative()) {
      WGPUFutureWaitInfo info{pending.future};
      library_.InstanceWaitAny(instance, 1, &info, UINT64_MAX);
      return;
    }
    if (device && device->handle) library_.DevicePoll(device->as<WGPUDevice>(), true, nullptr);
    // What is left needs no GPU, as a pipeline that a worker compiles does not.
    for (const Nanoseconds end = deadlineAfter(600 * kSecond); !isDone && now() < end;) {
      library_.InstanceProcessEvents(instance);
      if (!isDone) sleepFor(kMillisecond / 10);
    }
  });
}

// Waits for the callback, and takes in what it says. Returns its object, if it has one.
ObjectPointer Player::settle(Pending& pending) {
  wait(pending, pending.isOwn ? Stopwatch::kQueue : Stopwatch::kWaits + pending.call);
  if (!pending.outcome->isDone) {
    undelivered_.push_back(std::exchange(pending.outcome, std::make_unique<Outcome>()));
    pending.outcome->message = "the wait for it has failed";
    pending.outcome->isDone = true;
  }
  Outcome& outcome = *pending.outcome;
  if (BufferState* buffer = pending.self->buffer.get();
      buffer && pending.mapping.mode && buffer->unmapCount == pending.unmapCount) {
    if (outcome.succeeded()) buffer->mapping = pending.mapping;
    pending.mapping = {};
  }
  if (!outcome.handle) return nullptr;

  ObjectPointer made =
      makeObject(outcome.objectType, std::exchange(outcome.handle, nullptr), pending.self);
  made->label = pending.label;
  made->options = pending.options;
  made->isLost = pending.isLost;
  return made;
}

void Player::playCallback(const Record& record) {
  auto node = pending_.extract(record.call);
  if (!node) return numberObjects(record, nullptr);
  flushCommands();
  Pending& pending = node.mapped();
  ObjectPointer made = settle(pending);
  if (record.shape() != kShapes[pending.call].callback) {
    throw Damage(format("{} is not the callback of call {}", record.definition->name, record.call));
  }

  const bool hadSucceeded = record[0].number == WGPUStatus_Success;
  const Outcome& outcome = *pending.outcome;
  BufferState* buffer = pending.self->buffer.get();
  const bool isCurrent = buffer && buffer->unmapCount == pending.unmapCount;
  if (buffer && buffer->pendingMap == record.call) buffer->pendingMap = 0;
  if (isCurrent && outcome.succeeded() && !hadSucceeded) {  // The program's map was cancelled.
    library_.BufferUnmap(pending.self->as<WGPUBuffer>());
    buffer->mapping = {};
  }
  // Another thread may have unmapped a buffer between its map and the record of that.
  if (hadSucceeded && !outcome.succeeded() && (!buffer || isCurrent)) {
    const std::string text =
        format("call {}, {}, fails, though it did not for the program: {}", record.call,
               nameOf(pending.call), messageText(outcome.message));
    if (pending.call == id::kInstanceRequestAdapter || pending.call == id::kAdapterRequestDevice) {
      throw Failure(text);
    }
    report_.raise(text);
  }
  numberObjects(record, std::move(made));
}

void Player::waitForQueue(const ObjectPointer& device) {
  if (!device || !device->isWorking()) return;
  const ObjectPointer queue =
      makeObject(object::kQueue, library_.DeviceGetQueue(device->as<WGPUDevice>()), device);
  if (queue->isMissing()) return;
  Pending pending =
      start(id::kQueueOnSubmittedWorkDone, Words(queue->handle, AnyCallbackInfo()).data(), queue);
  pending.isOwn = true;
  settle(pending);
}

}  // namespace skua::replay
