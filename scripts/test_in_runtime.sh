#!/usr/bin/env bash
# Runs test files of the JavaScript package in Bun or Deno: test_in_runtime.sh bun|deno FILE...
# Each comes from its makers' package on npm, and is kept in ~/.cache/skua.

set -euo pipefail

runtime=${1-}
case $runtime in
  bun) version=1.5.0 ;;
  deno) version=2.9.6 ;;
  *) echo "usage: test_in_runtime.sh bun|deno FILE..." >&2 && exit 2 ;;
esac
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/skua/$runtime-$version

if [[ ! -e $prefix/$runtime ]]; then
  npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund "$runtime@$version"
  # The program itself is in a package for this processor, which the first one depends on. An npm
  # before 10 installs the one for musl too.
  programs=("$prefix"/node_modules/@{oven/*/bin,deno/*}/"$runtime")
  ln -s "$(find "${programs[@]}" 2>/dev/null | grep -v -e -musl/ | head -n 1)" "$prefix/$runtime"
fi

# Neither is to look for updates or to send reports.
export DENO_NO_UPDATE_CHECK=1 DO_NOT_TRACK=1
# extensions.test.js sets this itself, but what Bun stores in process.env does not reach C.
[[ $runtime != bun ]] || export SKUA_WORKAROUNDS=${SKUA_WORKAROUNDS-},-withhold_pipeline_statistics

# Deno reads the package's type, CommonJS, only if it starts inside the package.
paths=$(realpath -e -- "${@:2}")
mapfile -t files <<<"$paths"
cd "$(dirname "${BASH_SOURCE[0]}")/../bindings/node"

# Each file gets a process of its own, as it does in Node.
failed=()
for file in "${files[@]}"; do
  case $runtime in
    bun) "$prefix/bun" test --timeout 300000 "$file" ;;
    deno) "$prefix/deno" test --allow-all --no-check --no-lock "$file" ;;
  esac || failed+=("${file##*/}")
done
if ((${#failed[@]} > 0)); then
  echo "error: these failed in $runtime: ${failed[*]}" >&2
  exit 1
fi
