#!/usr/bin/env bash
# Installs the JavaScript package in a new project, as a tarball or from git, and runs a program.
# usage: npm_test.sh tarball|git ADDON

set -euxo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
addon=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir bin project
echo '{}' >project/package.json
unset SKUA_NODE_ADDON
export npm_config_prefer_offline=true npm_config_audit=false npm_config_fund=false

needed_libraries() {
  readelf --dynamic "$1" | grep -oP '\((NEEDED|RPATH|RUNPATH)\).*\[\K[^]]+'
}

install_tarball() {
  "$root/scripts/pack_npm.sh" "$addon" .
  local npm
  npm=$(command -v npm)
  ln -s "$(command -v node)" bin
  (cd project && PATH=$work/bin "$npm" install --ignore-scripts ../skua-webgpu-*.tgz)

  local installed=project/node_modules/skua-webgpu
  [[ $(node -p "require('./$installed/package.json').scripts") == undefined ]]
  # As the other packages do, it needs only the C and C++ libraries, and has no path of this machine.
  needed_libraries $installed/skua.node >needed
  if grep -vE '^(libc|libm|libgcc_s|libstdc\+\+|ld-linux.*)\.so' needed; then
    exit 1
  fi
}

install_from_git() {
  mkdir origin
  git -C "$root" ls-files --cached --others --exclude-standard -z |
    tar --create --directory "$root" --null --files-from - --ignore-failed-read |
    tar --extract --directory origin
  git -C origin init --quiet --initial-branch main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@invalid commit --quiet --message Skua

  "$root/tests/package/stand_in_cmake.sh" "$addon" ../../bindings/node/skua.node
  (cd project && PATH=$work/bin:$PATH npm install "git+file://$work/origin")

  # The package at the repository's root must be the one in bindings/node, with other paths.
  node - "$root"/{,bindings/node/}package.json <<'END'
const [outer, inner] = process.argv.slice(2).map((file) => {
  const text = JSON.stringify(require(file)).replaceAll('bindings/node/', '');
  return { ...JSON.parse(text), scripts: null, devDependencies: null };
});
require('node:assert').deepStrictEqual(outer, inner);
END
}

case $1 in
  tarball) install_tarball ;;
  git) install_from_git ;;
esac

cd project
test -f node_modules/skua-webgpu/LICENSE-MIT
version=$(node -p "require('skua-webgpu/package.json').version")
grep -F "project(skua VERSION $version " "$root/CMakeLists.txt"
cat >program.mjs <<'END'
import { create } from 'skua-webgpu';
import 'skua-webgpu/register';
import 'skua-webgpu/web';

const device = await (await create([]).requestAdapter()).requestDevice();
const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
const buffer = device.createBuffer({ size: 4, usage });
device.queue.writeBuffer(buffer, 0, Uint32Array.of(42));
await buffer.mapAsync(GPUMapMode.READ);

// The codecs are dependencies, and one runs from a file of its own.
const widths = ['image/png', 'image/jpeg'].map(async (type) => {
  const file = await new OffscreenCanvas(7, 1).convertToBlob({ type });
  return (await createImageBitmap(file)).width;
});
console.log([...new Uint32Array(buffer.getMappedRange()), ...(await Promise.all(widths))].join());
END
node program.mjs | grep -x 42,7,7
