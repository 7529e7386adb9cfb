// The SPIR-V types of host-shareable data, which carry WGSL's offsets and strides as decorations.

#pragma once

#include <vector>

#include "wgsl/spirv/code.h"

namespace skua::wgsl::spirv {

class Layouts {
 public:
  struct Facts {
    bool hasPadding = false;
    bool hasF16 = false;
    bool hasVec3 = false;
    // Whether Vulkan's extended alignment rules, the default for uniform buffers, allow it.
    bool isStd140 = true;
  };

  struct Field {
    Id id;             // Its laid-out type.
    const Type* type;  // Null if it has no WGSL type.
    uint32_t offset;
  };

  Layouts(Code& code, const Program& program) : code_(code), entries_(program.typeCount) {}

  Facts factsOf(const Type* type);

  // The laid-out type. For a scalar, vector or matrix that is also the type of its values.
  Id typeOf(const Type* type);

  // A count of 0 makes it runtime-sized.
  Id arrayOf(Id element, uint32_t count, uint32_t stride);
  // A structure that can be the type of a buffer variable.
  Id blockOf(std::span<const Field> fields);

 private:
  struct Entry {
    Id id = 0;
    bool hasFacts = false;
    Facts facts;
  };

  Facts factsOfStruct(const Type& type);
  Id structOf(std::span<const Field> fields);

  Code& code_;
  std::vector<Entry> entries_;  // By Type::id.
};

}  // namespace skua::wgsl::spirv
