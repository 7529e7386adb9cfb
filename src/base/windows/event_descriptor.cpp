#include "base/event_descriptor.h"

namespace skua {

// Windows has no descriptor that an event loop could poll, so this one never opens.
EventDescriptor::~EventDescriptor() = default;
int EventDescriptor::open() { return descriptor_; }
void EventDescriptor::raise() {}
void EventDescriptor::clear() { readable_ = false; }

}  // namespace skua
