diagnostic(warning, derivative_uniformity);
@group(0) @binding(0) var t: texture_2d<f32>;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var d: texture_depth_2d_array;
@group(0) @binding(3) var c: sampler_comparison;
@group(1) @binding(0) var e: texture_external;
fn fetch(u: texture_2d<f32>, at: vec2f) -> vec4f { let k = s; return textureSample(u, k, at); }
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
  if uv.x > 0 { return fetch(t, uv); }
  return textureGather(1, t, s, uv, vec2(1, -8)) + textureSampleGrad(t, s, uv, uv, uv) +
         textureSampleCompare(d, c, uv, 1, 0.5) + textureSampleLevel(d, s, uv, 0u, 2) +
         textureSampleBaseClampToEdge(e, s, uv) + textureSampleBias(t, s, uv, 1);
}
