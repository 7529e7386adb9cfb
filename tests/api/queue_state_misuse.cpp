// Compiles as it is, and with each MISUSE from 1 on it must not: what the queue-state lock guards
// cannot be reached without that lock.

#include "resources/buffer.h"
#include "resources/texture.h"

bool isInUse(skua::QueueBase& queue, skua::Buffer& buffer, skua::Texture& texture) {
  const skua::QueueStateLock lock(queue);
#if MISUSE == 1
  return buffer.mapping() != nullptr;
#elif MISUSE == 2
  return texture.contents(queue).hasLayout;
#else
  return buffer.mapping(lock) != nullptr || texture.contents(lock).hasLayout;
#endif
}
