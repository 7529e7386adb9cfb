# shellcheck shell=bash
# With no device, a directive stands for the feature.
echo "enable wgpu_binding_array;" | cat - sample >enabled.wgsl
skua wgsl --spirv spirv enabled.wgsl
