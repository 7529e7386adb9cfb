// What the WebGPU and bare Vulkan programs have in common: sizes, data and the steps of a workload.
//
// Object i of the scene is a triangle over pixel i alone. Drawing it sets red and green to the two
// bytes of i and adds one to alpha, so the picture shows that every draw ran with its own data.

#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "common/harness.h"

namespace bench {

constexpr uint32_t kDraws = 10'000;
constexpr uint32_t kFewObjects = 100;
constexpr uint32_t kDispatches = 2'000;
constexpr uint32_t kSmallSubmits = 100;  // Between two waits for the GPU.
constexpr uint32_t kTargetSize = 128;
constexpr uint32_t kTargetBytes = kTargetSize * kTargetSize * 4;

inline std::array<float, 6> objectTriangle(uint32_t object) {
  constexpr float kPixel = 2.0f / kTargetSize;
  const uint32_t row = object / kTargetSize;
  const float left = static_cast<float>(object % kTargetSize) * kPixel - 1;
  const float top = 1 - static_cast<float>(row) * kPixel;
  return {left, top, left + 1.4f * kPixel, top, left, top - 1.4f * kPixel};
}

inline std::array<float, 4> objectColor(uint32_t object) {
  return {static_cast<float>(object & 255) / 255, static_cast<float>(object >> 8) / 255, 0,
          1.0f / 255};
}

inline void checkScene(std::span<const uint32_t> pixels, uint32_t objects, uint32_t drawsOfEach) {
  for (uint32_t i = 0; i < kTargetSize * kTargetSize; ++i) {
    check(pixels[i] == (i < objects ? i | drawsOfEach << 24 : 0), "a drawn pixel is wrong");
  }
}

// The time that `submit` takes, leaving out the wait for the GPU that follows it.
template <typename Gpu, typename Submit>
double medianSubmitTime(Gpu& gpu, const Submit& submit) {
  return medianOf([&] {
    const double seconds = timed(submit);
    gpu.waitIdle();
    return seconds;
  });
}

enum class Until { Submitted, Done };

// Dispatches that cycle through `buffers` counters.
template <typename Counters, typename Gpu>
void measureDispatches(Gpu& gpu, uint32_t buffers, Until until) {
  Counters counters(gpu, buffers);
  const double seconds = medianOf([&] {
    const double submitting = timed([&] { counters.submit(kDispatches); });
    const double waiting = timed([&] { gpu.waitIdle(); });
    return until == Until::Done ? submitting + waiting : submitting;
  });
  counters.checkCounts();
  report(seconds * kNano / kDispatches);
}

template <typename Counters, typename Gpu>
void measureSmallSubmit(Gpu& gpu) {
  Counters counter(gpu, 1);
  const double seconds = medianSubmitTime(gpu, [&] {
    for (uint32_t i = 0; i < kSmallSubmits; ++i) counter.submit(1);
  });
  counter.checkCounts();
  report("small-submit", seconds * kMicro / kSmallSubmits);
}

}  // namespace bench
