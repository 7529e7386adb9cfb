// The stored form of a compiled pipeline, in a file or with the program. It carries a format
// version, its key and a checksum, so that one which is damaged, or is another's, is as good as
// absent.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace skua {

using EntryKey = std::array<uint64_t, 2>;

EntryKey hashOf(std::string_view bytes);

std::string makeEntry(const EntryKey& key, std::string_view contents);

// Empty unless `entry` is sound and has this key.
std::string contentsOf(std::string entry, const EntryKey& key);

}  // namespace skua
