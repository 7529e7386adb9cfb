// The *audit* of a complete recording, in builds with SKUA_CHECKS.
//
// The encoders take short cuts, each of which relies on the others: a pass's uses of read-only
// buffers are not tracked, a bind group or bundle is added to a scope once, a repeated dispatch
// reuses its scope, histories join their spans, and the cache of References may miss. The audit
// takes none of them. It works out every use from the commands alone, and checks that
//  - each object that a command names is kept, and each resource that it reaches is listed;
//  - each use of a buffer in a pass is one that kBufferUsageRows declares, and none conflicts;
//  - scopes that have a hazard run in the program's order, at different levels, and each level is
//    there for a reason that Hazards gives;
//  - only a render pass's attachments have a hazard with its `shaderLevel` or a higher level;
//  - the footprint, if there is one, has every access;
//  - the barriers cover the stages of every command, and the host if a mappable buffer is written;
//  - a bound texture is in its resting layout, and submit knows of every texture that is used;
//  - a buffer that submit will not zero is overwritten by its first use.
// It takes each element of a binding array as a single binding, and also checks that the roster and
// the summary of the arrays have the element.

#pragma once

#include "commands/recording.h"

namespace skua {

#if SKUA_CHECKS
// The recording's handles have been read under `guard`.
void audit(const Recording& recording, const SnatchGuard& guard) noexcept;
// Checks that a sorted window has the recorded scopes, and the same things bound for each.
void auditSorting(CommandList::Reader recorded, CommandList::Reader sorted) noexcept;
#else
inline void audit(const Recording&, const SnatchGuard&) noexcept {}
inline void auditSorting(CommandList::Reader, CommandList::Reader) noexcept {}
#endif

}  // namespace skua
