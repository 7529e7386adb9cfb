// The gates, at which a capture sees every call. Each exported function is a generated gate, which
// tests one flag and then runs the function's *body*.
//
// The other files of this folder define the bodies under the exported names. They follow this file
// in one unit, where a macro turns each of those names into skua::bodies::<name>. So a function
// needs no line of its own to be captured, and its body, which has one caller, becomes part of its
// gate. The last part of the name stays, so __func__ and error messages do too.

#include <skua/skua.h>

#include "capture/capture.h"

// A capture must run the body between two steps of its own. If it called the body itself, that
// would have two callers and stay a function apart, which costs every call a jump. So it calls the
// gate `again`, with the bypass bit set in the handle `self`, which says to let the call through.
#define SKUA_GATE(self, shape, again, ...)                                 \
  if (skua::capture::isOn()) [[unlikely]] {                                \
    if (!skua::capture::takeBypassBit(self)) {                             \
      using Again = decltype(again);                                       \
      return skua::capture::record<skua::shape, true, Again>(__VA_ARGS__); \
    }                                                                      \
  }

#include "capi/gates.inc"
