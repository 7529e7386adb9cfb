enable f16, clip_distances;
struct Out {
  @builtin(position) @invariant p: vec4f,
  @location(0) @interpolate(linear, centroid) c: vec3h,
  @location(1) @interpolate(flat) n: u32,
  @builtin(clip_distances) d: array<f32, 2>,
}
struct Camera { m: mat4x4f, k: mat2x2h }
var<immediate> camera: Camera;
@vertex fn main(@location(0) p: vec3f, @builtin(vertex_index) i: u32) -> Out {
  return Out(camera.m * vec4(p, 1), vec3h(camera.k[i], 1), i, array(p.x, 1));
}
