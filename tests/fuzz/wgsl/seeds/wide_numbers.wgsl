enable skua_f64, skua_int64, skua_float32_atomic, skua_int64_atomic_min_max,
       skua_int64_atomic_all_ops, skua_texture_atomic;
struct Sums { total: atomic<f32>, most: atomic<u64>, least: atomic<i64> }
@group(0) @binding(0) var<storage, read_write> sums: Sums;
@group(0) @binding(1) var<uniform> turn: mat3x3<f64>;
@group(0) @binding(2) var counts: texture_storage_2d<r32uint, atomic>;
override seed: u64 = 0xFFFFFFFFFFFFFFC5lu;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = turn * vec3<f64>(id) + 0.1lf;
  for (var i = 0lu; i < seed % u64(id.x); i++) {
    atomicAdd(&sums.total, f32(at[i] / sqrt(at.y)));
    atomicMax(&sums.most, reverseBits(bitcast<u64>(at.z)) >> id.y);
  }
  atomicMin(&sums.least, extractBits(i64(at.x), id.z, 40) / -3li);
  textureAtomicAdd(counts, id.xy, 1);
}
