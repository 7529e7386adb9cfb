// Races on workgroup memory, and correct programs that look like them.

#include <algorithm>
#include "base/format.h"
#include "probe_test.h"
#include "support/driver.h"

namespace skua::test {
namespace {

class Races : public ProbeTest {
 protected:
  // Runs `body` in workgroups of 64 invocations. It has `i`, their local_invocation_index, and `w`.
  static Probed::Outcome run(const std::string& declarations, const std::string& body,
                             uint32_t workgroups = 1) {
    return gpu->runKernel(
        format("{}\n@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32,\n"
               "    @builtin(workgroup_id) w: vec3u) {{\n_ = &out;\n{}\n}}",
               declarations, body),
        workgroups);
  }

  // The one race is between the two marked lines, in either order.
  static void expectRace(const Probed::Outcome& outcome, std::string_view words) {
    ASSERT_THAT(outcome.reports, testing::SizeIs(1)) << outcome.source;
    const Report& report = outcome.reports[0];
    EXPECT_EQ(report.fault, WGPUSkuaShaderFault_Race);
    EXPECT_THAT((std::array{report.line, report.otherLine}),
                testing::UnorderedElementsAre(lineOf(outcome.source, "/* a */"),
                                              lineOf(outcome.source, "/* b */")));
    EXPECT_THAT(report.message, HasSubstr(std::string(words)));
  }

  static constexpr char kTile[] = "var<workgroup> tile: array<u32, 64>;";
};

TEST_F(Races, TheReportHasBothAccesses) {
  const auto outcome = run(kTile,
                           "if i == 40 { tile[7] = 1; } /* a */\n"
                           "if i == 2 { out[0] = tile[7]; } /* b */");
  ASSERT_NO_FATAL_FAILURE(expectRace(outcome, "a race on 'tile[7]'"));
  const Report& report = outcome.reports[0];
  EXPECT_THAT(report.values, testing::AnyOf(ElementsAre(40, 2, 28), ElementsAre(2, 40, 28)));
  EXPECT_THAT(report.message, HasSubstr("local invocation (40, 0, 0) writes"));
  EXPECT_THAT(report.message, HasSubstr("local invocation (2, 0, 0) reads"));
  EXPECT_THAT(report.message, HasSubstr("| if i == 40 { tile[7] = 1; } /* a */\n      |" +
                                        std::string(14, ' ') + "^~~~~~~\n"));
  EXPECT_EQ(report.count, 1U);
}

TEST_F(Races, AReductionThatLacksABarrier) {
  static constexpr char kReduction[] = R"(
    tile[i] = i;
    workgroupBarrier();
    for (var step = 32u; step > 0; step /= 2) {{
      if i < step {{
        let other = tile[i + step]; /* a */
        tile[i] += other; /* b */
      }}
      {}
    }}
    if i == 0 {{ out[0] = tile[0]; }})";
  const auto correct = run(kTile, format(kReduction, "workgroupBarrier();"), 3);
  EXPECT_THAT(correct.reports, ElementsAre());
  EXPECT_EQ(correct.results[0], 63U * 64 / 2);
  expectRace(run(kTile, format(kReduction, "")), "with no workgroupBarrier() between");
  expectRace(run(kTile, format(kReduction, "storageBarrier();")), "a race on 'tile[");
}

// Whichever reader came last, or has the highest or the lowest number, another is remembered.
TEST_F(Races, AnyOfManyReadersMayBeTheWriter) {
  for (const int writer : {0, 31, 63}) {
    expectRace(run("var<workgroup> flag: u32;",
                   format("out[i] = flag; /* a */\nif i == {} {{ flag = 1; }} /* b */", writer)),
               "a race on 'flag'");
  }
}

TEST_F(Races, TwoWritesAtOnePlace) {
  expectRace(run(kTile, "tile[i / 2] = i; /* a */ /* b */"), "writes it here");
}

TEST_F(Races, OnlyInTheLastOfManyWorkgroups) {
  const auto outcome = run(kTile,
                           "tile[i] = i; /* a */\n"
                           "if w.x == 4999 && i == 0 { out[0] = tile[1]; } /* b */",
                           5000);
  ASSERT_NO_FATAL_FAILURE(expectRace(outcome, "of workgroup (4999, 0, 0)"));
  EXPECT_EQ(outcome.reports[0].count, 1U);
}

// The count of barriers wraps around on the way, twice.
TEST_F(Races, AfterManyBarriersNoneIsImaginedAndNoneIsMissed) {
  expectRace(run(kTile, R"(
    for (var round = 0u; round < 1100; round++) {
      if round % 511 == 0 || round % 512 == 0 { tile[(i + round) % 64] += 1; }
      workgroupBarrier();
    }
    if i == 1 { tile[9] = 0; } /* a */
    if i == 50 { out[0] = tile[9]; } /* b */)"),
             "'tile[9]'");
}

TEST_F(Races, APartOfAValueThatIsReadWholeThroughAPointer) {
  expectRace(run(R"(
    struct Cell { weight: f32, colour: vec3f, history: array<mat2x2f, 6> }
    var<workgroup> cells: array<Cell, 3>;
    fn copyOf(cell: ptr<workgroup, Cell>) -> Cell { return *cell; } /* a */)",
                 "if i == 0 { out[0] = u32(copyOf(&cells[2]).weight); }\n"
                 "if i == 9 { cells[2].history[4][1] = vec2f(1); } /* b */"),
             "'cells[2].history[4][1]'");
  expectRace(
      run(std::string(kTile) + "fn first(a: array<u32, 64>) -> u32 { return a[0]; }",
          "if i == 0 { out[0] = first(tile); } /* a */\nif i == 9 { tile[50] = 1; } /* b */"),
      "'tile[50]'");
}

TEST_F(Races, TwoComponentsOfAVector) {
  expectRace(run("var<workgroup> v: vec4u;",
                 "if i == 0 { v.x = 1; } /* a */\nif i == 1 { v[i] = 1; } /* b */"),
             "a write to one component of a vector");
}

TEST_F(Races, ViewsThatOverlap) {
  expectRace(run("var<workgroup> bytes: buffer<64>;",
                 "if i == 0 { *bufferView<vec4u>(&bytes, 16) = vec4u(); } /* a */\n"
                 "if i == 1 { out[0] = *bufferView<u32>(&bytes, 24); } /* b */\n"
                 "if i == 2 { out[1] = *bufferView<u32>(&bytes, 32); }"),
             "byte 24 of 'bytes'");
}

TEST_F(Races, NeighboursAtomicsAndUniformLoadsAreNone) {
  const bool hasF16 = wgpuDeviceHasFeature(gpu->device, WGPUFeatureName_ShaderF16);
  const auto outcome = run(format(R"({}
    override count = 64;
    struct Shared {{ total: atomic<u32>, limit: u32 }}
    var<workgroup> both: Shared;
    var<workgroup> narrow: array<{}, count>;
    var<workgroup> flags: array<bool, 64>;
    var<workgroup> points: array<vec3u, 64>;)",
                                  hasF16 ? "enable f16;" : "", hasF16 ? "f16" : "f32"),
                           R"(
    narrow[i] = 2;
    flags[i] = narrow[i] > 1;
    points[i].y = i;
    atomicAdd(&both.total, 1);
    if i == 5 { both.limit = 3; }
    let limit = workgroupUniformLoad(&both.limit);
    if i == 6 { both.limit = 4; }
    out[i] = limit + u32(narrow[63 - i]) + u32(flags[0]) + points[1].y + atomicLoad(&both.total);)",
                           40);
  EXPECT_THAT(outcome.reports, ElementsAre());
  EXPECT_THAT(outcome.results, testing::Each(3U + 2 + 1 + 1 + 64));
}

TEST_F(Races, AFilterHidesOne) {
  const auto outcome = run("diagnostic(off, skua.race);\nvar<workgroup> flag: u32;", "flag = 1;");
  EXPECT_THAT(outcome.reports, ElementsAre());
}

TEST_F(Races, AShaderMayUseNearlyAllWorkgroupMemoryAndIsToldIfItUsesAll) {
  WGPULimits limits = WGPU_LIMITS_INIT;
  wgpuDeviceGetLimits(gpu->device, &limits);
  const auto runWithWords = [&](uint32_t count) {
    return run(format("var<workgroup> all: array<u32, {}>;", count),
               format("if i < 2 {{ all[{}] = 5; }} /* a */ /* b */\n"
                      "workgroupBarrier();\nout[i] = all[{}];",
                      count - 1, count - 1));
  };
  const uint32_t most = limits.maxComputeWorkgroupStorageSize / 4;
  expectRace(runWithWords(most - 4), format("'all[{}]'", most - 5));
  gpu->takeLog();
  const auto full = runWithWords(most);
  EXPECT_THAT(full.results, testing::Each(5U));
  EXPECT_THAT(gpu->takeLog(), ElementsAre(HasSubstr("races in this shader will not be found")));
}

// Sets the locks of the smallest shadows, where Skua clears them.
void takeAllShadows(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                    VkDeviceSize size, uint32_t data) {
  DRIVER_ENTRY(vkCmdFillBuffer)
  (commands, buffer, offset, size, size == 4096 * sizeof data ? 1 : data);
}

TEST_F(Races, AWorkgroupThatFindsNoShadowRunsUncheckedAndSaysSo) {
  const Replacement replacement("vkCmdFillBuffer", takeAllShadows);
  const auto outcome =
      run("var<workgroup> unchecked: u32;", "unchecked = 3;\nout[i] = unchecked;", 2);
  EXPECT_THAT(outcome.results, testing::Each(3U));
  ASSERT_THAT(outcome.reports, testing::SizeIs(1));
  EXPECT_EQ(outcome.reports[0].type, WGPUSkuaShaderReportType_Dropped);
  EXPECT_EQ(outcome.reports[0].fault, WGPUSkuaShaderFault_Race);
  EXPECT_EQ(outcome.reports[0].count, 2U);
}

TEST_F(Races, EachPairOfAccessesAndEachVariableIsAPlace) {
  EXPECT_THAT(run(kTile,
                  "if i == 0 { tile[1] = 1; }\nif i == 0 { tile[2] = 1; }\n"
                  "if i == 0 { tile[3] = 1; }\nout[i] = tile[i];")
                  .reports,
              testing::SizeIs(3));
  EXPECT_THAT(run("var<workgroup> p: u32;\nvar<workgroup> q: u32;\n"
                  "fn put(to: ptr<workgroup, u32>) { *to = 1; }",
                  "put(&p);\nput(&q);")
                  .reports,
              testing::SizeIs(2));
}

TEST_F(Races, ALongLoopOverASmallStructureRunsToItsEnd) {
  const auto outcome =
      run("struct Four { a: u32, b: u32, c: u32, d: u32 }\nvar<workgroup> four: Four;",
          "var sum = 0u;\n"
          "while i == 0 && sum < 20000 { let all = four; sum += all.a + 1; }\n"
          "out[i] = sum;");
  EXPECT_EQ(outcome.results[0], 20000U);
}

TEST_F(Races, ASubgroupMatrixIsAnAccessToItsElements) {
  WGPUSkuaSubgroupMatrixConfigs list = WGPU_SKUA_SUBGROUP_MATRIX_CONFIGS_INIT;
  WGPUAdapterInfo info = {.nextInChain = &list.chain};
  wgpuAdapterGetInfo(gpu->adapter, &info);
  wgpuAdapterInfoFreeMembers(info);
  const std::span configs(list.configs, list.configCount);
  const auto config = std::find_if(configs.begin(), configs.end(), [](const auto& each) {
    return each.resultComponentType == WGPUSkuaSubgroupMatrixComponentType_F32;
  });
  if (config == configs.end()) GTEST_SKIP() << "the adapter has no subgroup matrices of f32";

  const uint32_t size = config->sizeM * config->sizeN;
  const auto runWith = [&](std::string_view barrier, std::string_view offset) {
    return run(format("enable subgroup_matrix;\nvar<workgroup> tile: array<f32, {}>;", size),
               format("if i == 63 {{ tile[0] = 1; }} /* a */\n{}\n"
                      "_ = subgroupMatrixLoad<subgroup_matrix_result<f32, {}, {}>, row_major>("
                      "&tile, {}, {}); /* b */",
                      barrier, config->sizeN, config->sizeM, offset, config->sizeN));
  };
  expectRace(runWith("", "0"), "'tile[0]'");
  EXPECT_THAT(runWith("workgroupBarrier();", "0").reports, ElementsAre());
  const auto past = runWith("workgroupBarrier();", "w.x + 4");
  ASSERT_THAT(past.reports, testing::SizeIs(1));
  EXPECT_EQ(past.reports[0].fault, WGPUSkuaShaderFault_Bounds);
  EXPECT_THAT(past.reports[0].values, ElementsAre(4, config->sizeN, size));
}

}  // namespace
}  // namespace skua::test
