#!/usr/bin/env bash
# usage: with_absent_gpu.sh radv|turnip|nvk|honeykrisp PROGRAM [ARGUMENTS]
#
# Runs a program on one of Mesa's hardware drivers, with Mesa's stand-in for the kernel's half of it.
# The driver has its real features, limits and shader compiler, but nothing that is submitted runs.
# The drivers come from Debian unstable, and are unpacked in a cache with the C library that they need.

set -euo pipefail

case ${1-} in
  radv) driver=radeon shim=amdgpu ;;
  turnip) driver=freedreno shim=freedreno ;;
  nvk) driver=nouveau shim=nouveau ;;
  honeykrisp) driver=asahi shim=asahi ;;
  *) sed -n '2s/^# //p' "$0" >&2 && exit 2 ;;
esac

cache=${XDG_CACHE_HOME:-$HOME/.cache}/skua/unstable
root=$cache/root

# With a state and a list of sources of its own, apt leaves the system's packages alone.
unpack_drivers() {
  local apt=$cache/apt mirror package
  # shellcheck disable=SC2016  # The field is apt's own.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  mkdir -p "$apt"/{lists,archives}/partial
  : >"$apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "${mirror:?apt knows no Debian mirror; run apt-get update} unstable main" >"$apt/sources.list"
  local options=(-qq -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$apt/lists" -o Dir::State::Status="$apt/status" -o Dir::Cache="$apt"
    -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1)
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install --download-only --no-install-recommends --yes \
    mesa-vulkan-drivers mesa-drm-shim
  for package in "$apt"/archives/*.deb; do
    dpkg-deb --extract "$package" "$root.partial"
  done
  mv "$root.partial" "$root"
  rm -r "$apt"
}

[[ -d $root ]] || unpack_drivers >&2

# A Radeon RX 6800, an Adreno 750 and a GeForce RTX 30, unless the caller chooses others.
export AMDGPU_GPU_ID=${AMDGPU_GPU_ID:-navi21} FD_GPU_ID=${FD_GPU_ID:-750}
export NOUVEAU_CHIPSET=${NOUVEAU_CHIPSET:-172}
export VK_DRIVER_FILES=$root/usr/share/vulkan/icd.d/${driver}_icd.json
export VK_LOADER_LAYERS_DISABLE='~implicit~' MESA_SHADER_CACHE_DISABLE=true

libraries=$root/usr/lib/$(uname -m)-linux-gnu
exec "$libraries"/ld-linux-*.so.* --library-path "$libraries" \
  --preload "$libraries/lib${shim}_noop_drm_shim.so" "${@:2}"
