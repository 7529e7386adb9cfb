// Which texture has access to each shared texture memory, in the whole process.
//
// Dawn's programs may destroy such a texture, or its device, and end the access afterwards. By then
// the core could not hand the image over. So the layer has it do that just before the destroy, and
// the access has then *ended early*.

#pragma once

#include <dawn/webgpu.h>

namespace skua::compat {

class Accesses {
 public:
  enum class Found : uint8_t { None, Ongoing, EndedEarly };

  // `memory` is a tag. This returns false if it has an access already, and may throw
  // std::bad_alloc.
  static bool add(uint64_t memory, WGPUDevice device, WGPUTexture texture);
  // Forgets the memory's access, if that is by `texture` or `texture` is null.
  static Found remove(uint64_t memory, WGPUTexture texture);

  // For a texture, or for all those of a device. The handle may be null.
  static void endEarly(const void* textureOrDevice);
};

}  // namespace skua::compat
