#include "commands/primary_pool.h"

#include <algorithm>
#include <bit>
#include <deque>

#include "device/device.h"

namespace skua {
namespace {

// Some drivers keep many times this for the commands of a pool, until it is reset.
constexpr uint64_t kManyCommandBytes = 16 << 10;

// The first class of pools is for fewer bytes than those, and each other for four times as many as
// the class before.
constexpr size_t kPoolClassCount = 7;

struct SparePrimaryPools final : DevicePart {
  static constexpr Kind kKind = CommandPools;
  explicit SparePrimaryPools(Device& device) {
    while (stacks.size() < kPoolClassCount) {
      stacks.emplace_back(device.spares(), SpareKind::Commands);
    }
  }

  SpareStack& stackFor(uint64_t commandBytes) {
    const size_t sizeClass = (std::bit_width(commandBytes / kManyCommandBytes) + 1) / 2;
    return stacks[std::min(sizeClass, kPoolClassCount - 1)];
  }

  std::deque<SpareStack> stacks;
};

}  // namespace

PrimaryPool::Pointer PrimaryPool::take(Device& device, uint64_t commandBytes) {
  SpareStack& stack = device.part<SparePrimaryPools>().stackFor(commandBytes);
  std::unique_ptr<PrimaryPool> spare = stack.take<PrimaryPool>();
  return Pointer(spare ? spare.release() : new PrimaryPool(device.vulkan(), stack));
}

void PrimaryPool::Recycle::operator()(PrimaryPool* pool) const noexcept {
  const uint64_t bytes = std::exchange(pool->translatedBytes, 0);
  if (bytes >= kManyCommandBytes) {
    pool->reset();
  }
  pool->peakBytes_ = std::max(pool->peakBytes_, bytes);
  pool->home_.give(std::unique_ptr<Spare>(pool), estimatedBytes(pool->peakBytes_));
}

}  // namespace skua
