// Growth cases for writing, mapping and destroying buffers.

#include <algorithm>
#include <array>
#include <cstring>

#include "trial.h"

namespace bench {
namespace {

constexpr uint64_t kWord = sizeof(uint32_t);

void writeWord(const Gpu& gpu, WGPUBuffer buffer, uint64_t index, uint32_t value) {
  wgpuQueueWriteBuffer(gpu.queue(), buffer, index * kWord, &value, kWord);
}

std::vector<Buffer> createBuffers(const Trial& trial, WGPUBufferUsage usage) {
  std::vector<Buffer> buffers;
  for (uint32_t i = 0; i < trial.count; ++i) {
    buffers.push_back(trial.gpu.buffer(kWord, usage | WGPUBufferUsage_CopyDst));
  }
  return buffers;
}

// Writes of 16 words into one buffer before one submit. Write i starts at word i × `stride`.
void writeOneBuffer(Trial& trial, const std::vector<uint32_t>& order, uint64_t stride) {
  const Gpu& gpu = trial.gpu;
  std::array<uint32_t, 16> data;
  std::vector<uint32_t> expected(trial.count * stride + data.size());
  for (const uint32_t i : order) std::fill_n(&expected[i * stride], data.size(), valueOf(i));
  while (trial.again()) {
    const Buffer buffer = gpu.storage(expected.size() * kWord);
    trial.time([&] {
      for (const uint32_t i : order) {
        data.fill(valueOf(i));
        wgpuQueueWriteBuffer(gpu.queue(), buffer, i * stride * kWord, data.data(), sizeof data);
      }
    });
    check(gpu.read(buffer, expected.size()) == expected, "the written buffer is wrong");
  }
}

void writeManyBuffers(Trial& trial) {
  const std::vector<Buffer> buffers = createBuffers(trial, WGPUBufferUsage_CopySrc);
  for (uint32_t run = 0; trial.again(); ++run) {
    const auto order = trial.shuffled();
    trial.time([&] {
      for (const uint32_t i : order) writeWord(trial.gpu, buffers[i], 0, valueOf(i) + run);
    });
    trial.expect(trial.gpu.read(buffers, 1), [&](uint32_t i) { return valueOf(i) + run; });
  }
}

// Each buffer is written and at once destroyed. The writes to a survivor between them must arrive.
void writeThenDestroy(Trial& trial) {
  while (trial.again()) {
    const std::vector<Buffer> buffers = createBuffers(trial, WGPUBufferUsage_Storage);
    const Buffer survivor = trial.gpu.storage(trial.count * kWord);
    const auto order = trial.shuffled();
    trial.time([&] {
      for (const uint32_t i : order) {
        writeWord(trial.gpu, survivor, i, valueOf(i));
        writeWord(trial.gpu, buffers[i], 0, 0);
        wgpuBufferDestroy(buffers[i]);
      }
    });
    trial.expect(trial.gpu.read(survivor, trial.count), valueOf);
  }
}

void writeMappedWord(WGPUBuffer buffer, uint64_t offset, uint32_t value) {
  void* range = wgpuBufferGetMappedRange(buffer, offset, kWord);
  check(range, "a mapped buffer has no range");
  std::memcpy(range, &value, kWord);
}

void getMappedRanges(Trial& trial) {
  constexpr uint64_t kStride = 2;  // In words, for the alignment of a range.
  while (trial.again()) {
    const Buffer buffer = trial.gpu.mappedAtCreation(trial.count * kStride * kWord);
    const auto order = trial.shuffled();
    trial.time([&] {
      for (const uint32_t i : order) writeMappedWord(buffer, i * kStride * kWord, valueOf(i));
      wgpuBufferUnmap(buffer);
    });
    const std::vector<uint32_t> words = trial.gpu.read(buffer, trial.count * kStride);
    for (uint32_t i = 0; i < trial.count; ++i) {
      check(words[i * kStride] == valueOf(i), "a mapped range is wrong");
    }
  }
}

// All the maps are asked for before any is delivered. The reads and unmaps come in another order.
void mapManyBuffers(Trial& trial) {
  const Gpu& gpu = trial.gpu;
  const std::vector<Buffer> buffers = createBuffers(trial, WGPUBufferUsage_MapRead);
  const auto onMapped = [](WGPUMapAsyncStatus, WGPUStringView, void* delivered, void*) {
    ++*static_cast<uint32_t*>(delivered);
  };
  for (uint32_t run = 0; trial.again(); ++run) {
    for (uint32_t i = 0; i < trial.count; ++i) writeWord(gpu, buffers[i], 0, valueOf(i) + run);
    const auto maps = trial.shuffled();
    const auto unmaps = trial.shuffled();
    std::vector<uint32_t> values(trial.count);
    trial.time([&] {
      uint32_t delivered = 0;
      for (const uint32_t i : maps) {
        wgpuBufferMapAsync(buffers[i], WGPUMapMode_Read, 0, kWord,
                           {nullptr, WGPUCallbackMode_AllowProcessEvents, onMapped, &delivered});
      }
      while (delivered < trial.count) gpu.processEvents();
      for (const uint32_t i : unmaps) {
        const void* range = wgpuBufferGetConstMappedRange(buffers[i], 0, kWord);
        check(range, "a map failed");
        std::memcpy(&values[i], range, kWord);
        wgpuBufferUnmap(buffers[i]);
      }
    });
    trial.expect(values, [&](uint32_t i) { return valueOf(i) + run; });
  }
}

// Buffers of up to 4 KiB are filled at creation, and later released so as to leave many holes.
void createMixedBuffers(Trial& trial) {
  while (trial.again()) {
    std::vector<Buffer> buffers(trial.count);
    const auto creations = trial.shuffled();
    trial.time([&] {
      for (const uint32_t i : creations) {
        buffers[i] = trial.gpu.mappedAtCreation(kWord << (i % 11));
        writeMappedWord(buffers[i], 0, valueOf(i));
        wgpuBufferUnmap(buffers[i]);
      }
    });
    trial.expect(trial.gpu.read(buffers, 1), valueOf);
    trial.timeRelease(buffers);
  }
}

const Growth cases[] = {
    {"overlapping-writes", [](Trial& t) { writeOneBuffer(t, t.shuffled(), 1); }},
    {"descending-writes", [](Trial& t) { writeOneBuffer(t, t.descending(), 16); }},
    {"shuffled-writes", [](Trial& t) { writeOneBuffer(t, t.shuffled(), 16); }},
    {"written-buffers", writeManyBuffers},
    {"destroyed-buffers", writeThenDestroy},
    {"mapped-ranges", getMappedRanges},
    {"pending-maps", mapManyBuffers},
    {"mixed-buffers", createMixedBuffers},
};

}  // namespace
}  // namespace bench
