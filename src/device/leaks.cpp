#include "device/leaks.h"

#include <map>

#include "base/log.h"
#include "base/mutex.h"
#include "trace/escape.h"

namespace skua {
namespace {

struct Leak {
  detail::Referent referent;
  uint64_t references;
};

// While the lock is held, no object in the table can lose its last reference. The table exists only
// while it has entries, so exit has nothing to destroy that a late release would use.
SKUA_NEVER_DESTROYED Mutex heldMutex{LockRank::Cache};
std::map<const void*, Leak>* heldObjects = nullptr;

void dropTableIfEmpty() {
  if (heldObjects->empty()) {
    delete std::exchange(heldObjects, nullptr);
  }
}

}  // namespace

void countReferencesIfLogged() noexcept {
  if (isLogged(LogLevel::Debug)) {
    detail::countsReferences = true;
  }
}

void detail::countReference(const Referent& referent) noexcept {
  (void)catchingOutOfMemory([&]() -> Result<> {
    const Lock lock(heldMutex);
    if (!heldObjects) {
      heldObjects = new std::map<const void*, Leak>;
    }
    ++heldObjects->try_emplace(referent.object, Leak{referent, 0}).first->second.references;
    return {};
  });
}

void detail::uncountReference(const void* object) noexcept {
  const Lock lock(heldMutex);
  if (!heldObjects) {
    return;
  }
  const auto found = heldObjects->find(object);
  if (found != heldObjects->end() && --found->second.references == 0) {
    heldObjects->erase(found);
  }
  dropTableIfEmpty();
}

std::string detail::describeLeak(std::string_view type, const std::string& label) {
  return label.empty() ? format("unlabelled {}", type)
                       : format("{} \"{}\"", type, trace::escaped(label));
}

void logLeaks(const Instance& instance) noexcept {
  if (!detail::countsReferences) {
    return;
  }
  const Result<> listed = catchingOutOfMemory([&]() -> Result<> {
    std::map<std::string, uint64_t> alike;
    Lock lock(heldMutex);
    if (heldObjects) {
      std::erase_if(*heldObjects, [&](const auto& entry) {
        const detail::Referent& referent = entry.second.referent;
        return referent.instance == &instance && ++alike[referent.describe(referent.object)] != 0;
      });
      dropTableIfEmpty();
    }
    lock.unlock();
    for (const auto& [text, count] : alike) {
      log(LogLevel::Debug, "not released before the instance: {}{}", text,
          count == 1 ? "" : format(" ({} of them)", count));
    }
    return {};
  });
  if (!listed) {
    log(LogLevel::Debug, "cannot list the leaked objects: {}", listed.error().message());
  }
}

}  // namespace skua
