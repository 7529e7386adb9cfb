// The growth cases show whether the cost of an item depends on how many items there are. run.py
// runs each at one count and at ten times that. The items come in an order that defeats any short
// cut for "the same as the last" or "after all the others".

#pragma once

#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "webgpu/gpu.h"

namespace bench {

// One case at one count. A case sets up what it can reuse, and then loops while again() is true:
// it makes what must be new, gives the work to time() in one or more parts, and checks the result.
class Trial {
 public:
  Trial(const Gpu& device, uint32_t items) : gpu(device), count(items) {}

  bool again();
  // Counts the CPU time of `work`, and of the submit and the wait that finish it.
  void time(const std::function<void()>& work);
  // The same for recording and submitting one command buffer.
  void timeCommands(const std::function<void(WGPUCommandEncoder)>& encode);
  // The same for releasing `count` objects in a shuffled order.
  template <typename Object>
  void timeRelease(std::vector<Object>& objects) {
    const auto order = shuffled();
    time([&] {
      for (const uint32_t i : order) objects[i] = {};
    });
  }
  // Reports the CPU time of an item, unless the case has run nothing.
  void finish() const;

  // The numbers below `limit`, or below `count`. Each call gives another order, and every
  // implementation gets the same orders.
  std::vector<uint32_t> shuffled(uint32_t limit);
  std::vector<uint32_t> shuffled() { return shuffled(count); }
  std::vector<uint32_t> descending() const;

  // Fails the case unless there are `count` values, and value i is expected(i).
  void expect(const std::vector<uint32_t>& values,
              const std::function<uint32_t(uint32_t)>& expected) const;

  const Gpu& gpu;
  const uint32_t count;

 private:
  std::mt19937 random_;
  std::optional<FewSamples> samples_;
  double seconds_ = 0;
};

// What item i writes in most cases. It is never zero, as new memory is.
inline uint32_t valueOf(uint32_t item) { return item + 1; }

// A static instance makes `run` available as the case growth-NAME:COUNT.
struct Growth : Case {
  Growth(const std::string& name, void (*run)(Trial&), Needs needs = Needs::Nothing);
};

}  // namespace bench
