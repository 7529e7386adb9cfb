// What is in the SPIR-V that the driver is given.

#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <functional>
#include <mutex>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <vector>

#include "support/driver.h"

namespace skua::test {

// Collects the instructions of every shader module that is made while it exists.
class ShaderSpy {
 public:
  using Filter = std::function<bool(std::span<const uint32_t> operands)>;

  ShaderSpy() { clear(); }

  static void clear() {
    const std::lock_guard lock(mutex_);
    words_.clear();
  }

  size_t count(spv::Op op, const Filter& filter = nullptr) const {
    const std::lock_guard lock(mutex_);
    size_t found = 0;
    for (std::span<const uint32_t> left = words_; !left.empty();) {
      const uint32_t size = left[0] >> spv::WordCountShift;
      if ((left[0] & spv::OpCodeMask) == op && (!filter || filter(left.subspan(1, size - 1)))) {
        ++found;
      }
      left = left.subspan(size);
    }
    return found;
  }
  size_t count(GLSLstd450 instruction) const {
    return count(spv::OpExtInst, [&](auto operands) { return operands[3] == instruction; });
  }
  size_t count(spv::Capability capability) const {
    return count(spv::OpCapability, [&](auto operands) { return operands[0] == capability; });
  }

 private:
  static VkResult note(VkDevice device, const VkShaderModuleCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkShaderModule* module) {
    constexpr size_t kHeaderWords = 5;
    const std::lock_guard lock(mutex_);
    words_.insert(words_.end(), info->pCode + kHeaderWords, info->pCode + info->codeSize / 4);
    return DRIVER_ENTRY(vkCreateShaderModule)(device, info, allocator, module);
  }

  static inline std::mutex mutex_;
  static inline std::vector<uint32_t> words_;
  const Replacement replacement_{"vkCreateShaderModule", note};
};

}  // namespace skua::test
