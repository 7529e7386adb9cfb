// The product of matrices.wgsl, on the same buffers, for any adapter. It unpacks the halves to f32,
// so it needs no feature, and it keeps within the default limits.
//
// A workgroup of 16 × 16 invocations computes a tile of 128 × 128, from slices that are 16 deep.
// Each invocation keeps 8 × 8 sums in registers. kernels.cpp puts COLUMNS and DEPTH in front.

@group(0) @binding(0) var<storage> a: array<vec4u>;
@group(0) @binding(1) var<storage> b: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

const BUFFER_WIDTH = DEPTH / 8;

// Four quarters of the depth, for each of 128 lines.
var<workgroup> sliceA: array<array<vec4f, 128>, 4>;
var<workgroup> sliceB: array<array<vec4f, 128>, 4>;

fn unpack(halves: vec2u) -> vec4f {
  return vec4(unpack2x16float(halves.x), unpack2x16float(halves.y));
}

// One operation fewer than `sum + dot(u, v)`.
fn addProducts(sum: f32, u: vec4f, v: vec4f) -> f32 {
  return sum + u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  let tileRow = (group.z * groups.x + group.x) * 128;
  let tileColumn = group.y * 128;
  let line = index / 2;
  let vector = index % 2;

  var sums: array<array<f32, 8>, 8>;
  for (var slice = 0u; slice < DEPTH / 16; slice++) {
    let fromA = a[(tileRow + line) * BUFFER_WIDTH + slice * 2 + vector];
    let fromB = b[(tileColumn + line) * BUFFER_WIDTH + slice * 2 + vector];
    workgroupBarrier();
    sliceA[vector * 2][line] = unpack(fromA.xy);
    sliceA[vector * 2 + 1][line] = unpack(fromA.zw);
    sliceB[vector * 2][line] = unpack(fromB.xy);
    sliceB[vector * 2 + 1][line] = unpack(fromB.zw);
    workgroupBarrier();

    // An invocation's lines are 16 apart, so that neighbours read neighbouring vectors.
    for (var quarter = 0u; quarter < 4; quarter++) {
      var rights: array<vec4f, 8>;
      for (var j = 0u; j < 8; j++) { rights[j] = sliceB[quarter][id.x + j * 16]; }
      for (var i = 0u; i < 8; i++) {
        let left = sliceA[quarter][id.y + i * 16];
        for (var j = 0u; j < 8; j++) { sums[i][j] = addProducts(sums[i][j], left, rights[j]); }
      }
    }
  }

  let corner = (tileRow + id.y) * COLUMNS + tileColumn + id.x;
  for (var i = 0u; i < 8; i++) {
    for (var j = 0u; j < 8; j++) { c[corner + (i * COLUMNS + j) * 16] = sums[i][j]; }
  }
}
