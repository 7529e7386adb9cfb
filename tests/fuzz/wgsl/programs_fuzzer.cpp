// The bytes choose a well-typed program, which must compile to valid SPIR-V.

#include <cstdio>

#include "generator/generator.h"
#include "oracle.h"

namespace skua::fuzz {
namespace {

// The generator does not evaluate constants and overrides, so it cannot avoid these errors.
constexpr std::string_view kErrorsOfValue[] = {
    "cannot hold",
    "division by zero",
    "this constant is",
    "cannot shift by",
    "is out of bounds",
    "is negative",
    "an array's length must be positive",
    "bytes; the limit is 4294967295",  // An override-sized array.
    "is above the high bound",
    "both edges are",
    "do not fit in 32",
    "the exponent is",
    "the invocation is",
    "the delta is",
    "the mask is",
};

bool isErrorOfValue(std::string_view report) {
  const std::string_view headline = report.substr(0, report.find('\n'));
  return std::any_of(std::begin(kErrorsOfValue), std::end(kErrorsOfValue),
                     [&](std::string_view part) { return headline.find(part) != headline.npos; });
}

// Those errors must not be so common that the back end goes untested.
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
  const std::string source = Generator({data, size}).module();
  const size_t emitted = checkCompiler(source, {}, [&](std::string_view report) {
    if (!isErrorOfValue(report)) breach(source, report);
  });
  tally.add(emitted > 0);
  return 0;
}
