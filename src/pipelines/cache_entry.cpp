#include "pipelines/cache_entry.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace skua {
namespace {

struct EntryHeader {
  std::array<char, 8> format = {'S', 'k', 'u', 'a', 'P', 'L', '0', '1'};
  EntryKey key = {};
  EntryKey checksum = {};
};

std::string headerFor(const EntryKey& key, std::string_view contents) {
  const EntryHeader header = {.key = key, .checksum = hashOf(contents)};
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

}  // namespace

EntryKey hashOf(std::string_view bytes) {
  const XXH128_hash_t value = XXH3_128bits(bytes.data(), bytes.size());
  return {value.high64, value.low64};
}

std::string makeEntry(const EntryKey& key, std::string_view contents) {
  return headerFor(key, contents).append(contents);
}

std::string contentsOf(std::string entry, const EntryKey& key) {
  const std::string header = entry.substr(0, sizeof(EntryHeader));
  entry.erase(0, header.size());
  return header == headerFor(key, entry) ? std::move(entry) : std::string();
}

}  // namespace skua
