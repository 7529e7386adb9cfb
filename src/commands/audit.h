// The *audit* of a complete recording, in builds with SKUA_CHECKS.
//
// The encoders take short cuts, each of which relies on the others: a pass's uses of read-only
// buffers are not tracked, a bind group or bundle is added to a scope once, a repeated dispatch
// reuses its scope, and the cache of References may miss. The audit takes none of them. It works
// out every use from the commands alone, and checks that
//  - each object that a command names is kept, and each resource that it reaches is listed;
//  - each use of a buffer in a pass is one that kBufferUsageRows declares, and none conflicts;
//  - a scope has a barrier if it has a hazard, and otherwise only for a reason that Hazards gives;
//  - the barriers cover the stages of every command, and the host if a mappable buffer is written;
//  - a bound texture is in its resting layout, and submit knows of every texture that is used;
//  - a buffer that submit will not zero is overwritten by its first use.

#pragma once

#include "commands/recording.h"

namespace skua {

// The recording's handles have been read under `guard`.
#if SKUA_CHECKS
void audit(const Recording& recording, const SnatchGuard& guard) noexcept;
#else
inline void audit(const Recording&, const SnatchGuard&) noexcept {}
#endif

}  // namespace skua
