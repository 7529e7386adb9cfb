# shellcheck shell=bash
mkdir shaders
cp examples/demo/*.wgsl shaders
echo 'override width: u32; @compute @workgroup_size(width) fn blur() {}' >blur.wgsl
