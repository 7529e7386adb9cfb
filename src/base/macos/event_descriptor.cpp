#include "base/event_descriptor.h"

#include <sys/event.h>
#include <unistd.h>

#include <utility>

// The descriptor is a kqueue, which is readable while its one event has been triggered and not
// collected.

namespace skua {
namespace {

bool changeEvent(int queue, uint16_t flags, uint32_t notes) {
  const struct kevent change = {.filter = EVFILT_USER, .flags = flags, .fflags = notes};
  return kevent(queue, &change, 1, nullptr, 0, nullptr) == 0;
}

}  // namespace

EventDescriptor::~EventDescriptor() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

int EventDescriptor::open() {
  if (descriptor_ < 0) {
    descriptor_ = kqueue();
    if (descriptor_ >= 0 && !changeEvent(descriptor_, EV_ADD | EV_CLEAR, 0)) {
      close(std::exchange(descriptor_, -1));
    }
  }
  return descriptor_;
}

void EventDescriptor::raise() {
  if (descriptor_ >= 0) {
    readable_ = true;
    changeEvent(descriptor_, 0, NOTE_TRIGGER);
  }
}

void EventDescriptor::clear() {
  if (std::exchange(readable_, false)) {
    struct kevent collected;
    const timespec noWait = {};
    kevent(descriptor_, nullptr, 0, &collected, 1, &noWait);
  }
}

}  // namespace skua
