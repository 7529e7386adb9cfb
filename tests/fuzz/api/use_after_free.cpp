// Uses memory that the library has freed, and would keep for later. AddressSanitizer must see that
// in the fuzzers' build, or the API fuzzer would pass over the same fault in the library.
//
// usage: use_after_free object|recording

#include "commands/recording.h"
#include "support/gpu.h"

int main(int argc, char** argv) {
  using namespace skua;
  const test::Gpu gpu;
  if (argc == 2 && std::string_view(argv[1]) == "recording") {
    Activities activities = 0;
    for (int i = 0; i < 2; ++i) {
      Recording::Pointer held = Recording::take(*fromApi(gpu.device.get()));
      const volatile Activities* field = &held->activities;
      held.reset();
      activities |= *field;  // NOLINT(clang-analyzer-cplusplus.NewDelete)
    }
    return static_cast<int>(activities);
  }
  WGPUBuffer buffer = gpu.createBuffer(4);
  return *reinterpret_cast<const volatile char*>(buffer);  // A call would stop at UBSan's check.
}
