// A webgpu.h library that does no work, and aborts if it is given what the standard forbids: a
// handle that is released or of the wrong type, or a pointer to less than its count says. It reads
// every byte that it is given and frees each mapping at once, so AddressSanitizer sees the rest.

#pragma once

#include "replay/library.h"

namespace skua::fuzz {

replay::Library strictLibrary(replay::Dialect dialect);

// Aborts unless every object has been released, and every callback called.
void requireAllReleased();

}  // namespace skua::fuzz
