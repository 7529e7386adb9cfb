#include "base/event_descriptor.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <utility>

namespace skua {

EventDescriptor::~EventDescriptor() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

int EventDescriptor::open() {
  if (descriptor_ < 0) {
    descriptor_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  }
  return descriptor_;
}

void EventDescriptor::raise() {
  if (descriptor_ >= 0) {
    readable_ = true;
    eventfd_write(descriptor_, 1);
  }
}

void EventDescriptor::clear() {
  if (std::exchange(readable_, false)) {
    eventfd_t count = 0;
    eventfd_read(descriptor_, &count);
  }
}

}  // namespace skua
