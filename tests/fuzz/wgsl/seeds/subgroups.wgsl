enable subgroup_size_control;
requires subgroup_id;
var<workgroup> flag: array<u32, 2>;
var<workgroup> sum: atomic<i32>;
@diagnostic(info, subgroup_uniformity) @compute @workgroup_size(32) @subgroup_size(8)
fn main(@builtin(subgroup_invocation_id) i: u32, @builtin(num_subgroups) n: u32,
        @builtin(global_invocation_index) g: u32) {
  var v = subgroupAdd(vec2(i, n)) + subgroupBroadcast(g, 1) + subgroupShuffleXor(i, 2u);
  if workgroupUniformLoad(&flag)[1] > 0 { storageBarrier(); }
  if subgroupElect() { v.x = subgroupBallot(i > 1).x + quadSwapX(i); }
  atomicStore(&sum, i32(v.x) + workgroupUniformLoad(&sum));
}
