#!/usr/bin/env bash
# Runs a command on conda-forge's lavapipe and validation layer, which are years newer than
# Debian's. The old layer misses hazards after dynamic rendering and between command buffers.

set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/skua/mesa
layer=VkLayer_khronos_validation.json

if [[ ! -f $prefix/layers/$layer ]]; then
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    'mesa-lavapipe=26' 'vulkan-validation-layers=1.4'
  # The layer's manifest names its library without a path, which would find Debian's.
  mkdir -p "$prefix/layers"
  sed "s|\"libVkLayer|\"$prefix/lib/libVkLayer|" "$prefix/share/vulkan/explicit_layer.d/$layer" \
    >"$prefix/layers/$layer"
fi

VK_ICD_FILENAMES=$prefix/share/vulkan/icd.d/lvp_icd.$(uname -m).json
export VK_ICD_FILENAMES VK_DRIVER_FILES=$VK_ICD_FILENAMES VK_LAYER_PATH=$prefix/layers
exec "$@"
