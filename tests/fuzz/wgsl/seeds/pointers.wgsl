struct Cell { a: vec3f, @size(32) b: array<u32, 2>, @align(16) m: mat3x2f }
struct Grid { count: atomic<u32>, cells: array<Cell> }
@group(0) @binding(0) var<storage, read_write> grid: Grid;
@group(0) @binding(1) var<uniform> first: array<Cell, 2>;
var<private> spare: Cell;
fn read(p: ptr<uniform, Cell>) -> Cell { return *p; }
fn bump(p: ptr<function, f32>, q: ptr<private, Cell>) { *p += q.m[1].x; (*q).b[1]++; }
fn last(p: ptr<storage, array<Cell>, read_write>) -> u32 { return arrayLength(p) - 1; }
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
  var v = first[id.y].m[id.x].y;
  let p = &v;
  bump(p, &spare);
  grid.cells[last(&grid.cells)] = read(&first[id.z]);
  grid.cells[0].a.y = v;
  if atomicCompareExchangeWeak(&grid.count, 0, 1).exchanged { atomicAdd(&grid.count, 2); }
}
