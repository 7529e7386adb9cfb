// A device that looks for every fault, and ways to run WGSL in each stage on it.

#pragma once

#include <gmock/gmock.h>

#include <array>
#include <functional>
#include <mutex>
#include <span>

#include "support/gpu.h"

namespace skua::test {

using Numbers = std::vector<double>;
using testing::ElementsAre;
using testing::HasSubstr;

// A copy of a WGPUSkuaShaderReport.
struct Report {
  WGPUSkuaShaderReportType type;
  WGPUSkuaShaderFault fault;
  uint64_t count;
  std::string message, moduleLabel, pipelineLabel, passLabel;
  std::vector<std::string> debugGroups;
  WGPUShaderStage stage;
  std::array<uint32_t, 3> invocation;
  uint64_t line, column, offset, length, otherLine;
  Numbers values;
};

std::ostream& operator<<(std::ostream& out, const Report& report);

// Collects the reports of the devices that are made with `options`, and the process's log.
class Listener {
 public:
  explicit Listener(WGPUSkuaShaderFault faults);
  ~Listener();

  // Each gives what has come since its last call.
  std::vector<Report> takeReports();
  std::vector<std::string> takeLog();

  WGPUSkuaShaderReportOptions options = WGPU_SKUA_SHADER_REPORT_OPTIONS_INIT;
  std::function<void()> onReport;

 private:
  std::mutex mutex_;
  std::vector<Report> reports_;
  std::vector<std::string> log_;
};

inline constexpr WGPUSkuaShaderFault kAllFaults =
    WGPUSkuaShaderFault_Bounds | WGPUSkuaShaderFault_Division | WGPUSkuaShaderFault_Nan |
    WGPUSkuaShaderFault_Race;

// The number of the line that has `marker`, or 0.
uint64_t lineOf(std::string_view source, std::string_view marker = "// here");

class Probed : public Listener, public Gpu {
 public:
  explicit Probed(WGPUSkuaShaderFault faults = kAllFaults, uint32_t maxPrintCount = 0);

  struct Outcome {
    std::string source;
    Words results;
    std::vector<Report> reports;
  };

  // Runs the body of `fn f(n: u32) -> u32` in one stage, for each n from 0 to 3, and gives what it
  // returns. `data` is a storage array of 10, 11 and 12. `bindings` start at @binding(1) of group
  // 0.
  Outcome run(WGPUShaderStage stage, const std::string& declarations, const std::string& body,
              const std::vector<Binding>& bindings = {});
  // Dispatches a shader whose one binding is `out`, a storage array of `count` words.
  Outcome runKernel(const std::string& source, uint32_t workgroups = 1, uint32_t count = 64);
};

// One device serves all the tests of a suite. So no two of them may have the same source, since a
// place is reported once.
class ProbeTest : public testing::Test {
 protected:
  static void SetUpTestSuite() { gpu = new Probed; }
  static void TearDownTestSuite() { delete gpu; }

  static inline Probed* gpu = nullptr;
};

class StageTest : public ProbeTest, public testing::WithParamInterface<WGPUShaderStage> {
 protected:
  static Probed::Outcome run(const std::string& declarations, const std::string& body,
                             const std::vector<Binding>& bindings = {}) {
    return gpu->run(GetParam(), declarations, body, bindings);
  }
  // What a report gives as the invocation in which `run` passes `n`.
  static std::array<uint32_t, 3> invocationOf(uint32_t n) { return {n, 0, 0}; }
};

std::string nameOfStage(const testing::TestParamInfo<WGPUShaderStage>& test);

#define IN_EVERY_STAGE(Suite)                                                                     \
  INSTANTIATE_TEST_SUITE_P(                                                                       \
      Stages, Suite,                                                                              \
      testing::Values(WGPUShaderStage_Vertex, WGPUShaderStage_Fragment, WGPUShaderStage_Compute), \
      nameOfStage)

}  // namespace skua::test
