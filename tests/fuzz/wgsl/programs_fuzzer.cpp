// The bytes choose a well-typed program, which must compile to valid SPIR-V.

#include <cstdio>

#include "oracle.h"
#include "programs.h"

namespace skua::fuzz {
namespace {

// Errors of value must not be so common that the back end goes untested.
class Tally {
 public:
  ~Tally() { std::fprintf(stderr, "%zu of %zu programs were emitted\n", emitted_, programs_); }

  void add(bool wasEmitted) {
    emitted_ += wasEmitted ? 1 : 0;
    if (++programs_ > 500 && emitted_ < programs_ / 2) breach("", "most programs are refused");
  }

 private:
  size_t programs_ = 0;
  size_t emitted_ = 0;
};

}  // namespace
}  // namespace skua::fuzz

// AddressSanitizer keeps every distinct stack that allocates, and the generator's recursion has
// gigabytes of them.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "malloc_context_size=4";
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace skua::fuzz;
  static Tally tally;
  tally.add(checkProgram({data, size}).wasEmitted);
  return 0;
}
