// Which of a texture's subresources hold defined contents. The rest must read as zero, and are
// cleared when they are first needed. The queue-state lock guards it.

#pragma once

#include <cstdint>
#include <vector>

#include "resources/usage.h"

namespace skua {

class TextureContents {
 public:
  // Every subresource starts undefined.
  void reset(const Subresources& whole);

  bool isAllDefined() const { return undefinedCount_ == 0; }
  void set(const Subresources& range, bool defined);

  // Appends the undefined parts of `range`, each of one aspect and one mip level.
  void findUndefined(const Subresources& range, std::vector<Subresources>& parts) const;

  // Whether the image has left VK_IMAGE_LAYOUT_UNDEFINED for its resting layout.
  bool hasLayout = false;

 private:
  size_t indexOf(VkImageAspectFlags aspect, uint32_t level, uint32_t layer) const;

  Subresources whole_{};
  std::vector<bool> defined_;
  size_t undefinedCount_ = 0;
};

}  // namespace skua
