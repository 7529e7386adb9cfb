#!/usr/bin/env bash
# Packs bindings/node and an addon that was built here as an npm tarball: pack_npm.sh ADDON FOLDER

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
addon=$(realpath -e -- "$1")
folder=$(realpath -e -- "$2")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

tar --create --directory "$root/bindings/node" --exclude node_modules --exclude skua.node . |
  tar --extract --directory "$stage"
cp "$root"/LICENSE-* "$stage"
strip -o "$stage/skua.node" "$addon"

cd "$stage"
# Nothing is left to build, and npm is to refuse a system that cannot load the addon.
npm pkg delete scripts devDependencies
npm pkg set --json 'os=["linux"]' "cpu=[\"$(node -p process.arch)\"]" 'libc=["glibc"]'
npm pack --loglevel warn --pack-destination "$folder"
