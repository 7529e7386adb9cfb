// A short program that uses every way of sharing. Like the workload, it goes on whatever fails and
// allocates nothing itself.

#pragma once

#include "reliability/workload.h"

namespace skua::test {

// Returns whether the result is right.
bool share(Witness& witness, const Connection& connection);

}  // namespace skua::test
