// The model fails if the library drops a dependency. Each test plants one fault in the search for
// hazards, silences the audit and the validation layer, and expects a wrong value to be read back.

#include <gtest/gtest-spi.h>

#include "commands/planted_fault.h"
#include "model/program.h"
#include "support/gpu.h"
#include "support/layer.h"

namespace skua::test::model {
namespace {

struct NamedFault {
  const char* name;
  PlantedFault fault;
};

class DroppedDependency : public testing::TestWithParam<NamedFault> {
 protected:
  DroppedDependency() {
    plantedFault = GetParam().fault;
    auditOverlooksHazards = true;
  }
  ~DroppedDependency() override {
    plantedFault = PlantedFault::None;
    auditOverlooksHazards = false;
  }

  static void SetUpTestSuite() { pipelines_.emplace(Gpu::shared()); }
  static void TearDownTestSuite() { pipelines_.reset(); }

  static bool differsFromModel(uint32_t seed) {
    testing::TestPartResultArray failures;
    {
      const LayerMessages ignored;
      const testing::ScopedFakeTestPartResultReporter reporter(&failures);
      runProgram(*pipelines_, seed, {[](const std::string&) {}});
    }
    for (int i = 0; i < failures.size(); ++i) {
      EXPECT_TRUE(hasError(failures.GetTestPartResult(i).message(), "differs from the model"));
    }
    return failures.size() != 0;
  }

  static inline std::optional<Pipelines> pipelines_;
};

TEST_P(DroppedDependency, FailsOneOfTheUsualSeeds) {
  uint32_t seed = kUsualSeeds.first;
  while (seed < kUsualSeeds.end() && !differsFromModel(seed)) ++seed;
  ASSERT_LT(seed, kUsualSeeds.end());
  plantedFault = PlantedFault::None;
  EXPECT_FALSE(differsFromModel(seed));
}

INSTANTIATE_TEST_SUITE_P(
    Faults, DroppedDependency,
    testing::Values(NamedFault{"ReadAfterWrite", PlantedFault::ReadAfterWrite},
                    NamedFault{"WriteAfterRead", PlantedFault::WriteAfterRead},
                    NamedFault{"WriteAfterWrite", PlantedFault::WriteAfterWrite},
                    NamedFault{"RangeStartsLate", PlantedFault::RangeStartsLate},
                    NamedFault{"RangeEndsEarly", PlantedFault::RangeEndsEarly}),
    [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace skua::test::model
