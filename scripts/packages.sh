# The Debian and Ubuntu packages that each task of ./dev needs, and how they get installed.
# shellcheck shell=bash disable=SC2034  # ./dev reads the lists.

library_packages=(g++ cmake ninja-build libcli11-dev libfmt-dev libstb-dev libvulkan-dev
  libxxhash-dev nlohmann-json3-dev spirv-headers libvulkan1 mesa-vulkan-drivers)
window_packages=(libglfw3-dev)
bench_packages=(glslang-tools python3)
compat_packages=(glslang-dev spirv-tools)
deb_packages=(dpkg-dev file)
test_packages=(clang git libgmock-dev libgtest-dev pkgconf vulkan-validationlayers
  libwayland-dev libx11-xcb-dev wayland-protocols weston xvfb python3-cffi python3-numpy
  python3-pip libglm-dev)
windows_packages=(g++-mingw-w64-x86-64-posix)
wine_packages=(googletest python3 vulkan-validationlayers wine wine64 xvfb)
arm64_packages=(g++-aarch64-linux-gnu googletest qemu-user)
release_check_packages=(clang-14 python3-clang-14)
fuzz_packages=(clang-14 libclang-rt-14-dev llvm-14)
coverage_packages=(gcovr)
lint_packages=(clang-format-14 clang-tidy-14 flake8 mypy shellcheck)

# A Node.js from elsewhere is used as it is, if it has its headers.
node_packages=()
node -e 'fs.accessSync(path.resolve(process.execPath, "../../include/node/node_api.h"))' \
  2>/dev/null || node_packages=(nodejs libnode-dev)
command -v npm >/dev/null || node_packages+=(npm)

fail() {
  echo "error: $*" >&2
  exit 1
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. The task needs its equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -x installed >/dev/null || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing the missing packages: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  # One unreachable source must not stop an install that does not need it.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "could not install: ${missing[*]}"
}

# Prints the folder that has cuda.h. Debian's free archive has none, so it comes from conda-forge.
cuda_headers() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/skua/cuda-headers
  [[ -d $prefix/targets ]] ||
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      cuda-cudart-dev_linux-64 >&2
  echo "$prefix/targets/x86_64-linux/include"
}

# Puts zig on the PATH. Debian 12 has none, so it comes from conda-forge.
install_zig() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/skua/zig
  PATH=$PATH:$prefix/bin
  command -v zig >/dev/null && return
  command -v micromamba >/dev/null || fail "this needs zig 0.15, or micromamba to install it"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    'zig=0.15'
}

# Prints the path of a Python that has the current NumPy, PyTorch and JAX, for the CPU. Debian 12's
# are too old, so they come from conda-forge.
install_current_python() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/skua/python
  if [[ ! -x $prefix/bin/python ]]; then
    command -v micromamba >/dev/null || fail "this needs micromamba, or the path of a Python"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      python=3.12 pip cffi 'numpy>=2.1' 'pytorch=*=cpu*' jax 'jaxlib=*=cpu*' >&2 ||
      fail "could not install Python's libraries"
  fi
  echo "$prefix/bin/python"
}
