// A folder of compiled pipelines, one to a file, that any number of threads and processes may
// share.
//
// A file appears whole or not at all. No failure here is an error: it only costs a compile.

#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "pipelines/cache_entry.h"

namespace skua {

class DiskCache {
 public:
  // With an empty `directory` there is no cache.
  DiskCache(std::string directory, uint64_t maxBytes)
      : directory_(std::move(directory)), maxBytes_(maxBytes), unswept_(maxBytes) {}

  bool isEnabled() const { return !directory_.empty(); }

  // Empty if there is no sound entry.
  std::string load(const EntryKey& key) const;
  void store(const EntryKey& key, std::string_view bytes);

 private:
  std::string pathOf(const EntryKey& key) const;
  void sweep() const;

  const std::string directory_;
  const uint64_t maxBytes_;
  std::atomic<uint64_t> unswept_;  // Bytes stored since the last sweep. The first store sweeps.
};

}  // namespace skua
