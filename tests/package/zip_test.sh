#!/usr/bin/env bash
# Makes the zip for Windows, unpacks it in a folder with an awkward name, and uses it in each way
# that the docs offer. It runs inside scripts/with_wine.sh.
# usage: zip_test.sh BUILD_DIR

set -euxo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tools=x86_64-w64-mingw32

cpack --config "$1/CPackConfig.cmake" -B "$work/made" >/dev/null
home="$work/Zoë's 水 programs"
mkdir -p "$home/app"
cd "$home"
cmake -E tar xf "$work"/made/skua-*-windows-x86_64.zip
prefix=$(echo "$home"/skua-*-windows-x86_64)
cp "$here"/../../examples/{compute.c,setup.h} app
cd app

# The DLL exports the functions of its headers and nothing else.
$tools-gcc-posix -E -P -I"$prefix/include" "$prefix/include/skua/skua.h" |
  grep -oP '\bwgpu\w+(?=\s*\()' | sort -u >declared
$tools-objdump -p "$prefix/bin/skua.dll" | grep -oP '^\t\[ *\d+\] \K\w+$' | sort >exported
grep -x wgpuCreateInstance declared
diff declared exported

# Nothing in the zip needs a DLL that Windows lacks.
for file in "$prefix"/bin/* "$prefix"/lib/skua/*/*.dll; do
  $tools-objdump -p "$file" | grep 'DLL Name' >needed
  if grep -viE ' (kernel32|msvcrt)\.dll' needed; then
    exit 1
  fi
done

$tools-gcc-posix compute.c -I"$prefix/include" -L"$prefix/lib" -lskua -o by_hand.exe
$tools-gcc-posix compute.c -I"$prefix/lib/skua/wgpu-native/include" \
  -L"$prefix/lib/skua/wgpu-native" -lwgpu_native -o with_wgpu_native.exe
for file in wgpu_native.dll libwgpu_native.dll.a wgpu_native.def; do
  cmp "$prefix/lib/skua/wgpu-native/$file" "$prefix/lib/skua/wgpu-native/lib/$file"
done
cmake -S "$here/consumer" -B . -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DPROGRAM="$PWD/compute.c" \
  -DCMAKE_C_COMPILER=$tools-gcc-posix -DCMAKE_EXE_LINKER_FLAGS=-static -DWITH_DAWN=ON \
  -DCMAKE_PREFIX_PATH="$prefix;$prefix/lib/skua/dawn"
cmake --build .
cp "$prefix/bin/skua.dll" "$prefix"/lib/skua/*/*.dll .

# Each writes a cache and a trace there, by the paths that Windows has for them.
there=$(winepath --windows "$PWD")
for program in by_hand with_skua with_skua_static with_webgpu_dawn with_wgpu_native; do
  SKUA_CACHE_DIR="$there\\$program é" SKUA_TRACE="$there\\$program é.json" \
    wine "$program.exe" | grep '^8 squared is 64'
  ls "$program é"/*.skua-pipeline
  wine "$prefix/bin/skua.exe" trace "$there\\$program é.json" | grep "^Trace of $program.exe"
done

echo '@compute @workgroup_size(1) fn größe() {}' >水.wgsl
wine "$prefix/bin/skua.exe" wgsl --spirv "$there\\für später" 水.wgsl
test -s "für später/größe.spv"
