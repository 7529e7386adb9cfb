enable f16;
const a = array(vec2(1, 2.5), vec2(3, 4));
const m = mat2x2(1, 2, 3, 4) * transpose(mat2x2(a[0], a[1]));
const n = (7 % 3) << 4;
const_assert n > 1 || (1 / n == 0);
alias Row = array<f32, n>;
@group(0) @binding(0) var<storage, read_write> out: Row;
@compute @workgroup_size(n, 2) fn main() {
  out[0] = determinant(m) + pow(2, 3.0) + frexp(1.5).fract + ldexp(1.0, 4);
  out[1] = f32(extractBits(255u, 1, 3) + pack4x8snorm(vec4(0.5)) + firstLeadingBit(9u));
  out[2] = dot(refract(a[0], a[1], 0.5), mix(a[0], a[1], 0.25)) + f32(smoothstep(0h, 2h, 1h));
  out[3] = bitcast<f32>(vec2h(1, 2)) + a[u32(out[4])].y + unpack2x16float(1u).x + Row()[2];
}
