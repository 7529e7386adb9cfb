#include "capture/format.h"

#include <cstddef>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/compiler.h"

namespace skua::capture {
namespace {

SKUA_NOINLINE uint64_t checksumOf(std::span<const std::string_view> parts, uint64_t seed) {
  XXH64_state_t state;
  XXH64_reset(&state, seed);
  for (const std::string_view part : parts) XXH64_update(&state, part.data(), part.size());
  return XXH64_digest(&state);
}

uint64_t ownChecksumOf(const ChunkHeader& header, uint64_t offset) {
  const std::string_view bytes(reinterpret_cast<const char*>(&header),
                               offsetof(ChunkHeader, ownChecksum));
  return checksumOf({&bytes, 1}, offset);
}

}  // namespace

ChunkHeader ChunkHeader::of(std::span<const std::string_view> parts, uint64_t offset) {
  ChunkHeader header{.checksum = checksumOf(parts, 0)};
  for (const std::string_view part : parts) header.size += part.size();
  header.ownChecksum = ownChecksumOf(header, offset);
  return header;
}

bool ChunkHeader::isSound(uint64_t offset) const {
  return ownChecksum == ownChecksumOf(*this, offset);
}

}  // namespace skua::capture
