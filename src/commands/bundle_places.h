// Where the buffers of a large bundle lie. A program executes such a bundle in every frame, and
// copying this list is far quicker than visiting thousands of buffers again.
//
// A buffer's place never changes, so the list is written once. It is good in the snatch lock's
// buffer epoch in which all the buffers were last found to be there and always ready.
// Any number of threads may use it at once.

#pragma once

#include <algorithm>
#include <atomic>
#include <span>
#include <vector>

#include "vulkan/memory.h"

namespace skua {

class BundlePlaces {
 public:
  // Returns false, and copies nothing, unless the list is good in `epoch`.
  bool copyTo(BufferPlace* out, uint64_t epoch) const {
    if (epoch_.load(std::memory_order_acquire) != epoch) {
      return false;
    }
    std::copy(places_.begin(), places_.end(), out);
    return true;
  }

  // The first call keeps nothing, since many bundles are executed only once.
  void remember(std::span<const BufferPlace> places, uint64_t epoch) {
    if (advance(State::New, State::UsedOnce)) {
      return;
    }
    if (state_.load() == State::UsedOnce) {
      std::vector<BufferPlace> copy(places.begin(), places.end());
      if (advance(State::UsedOnce, State::Filling)) {
        places_ = std::move(copy);
        state_.store(State::Filled);
      }
    }
    if (state_.load() == State::Filled) {
      epoch_.store(epoch, std::memory_order_release);
    }
  }

 private:
  enum class State : uint8_t { New, UsedOnce, Filling, Filled };

  bool advance(State from, State to) { return state_.compare_exchange_strong(from, to); }

  std::atomic<State> state_{State::New};
  std::atomic<uint64_t> epoch_{0};  // No epoch is 0.
  std::vector<BufferPlace> places_;
};

}  // namespace skua
