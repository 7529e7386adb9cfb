// The extensions that a program can enable or require.
// Each enumeration is followed by its table: see wgsl/enum_table.h.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "wgsl/enum_table.h"

namespace skua::wgsl {

// What an `enable` directive can name (WGSL, "Enable Extensions").
enum class Extension : uint8_t {
  F16,
  ClipDistances,
  DualSourceBlending,
  Subgroups,
  PrimitiveIndex,
  SubgroupSizeControl,
  VertexWritableStorage,
  VertexSubgroups,
  SubgroupBarrier,
  EarlyDepthTest,
  DrawIndex,
  Barycentrics,
  PerVertexInputs,
  ViewInstancing,
  CoherentStorage,
  VolatileStorage,
  SubgroupMatrix,
  AtomicVec2uMinMax,
  F64,
  Int64,
  Float32Atomic,
  Int64AtomicMinMax,
  Int64AtomicAllOps,
  TextureAtomic,
  Print,
  BindingArrays,
};

struct ExtensionRow {
  std::string_view spelling;
  std::string_view feature;            // The WebGPU feature that it needs, as diagnostics name it.
  std::optional<Extension> implies;    // Enabling the extension enables this one too.
  std::string_view dawnSpelling = {};  // Another name for it, which Dawn's users write.
};

constexpr ExtensionRow declareRow(Extension value) {
  using enum Extension;
  switch (value) {
    case F16: return {"f16", "shader-f16"};
    case ClipDistances: return {"clip_distances", "clip-distances"};
    case DualSourceBlending: return {"dual_source_blending", "dual-source-blending"};
    case Subgroups: return {"subgroups", "subgroups"};
    case PrimitiveIndex: return {"primitive_index", "primitive-index"};
    case SubgroupSizeControl: return {"subgroup_size_control", "subgroup-size-control", Subgroups};
    case VertexWritableStorage:
      return {"skua_vertex_writable_storage", "skua-vertex-writable-storage"};
    case VertexSubgroups: return {"skua_vertex_subgroups", "skua-vertex-subgroups", Subgroups};
    case SubgroupBarrier: return {"skua_subgroup_barrier", "skua-subgroup-barrier", Subgroups};
    case EarlyDepthTest: return {"skua_early_depth_test", "skua-early-depth-test"};
    case DrawIndex: return {"draw_index", "skua-draw-index"};
    case Barycentrics:
      return {"skua_barycentrics", "skua-barycentrics", std::nullopt,
              "chromium_experimental_barycentric_coord"};
    case PerVertexInputs: return {"wgpu_per_vertex", "skua-per-vertex-inputs"};
    case ViewInstancing: return {"view_instancing", "skua-multiview"};
    case CoherentStorage: return {"skua_coherent_storage", "skua-coherent-storage"};
    case VolatileStorage: return {"skua_volatile_storage", "skua-volatile-storage"};
    case SubgroupMatrix:
      return {"subgroup_matrix", "skua-subgroup-matrix", Subgroups,
              "chromium_experimental_subgroup_matrix"};
    case AtomicVec2uMinMax: return {"atomic_vec2u_min_max", "atomic-vec2u-min-max"};
    case F64: return {"skua_f64", "skua-shader-f64"};
    case Int64: return {"skua_int64", "skua-shader-int64"};
    case Float32Atomic: return {"skua_float32_atomic", "skua-shader-float32-atomic"};
    case Int64AtomicMinMax:
      return {"skua_int64_atomic_min_max", "skua-shader-int64-atomic-min-max", Int64};
    case Int64AtomicAllOps:
      return {"skua_int64_atomic_all_ops", "skua-shader-int64-atomic-all-ops", Int64AtomicMinMax};
    case TextureAtomic: return {"skua_texture_atomic", "skua-texture-atomic"};
    case Print: return {"skua_print"};
    case BindingArrays: return {"wgpu_binding_array", "skua-binding-arrays"};
  }
  return {};
}

// Programs for wgpu use these with no directive, so a device's feature enables them by itself.
inline constexpr EnumSet<Extension> kEnabledByFeature = {Extension::VertexWritableStorage,
                                                         Extension::VertexSubgroups,
                                                         Extension::SubgroupBarrier,
                                                         Extension::EarlyDepthTest,
                                                         Extension::Barycentrics,
                                                         Extension::PerVertexInputs,
                                                         Extension::ViewInstancing,
                                                         Extension::CoherentStorage,
                                                         Extension::VolatileStorage,
                                                         Extension::F64,
                                                         Extension::Int64,
                                                         Extension::Float32Atomic,
                                                         Extension::Int64AtomicMinMax,
                                                         Extension::Int64AtomicAllOps,
                                                         Extension::TextureAtomic,
                                                         Extension::BindingArrays};

// What a `requires` directive can name (WGSL, "Language Extensions"). All are always available.
inline constexpr std::string_view kLanguageExtensions[] = {
    "readonly_and_readwrite_storage_textures",
    "packed_4x8_integer_dot_product",
    "unrestricted_pointer_parameters",
    "pointer_composite_access",
    "uniform_buffer_standard_layout",
    "subgroup_id",
    "texture_and_sampler_let",
    "subgroup_uniformity",
    "texture_formats_tier1",
    "linear_indexing",
    "immediate_address_space",
    "swizzle_assignment",
    "buffer_view",
    "fragment_depth",
    "skua_print",  // To require it is to enable it.
};

}  // namespace skua::wgsl
