// An object for which the application's last release is an event of its own.

#pragma once

#include "base/ref.h"

namespace skua {

class ExternallyCounted : public RefCounted {
 public:
  // The reference that a new object starts with is an external one.
  void addExternalRef() {
    addRef();
    ++externalCount_;
  }

  void releaseExternal() {
    if (--externalCount_ == 0) {
      lastExternalRefReleased();
    }
    release();
  }

  bool hasExternalRefs() const { return externalCount_ > 0; }

 private:
  virtual void lastExternalRefReleased() noexcept = 0;

  std::atomic<uint32_t> externalCount_{1};
};

}  // namespace skua
