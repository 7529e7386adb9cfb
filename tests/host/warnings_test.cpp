// Warnings about a condition that lasts, which must not fill the application's log.

#include <dlfcn.h>

#include "api/observe.h"
#include "base/log.h"

namespace skua::test {
namespace {

size_t occurrences(const std::string& log, std::string_view part) {
  size_t count = 0;
  for (size_t at = log.find(part); at != std::string::npos; at = log.find(part, at + 1)) ++count;
  return count;
}

TEST(Warnings, AnUnwritableCacheIsOneForEachFolder) {
  const std::string log = logOf([] {
    for (const char* folder : {"/dev/null/first", "/dev/null/first", "/dev/null/second"}) {
      WGPUSkuaPipelineCacheOptions options = WGPU_SKUA_PIPELINE_CACHE_OPTIONS_INIT;
      options.directory = view(folder);
      const Gpu gpu({.chain = &options.chain});
      gpu.computePipeline("@compute @workgroup_size(1) fn main() {}");
      gpu.computePipeline(kIncrement);
    }
  });
  EXPECT_EQ(occurrences(log, "pipeline cache in /dev/null/first: Not a directory"), 1U) << log;
  EXPECT_EQ(occurrences(log, "pipeline cache in /dev/null/second"), 1U) << log;
}

TEST(Warnings, ANewOneComesHoweverManyCameBefore) {
  const std::string log = logOf([] {
    for (int i = 0; i < 2000; ++i) warnOnce("condition {}", i / 2);
  });
  EXPECT_EQ(occurrences(log, "condition "), 1000U);
}

TEST(Warnings, BadCallbackModesAreOne) {
  const Instance instance = createInstance();
  const std::string log = logOf([&] {
    for (const uint32_t mode : {0, 0, 77, 78}) {
      Outcome outcome;
      const WGPUFuture future =
          wgpuInstanceSkuaCreateUserFuture(instance, outcome(static_cast<WGPUCallbackMode>(mode)));
      wgpuInstanceSkuaCompleteUserFuture(instance, future);
    }
  });
  EXPECT_EQ(occurrences(log, "no WGPUCallbackMode"), 1U) << log;
}

TEST(Log, TheProgramsCallbackSurvivesAChangeOfItsName) {
  int count = 0;
  wgpuSkuaSetLogCallback(
      [](WGPUSkuaLogLevel, WGPUStringView, void* lines, void*) { ++*static_cast<int*>(lines); },
      &count, nullptr);
  const char first = std::exchange(program_invocation_name[0], '?');
  const Instance instance = createInstance();
  program_invocation_name[0] = first;
  wgpuBufferGetSize(nullptr);
  wgpuSkuaSetLogCallback(nullptr, nullptr, nullptr);
  EXPECT_EQ(count, 1);
}

TEST(Log, TheCallbackOfAnUnloadedPluginIsNotInherited) {
  void* plugin = dlopen(LOG_PLUGIN, RTLD_NOW);
  ASSERT_TRUE(plugin) << dlerror();
  int count = 0;
  wgpuSkuaSetLogCallback(reinterpret_cast<WGPUSkuaLogCallback>(dlsym(plugin, "countLine")), &count,
                         nullptr);
  const auto logALine = [] {
    const Instance instance = createInstance();
    wgpuBufferGetSize(nullptr);
  };
  logALine();
  EXPECT_EQ(count, 1);
  dlclose(plugin);
  EXPECT_TRUE(hasError(logOf(logALine), "the handle is null"));
}

}  // namespace
}  // namespace skua::test
