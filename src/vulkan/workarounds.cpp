#include "vulkan/workarounds.h"

#include <algorithm>

#include "base/environment.h"
#include "base/log.h"
#include "base/system.h"

namespace skua::vk {
namespace {

bool isLavapipe(DriverVersion driver) { return driver.id == VK_DRIVER_ID_MESA_LLVMPIPE; }

// The high byte of an Intel GPU's id tells its family.
bool isInFamilies(DriverVersion driver, std::initializer_list<uint32_t> families) {
  return std::find(families.begin(), families.end(), driver.deviceId >> 8) != families.end();
}

// Skylake to Comet Lake. One id of Broxton lies among those of the older Haswell.
bool isIntelGen9(DriverVersion driver) {
  return (driver.id == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA ||
          driver.id == VK_DRIVER_ID_INTEL_PROPRIETARY_WINDOWS) &&
         (isInFamilies(driver, {0x19, 0x1A, 0x31, 0x3E, 0x59, 0x5A, 0x87, 0x9B}) ||
          driver.deviceId == 0x0A84);
}

// Tiger Lake to Raptor Lake, and DG1.
bool isMesaOnIntelGen12(DriverVersion driver) {
  return driver.id == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA &&
         isInFamilies(driver, {0x46, 0x49, 0x4C, 0x9A, 0xA7});
}

constexpr Drivers kAllDrivers = {"All", [](DriverVersion) { return true; }};
constexpr Drivers kNoDriver = {"None", [](DriverVersion) { return false; }};
constexpr Drivers kNvidia = {
    "NVIDIA", [](DriverVersion driver) { return driver.id == VK_DRIVER_ID_NVIDIA_PROPRIETARY; }};
// For a remedy that needs timed waits far shorter than Windows' tick of up to 16 ms.
constexpr Drivers kNvidiaOutsideWindows = {
    "NVIDIA, but not on Windows",
    [](DriverVersion driver) { return kSystem != System::Windows && kNvidia.include(driver); }};
// The chip GH100, which has few of the units that write attachments.
constexpr Drivers kHopper = {"NVIDIA H100 and H200", [](DriverVersion driver) {
                               return kNvidia.include(driver) && driver.deviceId >> 8 == 0x23;
                             }};
constexpr Drivers kLavapipe = {"Lavapipe", isLavapipe};
// For faults that are known in 22.3 and gone in 26.2. The versions between are taken to have them.
constexpr Drivers kLavapipeBefore26 = {"Lavapipe before 26.2", [](DriverVersion driver) {
                                         return isLavapipe(driver) &&
                                                driver.version < VK_MAKE_API_VERSION(0, 26, 2, 0);
                                       }};
constexpr Drivers kAllButOldLavapipe = {"All but lavapipe before 26.2", [](DriverVersion driver) {
                                          return !kLavapipeBefore26.include(driver);
                                        }};
// Debian 12's lavapipe 22.3 and its like give their version as 0.0.1.
constexpr Drivers kUnnumberedLavapipe = {
    "Lavapipe that gives no version, as 22.3", [](DriverVersion driver) {
      return isLavapipe(driver) && VK_API_VERSION_MAJOR(driver.version) == 0;
    }};
constexpr Drivers kLavapipeAndRadv = {
    "Lavapipe and RADV",
    [](DriverVersion driver) { return isLavapipe(driver) || driver.id == VK_DRIVER_ID_MESA_RADV; }};
constexpr Drivers kRadvBefore25 = {"RADV before 25.3", [](DriverVersion driver) {
                                     return driver.id == VK_DRIVER_ID_MESA_RADV &&
                                            driver.version < VK_MAKE_API_VERSION(0, 25, 3, 0);
                                   }};
constexpr Drivers kSwiftShader = {"SwiftShader", [](DriverVersion driver) {
                                    return driver.id == VK_DRIVER_ID_GOOGLE_SWIFTSHADER;
                                  }};
constexpr Drivers kIntelGen9 = {"Intel Gen9", isIntelGen9};
constexpr Drivers kMesaIntelGen12 = {"Mesa on Intel Gen12", isMesaOnIntelGen12};
constexpr Drivers kMesaIntelGen12Before23 = {
    "Mesa before 23.1 on Intel Gen12", [](DriverVersion driver) {
      return isMesaOnIntelGen12(driver) && driver.version < VK_MAKE_API_VERSION(0, 23, 1, 0);
    }};
constexpr Drivers kMali = {"Arm's for Mali", [](DriverVersion driver) {
                             return driver.id == VK_DRIVER_ID_ARM_PROPRIETARY;
                           }};
constexpr Drivers kMaliAndPowerVr = {
    "Arm's for Mali, and PowerVR", [](DriverVersion driver) {
      return kMali.include(driver) || driver.id == VK_DRIVER_ID_IMAGINATION_PROPRIETARY ||
             driver.id == VK_DRIVER_ID_IMAGINATION_OPEN_SOURCE_MESA;
    }};

// A test compares the table in docs/workarounds.md with this one.
constexpr Workaround kWorkarounds[] = {
    {.name = "limit_storage_bindings",
     .flag = &Workarounds::limitStorageBindings,
     .drivers = kNvidia,
     .symptom = "An array in a binding of 2 GiB or more has the length 0",
     .source = "Found on NVIDIA 580 with a binding of 3 GiB"},
    {.name = "limit_samplers",
     .flag = &Workarounds::limitSamplers,
     .drivers = kAllDrivers,
     .symptom = "The compiler stalls on a shader that uses 128 samplers with 128 textures",
     .source = "Found on NVIDIA's driver and on lavapipe"},
    {.name = "limit_sampled_pairs",
     .flag = &Workarounds::limitSampledPairs,
     .drivers = kSwiftShader,
     .symptom = "A shader that samples some 2,000 times outgrows a stack frame, and the compiler "
                "ends the process",
     .source = "SwiftShader of Chromium 156 fails the conformance suite's sample_texture_combos"},
    {.name = "withhold_pipeline_statistics",
     .flag = &Workarounds::withholdPipelineStatistics,
     .drivers = kUnnumberedLavapipe,
     .symptom = "A statistics query can crash in a compute pass",
     .source = "Lavapipe 22.3 fails "
               "ExtraQueries.StatisticsMayBeginAfterConstantsWerePushedAndBeforeAnyRenderPipeline"},
    {.name = "withhold_subgroups",
     .flag = &Workarounds::withholdSubgroups,
     .drivers = kIntelGen9,
     .symptom = "subgroupBroadcast gives wrong values for f16",
     .source = "Reported by Dawn, which withholds subgroups there too"},

    {.name = "separate_2d_images",
     .flag = &Workarounds::separate2DImages,
     .drivers = kMesaIntelGen12,
     .symptom = "Memory that a 2D image has used corrupts what is put there next",
     .source = "Reported in crbug.com/dawn/1688"},
    {.name = "clear_mipped_bytes_whole",
     .flag = &Workarounds::clearMippedBytesWhole,
     .drivers = kMesaIntelGen12Before23,
     .symptom = "Clearing one mip level of a format of one byte damages the others",
     .source = "Reported in crbug.com/1361662"},
    // Lavapipe 22.3 has the opposite fault: One works, and alpha gives 0 in another component.
    {.name = "swizzle_one_from_alpha",
     .flag = &Workarounds::swizzleOneFromAlpha,
     .drivers = kAllButOldLavapipe,
     .symptom = "A swizzle of One is undefined for depth and stencil",
     .source = "Vulkan defines it only with depthStencilSwizzleOneSupport"},

    {.name = "copy_layers_singly",
     .flag = &Workarounds::copyLayersSingly,
     .drivers = kNvidia,
     .symptom = "Some copies of many layers leave wrong texels",
     .source = "Found on NVIDIA 580 by the conformance suite"},
    {.name = "resolve_layers_by_copy",
     .flag = &Workarounds::resolveLayersByCopy,
     .drivers = kLavapipeBefore26,
     .symptom = "A resolve into any layer overwrites layer 0",
     .source = "Lavapipe 22.3 fails Resolves.OfOnePassMayGoToSeveralLayers"},
    {.name = "store_discarded_attachments",
     .flag = &Workarounds::storeDiscardedAttachments,
     .drivers = kNvidia,
     .symptom = "A pass that discards its attachments and draws nothing can hang the GPU",
     .source = "Found on NVIDIA 580"},
    // It is in force everywhere because it also saves a bind for each mesh that shares a buffer.
    {.name = "add_index_offset_to_draws",
     .flag = &Workarounds::addIndexOffsetToDraws,
     .drivers = kAllDrivers,
     .symptom = "An indirect draw ignores the offset of its index buffer",
     .source = "Lavapipe 22.3 fails Render.IndirectDrawsHonourEveryArgument"},
    {.name = "reset_draw_count",
     .flag = &Workarounds::resetDrawCount,
     .drivers = kLavapipe,
     .symptom = "The count buffer of a multi-draw also limits the indirect draws after it",
     .source = "Lavapipe 22.3 and 26.2 fail MultiDraws.ACountDoesNotLimitLaterDraws"},
    {.name = "separate_fetched_buffers",
     .flag = &Workarounds::separateFetchedBuffers,
     .drivers = kLavapipeBefore26,
     .symptom = "A draw can fetch from outside the range that is bound of a shared VkBuffer",
     .source = "Lavapipe 22.3 ignores an index buffer's offset"},
    {.name = "keep_images_general",
     .flag = &Workarounds::keepImagesGeneral,
     .drivers = kNvidia,
     .symptom =
         "A change of layout gains nothing, and makes independent passes wait for each other",
     .source = "Found on NVIDIA 580 by the benchmark render-passes-apart"},
    {.name = "defer_occlusion_queries",
     .flag = &Workarounds::deferOcclusionQueries,
     .drivers = kAllDrivers,
     .symptom = "A query crashes if it begins after constants are pushed and before any render "
                "pipeline is bound",
     .source = "Lavapipe 22.3 fails Render.OcclusionQueriesMayBeginAndEndBeforeAnyPipelineIsSet"},
    {.name = "reset_view_mask",
     .flag = &Workarounds::resetViewMask,
     .drivers = kLavapipe,
     .symptom = "A query after a multiview pass still takes an index for each view, which "
                "overwrites other queries or crashes",
     .source = "Lavapipe 26 fails Multiview.TimestampsAfterThePassTakeOneIndexEach"},
    {.name = "order_unmoved_bindings",
     .flag = &Workarounds::orderUnmovedBindings,
     .drivers = kNoDriver,
     .symptom = "An old validation layer ignores dynamic offsets, and reports false hazards",
     .source = "The layer 1.3.239 fails the model"},
    {.name = "scatter_small_copies",
     .flag = &Workarounds::scatterSmallCopies,
     .drivers = kNvidia,
     .symptom = "Each region of a copy between buffers takes the GPU 1.5 microseconds",
     .source = "Measured on NVIDIA 580 by the benchmark buffer-copies"},
    {.name = "split_unaligned_fills",
     .flag = &Workarounds::splitUnalignedFills,
     .drivers = kNvidia,
     .symptom =
         "A fill of over 4 KiB at an offset that is no multiple of 16 zeroes the wrong bytes",
     .source = "Reported in 2023, in github.com/gfx-rs/wgpu/issues/4122; not seen on NVIDIA 580"},
    {.name = "clear_by_dispatch",
     .flag = &Workarounds::clearByDispatch,
     .drivers = kHopper,
     .symptom = "A pass clears an attachment several times more slowly than a shader writes it",
     .source = "Measured on NVIDIA 580 by the benchmark transient-targets"},

    {.name = "patch_textures",
     .flag = &Workarounds::patchTextures,
     .drivers = kNvidia,
     .symptom = "Each region of a copy to a texture takes the GPU 2 to 4 microseconds",
     .source = "Measured on NVIDIA 580 by the benchmark atlas-writes"},
    {.name = "gather_submits",
     .flag = &Workarounds::gatherSubmits,
     .drivers = kNvidiaOutsideWindows,
     .symptom = "Each vkQueueSubmit2 takes the GPU 12 microseconds",
     .source = "Measured on NVIDIA 580 by the benchmark small-step"},
    {.name = "poll_before_waiting",
     .flag = &Workarounds::pollBeforeWaiting,
     .drivers = kNvidia,
     .symptom = "A short vkWaitSemaphores returns up to 30 microseconds late",
     .source = "Measured on NVIDIA 580 by the benchmark read"},
    {.name = "copy_trace_timestamps",
     .flag = &Workarounds::copyTraceTimestamps,
     .drivers = kLavapipe,
     .symptom = "vkGetQueryPoolResults waits for all the work of the device",
     .source = "Seen on lavapipe 22.3, in a trace of work that others follow"},

    {.name = "flatten_deep_control_flow",
     .flag = &Workarounds::flattenDeepControlFlow,
     .drivers = kLavapipe,
     .symptom = "Branches or loops that nest more than 79 deep give wrong values",
     .source = "Lavapipe 22.3 and 26.2 fail DeepFlow.AChainOfElseIf"},
    {.name = "center_position_z",
     .flag = &Workarounds::centerPositionZ,
     .drivers = kLavapipeAndRadv,
     .symptom = "When shading per sample, position.z is at the sample and not the pixel's centre",
     .source = "Lavapipe 22.3 and 26.2 fail Stages.PositionIsThePixelCentreEvenPerSample; RADV's "
               "source sets POS_FLOAT_LOCATION to the sample"},
    {.name = "skip_subgroup_barriers",
     .flag = &Workarounds::skipSubgroupBarriers,
     .drivers = kLavapipe,
     .symptom = "A barrier for one subgroup lets the others pass a barrier of the workgroup",
     .source = "Lavapipe 26.2 fails MovedMatrices.AnyOffsetAndStrideWorksWithAnyElements"},
    {.name = "leave_loops_unmarked",
     .flag = &Workarounds::leaveLoopsUnmarked,
     .drivers = kLavapipe,
     .symptom = "Unrolled loops take long to compile, above all over subgroup matrices",
     .source =
         "Lavapipe 26.2 compiles llama.cpp's products in over 30 s with marks, and 3 s without"},
    {.name = "derive_subgroup_ids",
     .flag = &Workarounds::deriveSubgroupIds,
     .drivers = kLavapipeBefore26,
     .symptom = "subgroup_id and num_subgroups are wrong",
     .source = "Lavapipe 22.3 fails Workgroups.SubgroupsAreNumberedInAWorkgroupOfAnyShape"},
    {.name = "derive_level_sizes",
     .flag = &Workarounds::deriveLevelSizes,
     .drivers = kAllDrivers,
     .symptom = "Neighbouring invocations get the size of the same mip level",
     .source = "Lavapipe 22.3 fails Textures.NeighboursMayAskAboutDifferentLevels"},
    {.name = "ask_lengths_in_turn",
     .flag = &Workarounds::askLengthsInTurn,
     .drivers = kLavapipe,
     .symptom = "Neighbouring invocations get the length of the same buffer of a binding array",
     .source = "Lavapipe 26 fails Arrays.StorageBuffersHaveTheirOwnRangesLengthsAndAtomics"},
    {.name = "leave_loops_at_their_start",
     .flag = &Workarounds::leaveLoopsAtTheirStart,
     .drivers = kLavapipeBefore26,
     .symptom = "A loop that ends by a break if can lose what it stored in an array",
     .source = "Lavapipe 22.3 fails DeepFlow.BreakIfKeepsWhatItsBlockStored"},
    {.name = "read_uniforms_by_word",
     .flag = &Workarounds::readUniformsByWord,
     .drivers = kNoDriver,
     .symptom = "A uniform buffer whose layout is not std140 gives wrong values",
     .source = "Not seen on any driver; it stands in for a lack of uniformBufferStandardLayout"},
    {.name = "mask_uniform_halves",
     .flag = &Workarounds::maskUniformHalves,
     .drivers = kNvidia,
     .symptom = "A shader that reads many single f16 from a uniform buffer gets wrong values",
     .source = "NVIDIA 580 fails HalfPrecision.ManySingleHalvesInAUniformBuffer"},
    // It is in force everywhere because compilers make one instruction of the two.
    {.name = "saturate_by_min_max",
     .flag = &Workarounds::saturateByMinMax,
     .drivers = kAllDrivers,
     .symptom = "saturate gives wrong values for an f16 vector from a uniform buffer",
     .source = "Reported for Mesa on Intel in crbug.com/448873316"},
    {.name = "change_signs_by_bits",
     .flag = &Workarounds::changeSignsByBits,
     .drivers = kRadvBefore25,
     .symptom = "The optimiser gets negation and abs of floats wrong",
     .source = "Reported in crbug.com/448294721"},
    {.name = "store_workgroup_zeros",
     .flag = &Workarounds::storeWorkgroupZeros,
     .drivers = kMaliAndPowerVr,
     .symptom = "The zero initialisers of workgroup variables do nothing",
     .source = "Reported in crbug.com/tint/2101 and crbug.com/479242793"},
    {.name = "acquire_workgroup_loads",
     .flag = &Workarounds::acquireWorkgroupLoads,
     .drivers = kNvidia,
     .symptom = "The later of two atomic loads from workgroup memory can see the older value",
     .source = "NVIDIA 580 fails the conformance suite's coherence:corr"},
    {.name = "pack_bytes_by_arithmetic",
     .flag = &Workarounds::packBytesByArithmetic,
     .drivers = kMali,
     .symptom = "pack4x8snorm, pack4x8unorm and their inverses give wrong values",
     .source = "Reported in crbug.com/379551588"},
    {.name = "add_point_size",
     .flag = &Workarounds::addPointSize,
     .drivers = kAllDrivers,
     .symptom = "Points are undefined if a vertex shader in SPIR-V or GLSL writes no size for them",
     .source = "Vulkan requires the size unless maintenance5 is enabled"},

    {.name = "compile_kernels_early",
     .flag = &Workarounds::compileKernelsEarly,
     .drivers = kNvidia,
     .symptom =
         "The first compile of a process takes 11 ms longer, and even a short kernel takes 8 ms",
     .source = "Measured on NVIDIA 580"},
    {.name = "skip_calls_at_exit",
     .flag = &Workarounds::skipCallsAtExit,
     .drivers = kNvidia,
     .symptom = "A call from a destructor that runs after the driver's exit handler crashes",
     .source = "Found on NVIDIA 580"},
};

static_assert(std::size(kWorkarounds) * sizeof(bool) == sizeof(Workarounds),
              "each flag of Workarounds needs a row");

std::string namesOf(std::span<const Workaround> workarounds) {
  std::string names;
  for (const Workaround& workaround : workarounds) {
    names += names.empty() ? "" : ", ";
    names += workaround.name;
  }
  return names.empty() ? "none" : names;
}

void forceOne(Workarounds& workarounds, std::string_view item) {
  const bool isOn = !item.starts_with('-');
  const std::string_view name = trimmed(item.substr(isOn ? 0 : 1));
  for (const Workaround& workaround : kWorkarounds) {
    if (equalIgnoringCase(name, workaround.name)) {
      workarounds.*workaround.flag = isOn;
      return;
    }
  }
  warnOnce("SKUA_WORKAROUNDS has the unknown name \"{}\", which is ignored; the names are {}", name,
           namesOf(kWorkarounds));
}

}  // namespace

Workarounds Workarounds::of(DriverVersion driver) {
  Workarounds workarounds;
  for (const Workaround& workaround : kWorkarounds) {
    workarounds.*workaround.flag = workaround.drivers.include(driver);
  }
  workarounds.force(environmentVariable("SKUA_WORKAROUNDS"));
  // Its count is far more draws than their buffer holds, which a GPU may go on to read.
  if (workarounds.resetDrawCount && !isLavapipe(driver)) {
    log(LogLevel::Info, "reset_draw_count stays off, because it is safe only on lavapipe");
    workarounds.resetDrawCount = false;
  }
  return workarounds;
}

void Workarounds::force(std::string_view list) {
  for (std::string_view item; !(item = takeListItem(list)).empty();) forceOne(*this, item);
}

std::vector<Workaround> Workarounds::inForce() const {
  std::vector<Workaround> found;
  for (const Workaround& workaround : kWorkarounds) {
    if (this->*workaround.flag) found.push_back(workaround);
  }
  return found;
}

std::string Workarounds::names() const { return namesOf(inForce()); }

std::span<const Workaround> workaroundTable() { return kWorkarounds; }

}  // namespace skua::vk
