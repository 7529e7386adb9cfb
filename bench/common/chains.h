// The chains workload, as the WebGPU and bare Vulkan programs share it. A chain is a series of
// dispatches that each add one to the same counter, and no chain depends on another.

#pragma once

#include <cstdint>

namespace bench {

constexpr uint32_t kChains = 16;
constexpr uint32_t kChainLength = 64;
constexpr uint32_t kChainDispatches = kChains * kChainLength;
constexpr uint32_t kChainStride =
    256;  // Bytes between the counters when one buffer holds them all.

enum class Storage { OwnBuffers, Ranges };

}  // namespace bench
