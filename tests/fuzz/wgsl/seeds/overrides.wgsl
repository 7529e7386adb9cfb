@id(3) override width: u32 = 8;
override scale = 1.5;
override depth = width * 2;
override on: bool = true;
var<workgroup> tile: array<vec2f, depth>;
var<private> start = vec2(scale, sqrt(scale));
@compute @workgroup_size(width) fn main(@builtin(local_invocation_index) i: u32) {
  if on && width / 2 > 1 { tile[i] = start * array(scale, 2)[i]; }
  workgroupBarrier();
  let p = &tile;
  p[width - 1].x += clamp(start.x, 0, scale) + f32(i << width);
}
