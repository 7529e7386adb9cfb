// Memory may run out at any allocation. The compiler then throws std::bad_alloc and leaks nothing.
// This is a program of its own, because it replaces operator new.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <new>
#include <sstream>

#include "small_stack.h"

namespace {

long liveBlocks = 0;
long allocationsLeft = -1;  // They fail from when this is 0; it is negative if none is to fail.
bool hasFailed = false;

void* allocate(size_t size) noexcept {
  if (allocationsLeft == 0) {
    hasFailed = true;
    return nullptr;
  }
  if (allocationsLeft > 0) --allocationsLeft;
  ++liveBlocks;
  return std::malloc(size);
}

}  // namespace

[[gnu::noinline]] void* operator new(size_t size) {
  if (void* block = allocate(size)) return block;
  throw std::bad_alloc();
}
void* operator new(size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (block) --liveBlocks;
  std::free(block);
}
[[gnu::noinline]] void operator delete(void* block, size_t) noexcept { operator delete(block); }

namespace skua::wgsl::test {
namespace {

// Lets 0, 1, 2 and so on allocations succeed, until the source gets through. Returns its error.
std::string sweep(const std::string& source, const Options& options = {}) {
  const std::string expected = errorInPipeline(source, options);
  for (long allowed = 0;; ++allowed) {
    const long before = liveBlocks;
    allocationsLeft = allowed;
    hasFailed = false;
    bool isAsExpected = false;
    try {
      isAsExpected = errorInPipeline(source, options) == expected;
    } catch (const std::bad_alloc&) {
      isAsExpected = hasFailed;
    }
    allocationsLeft = -1;
    const long leaked = liveBlocks - before;
    EXPECT_TRUE(isAsExpected) << "after " << allowed << " allocations for " << source;
    EXPECT_EQ(leaked, 0) << "after " << allowed << " allocations for " << source;
    if (!hasFailed) {
      EXPECT_GT(allowed, 0);
      return expected;
    }
  }
}

// It must be first: the table of predeclared names is made once, by the first compilation.
TEST(OutOfMemory, TheFirstCompilationCanBeRetried) {
  for (long allowed = 0; allowed == 0 || hasFailed; ++allowed) {
    allocationsLeft = allowed;
    hasFailed = false;
    try {
      compile("const a = vec2f(1);");
    } catch (const std::bad_alloc&) {
    }
    allocationsLeft = -1;
  }
  EXPECT_EQ(errorInPipeline("const a = vec2f(1);"), "");
}

TEST(OutOfMemory, AtEachAllocationForEachSeedOfTheFuzzer) {
  size_t emitted = 0;
  for (const auto& file : std::filesystem::directory_iterator(SKUA_WGSL_SEEDS)) {
    std::stringstream source;
    source << std::ifstream(file.path()).rdbuf();
    const std::string error = sweep(source.str());
    EXPECT_EQ(error, "") << file.path();
    emitted += error.empty() ? 1 : 0;
  }
  EXPECT_GE(emitted, 10U);
}

TEST(OutOfMemory, WhileReportingAnError) {
  const std::string main = "@compute @workgroup_size(1) fn main";
  for (const std::string& source : {
           std::string("const a = 1 +;"),
           std::string("const a = b; const b = a;"),
           std::string("const a = absolute(1) + sine(2);"),
           main + "(@builtin(local_invocation_index) i: u32) { if i > 0 { storageBarrier(); } }",
           "override o = 0;" + main + "() { _ = 1 / o; }",
           "fn f0() {}" + repeat(30, "fn f{0}() {{ f{1}(); f{1}(); }}") + main + "() { f30(); }",
       }) {
    EXPECT_NE(sweep(source), "");
  }
  EXPECT_EQ(sweep("const a = 1 | 2 % 3;", {.lenient = true}), "");
}

}  // namespace
}  // namespace skua::wgsl::test
