// A folder of compiled pipelines, one to a file, that any number of threads and processes may
// share.
//
// A file appears whole or not at all, and carries a format version, its key and a checksum; one
// that fails those is as good as absent. No failure here is an error: it only costs a compile.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace skua {

class DiskCache {
 public:
  using Key = std::array<uint64_t, 2>;
  static Key hash(std::string_view bytes);

  // With an empty `directory` there is no cache.
  DiskCache(std::string directory, uint64_t maxBytes)
      : directory_(std::move(directory)), maxBytes_(maxBytes), unswept_(maxBytes) {}

  bool isEnabled() const { return !directory_.empty(); }

  // Empty if there is no sound entry.
  std::string load(const Key& key) const;
  void store(const Key& key, std::string_view bytes);

 private:
  std::string pathOf(const Key& key) const;
  void sweep() const;

  const std::string directory_;
  const uint64_t maxBytes_;
  std::atomic<uint64_t> unswept_;  // Bytes stored since the last sweep. The first store sweeps.
};

}  // namespace skua
