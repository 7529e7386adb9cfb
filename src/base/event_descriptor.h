// A file descriptor that is readable exactly while it is set. The owner serialises access.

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

  // Does nothing until the descriptor is open.
  void set(bool readable);

 private:
  int descriptor_ = -1;
  bool readable_ = false;
};

}  // namespace skua
