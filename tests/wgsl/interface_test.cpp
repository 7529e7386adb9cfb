// What a module tells its user: reflection, and the results of specialising it.

#include <vector>

#include "expectations.h"

namespace skua::wgsl::test {
namespace {

TEST(Reflection, ListsTheResourcesThatAnEntryPointReaches) {
  const auto module = compile(R"(
    struct Lights { count: u32, @align(32) all: array<vec3f> }
    @group(1) @binding(0) var<storage, read_write> lights: Lights;
    @group(0) @binding(7) var smooth_: sampler;
    @group(0) @binding(2) var colour: texture_cube<f32>;
    @group(0) @binding(3) var ids: texture_multisampled_2d<u32>;
    @group(0) @binding(4) var image: texture_storage_3d<rg32sint, write>;
    @group(0) @binding(5) var unused: sampler;
    fn inner(t: texture_cube<f32>, s: sampler) { _ = textureSample(t, s, vec3f()); }
    fn outer(t: texture_cube<f32>) { let same = t; inner(same, smooth_); }
    @fragment fn main() { outer(colour); _ = &lights; _ = ids; _ = image; })");
  const EntryPoint& entry = module->entryPoints.at(0);
  ASSERT_EQ(entry.resources.size(), 5U);
  const std::vector<Resource>& all = entry.resources;
  EXPECT_TRUE(all[0].name == "colour" && all[0].dimension == Dimension::Cube &&
              all[0].usedWithSampler);
  EXPECT_TRUE(all[1].multisampled && all[1].sampledType == ScalarKind::U32 &&
              !all[1].usedWithSampler);
  EXPECT_TRUE(all[2].format == TexelFormat::RG32Sint && all[2].access == Access::Write);
  EXPECT_TRUE(all[3].kind == ResourceKind::Sampler && all[3].binding == 7);
  EXPECT_TRUE(all[4].kind == ResourceKind::StorageBuffer && all[4].access == Access::ReadWrite);
  EXPECT_EQ(all[4].minBindingSize, 64U);
  ASSERT_EQ(entry.samplings.size(), 1U);
  EXPECT_TRUE(entry.samplings[0].texture == 0 && entry.samplings[0].sampler == 3);
}

TEST(Reflection, DescribesInputsOutputsAndImmediates) {
  const auto module = compile(R"(enable clip_distances, f16;
    struct Out {
      @builtin(position) position: vec4f,
      @builtin(clip_distances) clip: array<f32, 3>,
      @location(5) @interpolate(flat) id: vec2u,
    }
    struct Push { a: f16, b: mat2x3f, c: u32 }
    var<immediate> push: Push;
    @vertex fn main(@builtin(instance_index) i: u32, @location(2) uv: vec3h) -> Out { _ = push; return Out(); })");
  const EntryPoint& entry = module->entryPoints.at(0);
  const StageVariable& input = entry.inputs.at(0);
  const StageVariable& output = entry.outputs.at(0);
  EXPECT_TRUE(input.location == 2 && input.scalar == ScalarKind::F16 && input.components == 3);
  EXPECT_TRUE(output.location == 5 && output.interpolation == Interpolation::Flat &&
              output.sampling == Sampling::First);
  EXPECT_TRUE(entry.builtinInputs == EnumSet{BuiltinValue::InstanceIndex});
  EXPECT_EQ(entry.clipDistances, 3U);
  EXPECT_EQ(entry.immediateSize, 64U);
  EXPECT_EQ(entry.immediateSlots, 0b1'0111'0111'0001U);
}

class Overrides : public testing::Test {
 protected:
  Shader with(std::initializer_list<OverrideValue> values) const {
    return specialize(*module_, module_->entryPoints.at(0), {values.begin(), values.size()});
  }

 private:
  std::unique_ptr<const Module> module_ = compile(R"(enable subgroup_size_control;
    @id(7) override width: u32;
    override height = 64 / width;
    override lanes = 4u;
    override divisor = 1;
    override guarded = false;
    override unused: f32;
    alias Tile = array<f32, height + 1>;
    var<workgroup> tile: Tile;
    var<workgroup> flag: u32;
    @compute @workgroup_size(width, height) @subgroup_size(lanes) fn main() {
      if guarded && 1 / (divisor - 1) > 0 { flag = 1; }
      flag /= u32(divisor);
      tile[2] = 1;
    })");
};

TEST_F(Overrides, DecideSizes) {
  const Shader shader = with({{"7", 16.9}});
  EXPECT_EQ(shader.error, "");
  EXPECT_EQ(shader.workgroupSize, (std::array{16U, 4U, 1U}));
  EXPECT_EQ(shader.subgroupSize, 4U);
  EXPECT_EQ(shader.workgroupStorageSize, 32U + 16U);
}

TEST_F(Overrides, KeysAndValuesAreChecked) {
  expectContains(with({}).error, "'width' has no default");
  expectContains(with({{"width", 8}}).error, "its key is '7'");
  expectContains(with({{"7", 8}, {"hieght", 8}}).error, "did you mean 'height'?");
  expectContains(with({{"7", 8}, {"7", 8}}).error, "two values");
  expectContains(with({{"7", -1}}).error, "cannot hold -1");
  expectContains(with({{"7", 8}, {"unused", 1e39}}).error, "cannot hold 1e+39");
}

TEST_F(Overrides, RevealPipelineCreationErrors) {
  expectContains(with({{"7", 0}}).error, "division by zero");
  expectContains(with({{"7", 0}, {"height", 4}}).error, "must be positive");
  expectContains(with({{"7", 64}}).error, "the index 2 is out of bounds");
  expectContains(with({{"7", 8}, {"divisor", 0}}).error, "division by zero");
  expectContains(with({{"7", 8}, {"guarded", 1}}).error, "division by zero");
  expectContains(with({{"7", 8}, {"lanes", 3}}).error, "power of two");
  expectContains(with({{"7", 8}, {"lanes", 16}}).error, "not a multiple");
}

}  // namespace
}  // namespace skua::wgsl::test
