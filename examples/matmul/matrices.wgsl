// C = A × B on subgroup matrices. A and B are f16, and the sums and C are f32.
//
// A workgroup computes one tile of C, and each of its subgroups keeps a part of that tile in
// registers. The workgroup walks along the depth of A and B one slice at a time. While the
// subgroups multiply a slice in workgroup memory, the next one is on its way from the buffers.
//
// kernels.cpp puts the `enable` directives and these constants in front:
//   COLUMNS, DEPTH                    the padded sizes of the product
//   M, N, K                           the adapter's shape: M × K times K × N
//   MIN_SUBGROUP, MAX_SUBGROUP        the adapter's subgroup sizes
//   PART_ROWS, PART_COLUMNS           the matrices in a subgroup's part
//   PARTS_DOWN, PARTS_ACROSS          the parts in a tile
//   STEPS                             the matrices along a slice

alias Left = subgroup_matrix_left<f16, K, M>;
alias Right = subgroup_matrix_right<f16, N, K>;
alias Sums = subgroup_matrix_result<f32, N, M>;

// A "line" is a row of A or a column of B. Both lie along the depth, as vectors of eight halves.
@group(0) @binding(0) var<storage> a: array<vec4u>;
@group(0) @binding(1) var<storage> b: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

const PARTS = PARTS_DOWN * PARTS_ACROSS;
const INVOCATIONS = PARTS * MAX_SUBGROUP;
const TILE_ROWS = PARTS_DOWN * PART_ROWS * M;
const TILE_COLUMNS = PARTS_ACROSS * PART_COLUMNS * N;
const SLICES = DEPTH / (STEPS * K);

// The vectors in a line of a buffer, of a matrix and of a slice.
const BUFFER_WIDTH = DEPTH / 8;
const MATRIX_WIDTH = K / 8;
const SLICE_WIDTH = STEPS * MATRIX_WIDTH;
// One spare vector after each line spreads the lines of a matrix over the banks of the memory.
const STRIDE = SLICE_WIDTH + 1;

var<workgroup> sliceA: array<vec4u, TILE_ROWS * STRIDE>;
var<workgroup> sliceB: array<vec4u, TILE_COLUMNS * STRIDE>;

// The workgroup copies this many lines at once, with one vector for each invocation.
const LINES = INVOCATIONS / SLICE_WIDTH;
const COPIES_A = TILE_ROWS / LINES;
const COPIES_B = TILE_COLUMNS / LINES;

var<private> nextA: array<vec4u, COPIES_A>;
var<private> nextB: array<vec4u, COPIES_B>;

// Starts the loads of this invocation's share of a slice. Nothing waits until they are used.
fn fetch(firstA: u32, firstB: u32) {
  for (var i = 0u; i < COPIES_A; i++) { nextA[i] = a[firstA + i * LINES * BUFFER_WIDTH]; }
  for (var i = 0u; i < COPIES_B; i++) { nextB[i] = b[firstB + i * LINES * BUFFER_WIDTH]; }
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) index: u32, @builtin(subgroup_id) subgroup: u32) {
  // The tiles are taken in bands of groups.x rows, so that neighbours share lines in the cache.
  let tileRow = (group.z * groups.x + group.x) * TILE_ROWS;
  let tileColumn = group.y * TILE_COLUMNS;

  // If the driver chose smaller subgroups, there are more than parts, and the rest only copy.
  let hasPart = MIN_SUBGROUP == MAX_SUBGROUP || subgroup < PARTS;
  // The remainders tell the compiler the ranges, so it checks no load from workgroup memory.
  let partRow = subgroup / PARTS_ACROSS % PARTS_DOWN * PART_ROWS * M;
  let partColumn = subgroup % PARTS_ACROSS * PART_COLUMNS * N;

  let line = index / SLICE_WIDTH;
  let vector = index % SLICE_WIDTH;
  let firstA = (tileRow + line) * BUFFER_WIDTH + vector;
  let firstB = (tileColumn + line) * BUFFER_WIDTH + vector;

  var sums: array<array<Sums, PART_COLUMNS>, PART_ROWS>;
  fetch(firstA, firstB);
  for (var slice = 0u; slice < SLICES; slice++) {
    let place = line * STRIDE + vector;
    for (var i = 0u; i < COPIES_A; i++) { sliceA[place + i * LINES * STRIDE] = nextA[i]; }
    for (var i = 0u; i < COPIES_B; i++) { sliceB[place + i * LINES * STRIDE] = nextB[i]; }
    workgroupBarrier();

    let next = (slice + 1) * SLICE_WIDTH;
    if next < BUFFER_WIDTH { fetch(firstA + next, firstB + next); }

    if hasPart {
      for (var step = 0u; step < STEPS; step++) {
        let partA = partRow * STRIDE + step * MATRIX_WIDTH;
        let partB = partColumn * STRIDE + step * MATRIX_WIDTH;
        var rights: array<Right, PART_COLUMNS>;
        for (var j = 0u; j < PART_COLUMNS; j++) {
          let offset = partB + j * N * STRIDE;
          rights[j] = subgroupMatrixLoad<Right, col_major>(&sliceB, offset, STRIDE);
        }
        for (var i = 0u; i < PART_ROWS; i++) {
          let left = subgroupMatrixLoad<Left, row_major>(&sliceA, partA + i * M * STRIDE, STRIDE);
          for (var j = 0u; j < PART_COLUMNS; j++) {
            sums[i][j] = subgroupMatrixMultiplyAccumulate(left, rights[j], sums[i][j]);
          }
        }
      }
    }
    workgroupBarrier();
  }

  if hasPart {
    let corner = (tileRow + partRow) * COLUMNS + tileColumn + partColumn;
    for (var i = 0u; i < PART_ROWS; i++) {
      for (var j = 0u; j < PART_COLUMNS; j++) {
        subgroupMatrixStore<row_major>(&c, corner + i * M * COLUMNS + j * N, sums[i][j], COLUMNS);
      }
    }
  }
}
