// Two galaxies in a close pass. Their cores attract each other and every star; stars weigh nothing.
// Each frame the stars expose a film of counters, which is then developed with a glow around it.

const SIZE = vec2u(1280, 720);
const TO_PIXELS = mat2x2f(0.91, -0.41, -0.41, -0.91) * 152;
const TIME_STEP = 0.0185;
const SOFTENING = 0.14;  // The square of the radius over which a core's mass is spread.
const TAU = 6.2831853;

// The second core is always opposite the first.
const START = vec3f(-2.1, 0.35, 0.0);
const START_VELOCITY = vec3f(0.33, -0.36, 0.0);

// A star is old, young or a glowing cloud, and each kind has its own counter in a pixel of film.
const KIND_COLORS = mat3x3f(1.0, 0.56, 0.26, 0.2, 0.45, 1.0, 2.2, 0.25, 0.8);
const FILM_UNIT = 1.0 / 1024;

struct Frame { firstStep: u32, endStep: u32 }
struct Star { position: vec3f, kind: u32, velocity: vec3f, brightness: f32 }

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read_write> stars: array<Star>;
@group(0) @binding(2) var<storage, read_write> orbit: array<vec3f>;  // The first core at each step.
@group(0) @binding(3) var<storage, read_write> film: array<atomic<u32>>;
@group(0) @binding(4) var<storage> exposedFilm: array<u32>;
@group(0) @binding(5) var lightIn: texture_2d<f32>;
@group(0) @binding(6) var lightOut: texture_storage_2d<rgba16float, write>;
@group(0) @binding(7) var sky: texture_2d<f32>;
@group(0) @binding(8) var smoothly: sampler;

fn pull(offset: vec3f) -> vec3f {
  let inverseDistance = inverseSqrt(dot(offset, offset) + SOFTENING);
  return offset * (inverseDistance * inverseDistance * inverseDistance);
}

@compute @workgroup_size(1) fn plotOrbit() {
  var position = START;
  var velocity = START_VELOCITY;
  for (var i = 0u; i < arrayLength(&orbit); i++) {
    orbit[i] = position;
    velocity += pull(-2 * position) * TIME_STEP;
    position += velocity * TIME_STEP;
  }
}

fn random(state: ptr<function, u32>) -> f32 {
  *state = *state * 747796405 + 2891336453;
  var x = (*state ^ (*state >> 16)) * 2246822519;
  x = (x ^ (x >> 13)) * 3266489917;
  return (f32(x >> 8) + 0.5) / 16777216;
}

fn bell(state: ptr<function, u32>) -> vec3f {
  var sum = vec3f(-1.5);
  for (var i = 0; i < 3; i++) { sum += vec3f(random(state), random(state), random(state)); }
  return sum;
}

fn tilt(aboutX: f32, aboutY: f32) -> mat3x3f {
  let x = vec2f(cos(aboutX), sin(aboutX));
  let y = vec2f(cos(aboutY), sin(aboutY));
  return mat3x3f(y.x, 0, -y.y, 0, 1, 0, y.y, 0, y.x) * mat3x3f(1, 0, 0, 0, x.x, x.y, 0, -x.y, x.x);
}

// Puts each star on a circle around one of the cores. Young stars and clouds are born in clusters.
@compute @workgroup_size(256) fn scatter(@builtin(global_invocation_id) id: vec3u) {
  var own = id.x * 2654435761;
  let draw = random(&own);
  let kind = u32(draw > 0.42) + u32(draw > 0.975);
  let clustered = draw > 0.72;
  var cluster = (u32(random(&own) * 900) + kind * 1000) * 2654435761;
  var seed = select(own, cluster, clustered);

  let side = select(1.0, -1.0, random(&seed) > 0.55);
  let falloff = -log(random(&seed) * random(&seed));
  let radius = select(0.2 + 0.27 * falloff, 0.13 * falloff, kind == 0);
  let angle = TAU * random(&seed);
  let outward = vec3f(cos(angle), sin(angle), 0);
  let speed = sqrt(radius * length(pull(radius * outward)));
  let spread = select(select(0.03, 0.05, kind == 0), select(0.012, 0.002, kind == 2), clustered);

  let plane = tilt(0.1 + 0.45 * side, 0.25 * side - 0.2);
  let position = plane * (radius * outward + bell(&own) * spread);
  let velocity = plane * (speed * vec3f(-outward.y, outward.x, 0) + bell(&own) * spread * 0.5);
  let brightness = (0.6 + 25 * pow(random(&own), 600)) * 22000 / f32(arrayLength(&stars));
  stars[id.x] = Star(position + side * START, kind, velocity + side * START_VELOCITY, brightness);
}

// Shares a star's light among the four pixels around it.
fn expose(star: Star) {
  let screen = TO_PIXELS * star.position.xy + vec2f(SIZE) / 2;
  if any(screen < vec2f(0)) || any(screen >= vec2f(SIZE - 1)) { return; }
  let at = (u32(screen.y) * SIZE.x + u32(screen.x)) * 3 + star.kind;
  let f = fract(screen);
  let shares = vec4f(1 - f.x, f.x, 1 - f.x, f.x) * vec4f(1 - f.yy, f.yy);
  let light = vec4u(shares * star.brightness * 16 / FILM_UNIT + 0.5);
  atomicAdd(&film[at], light.x);
  atomicAdd(&film[at + 3], light.y);
  atomicAdd(&film[at + SIZE.x * 3], light.z);
  atomicAdd(&film[at + SIZE.x * 3 + 3], light.w);
}

@compute @workgroup_size(256) fn advance(@builtin(global_invocation_id) id: vec3u) {
  var star = stars[id.x];
  for (var i = frame.firstStep; i < frame.endStep; i++) {
    let core = orbit[i];
    star.velocity += (pull(core - star.position) + pull(-core - star.position)) * TIME_STEP;
    star.position += star.velocity * TIME_STEP;
  }
  stars[id.x] = star;
  expose(star);
}

fn starlight(pixel: vec2u) -> vec3f {
  let at = (pixel.y * SIZE.x + pixel.x) * 3;
  let counts = vec3u(exposedFilm[at], exposedFilm[at + 1], exposedFilm[at + 2]);
  return KIND_COLORS * vec3f(counts) * (FILM_UNIT / 16);
}

// The film at an eighth of its size.
@compute @workgroup_size(16, 2) fn gather(@builtin(global_invocation_id) id: vec3u) {
  var sum = vec3f();
  for (var i = 0u; i < 16; i++) { sum += starlight(id.xy * 8 + vec2u(i % 4, i / 4) * 2); }
  textureStore(lightOut, id.xy, vec4f(sum / 16, 1));
}

@compute @workgroup_size(16, 2) fn blur(@builtin(global_invocation_id) id: vec3u) {
  let last = vec2i(textureDimensions(lightIn)) - 1;
  var sum = vec4f();
  for (var y = -4; y <= 4; y++) {
    for (var x = -4; x <= 4; x++) {
      let light = textureLoad(lightIn, clamp(vec2i(id.xy) + vec2i(x, y), vec2i(), last), 0);
      sum += light * exp(-0.22 * f32(x * x + y * y));
    }
  }
  textureStore(lightOut, id.xy, sum / sum.a);
}

@vertex fn wholePicture(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(vec2f(vec2u(corner % 2, corner / 2)) * 2 - 1, 0, 1);
}

@fragment fn develop(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let glow = textureSampleLevel(lightIn, smoothly, pixel.xy / vec2f(SIZE), 0).rgb;
  let light = 1.2 * starlight(vec2u(pixel.xy)) + 1.5 * glow +
              textureLoad(sky, vec2u(pixel.xy), 0).rgb;
  return vec4f(1 - exp(-0.8 * light), 1);
}
