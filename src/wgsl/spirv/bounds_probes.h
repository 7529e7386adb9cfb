// The probes for operands whose result WGSL makes up: an index or a view that is out of bounds, and
// a divisor of zero. Each function emits a test, unless its fault is not looked for or cannot
// happen. Texels and subgroup matrices have their probes beside the code that accesses them.

#pragma once

#include "wgsl/spirv/context.h"

namespace skua::wgsl::spirv {

// `access` is an Index, and `parent` is the place of its operand 0, or null if that is a vector
// value.
std::optional<Suspicion> suspectIndex(Context& context, const Expr& access, const Place* parent,
                                      Value index, Range range);

// For a call of bufferView or bufferArrayView, with the arguments of Memory::view.
std::optional<Suspicion> suspectView(Context& context, const Expr& call, const Place* buffer,
                                     Value offset, Value size);

// For an integer division or remainder at `span`, where that fault is looked for.
std::optional<Suspicion> suspectDivisor(Context& context, Span span, Value dividend, Value divisor,
                                        Range divisorRange);

}  // namespace skua::wgsl::spirv
