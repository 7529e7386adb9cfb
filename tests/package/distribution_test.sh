#!/usr/bin/env bash
# Runs the compute example on Skua as it comes from outside: in the packages, or from git.
# usage: distribution_test.sh packages BUILD_DIR
#        distribution_test.sh git

set -euxo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$here/../..
program=$root/examples/compute.c
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# consume FOLDER [CMAKE ARGUMENTS]
consume() {
  cmake -S "$here/consumer" -B "$1" -G Ninja -DPROGRAM="$program" "${@:2}"
  cmake --build "$1"
  for consumer in "$1"/with_*; do
    "$consumer" | grep -x '8 squared is 64'
  done
}

if [[ $1 == git ]]; then
  git init --quiet --initial-branch main origin
  cp -r "$root"/{CMakeLists.txt,cmake,compat,include,src} origin
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@invalid commit --quiet --message Skua
  consume from_git -DSKUA_GIT="file://$work/origin"
  # Nothing but libskua is built until the project links the drop-in for Dawn.
  objects=$(find from_git/_deps/skua-build/compat -name '*.o')
  test -z "$objects"
  consume from_git -DWITH_DAWN=ON
  exit
fi

cpack --config "$2/CPackConfig.cmake" -B .
dpkg-deb --field skua_*.deb Depends | grep libvulkan1 | grep 'libc6 (>= '
dpkg-deb --extract skua_*.deb deb
mkdir tarball
tar --extract --file skua-*.tar.gz --directory tarball --strip-components 1

for prefix in "$work/deb/usr" "$work/tarball"; do
  native=$(echo "$prefix"/lib*/skua/wgpu-native)
  build=$prefix.build
  mkdir "$build"
  cc "$program" -I "$native/include" -include webgpu/wgpu.h -L "$native" -lwgpu_native \
    -Wl,-rpath,"$native" -o "$build/with_wgpu_native"
  cc "$program" -I "$native/include" -L "$native/lib" -lwgpu_native -Wl,-rpath,"$native/lib" \
    -o "$build/with_wgpu_native_as_released"
  consume "$build" -DCMAKE_PREFIX_PATH="$prefix;$native/../dawn" -DWITH_DAWN=ON
  cmake -S "$here/dawn_user" -B "$build/dawn_user" -G Ninja -DCMAKE_PREFIX_PATH="$native/../dawn"
  cmake --build "$build/dawn_user"
  # The drop-in libraries are found only where somebody points at them.
  if compgen -G "$prefix/lib*/lib[w]*"; then
    exit 1
  fi
done

# Each header is strict C99. Its library has every function that it declares, and besides those only
# the functions of skua.h.
functions_in() {
  grep -oP '\b(wgpu|dawnProc)\w+(?=\s*\()' | sort -u
}
cc -E -P -I "$root/include" "$root/include/skua/skua.h" | functions_in >additions
for pair in wgpu-native:webgpu/wgpu.h:wgpu_native dawn:dawn/dawn_proc.h:webgpu_dawn; do
  IFS=: read -r folder header library <<<"$pair"
  home=$native/../$folder
  echo "#include <$header>" >header.c
  cc -std=c99 -pedantic-errors -Wall -Wextra -Werror -fsyntax-only -I "$home/include" header.c
  cc -E -P -I "$home/include" header.c | functions_in | sort -u - additions >declared
  nm --dynamic --defined-only --format=just-symbols "$home/lib$library.so" | sort |
    diff declared -
done
