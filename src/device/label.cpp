#include "device/label.h"

#include "base/mutex.h"

namespace skua {
namespace {

// One lock serves every label: they are read for messages and reports only.
Mutex labelMutex{LockRank::Leaf};

}  // namespace

std::string Label::get() const {
  const Lock lock(labelMutex);
  return text_ ? *text_ : std::string();
}

void Label::set(std::string_view text) {
  Label replacement(text);
  const Lock lock(labelMutex);
  text_.swap(replacement.text_);
}

}  // namespace skua
