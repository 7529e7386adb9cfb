enable chromium_experimental_subgroup_matrix;
diagnostic(warning, chromium.subgroup_matrix_uniformity);
@group(0) @binding(0) var<storage, read_write> b: buffer;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) i: u32) {
  let p = bufferView<array<i32>>(&b, 16);
  var l = subgroupMatrixLoad<subgroup_matrix_left<i8, 16, 8>, row_major>(p, i, 4);
  if i > 1 { l = subgroupMatrixScalarSubtract(l, 200); }
  let r = subgroup_matrix_right<i8, 8, 16>(-3);
  subgroupMatrixStore(p, 3, subgroupMatrixMultiply<subgroup_matrix_result<i32, 8, 8>>(l, r), true, i);
}
