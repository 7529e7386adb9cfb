// Compiles as it is, and with each MISUSE from 1 on it must not: a resource's number is good for
// only one kind of resource, a recording's handles need a guard, and a command declares its
// properties.

#include "commands/recording.h"

namespace skua {

struct NewCommand {
#if MISUSE == 1
  static constexpr command::Properties kProperties{command::Role::Other};
#else
  static constexpr command::Properties kProperties{command::Role::Other, command::Memory::None};
#endif
  Op op;
};

bool record(Recording& recording, Buffer& buffer, const BindGroup& group, SnatchLock& lock) {
  const SnatchGuard guard(lock);
  const BufferNumber number = recording.tracker.list(buffer);
  recording.commands.append(NewCommand{});
#if MISUSE == 2
  return recording.imageView(number, {}, guard).error().message().empty();
#elif MISUSE == 3
  return recording.handles.at(number).buffer;
#elif MISUSE == 4
  return group.set().handle_;
#elif MISUSE == 5
  recording.tracker.keep(buffer);
#endif
  return recording.handles.at(number, guard).buffer && recording.handles.at(group.set(), guard);
}

}  // namespace skua
