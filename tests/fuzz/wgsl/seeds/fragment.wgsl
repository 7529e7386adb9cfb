enable dual_source_blending, primitive_index;
struct Out {
  @location(0) @blend_src(0) a: vec4f,
  @location(0) @blend_src(1) b: vec4f,
  @builtin(frag_depth) z: f32,
  @builtin(sample_mask) mask: u32,
}
var<immediate> bias: vec2f;
@fragment fn main(@builtin(position) p: vec4f, @builtin(sample_index) s: u32,
                  @builtin(front_facing) front: bool, @builtin(primitive_index) n: u32,
                  @location(2) @interpolate(perspective, sample) uv: vec2f) -> Out {
  let slope = dpdx(uv) + fwidth(bias);
  if !front { discard; }
  return Out(p, slope.xyxy, p.z, s | n);
}
