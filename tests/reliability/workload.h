// A short program that uses every kind of object, every kind of future and the library's own
// kernels. It goes on whatever fails, as a careless program would, and allocates nothing itself.

#pragma once

#include "reliability/witness.h"

namespace skua::test {

// An instance, its adapter and a device with all of that's features. Any of them may be null.
struct Connection {
  // `chain` is for the device's descriptor.
  explicit Connection(Witness& witness, WGPUChainedStruct* chain = nullptr);

  Instance instance;
  Adapter adapter;
  Device device;
  Queue queue;
};

// Returns whether every result was read back, and is right. Pipelines differ with the `variant`.
bool runWorkload(Witness& witness, const Connection& connection, uint32_t variant = 0);

}  // namespace skua::test
