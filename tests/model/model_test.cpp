// Runs random valid programs on the GPU and on a model of WebGPU, which must agree. A WebGPU error
// or a message from the validation layer fails a program too.
//
//   SKUA_MODEL_SEEDS=7 or 1000-9999   Runs these seeds in place of the usual ones.
//   SKUA_MODEL_LIST=1                 Prints each line of a program before it runs, for crashes.
//   SKUA_MODEL_CHECK_OFTEN=1          Compares after every submit, to find the first wrong one.

#include <iostream>

#include "base/environment.h"
#include "model/program.h"
#include "support/gpu.h"

namespace skua::test::model {
namespace {

bool isSet(const char* variable) { return !environmentVariable(variable).empty(); }

Range seedsToRun() {
  const std::string text(environmentVariable("SKUA_MODEL_SEEDS"));
  if (text.empty()) return kUsualSeeds;
  const auto first = static_cast<uint32_t>(std::stoul(text));
  const size_t dash = text.find('-');
  const auto last = dash == text.npos ? first : std::stoul(text.substr(dash + 1));
  return {first, static_cast<uint32_t>(last - first + 1)};
}

class Model : public testing::TestWithParam<uint32_t> {
 protected:
  // One program in four runs on a device with every feature, where indirect draws need no check.
  static Pipelines& pipelinesFor(uint32_t seed) {
    const bool allFeatures = seed % 4 == 3;
    return pipelines_.try_emplace(allFeatures, Gpu::shared(allFeatures)).first->second;
  }

  void SetUp() override {
    if (environmentVariable("SKUA_TEST_DRIVER") == "bare" && Gpu::shared().isNvidia()) {
      GTEST_SKIP()
          << "this can hang NVIDIA's GPU (docs/workarounds.md, \"Faults with no workaround\")";
    }
  }

  static void TearDownTestSuite() {
    pipelines_.clear();
    if (programCount_ < kUsualSeeds.count) return;
    for (const auto& [name, count] : Case::counts()) {
      EXPECT_GT(count, 0U) << "in no program: " << name;
    }
  }

  static inline std::map<bool, Pipelines> pipelines_;
  static inline uint32_t programCount_ = 0;
};

TEST_P(Model, AgreesWithTheGpu) {
  const uint32_t seed = GetParam();
  const bool listsAtOnce = isSet("SKUA_MODEL_LIST");
  std::string listing;
  const auto onLine = [&](const std::string& line) {
    if (listsAtOnce) std::cout << line << std::endl;
    if (!HasFailure()) listing += line + "\n";
  };
  runProgram(pipelinesFor(seed), seed, {onLine, isSet("SKUA_MODEL_CHECK_OFTEN")});
  ++programCount_;
  if (HasFailure()) {
    std::cout << "The program, up to the failure:\n"
              << listing << "To run it alone, set SKUA_MODEL_SEEDS=" << seed << "\n";
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model, testing::Range(seedsToRun().first, seedsToRun().end()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace skua::test::model
