// Warnings about a condition that lasts, which must not fill the application's log.

#include <optional>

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
  const std::string first = LOG_PLUGIN "/first";  // A file is in the way.
  const std::string second = LOG_PLUGIN "/second";
  const std::string log = logOf([&] {
    for (const std::string& folder : {first, first, second}) {
      WGPUSkuaPipelineCacheOptions options = WGPU_SKUA_PIPELINE_CACHE_OPTIONS_INIT;
      options.directory = view(folder);
      const Gpu gpu({.chain = &options.chain});
      gpu.computePipeline("@compute @workgroup_size(1) fn main() {}");
      gpu.computePipeline(kIncrement);
    }
  });
  EXPECT_EQ(occurrences(log, "pipeline cache in " + first + ": Not a directory"), 1U) << log;
  EXPECT_EQ(occurrences(log, "pipeline cache in " + second), 1U) << log;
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

#ifdef __GLIBC__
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
#endif

TEST(Log, TheCallbackOfAnUnloadedPluginIsNotInherited) {
  std::optional<Plugin> plugin(LOG_PLUGIN);
  int count = 0;
  wgpuSkuaSetLogCallback(reinterpret_cast<WGPUSkuaLogCallback>(plugin->find("countLine")), &count,
                         nullptr);
  const auto logALine = [] {
    const Instance instance = createInstance();
    wgpuBufferGetSize(nullptr);
  };
  logALine();
  EXPECT_EQ(count, 1);
  plugin.reset();
  EXPECT_TRUE(hasError(logOf(logALine), "the handle is null"));
}

}  // namespace
}  // namespace skua::test
