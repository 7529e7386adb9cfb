#include "trial.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bench {

bool Trial::again() {
  if (samples_) {
    gpu.checkErrors();
    samples_->add(std::exchange(seconds_, 0));
  } else {
    samples_.emplace();
  }
  return samples_->wantsMore();
}

void Trial::time(const std::function<void()>& work) {
  // The other threads of a software adapter are its GPU, whose time would hide the library's.
  const auto clock = gpu.isSoftware() ? threadCpuTime : processCpuTime;
  gpu.flush();
  const double start = clock();
  work();
  gpu.flush();
  seconds_ += clock() - start;
}

void Trial::timeCommands(const std::function<void(WGPUCommandEncoder)>& encode) {
  time([&] { gpu.submit(gpu.record(encode)); });
}

void Trial::finish() const {
  if (samples_) report(samples_->median() * kNano / count);
}

std::vector<uint32_t> Trial::shuffled(uint32_t limit) {
  std::vector<uint32_t> order(limit);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random_);
  return order;
}

std::vector<uint32_t> Trial::descending() const {
  std::vector<uint32_t> order(count);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

void Trial::expect(const std::vector<uint32_t>& values,
                   const std::function<uint32_t(uint32_t)>& expected) const {
  check(values.size() == count, "the wrong number of results was read");
  for (uint32_t i = 0; i < count; ++i) {
    if (values[i] == expected(i)) continue;
    check(false, "item " + std::to_string(i) + " is " + std::to_string(values[i]) + ", not " +
                     std::to_string(expected(i)));
  }
}

Growth::Growth(const std::string& name, void (*run)(Trial&), Needs needs)
    : Case("growth-" + name, [=] {
        const int count = std::atoi(options().argument.c_str());
        check(count > 0, "give the number of items after a colon");
        Trial trial(Gpu::open(needs), count);
        run(trial);
        trial.finish();
      }) {}

}  // namespace bench
