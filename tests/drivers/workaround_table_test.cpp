// The table of workarounds: its rows, the drivers that get each, and the list that forces them.

#include <fstream>

#include "api/observe.h"
#include "base/format.h"
#include "base/system.h"
#include "drivers/forced.h"
#include "vulkan/workarounds.h"

namespace skua::test {
namespace {

using vk::Workarounds;

std::string forced(std::string_view list) {
  Workarounds workarounds;
  workarounds.force(list);
  return workarounds.names();
}

// The workarounds that the driver gets beyond those of every driver.
std::string particularTo(vk::DriverVersion driver) {
  Workarounds workarounds;
  for (const vk::Workaround& row : vk::workaroundTable()) {
    workarounds.*row.flag = row.drivers.include(driver) && !row.drivers.include({});
  }
  return workarounds.names();
}

TEST(WorkaroundTable, EachNameSwitchesAFlagOfItsOwn) {
  for (const vk::Workaround& row : vk::workaroundTable()) {
    EXPECT_EQ(forced(row.name), row.name);
    EXPECT_EQ(forced(format("{},-{}", row.name, row.name)), "none");
  }
}

TEST(WorkaroundTable, EachDriverGetsThoseThatItNeeds) {
  EXPECT_EQ(particularTo({VK_DRIVER_ID_MESA_RADV, VK_MAKE_API_VERSION(0, 25, 2, 9)}),
            "center_position_z, change_signs_by_bits");
  EXPECT_EQ(particularTo({VK_DRIVER_ID_MESA_RADV, VK_MAKE_API_VERSION(0, 25, 3, 0)}),
            "center_position_z");
  EXPECT_EQ(particularTo({VK_DRIVER_ID_ARM_PROPRIETARY}),
            "store_workgroup_zeros, pack_bytes_by_arithmetic");
  EXPECT_EQ(particularTo({VK_DRIVER_ID_GOOGLE_SWIFTSHADER}), "limit_sampled_pairs");
  EXPECT_EQ(particularTo({VK_DRIVER_ID_IMAGINATION_PROPRIETARY}), "store_workgroup_zeros");
  const std::string gathering = kSystem == System::Windows ? "" : "gather_submits, ";
  EXPECT_EQ(particularTo({VK_DRIVER_ID_NVIDIA_PROPRIETARY, 580U << 22}),
            "limit_storage_bindings, copy_layers_singly, store_discarded_attachments, "
            "keep_images_general, scatter_small_copies, split_unaligned_fills, patch_textures, " +
                gathering +
                "poll_before_waiting, mask_uniform_halves, acquire_workgroup_loads, "
                "compile_kernels_early, "
                "skip_calls_at_exit");
  EXPECT_TRUE(
      Workarounds::of({VK_DRIVER_ID_NVIDIA_PROPRIETARY, 580U << 22, 0x2330}).clearByDispatch);
  EXPECT_EQ(particularTo({VK_DRIVER_ID_MESA_LLVMPIPE, VK_MAKE_API_VERSION(0, 26, 2, 0)}),
            "reset_draw_count, reset_view_mask, copy_trace_timestamps, flatten_deep_control_flow, "
            "center_position_z, skip_subgroup_barriers, leave_loops_unmarked, "
            "ask_lengths_in_turn");
  const std::string older =
      "resolve_layers_by_copy, reset_draw_count, separate_fetched_buffers, reset_view_mask, "
      "copy_trace_timestamps, "
      "flatten_deep_control_flow, center_position_z, skip_subgroup_barriers, leave_loops_unmarked, "
      "derive_subgroup_ids, ask_lengths_in_turn, "
      "leave_loops_at_their_start";
  EXPECT_EQ(particularTo({VK_DRIVER_ID_MESA_LLVMPIPE, VK_MAKE_API_VERSION(0, 26, 1, 9)}), older);
  EXPECT_EQ(particularTo({VK_DRIVER_ID_MESA_LLVMPIPE, 1}),
            "withhold_pipeline_statistics, " + older);
}

TEST(WorkaroundTable, IntelsGenerationsAreToldByTheirDeviceIds) {
  constexpr VkDriverId kMesa = VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA;
  constexpr VkDriverId kWindows = VK_DRIVER_ID_INTEL_PROPRIETARY_WINDOWS;
  constexpr uint32_t kOld = VK_MAKE_API_VERSION(0, 23, 0, 4);
  constexpr uint32_t kNew = VK_MAKE_API_VERSION(0, 23, 1, 0);
  constexpr uint32_t kKabyLake = 0x5916;
  constexpr uint32_t kTigerLake = 0x9A49;
  constexpr uint32_t kArc = 0x56A0;
  EXPECT_EQ(particularTo({kMesa, kNew, kKabyLake}), "withhold_subgroups");
  EXPECT_EQ(particularTo({kWindows, kNew, kKabyLake}), "withhold_subgroups");
  EXPECT_EQ(particularTo({kMesa, kOld, kTigerLake}),
            "separate_2d_images, clear_mipped_bytes_whole");
  EXPECT_EQ(particularTo({kMesa, kNew, kTigerLake}), "separate_2d_images");
  EXPECT_EQ(particularTo({kWindows, kOld, kTigerLake}), "none");
  EXPECT_EQ(particularTo({kMesa, kOld, kArc}), "none");
  EXPECT_EQ(particularTo({VK_DRIVER_ID_AMD_PROPRIETARY, kOld, kKabyLake}), "none");
}

TEST(WorkaroundTable, ResetDrawCountCannotBeForcedOnAGpu) {
  const ForcedWorkarounds forced("reset_draw_count");
  EXPECT_FALSE(Workarounds::of({VK_DRIVER_ID_NVIDIA_PROPRIETARY}).resetDrawCount);
  EXPECT_TRUE(Workarounds::of({VK_DRIVER_ID_MESA_LLVMPIPE}).resetDrawCount);
}

TEST(WorkaroundTable, AListMayHaveSpacesEmptyItemsAndCapitals) {
  const std::string log = logOf([] {
    EXPECT_EQ(forced(""), "none");
    EXPECT_EQ(forced(" , ,,"), "none");
    EXPECT_EQ(forced(",\tLimit_Samplers ,, copy_layers_singly\n,"),
              "limit_samplers, copy_layers_singly");
    EXPECT_EQ(forced("limit_samplers, - limit_samplers"), "none");
    EXPECT_EQ(forced("-limit_samplers,limit_samplers"), "limit_samplers");
  });
  EXPECT_EQ(log, "");
}

TEST(WorkaroundTable, AnUnknownNameIsAWarningThatListsTheKnownOnes) {
  const std::string log =
      logOf([] { EXPECT_EQ(forced("limit,-,copy_layers_singly"), "copy_layers_singly"); });
  EXPECT_TRUE(hasError(log, "SKUA_WORKAROUNDS has the unknown name \"limit\""));
  EXPECT_TRUE(hasError(log, "the unknown name \"\""));
  for (const vk::Workaround& row : vk::workaroundTable()) EXPECT_TRUE(hasError(log, row.name));
}

// The manual adds a last column, with the remedy, and marks code with backticks.
TEST(WorkaroundTable, TheManualHasTheSameRows) {
  std::vector<std::string> expected;
  for (const vk::Workaround& row : vk::workaroundTable()) {
    expected.push_back(
        format("| {} | {} | {} | {}", row.name, row.drivers.text, row.symptom, row.source));
  }
  std::vector<std::string> found;
  std::ifstream page(WORKAROUNDS_PAGE);
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("| `")) {
      std::erase(line, '`');
      found.push_back(line.substr(0, line.rfind(" | ")));
    }
  }
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace skua::test
