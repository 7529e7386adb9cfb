@group(0) @binding(0) var t: texture_3d<u32>;
@group(0) @binding(1) var m: texture_multisampled_2d<f32>;
@group(0) @binding(2) var w: texture_storage_2d_array<rgba8unorm, read_write>;
@compute @workgroup_size(2, 2) fn main(@builtin(workgroup_id) id: vec3u) {
  let n = textureNumLevels(t) + textureNumSamples(m) + textureNumLayers(w);
  let v = textureLoad(t, id, n) + textureDimensions(t, 1).xyzz;
  textureStore(w, v.xy, 1, textureLoad(m, vec2(1), 0) + textureLoad(w, id.xy, n));
  textureBarrier();
}
