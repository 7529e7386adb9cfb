// Generating entry points, with their inputs and outputs.

#include "generator.h"

namespace skua::fuzz {

std::vector<Generator::Io> Generator::builtinInputs() {
  std::vector<Io> inputs;
  const auto offer = [&](const Type* type, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (choose_.oneIn(3)) inputs.push_back({format("@builtin({})", name), type});
    }
  };
  const Type* u32 = types_.vector(U32);
  if (stage_ != Stage::Vertex || target_.hasVertexSubgroups) {
    offer(u32, {"subgroup_invocation_id", "subgroup_size"});
  }
  if (stage_ != Stage::Compute && target_.hasMultiview) offer(u32, {"view_index"});
  if (stage_ == Stage::Vertex) {
    offer(u32, {"vertex_index", "instance_index", "draw_index"});
  } else if (stage_ == Stage::Fragment) {
    if (target_.hasBarycentrics) {
      offer(types_.vector(F32, 3), {"barycentric", "barycentric_no_perspective"});
    }
    if (target_.hasBarycentrics && choose_.oneIn(4)) {
      const Type* value = types_.vector(choose_.pick({I32, U32, F32, F16}), choose_.between(1, 4));
      inputs.push_back({"@location(6) @interpolate(per_vertex)", types_.array(value, 3)});
    }
    offer(types_.vector(F32, 4), {"position"});
    offer(types_.vector(Bool), {"front_facing"});
    offer(u32, {"primitive_index", "sample_index", "sample_mask"});
  } else {
    offer(types_.vector(U32, 3),
          {"local_invocation_id", "global_invocation_id", "workgroup_id", "num_workgroups"});
    offer(u32, {"local_invocation_index", "global_invocation_index", "workgroup_index",
                "subgroup_id", "num_subgroups"});
  }
  return inputs;
}

std::vector<Generator::Io> Generator::outputs() {
  std::vector<Io> list;
  const Type* f32 = types_.vector(F32);
  if (stage_ == Stage::Vertex) {
    list.push_back({choose_.pick({"@builtin(position)", "@invariant @builtin(position)"}),
                    types_.vector(F32, 4)});
    if (choose_.oneIn(4)) {
      list.push_back({"@builtin(clip_distances)", types_.array(f32, choose_.between(1, 8))});
    }
    addLocations(list, true);
  } else if (stage_ == Stage::Fragment) {
    if (choose_.oneIn(3)) {
      list.push_back(
          {format("@builtin(frag_depth{})", choose_.pick({"", ", less", ", greater"})), f32});
    }
    if (choose_.oneIn(3)) list.push_back({"@builtin(sample_mask)", types_.vector(U32)});
    if (choose_.oneIn(6)) {
      const Type* color = types_.vector(choose_.pick({F32, F16}), choose_.between(1, 4));
      list.push_back({"@location(0) @blend_src(1)", color});
      list.push_back({"@location(0) @blend_src(0)", color});
    } else {
      addLocations(list, false);
    }
  }
  return list;
}

void Generator::addLocations(std::vector<Io>& list, bool isInterpolated) {
  for (uint32_t location = choose_.below(4); location < 6; location += choose_.between(1, 6)) {
    const Type* type = types_.vector(choose_.pick({I32, U32, F32, F16}), choose_.between(1, 4));
    std::string attributes = format("@location({})", location);
    if ((isInterpolated && type->kind < F32) || choose_.oneIn(8)) {
      attributes += format(" @interpolate(flat, {})", choose_.pick({"", "first", "either"}));
    } else if (choose_.oneIn(2)) {
      attributes += format(" @interpolate({}, {})", choose_.pick({"perspective", "linear"}),
                           choose_.pick({"", "center", "centroid", "sample"}));
    }
    list.push_back({attributes, type});
  }
}

const Type* Generator::declareIoStruct(std::span<const Io> members) {
  const std::string name = newName("Io");
  std::vector<Member> types;
  text_ += format("struct {} {{", name);
  for (const Io& member : members) {
    text_ += format(" {} m{}: {},", member.attributes, types.size(), member.type->name);
    types.push_back({member.type});
  }
  text_ += " }\n";
  return structs_.emplace_back(types_.structure(name, types));
}

void Generator::declareEntryPoint() {
  Function function = {.name = newName("main"), .needsUniformFlow = stage_ == Stage::Compute};
  std::vector<Io> inputs = builtinInputs();
  if (stage_ != Stage::Compute) addLocations(inputs, stage_ == Stage::Fragment);
  if (const size_t direct = choose_.below(inputs.size() + 1); direct < inputs.size()) {
    const Type* rest = declareIoStruct(std::span(inputs).subspan(direct));
    inputs.resize(direct);
    inputs.push_back({"", rest});
  }
  std::string signature = function.name + "(";
  for (const Io& input : inputs) {
    function.parameters.push_back({newName("p"), input.type});
    signature +=
        format("{} {}: {}, ", input.attributes, function.parameters.back().text, input.type->name);
  }
  signature += ")";
  bool hasDepthMode = false;
  if (const std::vector<Io> list = outputs(); !list.empty()) {
    hasDepthMode = list[0].attributes.starts_with("@builtin(frag_depth,");
    const bool isDirect = list.size() == 1 && choose_.oneIn(2);
    function.result = isDirect ? list[0].type : declareIoStruct(list);
    signature += format(" -> {} {}", isDirect ? list[0].attributes : "", function.result->name);
  }

  std::string stage = stage_ == Stage::Vertex ? "@vertex" : "@fragment";
  // A depth mode of frag_depth would say the same thing twice.
  if (stage_ == Stage::Fragment && !hasDepthMode && choose_.oneIn(3)) {
    stage +=
        format(" @early_depth_test({})", choose_.word("force less_equal greater_equal unchanged"));
  }
  if (stage_ == Stage::Compute) {
    // Subgroup matrices need full subgroups.
    const uint32_t leastWidth = products_.empty() ? 1 : target_.subgroupMaxSize;
    const uint32_t width = std::max(choose_.pick({8U, 64U}), leastWidth);
    stage = format("@compute @workgroup_size({}{}){}", width, choose_.pick({"", ", 2", ", 3, 4u"}),
                   choose_.pick({"", " @subgroup_size(4)"}));
  }
  fuel_ = choose_.pick({20, 50, 120});
  const std::string body = functionBody(function);
  text_ += format("{} fn {} {}", stage, signature, body);
}

}  // namespace skua::fuzz
