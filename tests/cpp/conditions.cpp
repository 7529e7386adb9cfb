// With SKUA_FLAGS_AS_CONDITIONS, every operator's result is a truth value too. This is only
// compiled.

#define SKUA_FLAGS_AS_CONDITIONS
#include <webgpu/webgpu_cpp.h>

constexpr auto kRead = wgpu::MapMode::Read;
constexpr auto kNone = wgpu::MapMode::None;
constexpr wgpu::MapMode kEither = kRead | wgpu::MapMode::Write;

static_assert((kRead | kNone) && (kRead ^ kNone) && ~kRead && (kRead & kNone) == 0);
static_assert((kEither & ~kRead) == wgpu::MapMode::Write);
