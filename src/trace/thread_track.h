// What the trace knows of the calling thread. For this folder's own use.

#pragma once

#include <cstdint>

namespace skua::trace {

// The thread's track, for an event that is about to be written there. The API calls that the thread
// is in then get events too, however short they are.
uint32_t useThreadTrack() noexcept;

// Has the buffer written when the API call that the thread is in ends, or now if it is in none. So
// one call writes to the file once, whatever happens inside it.
void flushAfterCall() noexcept;

}  // namespace skua::trace
