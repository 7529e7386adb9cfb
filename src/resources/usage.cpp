#include "resources/usage.h"

namespace skua {

std::string usagesText(Usages usages) {
  static constexpr const char* kNames[] = {"a vertex, index or indirect buffer",
                                           "a uniform or sampled binding",
                                           "a read-only storage binding",
                                           "a read-only attachment",
                                           "the source of a copy",
                                           "a writable storage binding",
                                           "an attachment",
                                           "the destination of a copy",
                                           "a write-only storage texture"};
  std::string text;
  for (const uint32_t bit : SetBits(usages)) {
    text += text.empty() ? "" : " and ";
    text += kNames[bit];
  }
  return text;
}

}  // namespace skua
