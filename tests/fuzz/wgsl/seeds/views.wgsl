enable f16;
requires buffer_view;
struct S { a: mat3x2h, rest: array<vec3f> }
override n = 16;
@group(0) @binding(0) var<storage, read_write> all: buffer;
@group(0) @binding(1) var<uniform> fixed: buffer<64>;
var<workgroup> tile: buffer<n * 4 + 32>;
fn small(p: ptr<uniform, buffer<32>>) -> u32 { return bufferView<array<u32>>(p, 4)[bufferLength(p)]; }
fn put(p: ptr<workgroup, buffer>, i: u32) { bufferView<vec3h>(p, i).y += 1; }
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
  let s = bufferArrayView<S>(&all, 16, small(&fixed));
  s.rest[i] = workgroupUniformLoad(bufferView<vec3f>(&tile, 16));
  s.a = *bufferView<mat3x2h>(&fixed, i);
  put(&tile, arrayLength(&s.rest));
}
