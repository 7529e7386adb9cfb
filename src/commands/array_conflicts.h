// The two rules that compare bindings with each other, for the elements of binding arrays: usage
// scope validation (WebGPU, "Synchronization"), and that no two writable bindings alias (WebGPU,
// "Bind Groups").

#pragma once

#include "resources/binding_arrays.h"

namespace skua {

// Finds a resource for which the arrays of two groups break each rule, or with `a` given twice, for
// which one group's do. At least one of the two has a writable array. Only the first call for a
// pair looks at the elements.
BindingArrays::Comparison compareArrays(const BindingArrays& a, const BindingArrays& b);

// Whether two writable parts among these overlap, and are visible to the same stage. All are of one
// resource.
bool haveAlias(std::span<const BoundPart> some, std::span<const BoundPart> others);

}  // namespace skua
