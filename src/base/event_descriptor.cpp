#include "base/event_descriptor.h"

#include <sys/eventfd.h>
#include <unistd.h>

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

void EventDescriptor::set(bool readable) {
  if (descriptor_ < 0 || readable == readable_) {
    return;
  }
  readable_ = readable;
  eventfd_t count = 1;
  if (readable) {
    eventfd_write(descriptor_, count);
  } else {
    eventfd_read(descriptor_, &count);
  }
}

}  // namespace skua
