// Paints one patch of sky, a wisp of cloud and some far stars, from a texture of noise.
// The instance index says which patch of a grid of 8 by 6.

const GRID = vec2u(8, 6);

@group(0) @binding(0) var noise: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;

struct Corner {
  @builtin(position) position: vec4f,
  @location(0) local: vec2f,  // From -1 to 1 across the patch.
  @location(1) tint: vec3f,
}

@vertex fn place(@builtin(vertex_index) corner: u32, @builtin(instance_index) i: u32) -> Corner {
  let local = vec2f(vec2u(corner % 2, corner / 2)) * 2 - 1;
  let center = (vec2f(vec2u(i % GRID.x, i / GRID.x)) + 0.5) / vec2f(GRID) * 2 - 1;
  let position = center + local * vec2f(0.32, 0.5);
  let band = exp(-2.5 * pow(abs(position.y + 0.7 * position.x), 2));
  let tint = mix(vec3f(0.1, 0.35, 0.8), vec3f(0.65, 0.14, 0.6), saturate(0.5 + 0.6 * position.x));
  return Corner(vec4f(position, 0, 1), local, tint * (0.2 + band));
}

fn cloud(at: vec2f) -> f32 {
  var sum = 0.0;
  var weight = 0.42;
  var uv = at / 500;
  for (var octave = 0; octave < 6; octave++) {
    sum += weight * textureSampleLevel(noise, smoothly, uv, 0).r;
    uv = mat2x2f(1.6, 1.3, -1.3, 1.6) * uv + 0.1;
    weight *= 0.6;
  }
  return sum;
}

// Each cell of 16 by 16 pixels may hold a star.
fn farStar(pixel: vec2f) -> vec3f {
  let cell = textureLoad(noise, vec2u(pixel) / 16, 0);
  let offset = pixel % 16 - (4 + 8 * cell.xy);
  let brightness = select(0, 0.02 + 1.6 * pow(cell.w, 24), cell.z > 0.86);
  let color = mix(vec3f(1, 0.75, 0.55), vec3f(0.6, 0.75, 1), fract(cell.x * 16));
  return color * brightness * exp(-1.3 * dot(offset, offset));
}

@fragment fn paint(corner: Corner) -> @location(0) vec4f {
  let fade = pow(saturate(1 - dot(corner.local, corner.local)), 2);
  let wisp = pow(cloud(corner.local), 4) * 0.06;
  return vec4f((corner.tint * wisp + farStar(corner.position.xy)) * fade, 0);
}
