# shellcheck shell=bash
# With no device, directives stand for the features.
echo "enable skua_f64, skua_float32_atomic, skua_int64_atomic_min_max, skua_texture_atomic;" |
  cat - sample >enabled.wgsl
skua wgsl --spirv spirv enabled.wgsl
