// The faults of particular drivers that Skua avoids. Each workaround is a flag here, which the code
// that avoids the fault tests, and a row in the table of workarounds.cpp. No other code asks which
// driver it runs on.
//
// A flag that changes emitted code needs no place in the key of the pipeline cache on disk, because
// that key has the hash of the SPIR-V.

#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skua::vk {

// A driver as Vulkan identifies it. Each vendor encodes the version in its own way.
struct DriverVersion {
  VkDriverId id;
  uint32_t version;
  uint32_t deviceId = 0;  // The GPU's, which its vendor chooses.
};

struct Workaround;

// Which workarounds are in force. Each comment gives the remedy, and the table has the fault.
struct Workarounds {
  // Those that the driver needs, as changed by the environment variable SKUA_WORKAROUNDS.
  static Workarounds of(DriverVersion driver);

  // Forces workarounds on or off by a list such as "name, -name". A later item overrides an earlier
  // one, and an unknown name is a warning in the log.
  void force(std::string_view list);

  std::vector<Workaround> inForce() const;
  // The names of those in force, separated by commas, or "none".
  std::string names() const;

  // ---- What an adapter offers ----

  // maxStorageBufferBindingSize is below 2 GiB.
  bool limitStorageBindings = false;
  // maxSamplersPerShaderStage is at most 32.
  bool limitSamplers = false;
  // A stage has at most 48 sampled textures and 16 samplers.
  bool limitSampledPairs = false;
  // The adapter lacks the feature SkuaPipelineStatistics.
  bool withholdPipelineStatistics = false;
  // The adapter lacks the feature Subgroups.
  bool withholdSubgroups = false;

  // ---- Textures ----

  // A 2D image has memory of its own, which nothing uses after it.
  bool separate2DImages = false;
  // A 2D texture with mip levels and one-byte texels is cleared whole before its first use.
  bool clearMippedBytesWhole = false;
  // A view of depth or stencil takes a component that is to be 1 from alpha, which is always 1.
  bool swizzleOneFromAlpha = false;

  // ---- Commands ----

  // A copy between textures has one region for each layer.
  bool copyLayersSingly = false;
  // A pass resolves into an image that stands in for the target, which is then copied to the layer.
  bool resolveLayersByCopy = false;
  // The driver is told to store discarded attachments. That holds in every pass, since the driver
  // may also drop a draw that has no vertices.
  bool storeDiscardedAttachments = false;
  // An index buffer is bound from its start, and its offset is added to each draw's firstIndex.
  bool addIndexOffsetToDraws = false;
  // A multi-draw with a count buffer is followed by an empty one, whose count is the highest.
  // Only lavapipe survives that, so it cannot be forced on for another driver.
  bool resetDrawCount = false;
  // A vertex or index buffer has a VkBuffer of its own.
  bool separateFetchedBuffers = false;
  // Every image is in VK_IMAGE_LAYOUT_GENERAL for all its uses.
  bool keepImagesGeneral = false;
  // An occlusion query does not begin until a render pipeline is bound.
  bool deferOcclusionQueries = false;
  // A multiview pass is followed by an empty one, which has no view mask.
  bool resetViewMask = false;
  // A dispatch is also ordered as if its dynamic offsets were 0.
  bool orderUnmovedBindings = false;
  // Many small copies between buffers are done by a dispatch: see commands/scatter.h.
  bool scatterSmallCopies = false;
  // A long fill of a buffer is split so that most of it starts at a multiple of 16: see fill.h.
  bool splitUnalignedFills = false;
  // A large colour attachment is cleared by a dispatch: see commands/attachment_clears.h.
  bool clearByDispatch = false;

  // ---- The queue ----

  // Many small writes to a texture are done by a dispatch: see queue/patch.h.
  bool patchTextures = false;
  // Small submits in quick succession share a vkQueueSubmit2: see queue/sender.h.
  bool gatherSubmits = false;
  // A wait for the GPU first polls the semaphore for a tenth of a millisecond.
  bool pollBeforeWaiting = false;
  // The GPU copies a trace's timestamps to host memory: see commands/timestamps.h.
  bool copyTraceTimestamps = false;

  // ---- Shaders ----

  // A shader whose branches or loops may nest more than kMaxNesting deep gets flat control flow.
  bool flattenDeepControlFlow = false;
  // Lavapipe's stacks have 80 entries, but an `else` at the last of them already goes wrong.
  static constexpr uint32_t kMaxNesting = 79;
  // A shader that runs for each sample works out position.z at the pixel's centre.
  bool centerPositionZ = false;
  // A subgroup, which this driver runs in step, orders its accesses but never waits at a barrier.
  bool skipSubgroupBarriers = false;
  // No loop is marked for unrolling.
  bool leaveLoopsUnmarked = false;
  // A shader derives subgroup_id and num_subgroups from local_invocation_index.
  bool deriveSubgroupIds = false;
  // A shader derives the size of a mip level from that of level 0.
  bool deriveLevelSizes = false;
  // A subgroup asks for the length of one buffer of a binding array at a time.
  bool askLengthsInTurn = false;
  // A loop with a `break if` ends at the start of the next iteration, and not on its back edge.
  bool leaveLoopsAtTheirStart = false;
  // A shader reads a uniform buffer word by word if its layout breaks the std140 rules.
  bool readUniformsByWord = false;
  // A shader takes each f16 of a uniform buffer or of immediate data out of its word with a mask.
  bool maskUniformHalves = false;
  // A shader saturates with max and min, and not with one instruction.
  bool saturateByMinMax = false;
  // A shader negates a float, or takes its absolute value, by changing its sign bit.
  bool changeSignsByBits = false;
  // A shader stores zeros in its workgroup memory, and gives the variables no initialisers.
  bool storeWorkgroupZeros = false;
  // An atomic load from workgroup memory acquires, and is not relaxed.
  bool acquireWorkgroupLoads = false;
  // A shader packs and unpacks four normalised bytes by arithmetic.
  bool packBytesByArithmetic = false;
  // A vertex shader that came as SPIR-V is made to write a point size, if it draws points.
  bool addPointSize = false;

  // ---- The process ----

  // A new device compiles the library's own kernels on a worker.
  bool compileKernelsEarly = false;
  // Calls that could come after the driver's exit handler are left out: see EntryKind in
  // functions.h.
  bool skipCallsAtExit = false;
};

// The drivers on which a workaround is in force unless SKUA_WORKAROUNDS says otherwise.
struct Drivers {
  std::string_view text;
  bool (*include)(DriverVersion driver);
};

struct Workaround {
  std::string_view name;  // As in SKUA_WORKAROUNDS, so a released name stays.
  bool Workarounds::*flag;
  Drivers drivers;
  std::string_view symptom;  // What goes wrong without the workaround.
  std::string_view source;   // Where the fault was seen, and what shows it.
};

std::span<const Workaround> workaroundTable();

}  // namespace skua::vk
