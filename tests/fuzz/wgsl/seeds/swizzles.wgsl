enable atomic_vec2u_min_max;
requires swizzle_assignment, fragment_depth;
struct S { v: vec4u, nearest: array<atomic<vec2u>> }
@group(0) @binding(0) var<storage, read_write> s: S;
@fragment fn main(@builtin(position) at: vec4f) -> @builtin(frag_depth, greater) f32 {
  var v = at;
  let p = &v;
  p.zx *= mat2x2f(at.xy, at.zw);
  (v.xxy).zy = vec2(1, 2);
  s.v.wzy[s.v.x] <<= 1;
  atomicStoreMin(&s.nearest[1], s.v.ra);
  return v.z;
}
