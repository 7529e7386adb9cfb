#!/usr/bin/env bash
# Installs a build, moves the result, and uses it in each way that the docs offer.
# usage: install_test.sh BUILD_DIR

set -euxo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
program=$here/../../examples/compute.c
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/first" >/dev/null
prefix=$work/moved
mv "$work/first" "$prefix"
cd "$work"
PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name skua.pc)")
export PKG_CONFIG_PATH
libdir=$(pkgconf --variable=libdir skua)

# The library exports the functions of its headers and nothing else, and needs only the C and C++
# run-time libraries.
read -ra cflags < <(pkgconf --cflags skua)
cc -E -P "${cflags[@]}" "$prefix/include/skua/skua.h" | grep -oP '\bwgpu\w+(?=\s*\()' | sort -u >declared
nm --dynamic --defined-only --format=just-symbols "$libdir/libskua.so" | sort >exported
grep -x wgpuCreateInstance declared
diff declared exported
readelf --dynamic "$libdir/libskua.so" >dynamic
grep 'SONAME.*\[libskua\.so\.0\]' dynamic
if grep NEEDED dynamic | grep -vE '\[(libstdc\+\+|libm|libgcc_s|libc|ld-linux[^.]*)\.so'; then
  exit 1
fi

# The headers are strict C99 and C++11.
strict=(-pedantic-errors -Wall -Wextra -Werror -fsyntax-only "${cflags[@]}")
echo '#include <skua/skua.h>' | cc -x c -std=c99 "${strict[@]}" -
echo '#include <skua/skua.h>' | c++ -x c++ -std=c++11 "${strict[@]}" -
echo '#include <webgpu/webgpu_glfw.h>' | cc -x c -std=c99 "${strict[@]}" -

read -ra flags < <(pkgconf --cflags --libs skua)
cc -std=c99 "$program" "${flags[@]}" -Wl,-rpath,"$libdir" -o with_pkg_config
read -ra flags < <(pkgconf --static --cflags --libs skua)
cc -std=c99 "$program" "${flags[@]/#-lskua/-l:libskua.a}" -o with_pkg_config_static

cmake -S "$here/consumer" -B . -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DPROGRAM="$program"
cmake --build .

for consumer in with_pkg_config with_pkg_config_static with_skua with_skua_static; do
  "./$consumer" 2>stderr | grep -x '8 squared is 64'
  # Debian's lavapipe announces itself; the library must print nothing.
  if grep -v 'lavapipe is not a conformant' stderr; then
    exit 1
  fi
done
"$prefix/bin/skua" --version
