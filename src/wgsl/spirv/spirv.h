// The WGSL compiler's back end: one entry point of a module, as SPIR-V 1.6 for Vulkan 1.3.
//
// What the runtime must know about the emitted module:
// - Its entry point is named kEntryPointName, whatever the WGSL called it.
// - It declares only resources that the entry point uses. The descriptor set is the @group; the
//   binding number is the @binding, unless Options::bindings moves it.
// - Samplers and images are separate. A texture_external is one plain sampled 2D float image.
// - A var<immediate> is at offset 0 of the push constants. A fragment shader that writes
//   frag_depth reads the viewport's minimum and maximum depth as two floats at depthRangeOffset.
//   A shader with probes reads the address of their context after those (wgsl/probes.h).
// - Y is not flipped: the runtime does that with a negative viewport height.
// - Stage inputs and outputs of type f16 travel as f32.
// - Overrides and the workgroup size are constants. @subgroup_size is the runtime's to require.
//
// Vulkan features that any module may rely on (every Vulkan 1.3 device has them):
//   robustBufferAccess, robustImageAccess, vulkanMemoryModel,
//   shaderDemoteToHelperInvocation, shaderZeroInitializeWorkgroupMemory, shaderIntegerDotProduct
// Features that a module relies on only if its shader uses the construct:
//   imageCubeArray                      cube array textures
//   sampleRateShading                   sample_index, @interpolate(..., sample)
//   fragmentStoresAndAtomics            writable storage in a fragment shader
//   shaderStorageImageExtendedFormats   storage textures other than rgba* and r32*
//   shaderClipDistance                  clip_distances
//   geometryShader                      primitive_index
//   dualSrcBlend                        @blend_src
//   shaderFloat16                       f16
//   storageBuffer16BitAccess            f16 in a storage buffer
//   shaderInt64, shaderBufferInt64Atomics   atomic<vec2u>
//   shaderFloat64, shaderInt64          f64; i64 and u64
//   shaderBufferInt64Atomics, shaderSharedInt64Atomics   atomic<i64> and atomic<u64>
//   shaderBufferFloat32Atomics and the rest of VK_EXT_shader_atomic_float   atomic<f32>
//   cooperativeMatrix                   subgroup matrices
//   shaderInt8                          subgroup matrices of u8 and i8
//   shader*ArrayDynamicIndexing, shader*ArrayNonUniformIndexing, runtimeDescriptorArray
//                                       binding arrays
//   bufferDeviceAddress                 probes
//   vertexPipelineStoresAndAtomics      probes or writable storage in a vertex shader
//   shaderDrawParameters                draw_index
//   multiview                           view_index
//   fragmentShaderBarycentric           barycentrics, @interpolate(per_vertex)
//   shaderSubgroupExtendedTypes         f16, i64 and u64 in subgroup functions
//   subgroup operations BASIC, VOTE, ARITHMETIC, BALLOT, SHUFFLE, SHUFFLE_RELATIVE and QUAD, in
//   the compute and fragment stages     subgroups
//   the format features STORAGE_READ_WITHOUT_FORMAT and STORAGE_WRITE_WITHOUT_FORMAT
//                                       bgra8unorm storage textures

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wgsl/probes.h"

namespace skua::wgsl::spirv {

inline constexpr char kEntryPointName[] = "main";
inline constexpr uint32_t kAnyNesting = UINT32_MAX;
inline constexpr uint32_t kProbeAddressAfterDepthRange = 8;  // In bytes, from start to start.

// Gives the resource at (group, binding) another binding number in its descriptor set.
struct BindingRemap {
  uint32_t group;
  uint32_t binding;
  uint32_t vulkanBinding;
  // For a binding array whose type has no length. Without one here, its indices are not clamped.
  uint32_t arraySize = 0;
};

struct Options {
  std::span<const BindingRemap> bindings;
  uint32_t depthRangeOffset = 64;  // A multiple of 8.
  // Bit n: a fragment shader's output at @location(n) has a target. The others are left out.
  std::optional<uint32_t> colorTargets;

  // The device has this feature enabled, so runtime-sized arrays need no clamp.
  bool robustBufferAccess2 = false;
  // The device has this feature enabled, so texel coordinates and levels need no clamp.
  bool robustImageAccess2 = false;
  // The device has this feature enabled, so a uniform buffer may have any layout that WGSL allows.
  // Without it, a buffer that breaks the std140 rules is read word by word.
  bool uniformBufferStandardLayout = false;
  // The device has these features enabled, so f16 is loaded as such from a uniform buffer, and from
  // immediate data. Without them, it is taken out of 32-bit words.
  bool uniformAndStorageBuffer16BitAccess = false;
  bool storagePushConstant16 = false;
  // The driver may neither fuse nor reorder arithmetic on floats. It must also keep infinities,
  // NaNs and the sign of zero in the types for which, by the next three, it is able to.
  bool strictMath = false;
  bool keepsSpecialF32 = false;
  bool keepsSpecialF16 = false;
  bool keepsSpecialF64 = false;
  // A vertex shader writes a point size of 1, which Vulkan needs in order to draw points.
  bool pointSize = false;
  // When shading per sample, the driver takes FragCoord's z at the sample too, like x and y.
  bool fragCoordZIsPerSample = false;
  // The driver's SubgroupId and NumSubgroups are not used. A shader that needs them declares its
  // workgroup as one row, which the driver must divide into subgroups in order.
  bool deriveSubgroupIds = false;
  // The invocations of a subgroup run in step, and are never told to wait for one another.
  bool skipSubgroupBarriers = false;
  // The driver is asked only for the size of level 0, from which that of any other is derived.
  bool deriveLevelSizes = true;
  // No loop ends by a condition on its back edge. The next iteration tests a flag instead.
  bool leaveLoopsAtTheirStart = false;
  // No loop is marked for unrolling.
  bool leaveLoopsUnmarked = false;
  // saturate() is a maximum and a minimum, and not a clamp.
  bool saturateByMinMax = true;
  // The driver's instructions for the negation and the absolute value of a float are not used.
  bool changeSignsByBits = false;
  // Workgroup memory is zeroed by stores, and not by initialisers.
  bool storeWorkgroupZeros = false;
  // An atomic load from workgroup memory acquires, so that no later one can overtake it.
  bool acquireWorkgroupLoads = false;
  // The driver's instructions that pack and unpack four normalised bytes are not used.
  bool packBytesByArithmetic = false;
  // The invocations of a subgroup ask for the length of one element of a binding array at a time.
  // Any stage but the vertex stage must have the subgroup operation BALLOT.
  bool askLengthsInTurn = false;
  // How deeply the driver can nest branches, and loops, with every call inlined. A shader that may
  // come near this is emitted with flat control flow, and it is an error if that is too deep too.
  uint32_t maxNesting = kAnyNesting;
  // These two are for subgroup matrices, which may need workgroup memory for each subgroup.
  uint32_t subgroupMinSize = 4;
  uint32_t maxWorkgroupBytes = 16384;

  // The faults to look for. Without `canReport`, none is, and a print does nothing.
  EnumSet<Fault> faults;
  bool canReport = true;
  // The pipeline takes no coverage from a fragment's alpha. Since probes write memory, a driver
  // tests depth and stencil only after a shader that has them, unless it is told that it need not.
  bool mayTestEarly = false;

  // Turning these off is for trusted shaders only.
  bool zeroWorkgroupMemory = true;
  bool robustness = true;  // Indices are clamped, and loops not proven finite are bounded.
};

struct Binary {
  std::vector<uint32_t> words;
  std::string error;    // Ready to show. Set, with no words, if the shader is past a limit.
  std::string warning;  // Ready to show. Set if the shader may come to a limit of the device.
  ProbeList probes;
};

// Whether the shader may get probes: it may print, or faults are looked for.
bool mayHaveProbes(const Shader& shader, const Options& options);

// Safe to call from several threads at once on one module.
Binary emit(const Shader& shader, const Options& options = {});

}  // namespace skua::wgsl::spirv
