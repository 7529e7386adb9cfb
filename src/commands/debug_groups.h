// The names of an encoder's open debug groups, which its errors give. Pushing one copies its name
// and, unless the groups are many or their names long, allocates nothing.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/small_vector.h"
#include "trace/escape.h"

namespace skua {

class DebugGroups {
 public:
  // A longer name is cut short.
  static constexpr size_t kMaxNameSize = UINT8_MAX;

  static std::string_view shortened(std::string_view name) {
    return name.size() <= kMaxNameSize ? name : trace::shortened(name, kMaxNameSize);
  }

  bool empty() const { return bytes_.empty(); }

  void push(std::string_view name) {
    name = shortened(name);
    bytes_.reserve(bytes_.size() + name.size() + 1);  // So that it is pushed whole or not at all.
    bytes_.append(name.data(), name.size());
    bytes_.push_back(static_cast<char>(name.size()));
  }

  void pop() { bytes_.resize(bytes_.size() - 1 - static_cast<uint8_t>(bytes_.back())); }

  size_t count() const { return names().size(); }

  // The innermost comes first: "leaves" in "trees" in "shadows".
  std::string text() const;
  std::vector<std::string_view> names(size_t most = SIZE_MAX) const;

 private:
  SmallVector<char, 96> bytes_;  // Each name, and after it one byte with its size.
};

}  // namespace skua
