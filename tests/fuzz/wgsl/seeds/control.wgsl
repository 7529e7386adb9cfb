var<private> g: array<i32, 4>;
@must_use fn f(n: i32) -> i32 {
  var s = 0;
  for (var i = 0; i < 4; i++) { if i == n { continue; } else if i > s { break; } s += g[i] / n; }
  while s < n { s = s * 2 % 7; }
  loop {
    let t = s - 1;
    switch t { case 1, 2: { return t; } case 3, default { break; } case 4 { continue; } }
    continuing { s--; break if t < 0 || s > 9; }
  }
  return g[min(u32(s), 3) >> 1];
}
@compute @workgroup_size(1) fn main() { g[0] = f(g[1]); _ = f(2); }
