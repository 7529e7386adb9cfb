#include "sync/future_index.h"

#include <algorithm>
#include <bit>

namespace skua {
namespace {

// The buckets shrink when there are many of them, and far more than futures.
constexpr size_t kFewestBuckets = 16;
constexpr size_t kManyBuckets = 4096;
constexpr size_t kMostBucketsPerFuture = 16;
// A resize visits every future, which takes far more memory than these buckets do.
constexpr size_t kBucketsPerFutureAfterResize = 4;

}  // namespace

FutureIndex::~FutureIndex() {
  while (Future* future = byAge_.popFront()) {
    future->release();
  }
}

Future& FutureIndex::add(Ref<Future>&& future, uint64_t id) {
  if (count_ == buckets_.size() ||
      buckets_.size() > std::max(kManyBuckets, count_ * kMostBucketsPerFuture)) [[unlikely]] {
    resize(std::max(kFewestBuckets, std::bit_ceil(kBucketsPerFutureAfterResize * count_)));
  }
  Future& added = *future.detach();
  added.id_ = id;
  link(added);
  byAge_.pushBack(added);
  ++count_;
  return added;
}

Ref<Future> FutureIndex::remove(Future& future) noexcept {
  Future** place = &buckets_[bucketOf(future.id_)];
  while (*place != &future) {
    place = &(*place)->nextInBucket_;
  }
  *place = future.nextInBucket_;
  future.ListNode<FutureIndex>::unlink();
  --count_;
  return Ref<Future>::adopt(&future);
}

Future* FutureIndex::find(uint64_t id) const {
  Future* future = count_ == 0 ? nullptr : buckets_[bucketOf(id)];
  while (future && future->id_ != id) {
    future = future->nextInBucket_;
  }
  return future;
}

// Fibonacci hashing, which also spreads the ids of a program that keeps every nth future.
size_t FutureIndex::bucketOf(uint64_t id) const {
  return id * 0x9E3779B97F4A7C15 >> (64 - std::countr_zero(buckets_.size()));
}

void FutureIndex::link(Future& future) noexcept {
  future.nextInBucket_ = std::exchange(buckets_[bucketOf(future.id_)], &future);
}

void FutureIndex::resize(size_t bucketCount) {
  buckets_ = std::vector<Future*>(bucketCount);
  for (Future* future = oldest(); future; future = after(*future)) {
    link(*future);
  }
}

}  // namespace skua
