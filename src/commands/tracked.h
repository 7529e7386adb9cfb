// The data that the parts of the Tracker share: the numbers by which commands name resources, and
// the record that an encoder keeps of each tracked resource.
//
// A resource is *tracked* when the encoder follows its uses one by one. Every texture and query set
// is. A buffer is from its first use on, except that a pass's use of a read-only buffer does not
// count (Buffer::isReadOnlyInPasses()). The records belong to the encoder and nothing is written to
// the resources, so encoders on different threads share nothing.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/check.h"
#include "device/handles.h"
#include "resources/usage.h"

namespace skua {

// A command names a resource by its position in one of the three lists of the recording's
// ResourceList. It cannot hold the Vulkan handle, which may be read only under a SnatchGuard.
enum class BufferNumber : uint32_t {};
enum class TextureNumber : uint32_t {};
enum class QuerySetNumber : uint32_t { None = UINT32_MAX };

// A bundle numbers its buffers from 0. In a pass that executes the bundle they start at `first`.
constexpr BufferNumber numberInPass(BufferNumber first, BufferNumber inBundle) {
  return BufferNumber{static_cast<uint32_t>(first) + static_cast<uint32_t>(inBundle)};
}

// A vector that takes only one kind of number as its index.
template <typename Number, typename Item>
class Numbered : private std::vector<Item> {
  using Base = std::vector<Item>;

 public:
  using Base::begin, Base::end, Base::data, Base::size;
  using Base::clear, Base::push_back, Base::resize, Base::shrink_to_fit;

  Item& operator[](Number number) { return data()[positionOf(number)]; }
  const Item& operator[](Number number) const { return data()[positionOf(number)]; }
  size_t bytes() const { return std::span(data(), size()).size_bytes(); }

 private:
  size_t positionOf(Number number) const {
    SKUA_CHECK(static_cast<size_t>(number) < size());
    return static_cast<size_t>(number);
  }
};

// The usage scopes of a recording are numbered from 1, in the order of the program's calls.
enum class ScopeNumber : uint32_t { None };

// UsageScope's record of a resource: its usages in the latest scope that has any.
struct ScopeRecord {
  ScopeNumber scope = ScopeNumber::None;
  Usages usages = 0;
};

// Scopes run in the order of their levels, which start at 0: see hazards.h.
using Level = uint32_t;

enum class HistoryNumber : uint32_t { None = UINT32_MAX };

// Hazards' record of a resource.
struct HazardRecord {
  HistoryNumber history = HistoryNumber::None;
  uint32_t lastAccess = 0;  // A hint: where its latest access was put in the list of them.
};

// ContentLog's record of a texture: two positions in the log's lists.
struct ContentRecord {
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t lastEvent = kNone;
  uint32_t discardedSet = kNone;
};

struct TrackedBuffer {
  Buffer* resource;
  ScopeRecord scope;
  HazardRecord hazards;
  bool isOverwritten = false;  // Its first use writes all of it, so submit need not zero it.
};

struct TrackedTexture {
  Texture* resource;
  ScopeRecord scope;
  HazardRecord hazards;
  ContentRecord contents;
};

struct TrackedQuerySet {
  QuerySet* resource;
  HazardRecord hazards;  // No two uses of a query set conflict, so it has no ScopeRecord.
};

class BindingArrays;

// The binding arrays of one bind group: see array_uses.h.
struct TrackedArrays {
  BindingArrays* resource;
  ScopeNumber scope = ScopeNumber::None;  // The latest that has them.
  uint32_t discardsSeen = 0;              // How many discards ArrayUses had listed by then.
};

struct TexturePart {
  TextureNumber texture;
  Subresources subresources;
};

struct TextureUse : TexturePart {
  Usage usage;
};

}  // namespace skua
