#!/usr/bin/env bash
# Installs the Python package in a new folder, and tests it there. The packed wheel gets all of
# bindings/python/tests, and one that pip has built gets a few.
# usage: wheel_test.sh packed|git|sdist LIBRARY [PYTHON]

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tests=$root/bindings/python/tests
library=$(realpath -e -- "$2")
# By default the system's own, for which ./dev has installed NumPy and cffi.
python=$(realpath --no-symlinks -- "$(command -v "${3-/usr/bin/python3}")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PYTHONDONTWRITEBYTECODE=1 PIP_ROOT_USER_ACTION=ignore

install() {
  PATH=$work/bin:$PATH "$python" -m pip install --quiet --no-index --no-deps --no-cache-dir \
    --target site "$1"
}

stand_in_for_compiling() {
  "$root/tests/package/stand_in_cmake.sh" "$library" compat/libTARGET.so
}

install_packed() {
  install "$("$python" "$root/scripts/pack_wheel.py" "$library" .)"
  # As the other packages do, it needs only the C and C++ libraries, and has no path of this machine.
  readelf --dynamic site/skua_webgpu/*.so | grep -oP '\((NEEDED|RPATH|RUNPATH)\).*\[\K[^]]+' >needed
  if grep -vE '^(libc|libm|libgcc_s|libstdc\+\+|ld-linux.*)\.so' needed; then
    exit 1
  fi
  local version
  version=$(grep -oP '^project\(skua VERSION \K\S+' "$root/CMakeLists.txt")
  test -f "skua_webgpu-$version-py3-none-linux_$(uname -m).whl"
}

install_git() {
  mkdir origin
  git -C "$root" ls-files --cached --others --exclude-standard -z |
    tar --create --directory "$root" --null --files-from - --ignore-failed-read |
    tar --extract --directory origin
  git -C origin init --quiet --initial-branch main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@invalid commit --quiet --message Skua
  stand_in_for_compiling
  install "git+file://$work/origin"
}

install_sdist() {
  local as_older='import sys; sys.version_info = (3, 10); import pip_backend'
  [[ $(PYTHONPATH=$root/scripts "$python" -c "$as_older" 2>&1) == *"needs Python 3.11 or later" ]]
  PYTHONPATH=$root/scripts "$python" -c 'import pip_backend; pip_backend.build_sdist(".")'
  stand_in_for_compiling
  install ./skua_webgpu-*.tar.gz
}

"install_$1"

export PYTHONPATH=$work/site${PYTHONPATH:+:$PYTHONPATH}
if ! "$python" -c 'import wgpu; assert wgpu.version_info >= (0, 32)' 2>/dev/null; then
  echo "There is no wgpu-py 0.32, so the tests run on an imitation, and those of pygfx are skipped."
  PYTHONPATH=$tests/imitation:$PYTHONPATH
fi
pattern='test_*.py'
[[ $1 == packed ]] || pattern=test_shared_buffer.py
"$python" -X faulthandler -m unittest discover --verbose --start-directory "$tests" --pattern "$pattern"
