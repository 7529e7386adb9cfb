#include "base/spelling.h"

#include <atomic>

namespace skua {
namespace {

std::atomic<const Spelling*> spellings{nullptr};

}  // namespace

void setSpellings(const Spelling* table) noexcept { spellings = table; }

std::string_view spelled(std::string_view name) noexcept { return spelled({}, name); }

std::string_view spelled(std::string_view type, std::string_view name) noexcept {
  for (const Spelling* row = spellings; row && !row->name.empty(); ++row) {
    if (row->name == name && row->type == type) {
      return row->text;
    }
  }
  return name;
}

}  // namespace skua
