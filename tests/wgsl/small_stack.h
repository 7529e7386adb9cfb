// Writing large programs, and taking them through the whole compiler on the stack that it promises
// to fit.

#pragma once

#include <gtest/gtest.h>
#include <pthread.h>

#include <string>

#include "base/format.h"
#include "wgsl/spirv/spirv.h"
#include "wgsl/wgsl.h"

namespace skua::wgsl::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kIsSanitized = true;
#elif defined(__has_feature)
inline constexpr bool kIsSanitized =
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#else
inline constexpr bool kIsSanitized = false;
#endif

// Sanitizers make every frame several times larger, and so does a build without optimisation.
#ifdef __OPTIMIZE__
inline constexpr size_t kStackSize = kIsSanitized ? size_t{4} << 20 : size_t{256} << 10;
#else
inline constexpr size_t kStackSize = kIsSanitized ? size_t{4} << 20 : size_t{1} << 20;
#endif

// `count` copies of a pattern in which {0} is the copy's number, from 1, and {1} the one before.
inline std::string repeat(uint32_t count, FormatString<uint32_t, uint32_t> pattern) {
  std::string text;
  for (uint32_t i = 1; i <= count; ++i) text += skua::format(pattern, i, i - 1);
  return text;
}

// Compiles `source`, and specialises and emits its first entry point. Returns the error, if any.
inline std::string errorInPipeline(std::string_view source, const Options& options = {},
                                   const spirv::Options& backEnd = {}) {
  const auto module = compile(source, options);
  if (!module->valid()) return module->diagnostics.back().text;
  if (module->entryPoints.empty()) return {};
  const Shader shader = specialize(*module, module->entryPoints[0]);
  return shader.error.empty() ? spirv::emit(shader, backEnd).error : shader.error;
}

inline std::string errorOnSmallStack(std::string_view source, const Options& options = {},
                                     const spirv::Options& backEnd = {}) {
  struct Job {
    std::string_view source;
    const Options& options;
    const spirv::Options& backEnd;
    std::string error;
  } job = {source, options, backEnd, {}};
  const auto run = [](void* argument) -> void* {
    Job& job = *static_cast<Job*>(argument);
    job.error = errorInPipeline(job.source, job.options, job.backEnd);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread = {};
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  EXPECT_EQ(pthread_create(&thread, &attributes, run, &job), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return job.error;
}

}  // namespace skua::wgsl::test
