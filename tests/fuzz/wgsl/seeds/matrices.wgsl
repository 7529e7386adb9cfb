enable f16, subgroup_matrix;
alias L = subgroup_matrix_left<f16, 8, 8>;
alias Sum = subgroup_matrix_result<f32, 8, 8>;
struct Pair { sums: array<Sum, 2>, n: u32 }
override n = 64;
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
var<workgroup> tile: array<f16, n + 64>;
var<workgroup> wide: array<vec4u, 16>;
fn scale(p: ptr<function, Pair>) -> Sum { return subgroupMatrixScalarMultiply(p.sums[p.n], 2); }
@compute @workgroup_size(64) fn main(@builtin(subgroup_id) i: u32) {
  let r = subgroupMatrixLoad<subgroup_matrix_right<f16, 8, 8>, col_major>(&wide, i, 2);
  var pair = Pair(array(Sum(1), subgroupMatrixMultiply<f32>(L(), r)), i);
  let sum = subgroupMatrixMultiplyAccumulate(subgroupMatrixLoad<L>(&tile, 1, false, 8), r, scale(&pair));
  subgroupMatrixStore<row_major>(&out, i * 64, sum, 8);
}
