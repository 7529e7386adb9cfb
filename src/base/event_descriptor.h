// A file descriptor that is readable exactly from raise() to clear().
// The owner serialises access.

#pragma once

namespace skua {

class EventDescriptor {
 public:
  EventDescriptor() = default;
  EventDescriptor(const EventDescriptor&) = delete;
  EventDescriptor& operator=(const EventDescriptor&) = delete;
  ~EventDescriptor();

  // Opens the descriptor on the first call. Returns -1 if the system has none to give.
  int open();

  // Makes it readable. Each call is a new edge for edge-triggered epoll, also if it was readable.
  // This and clear() do nothing until the descriptor is open.
  void raise();
  void clear();

 private:
  int descriptor_ = -1;
  bool readable_ = false;
};

}  // namespace skua
