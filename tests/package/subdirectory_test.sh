#!/usr/bin/env bash
# Configures a project that has Skua's tree where it expects Dawn's, and looks at what it would
# build. That takes seconds. distribution_test.sh builds and runs such a drop-in.

set -euxo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ln -s "$here/../.." tree # The name of the real folder must not matter.

# configure [CMAKE ARGUMENTS] leaves the commands of the whole build in the file `plan`.
configure() {
  cmake -S "$here/dawn_user" -B build -G Ninja -DDAWN_TREE="$work/tree" "$@" >log
  ninja -C build -t commands >plan
}

# expect_none PATTERN
expect_none() {
  if grep -E "$1" plan; then
    exit 1
  fi
}

# In a folder that is named for Dawn, the names are there at once, and only the drop-in is built.
configure -DDAWN_FOLDER=dawn -DEXPECT_NAMES_AT_ONCE=ON -DCMAKE_CXX_FLAGS=-fno-exceptions
grep 'webgpu_dawn is a STATIC_LIBRARY, and glfw is a SHARED_LIBRARY' log
grep -- '-o whole .*libwebgpu_dawn\.a.*libglfw' plan
grep -- '-o in_parts .*libwebgpu_dawn\.a.*libglfw' plan
expect_none 'libskua|wgpu_native'
grep -- '-fno-exceptions .*-fexceptions .*skua_runtime' plan
ninja -C build window
grep 'with_tree_first.*window\.cpp$' plan | (cd build && sh -e) # Ninja would build the library.

# Dawn's options say as much as the folder's name.
configure -DDAWN_FOLDER=gpu -DDAWN_BUILD_MONOLITHIC_LIBRARY=SHARED -DDAWN_ENABLE_INSTALL=ON
grep -- '-o whole .*libwebgpu_dawn\.so' plan
grep 'cmake/Dawn' build/webgpu/gpu/compat/cmake_install.cmake

# In a folder that is named for Skua they come last, whatever the options.
configure -DDAWN_FOLDER=skua -DEXPECT_NAMES_AT_ONCE=OFF -U DAWN_ENABLE_INSTALL
grep -- '-o whole .*libskua_dawn\.so.*libglfw' plan

# So the project may have targets of those names.
configure -DWITH_OWN_TARGETS=ON
grep -- '-DOWN_webgpu_cpp .*window\.cpp' plan
expect_none ' -o whole .*lib(skua|glfw)'

# A project that links nothing of Dawn's keeps its own meaning of `glfw`.
configure -DWITH_OWN_TARGETS=OFF -DWITHOUT_DAWN=ON
grep -- '-o whole .*libskua\.so.* -lglfw' plan
