#include "capture/session.h"

#include <atomic>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <new>

#include "base/api.h"
#include "base/log.h"
#include "base/process.h"
#include "base/system.h"

namespace skua::capture {
namespace {

// None of these is ever destroyed, since a program's own statics may call the library at exit.
SKUA_NEVER_DESTROYED SystemMutex sessionMutex;
Session* theSession = nullptr;
std::atomic<bool> recording{false};
bool hasExitBegun = false;

// A signal handler may call exit() while its thread has the lock.
thread_local constinit bool isVisiting = false;

struct EndAtExit {
  ~EndAtExit() {
    withSession([](Session&) { hasExitBegun = true; });
  }
} endAtExit;

const char* reasonFor(int status) {
  return status == ESPIPE || status == ENXIO ? "it is not a regular file" : std::strerror(status);
}

// Returns 0 or an errno value.
int openFile(std::string_view path) noexcept {
  try {
    theSession = new Session;
    return theSession->writer.output().open(path);
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

}  // namespace

bool openSession(std::string_view path) noexcept {
  const int status = openFile(path);
  recording = status == 0;
  if (status != 0) {
    if (theSession) theSession->writer.output().close();
    log(LogLevel::Error, "SKUA_CAPTURE: cannot write to {}: {}; there will be no capture", path,
        reasonFor(status));
    return false;
  }

  callInForkedChildren([] {
    recording = false;
    theSession->writer.output().close();
  });
  if (const std::string& used = theSession->writer.output().path(); used != path) {
    log(LogLevel::Warning, "SKUA_CAPTURE: {} is in use, so this capture goes to {}", path, used);
  }
  withSession([](Session& session) { session.writeEvent(id::kProgram, 0, toApi(processName())); });
  return true;
}

bool isRecording() noexcept { return recording.load(std::memory_order_acquire); }

void visitSession(void (*visit)(Session&, const void*), const void* context) noexcept {
  if (!isRecording() || isVisiting) {
    return;
  }
  std::unique_lock lock(sessionMutex, std::defer_lock);
  if (!haveOtherThreadsEnded()) {
    lock.lock();
  } else if (!lock.try_lock()) {
    recording = false;  // A thread that the system has ended has the lock for good.
  }
  if (!isRecording()) {
    return;
  }

  Writer& writer = theSession->writer;
  isVisiting = true;
  int status = 0;
  try {
    visit(*theSession, context);
    if (hasExitBegun) {  // Any record may be the last now.
      writer.writeEnd();
      writer.flush();
    }
    status = writer.status();
  } catch (const std::bad_alloc&) {
    writer.flush();
    status = ENOMEM;
  }
  isVisiting = false;
  if (status != 0) {
    recording = false;
    writer.output().close();
    lock.unlock();
    log(LogLevel::Error, "SKUA_CAPTURE: cannot write to {}: {}; the capture ends here",
        writer.output().path(), reasonFor(status));
  }
}

}  // namespace skua::capture
