#!/usr/bin/env bash
# Runs a command in which `qemu-aarch64 PROGRAM` finds this distribution's arm64 libraries and its
# arm64 lavapipe: with_arm64.sh COMMAND...

set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/skua/arm64

# The packages are unpacked and not installed. That needs no root, and leaves the system's own
# packages and architectures as they are.
unpack() (
  echo "Unpacking for arm64: $*"
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$state"/{lists,archives}/partial "$prefix"
  touch "$state/status"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$state"
    -o Dir::State::status="$state/status" -o Dir::Cache="$state" -o APT::Sandbox::User="$(id -un)")
  # A source that is unreachable, or has nothing for arm64, must not stop the others.
  "${apt[@]}" update || true
  "${apt[@]}" install --yes --download-only --no-install-recommends "$@"
  for archive in "$state"/archives/*.deb; do
    dpkg-deb --extract "$archive" "$prefix"
  done
  touch "$prefix/unpacked"
)

[[ -f $prefix/unpacked ]] || unpack libvulkan1 mesa-vulkan-drivers

export QEMU_LD_PREFIX=$prefix
export VK_ICD_FILENAMES=$prefix/usr/share/vulkan/icd.d/lvp_icd.aarch64.json
export VK_DRIVER_FILES=$VK_ICD_FILENAMES
# What the validation layer checks is the same on every processor, and emulating it is slow.
export SKUA_TEST_LAYER=off
exec "$@"
