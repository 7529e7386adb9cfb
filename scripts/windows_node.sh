#!/usr/bin/env bash
# Runs conda-forge's Node.js for Windows, inside with_wine.sh: windows_node.sh ARGUMENTS...
# With --install, it only sees that this Node.js is there.

set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/skua/node-windows

if [[ ! -f $prefix/node.exe ]]; then
  micromamba create --quiet --yes --prefix "$prefix" --platform win-64 --no-deps \
    --override-channels --channel conda-forge 'nodejs=20'
fi
[[ ${1-} != --install ]] || exit 0

# Node cannot open the pipes and terminals that Wine inherits, so its output goes through a file.
output=$(mktemp)
trap 'rm -f "$output"' EXIT
wine "$prefix/node.exe" "$@" </dev/null &>"$output" &
tail --bytes=+1 --follow --sleep-interval=0.1 --pid=$! "$output"
wait $!
