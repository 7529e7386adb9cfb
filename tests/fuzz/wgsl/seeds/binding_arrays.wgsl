enable wgpu_binding_array;
struct Page { count: atomic<u32>, words: array<u32> }
@group(0) @binding(0) var textures: binding_array<texture_2d<f32>>;
@group(0) @binding(1) var samplers: binding_array<sampler, 4>;
@group(0) @binding(2) var images: binding_array<texture_storage_2d<r32uint, write>, 2>;
@group(0) @binding(3) var<storage, read_write> pages: binding_array<Page>;
@group(0) @binding(4) var<uniform> turns: binding_array<mat2x2f, 3>;

fn look(t: texture_2d<f32>, all: binding_array<sampler, 4>, i: u32) -> vec4f {
  return textureSampleLevel(t, all[i], turns[i][1], 0);
}

@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
  let chosen = textures[i];
  let page = &pages[i + 1];
  page.words[atomicAdd(&page.count, 1)] = pack4x8unorm(look(chosen, samplers, i));
  textureStore(images[i], vec2(i), vec4(arrayLength(&page.words)));
}
