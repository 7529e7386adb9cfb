// How WGSL spells the values of its enumerations.

#include "wgsl/language.h"

#include "wgsl/words.h"

namespace skua::wgsl {

Spellings spellings(Extension) {
  static constexpr auto kWords = words<6>(
      "f16 clip_distances dual_source_blending subgroups primitive_index subgroup_size_control");
  return kWords;
}

Spellings spellings(Stage) {
  static constexpr auto kWords = words<3>("vertex fragment compute");
  return kWords;
}

Spellings spellings(Severity) {
  static constexpr auto kWords = words<4>("error warning info off");
  return kWords;
}

Spellings spellings(AddressSpace) {
  static constexpr auto kWords =
      words<7>("function private workgroup uniform storage immediate handle");
  return kWords;
}

Spellings spellings(Access) {
  static constexpr auto kWords = words<3>("read write read_write");
  return kWords;
}

Spellings spellings(BuiltinValue) {
  static constexpr auto kWords = words<20>(
      "vertex_index instance_index clip_distances position front_facing frag_depth "
      "primitive_index sample_index sample_mask local_invocation_id local_invocation_index "
      "global_invocation_id global_invocation_index workgroup_id workgroup_index num_workgroups "
      "subgroup_invocation_id subgroup_size subgroup_id num_subgroups");
  return kWords;
}

Spellings spellings(Interpolation) {
  static constexpr auto kWords = words<3>("perspective linear flat");
  return kWords;
}

Spellings spellings(Sampling) {
  static constexpr auto kWords = words<5>("center centroid sample first either");
  return kWords;
}

Spellings spellings(ScalarKind) {
  static constexpr auto kWords = words<7>("bool abstract-int abstract-float i32 u32 f32 f16");
  return kWords;
}

Spellings spellings(Dimension) {
  static constexpr auto kWords = words<6>("1d 2d 2d_array cube cube_array 3d");
  return kWords;
}

Spellings spellings(TexelFormat) {
  static constexpr auto kWords = words<40>(
      "r8unorm r8snorm r8uint r8sint rg8unorm rg8snorm rg8uint rg8sint rgba8unorm rgba8snorm "
      "rgba8uint rgba8sint bgra8unorm r16unorm r16snorm r16uint r16sint r16float rg16unorm "
      "rg16snorm rg16uint rg16sint rg16float rgba16unorm rgba16snorm rgba16uint rgba16sint "
      "rgba16float r32uint r32sint r32float rg32uint rg32sint rg32float rgba32uint rgba32sint "
      "rgba32float rgb10a2unorm rgb10a2uint rg11b10ufloat");
  return kWords;
}

Spellings languageExtensions() {
  static constexpr auto kWords = words<11>(
      "readonly_and_readwrite_storage_textures packed_4x8_integer_dot_product "
      "unrestricted_pointer_parameters pointer_composite_access uniform_buffer_standard_layout "
      "subgroup_id texture_and_sampler_let subgroup_uniformity texture_formats_tier1 "
      "linear_indexing immediate_address_space");
  return kWords;
}

}  // namespace skua::wgsl
