// The shader stages, and what attributes can say of their inputs and outputs.
// Each enumeration is followed by its table: see wgsl/enum_table.h.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "wgsl/language.h"

namespace skua::wgsl {

enum class Stage : uint8_t { Vertex, Fragment, Compute };

constexpr SpellingRow declareRow(Stage value) {
  using enum Stage;
  switch (value) {
    case Vertex: return {"vertex"};
    case Fragment: return {"fragment"};
    case Compute: return {"compute"};
  }
  return {};
}

enum class BuiltinValue : uint8_t {
  VertexIndex,
  InstanceIndex,
  ClipDistances,
  Position,
  FrontFacing,
  FragDepth,
  PrimitiveIndex,
  SampleIndex,
  SampleMask,
  LocalInvocationId,
  LocalInvocationIndex,
  GlobalInvocationId,
  GlobalInvocationIndex,
  WorkgroupId,
  WorkgroupIndex,
  NumWorkgroups,
  SubgroupInvocationId,
  SubgroupSize,
  SubgroupId,
  NumSubgroups,
  DrawIndex,
  ViewIndex,
  Barycentric,
  BarycentricNoPerspective,
};

// The largest group of invocations that all see the same value. In a stage without workgroups,
// Workgroup means no more than Subgroup.
enum class SameAcross : uint8_t { Nothing, Subgroup, Workgroup };

// WGSL, "Built-in Inputs and Outputs".
struct BuiltinValueRow {
  std::string_view spelling;
  ScalarKind scalar;
  uint8_t width;  // 1 for a scalar, more for a vector, and 0 for an array of such scalars.
  EnumSet<Stage> inputOf;
  EnumSet<Stage> outputOf = {};
  SameAcross sameAcross = SameAcross::Nothing;
  std::optional<Extension> extension;  // What a program must enable in order to name it.
};

constexpr BuiltinValueRow declareRow(BuiltinValue value) {
  using enum BuiltinValue;
  using enum SameAcross;
  using enum ScalarKind;
  using enum Stage;
  constexpr Extension kSubgroups = Extension::Subgroups;
  constexpr Extension kBarycentrics = Extension::Barycentrics;
  switch (value) {
    case VertexIndex: return {"vertex_index", U32, 1, {Vertex}};
    case InstanceIndex: return {"instance_index", U32, 1, {Vertex}};
    case ClipDistances:
      return {"clip_distances", F32, 0, {}, {Vertex}, Nothing, Extension::ClipDistances};
    case Position: return {"position", F32, 4, {Fragment}, {Vertex}};
    case FrontFacing: return {"front_facing", Bool, 1, {Fragment}};
    case FragDepth: return {"frag_depth", F32, 1, {}, {Fragment}};
    case PrimitiveIndex:
      return {"primitive_index", U32, 1, {Fragment}, {}, Nothing, Extension::PrimitiveIndex};
    case SampleIndex: return {"sample_index", U32, 1, {Fragment}};
    case SampleMask: return {"sample_mask", U32, 1, {Fragment}, {Fragment}};
    case LocalInvocationId: return {"local_invocation_id", U32, 3, {Compute}};
    case LocalInvocationIndex: return {"local_invocation_index", U32, 1, {Compute}};
    case GlobalInvocationId: return {"global_invocation_id", U32, 3, {Compute}};
    case GlobalInvocationIndex: return {"global_invocation_index", U32, 1, {Compute}};
    case WorkgroupId: return {"workgroup_id", U32, 3, {Compute}, {}, Workgroup};
    case WorkgroupIndex: return {"workgroup_index", U32, 1, {Compute}, {}, Workgroup};
    case NumWorkgroups: return {"num_workgroups", U32, 3, {Compute}, {}, Workgroup};
    case SubgroupInvocationId:
      return {"subgroup_invocation_id", U32, 1, {Fragment, Compute}, {}, Nothing, kSubgroups};
    case SubgroupSize:
      return {"subgroup_size", U32, 1, {Fragment, Compute}, {}, Workgroup, kSubgroups};
    case SubgroupId: return {"subgroup_id", U32, 1, {Compute}, {}, Subgroup, kSubgroups};
    case NumSubgroups: return {"num_subgroups", U32, 1, {Compute}, {}, Workgroup, kSubgroups};
    case DrawIndex: return {"draw_index", U32, 1, {Vertex}, {}, Nothing, Extension::DrawIndex};
    case ViewIndex:
      return {"view_index", U32, 1, {Vertex, Fragment}, {}, Nothing, Extension::ViewInstancing};
    case Barycentric: return {"barycentric", F32, 3, {Fragment}, {}, Nothing, kBarycentrics};
    case BarycentricNoPerspective:
      return {"barycentric_no_perspective", F32, 3, {Fragment}, {}, Nothing, kBarycentrics};
  }
  return {};
}

// A promise of how frag_depth compares with the fragment's own depth, which lets a GPU test depths
// early (WGSL, "Depth Mode Names").
enum class DepthMode : uint8_t { Less, Greater };

constexpr SpellingRow declareRow(DepthMode value) {
  switch (value) {
    case DepthMode::Less: return {"less"};
    case DepthMode::Greater: return {"greater"};
  }
  return {};
}

// The argument of @early_depth_test: the tests run before the shader, or it makes such a promise.
enum class EarlyDepthTest : uint8_t { Force, LessEqual, GreaterEqual, Unchanged };

constexpr SpellingRow declareRow(EarlyDepthTest value) {
  switch (value) {
    case EarlyDepthTest::Force: return {"force"};
    case EarlyDepthTest::LessEqual: return {"less_equal"};
    case EarlyDepthTest::GreaterEqual: return {"greater_equal"};
    case EarlyDepthTest::Unchanged: return {"unchanged"};
  }
  return {};
}

// WGSL, "Interpolation".
enum class Interpolation : uint8_t { Perspective, Linear, Flat, PerVertex };

constexpr SpellingRow declareRow(Interpolation value) {
  using enum Interpolation;
  switch (value) {
    case Perspective: return {"perspective"};
    case Linear: return {"linear"};
    case Flat: return {"flat"};
    case PerVertex: return {"per_vertex"};
  }
  return {};
}

enum class Sampling : uint8_t { Center, Centroid, Sample, First, Either };

struct SamplingRow {
  std::string_view spelling;
  bool isForFlat;  // It goes with flat interpolation alone. The others go with the other two.
};

constexpr SamplingRow declareRow(Sampling value) {
  using enum Sampling;
  switch (value) {
    case Center: return {"center", false};
    case Centroid: return {"centroid", false};
    case Sample: return {"sample", false};
    case First: return {"first", true};
    case Either: return {"either", true};
  }
  return {};
}

}  // namespace skua::wgsl
