// It replaces operator new, and pthread_create, which std::thread calls.

#include "reliability/host.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <new>
#include <thread>
#include <unordered_set>
#include <utility>

#include "support/driver.h"

namespace skua::test {

struct Countdown {
  bool failsNow() {
    if (!armed) return false;
    const int64_t left = spared--;
    return left == 0 || (left < 0 && lasts);
  }

  std::atomic<bool> armed{false};
  std::atomic<int64_t> spared{0};
  std::atomic<bool> lasts{false};
};

namespace {

Countdown memory;
Countdown threadStarts;
std::atomic<int64_t> threads{0};

thread_local bool isWatched = false;
thread_local bool isBookkeeping = false;

// The library's live allocations.
class Books {
 public:
  static void add(void* block) { Books().blocks().insert(block); }
  static void remove(void* block) {
    if (!isBookkeeping) Books().blocks().erase(block);
  }
  static size_t size() { return Books().blocks().size(); }
  static size_t bytes() {
    const Books books;
    size_t sum = 0;
    for (void* block : blocks()) sum += malloc_usable_size(block);
    return sum;
  }

 private:
  Books() { isBookkeeping = true; }
  ~Books() { isBookkeeping = false; }

  static std::unordered_set<void*>& blocks() {
    static auto& all = *new std::unordered_set<void*>;  // Blocks are freed until the very end.
    return all;
  }

  static inline std::mutex mutex_;
  const std::lock_guard<std::mutex> lock_{mutex_};
};

void* allocate(size_t size, size_t alignment) noexcept {
  const bool isLibrarys = isWatched && !isBookkeeping && !isInsideDriver();
  void* block = nullptr;
  if ((isLibrarys && memory.failsNow()) || posix_memalign(&block, alignment, size) != 0) {
    return nullptr;
  }
  if (isLibrarys) Books::add(block);
  return block;
}

void* allocateOrThrow(size_t size, size_t alignment = alignof(std::max_align_t)) {
  void* block = allocate(size, std::max(alignment, sizeof(void*)));
  return block ? block : throw std::bad_alloc();
}

void deallocate(void* block) noexcept {
  if (!isInsideDriver()) Books::remove(block);
  std::free(block);
}

// The library starts its threads with signals blocked. The tests do not, but Mesa does.
bool isLibraryStartingThread() {
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  return isWatched && sigismember(&blocked, SIGTERM) == 1 && !isInsideDriver();
}

struct ThreadStart {
  static void* run(void* self) {
    const ThreadStart start = *static_cast<ThreadStart*>(self);
    std::free(self);
    isWatched = true;
    void* result = start.body(start.argument);
    --threads;
    return result;
  }

  void* (*body)(void*);
  void* argument;
};

}  // namespace

void runAsProgram(const std::function<void()>& program) {
  std::thread([&] {
    isWatched = true;
    program();
    isWatched = false;
  }).join();
}

int64_t liveAllocations() { return static_cast<int64_t>(Books::size()); }

int64_t liveBytes() { return static_cast<int64_t>(Books::bytes()); }

int64_t liveThreads() { return threads; }

HostFault::HostFault(HostResource resource, uint64_t spared, bool lasts)
    : countdown_(resource == HostResource::Memory ? memory : threadStarts) {
  countdown_.spared = static_cast<int64_t>(spared);
  countdown_.lasts = lasts;
  countdown_.armed = true;
}

HostFault::~HostFault() { countdown_.armed = false; }

bool HostFault::struck() const { return countdown_.spared < 0; }

}  // namespace skua::test

using namespace skua::test;

extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* thread,
                                                             const pthread_attr_t* attributes,
                                                             void* (*body)(void*),
                                                             void* argument) noexcept {
  static const auto create =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  if (!isLibraryStartingThread()) return create(thread, attributes, body, argument);
  if (threadStarts.failsNow()) return EAGAIN;
  ++threads;
  return create(thread, attributes, ThreadStart::run,
                new (std::malloc(sizeof(ThreadStart))) ThreadStart{body, argument});
}

// The standard library defines the other forms by these, but a sanitizer does not.
#define REPLACE(New, Delete)                                                           \
  void* New(size_t size) { return allocateOrThrow(size); }                             \
  void* New(size_t size, std::align_val_t alignment) {                                 \
    return allocateOrThrow(size, static_cast<size_t>(alignment));                      \
  }                                                                                    \
  void* New(size_t size, const std::nothrow_t&) noexcept {                             \
    return allocate(size, alignof(std::max_align_t));                                  \
  }                                                                                    \
  void* New(size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept { \
    return allocate(size, std::max(static_cast<size_t>(alignment), sizeof(void*)));    \
  }                                                                                    \
  void Delete(void* block) noexcept { deallocate(block); }                             \
  void Delete(void* block, size_t) noexcept { deallocate(block); }                     \
  void Delete(void* block, std::align_val_t) noexcept { deallocate(block); }           \
  void Delete(void* block, size_t, std::align_val_t) noexcept { deallocate(block); }

REPLACE(operator new, operator delete)
REPLACE(operator new[], operator delete[])
