# In place of the manual's commands that would change the system or take minutes. Each checks its
# arguments against the real thing. $ROOT is the repository, and $BUILD is installed already.
# shellcheck shell=bash

set -o pipefail

refuse() {
  echo "$*" >&2
  exit 1
}

sudo() { "$@"; }
ldconfig() { :; }
scripts/with_current_mesa.sh() { [[ -x $ROOT/scripts/with_current_mesa.sh ]] && "$@"; }

# The list must have all that ./dev installs to build the library, and nothing that ./dev never does.
apt() {
  # shellcheck source=scripts/packages.sh
  source "$ROOT/scripts/packages.sh"
  local package
  for package in "${library_packages[@]}"; do
    [[ " $* " == " install"*" $package "* ]] || refuse "the list lacks $package"
  done
  for package in "${@:2}"; do
    grep -qwF -- "$package" "$ROOT/scripts/packages.sh" || refuse "unknown package: $package"
  done
}

# It really configures.
cmake() {
  if [[ $1 == --build || $1 == --install ]]; then
    [[ -f $2/CMakeCache.txt ]] || refuse "$2 is not configured"
  else
    command cmake "$@"
  fi
}

./dev() {
  grep -q "^task_$1() {" "$ROOT/dev" || refuse "there is no task $1"
  local help argument
  case $1 in
    bench) help=$(COLUMNS=999 "$ROOT/bench/run.py" --help) ;;
    cts) help=$(node "$ROOT/tests/cts/run.js" --help) ;;
    *) help=$("$ROOT/dev" --help && ctest --help) ;;
  esac
  for argument in "${@:2}"; do
    if [[ $argument =~ ^(--)?[a-z][a-z_-]*$ && ($argument == --* || $1 =~ bench|fuzz) ]]; then
      grep -qwF -- "$argument" <<<"$help" || refuse "./dev $1 does not know $argument"
    fi
  done
}
