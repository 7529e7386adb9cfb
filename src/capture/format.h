// The numbers of a capture file, which the library writes and the skua command reads.
// docs/capture.md describes the format. It is public, and a released version cannot change.

#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace skua::capture {

static_assert(std::endian::native == std::endian::little, "numbers are written as they lie");

inline constexpr uint32_t kFormatVersion = 1;

// As in PNG, a transfer that changes line ends or the high bit of a byte changes these bytes too.
inline constexpr std::string_view kSignature = "\x89SKUACAP\r\n\x1a\n";
inline constexpr size_t kFileHeaderSize = kSignature.size() + sizeof kFormatVersion;

// What comes before the records of a chunk.
struct ChunkHeader {
  uint64_t size;
  uint64_t checksum;
  // That of the two above, and of the header's place in the file. So a wrong size is never taken
  // for a file that is cut short, and a chunk that is missing or has moved is noticed.
  uint64_t ownChecksum;

  static ChunkHeader of(std::span<const std::string_view> parts, uint64_t offset);
  bool isSound(uint64_t offset) const;
};

enum class RecordType : uint8_t { Definition = 1, Call, Return, Event, Thread, End };

// The numbers that stand for handles. An object that no captured call has made is a stranger.
inline constexpr uint64_t kNullHandle = 0, kStranger = 1, kFirstObject = 2;

// What comes before each link of a chain. A struct that does not belong there is a bad link.
inline constexpr uint64_t kEndOfChain = 0, kBadLink = 1, kFirstLink = 2;

// What comes before the bytes of a string. The first two are the string views with no pointer.
inline constexpr uint64_t kNullString = 0, kNullEmptyString = 1, kEmptyString = 2;

// An array with more items is recorded by its count alone. No valid call has one.
inline constexpr uint64_t kMostItems = uint64_t{1} << 24;

}  // namespace skua::capture
