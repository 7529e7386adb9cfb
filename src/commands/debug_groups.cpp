#include "commands/debug_groups.h"

#include "base/format.h"

namespace skua {

std::vector<std::string_view> DebugGroups::names(size_t most) const {
  std::vector<std::string_view> names;
  for (const char* end = bytes_.end(); end != bytes_.begin() && names.size() < most;
       end = names.back().data()) {
    const size_t size = static_cast<uint8_t>(end[-1]);
    names.emplace_back(end - 1 - size, size);
  }
  return names;
}

std::string DebugGroups::text() const {
  const std::vector<std::string_view> all = names();
  const auto quoted = [&](size_t i) { return format("\"{}\"", all[i]); };
  return listText(all.size(), quoted, " in ");
}

}  // namespace skua
