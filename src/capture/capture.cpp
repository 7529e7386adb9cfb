#include "capture/capture.h"

#include <algorithm>
#include <memory>
#include <mutex>

#include "base/api.h"
#include "base/enums.h"
#include "base/environment.h"
#include "base/process.h"
#include "base/thread.h"
#include "capture/contents.h"
#include "capture/session.h"
#include "device/adapter.h"
#include "device/error_observer.h"

namespace skua::capture {
namespace {

// ---- The order of a queue ----

// Threads that race to submit, write, map or destroy take turns, so that the file has their calls
// in the order in which they took effect. The thread that has the turn may be waiting for one that
// wants it, so after this long the others go ahead, until that turn ends. A write may well be
// waiting for one of the library's own threads.
constexpr Nanoseconds kPatienceForTurn = kSecond;
constexpr Nanoseconds kPatienceOfOwnThreads = 20 * kMillisecond;

struct Turns {
  SystemMutex mutex;
  SystemCondition ended;
  uint64_t count = 0;
  bool isTaken = false;
  bool isOverdue = false;
};
Turns* turns = nullptr;  // It is never destroyed.

bool takeTurn() {
  if (haveOtherThreadsEnded()) return false;
  const std::lock_guard lock(turns->mutex);
  while (turns->isTaken) {
    const uint64_t turn = turns->count;
    const Nanoseconds deadline =
        deadlineAfter(Thread::isCalling() ? kPatienceOfOwnThreads : kPatienceForTurn);
    while (turns->count == turn) {
      if (turns->isOverdue) return false;
      const bool isInTime = turns->ended.wait(turns->mutex, deadline);
      turns->isOverdue |= !isInTime && turns->count == turn;
    }
  }
  return turns->isTaken = true;
}

void endTurn() {
  const std::lock_guard lock(turns->mutex);
  turns->isTaken = turns->isOverdue = false;
  ++turns->count;
  turns->ended.notifyAll();
}

// ---- Calls ----

// A call that is under way. Its callbacks may make others inside it.
struct OpenCall {
  uint64_t number = 0;  // 0 if it is not in the file.
  bool isInTurn = false;
  bool hasRaised = false;
};
thread_local constinit OpenCall openCall;

void noteError(std::string_view message) noexcept {
  openCall.hasRaised = true;
  withSession([&](Session& session) {
    session.writeEvent(id::kErrorRaised, openCall.number, toApi(message));
    session.writer.flush();  // Many programs abort at their first error.
  });
}

// A program that spins would fill the disk with polls, so those that tell nothing new are left out.
bool isRepeatedPoll(Session& session, ShapeId shape, const Word* words) {
  if (session.recordsAfterPolls != session.writer.recordCount()) session.polls.clear();
  return !session.polls.emplace(shape, load<const void*>(words)).second;
}

// Returns the call's number, or 0.
uint64_t recordCall(ShapeId id, const Word* words) noexcept {
  const Shape& shape = kShapes[id];
  uint64_t number = 0;
  try {
    const RecordedArguments arguments(id, words);
    withSession([&](Session& session) {
      if (shape.has(trait::kPoll) && isRepeatedPoll(session, id, words)) return;
      number = session.writer.writeCall(id, arguments.words());
      if (shape.has(trait::kPoll)) session.recordsAfterPolls = session.writer.recordCount();
      if (id == id::kAdapterRequestDevice && load<WGPUAdapter>(words)) {
        const Adapter& adapter = *fromApi(load<WGPUAdapter>(words));
        session.writeEvent(id::kAdapterUsed, number, toApi(adapter.physical().name));
      }
      // A crash must leave its call in the file. But these four kinds are too many to write one by
      // one, and a replay would not miss the last few.
      if (!shape.has(trait::kCommand | trait::kQuery | trait::kAddRef | trait::kRelease)) {
        session.writer.flush();
      }
    });
  } catch (const std::bad_alloc&) {
    withSession([](Session&) { throw std::bad_alloc(); });
  }
  return number;
}

// Whether the call may have left its outputs as they were.
bool hasFailed(const Shape& shape, const Word* words, bool hasRaised) {
  const Field &self = shape.fields().front(), &result = shape.fields().back();
  if (shape.has(trait::kStatus)) {
    return load<WGPUStatus>(words, result.offset) != WGPUStatus_Success;
  }
  if (result.kind == Kind::Handle || result.kind == Kind::Address) {
    return !load<const void*>(words, result.offset);
  }
  return hasRaised || (self.kind == Kind::Handle && !load<const void*>(words));
}

void recordReturn(ShapeId id, const Word* words, const OpenCall& call) noexcept {
  const bool failed = hasFailed(kShapes[id], words, call.hasRaised);
  withSession([&](Session& session) {
    const bool followsPolls = session.recordsAfterPolls == session.writer.recordCount();
    session.writer.writeReturn(id, call.number, words, failed);
    if (followsPolls && kShapes[id].has(trait::kPoll)) ++session.recordsAfterPolls;
  });
  if (!failed) noteContentsAfter(id, words, call.number);
}

// ---- Callbacks ----

struct Tapped {
  AnyCallbackInfo theirs;
  ShapeId shape;
  uint64_t call;
};

void installTap(const Shape& shape, Word* words, WGPUProc tap, uint64_t call) noexcept {
  const size_t offset = shape.size - kRoom<AnyCallbackInfo>;
  auto info = load<AnyCallbackInfo>(words, offset);
  const std::span<const Field> fields = kShapes[shape.callback].fields();
  const auto isHandle = [](const Field& field) { return field.kind == Kind::Handle; };
  if (!info.callback && std::any_of(fields.begin(), fields.end(), isHandle)) {
    return;  // The library would give the tap an object that nobody releases.
  }
  withSession([&](Session&) {
    info.userdata1 = new Tapped{info, shape.callback, call};
    // A program with no callback need give no mode, and must not be warned for the tap's sake.
    if (!info.callback && !isKnown(info.mode)) info.mode = WGPUCallbackMode_AllowSpontaneous;
    info.callback = tap;
    store(words, offset, info);
  });
}

}  // namespace

void start() noexcept {
  const std::string_view path = environmentVariable("SKUA_CAPTURE");
  if (path.empty()) return;
  // A thread that comes second must not go on before the flag is set.
  [[maybe_unused]] static const bool hasStarted = [&] {
    turns = new (std::nothrow) Turns;
    if (!turns || !openSession(path)) return false;
    errorObserver = noteError;
    detail::on = true;
    return true;
  }();
}

void runCall(ShapeId id, Word* words, Body body, bool setsBypassBit, WGPUProc tap) noexcept {
  const Shape& shape = kShapes[id];
  const auto run = [&] {
    if (setsBypassBit) words[0] |= kBypassBit;
    body(words);
    if (setsBypassBit) words[0] &= ~Word{kBypassBit};
  };
  if (!detail::on.load(std::memory_order_acquire) || !isRecording()) {
    return run();
  }

  const OpenCall outer = openCall;
  const bool hasTurn = shape.has(trait::kOrdered) && !outer.isInTurn && takeTurn();
  noteContentsBefore(id, words);
  const uint64_t number = recordCall(id, words);
  if (number != 0 && shape.callback != kNoShape) installTap(shape, words, tap, number);
  openCall = {number, outer.isInTurn || hasTurn};
  run();
  const OpenCall ended = std::exchange(openCall, outer);
  if (hasTurn) endTurn();
  if (number != 0 && shape.has(trait::kReturns)) recordReturn(id, words, ended);
}

WGPUProc noteCallback(Word* words, size_t size) noexcept {
  const size_t offset = size - kRoom<void*, void*>;
  const std::unique_ptr<Tapped> tapped(load<Tapped*>(words, offset));
  withSession([&](Session& session) {
    session.writer.writeEvent(tapped->shape, tapped->call, words);
    session.writer.flush();
  });
  store(words, offset, tapped->theirs.userdata1);
  return tapped->theirs.callback;
}

void noteUnrecorded(std::string_view call) noexcept {
  withSession([&](Session& session) { session.writeEvent(id::kUnrecorded, 0, toApi(call)); });
}

}  // namespace skua::capture
