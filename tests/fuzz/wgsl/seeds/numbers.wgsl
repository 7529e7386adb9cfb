/* Names /* and */ numbers. */ var<private> é = 0x1.8p1f;
@fragment fn main(@location(0) v: vec3f, @location(1) @interpolate(flat) k: vec4i) -> @location(1) vec4i {
  var m = mat3x3f(v, cross(v, v.zyx), normalize(v)) * é;
  m += m * m;
  let u = insertBits(vec4u(k), vec4(1), u32(k.x), 4) % countOneBits(bitcast<vec4u>(k));
  let b = select(v < m[k.y], !vec3(true), all(v == v * m));
  let f = modf(v).whole + ldexp(v, k.xyz) + quantizeToF16(v) + faceForward(v, v, v) % 2e1;
  return (-abs(k) / vec4i(vec3i(f), dot4I8Packed(u.x, pack4xU8Clamp(u)))) ^ vec4(i32(any(b)));
}
