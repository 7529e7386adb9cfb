#include "device/label.h"

#include "base/compiler.h"
#include "base/mutex.h"

namespace skua {
namespace {

// One lock serves every label: they are read for messages and reports only.
SKUA_NEVER_DESTROYED Mutex labelMutex{LockRank::Leaf};

}  // namespace

struct Label::Text {
  const std::string characters;
  std::atomic<size_t> labelCount{1};
};

Label::Text* Label::makeText(std::string_view text) { return new Text{std::string(text)}; }

Label::Text* Label::shareText() const noexcept {
  const Lock lock(labelMutex);
  if (text()) {
    text()->labelCount.fetch_add(1, std::memory_order_relaxed);
  }
  return text();
}

// Most texts are never shared, and the first test spares those a read-modify-write.
void Label::releaseText() noexcept {
  std::atomic<size_t>& count = text()->labelCount;
  if (count.load(std::memory_order_acquire) == 1 ||
      count.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete text();
  }
}

std::string Label::get() const {
  if (isEmpty()) {
    return {};
  }
  const Lock lock(labelMutex);
  return text() ? text()->characters : std::string();
}

void Label::set(std::string_view text) {
  Label replacement(text);
  const Lock lock(labelMutex);
  swap(replacement);
}

}  // namespace skua
