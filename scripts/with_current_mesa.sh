#!/usr/bin/env bash
# Runs a command on conda-forge's lavapipe and validation layer, which are years newer than
# Debian's. The old layer misses hazards after dynamic rendering and between command buffers.

set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/skua/mesa

if [[ ! -d $prefix/searched ]]; then
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    'mesa-lavapipe=26' 'vulkan-validation-layers=1.4'
  # The layer is looked up by its bare name and needs a newer C++ library. Only these go on the
  # search path, so that the command's other libraries stay the system's.
  mkdir "$prefix/searched"
  ln -s "$prefix"/lib/{libVkLayer_khronos_validation.so,libstdc++.so.6,libgcc_s.so.1} \
    "$prefix/searched"
fi

VK_ICD_FILENAMES=$prefix/share/vulkan/icd.d/lvp_icd.$(uname -m).json
export VK_ICD_FILENAMES VK_DRIVER_FILES=$VK_ICD_FILENAMES
export VK_LAYER_PATH=$prefix/share/vulkan/explicit_layer.d
export LD_LIBRARY_PATH=$prefix/searched${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
exec "$@"
