// The futures of a table, by id and in the order of their ids. It has a reference to each.
//
// The links of its hash chains and of its list are in the futures themselves, so that starting and
// delivering a future allocates nothing here.

#pragma once

#include <vector>

#include "sync/future.h"

namespace skua {

class FutureIndex {
 public:
  FutureIndex() = default;
  FutureIndex(const FutureIndex&) = delete;
  FutureIndex& operator=(const FutureIndex&) = delete;
  ~FutureIndex();

  // Gives the future `id`, which is higher than any here, and takes the reference. If this throws,
  // nothing has changed.
  Future& add(Ref<Future>&& future, uint64_t id);
  // Hands the reference back.
  Ref<Future> remove(Future& future) noexcept;

  // Each of these returns null if there is no such future.
  Future* find(uint64_t id) const;
  Future* oldest() const { return byAge_.front(); }
  Future* after(const Future& future) const { return byAge_.after(future); }

 private:
  size_t bucketOf(uint64_t id) const;
  void link(Future& future) noexcept;
  void resize(size_t bucketCount);

  std::vector<Future*> buckets_;  // Their number is a power of two.
  IntrusiveList<Future, FutureIndex> byAge_;
  size_t count_ = 0;
};

}  // namespace skua
