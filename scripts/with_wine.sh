#!/usr/bin/env bash
# Runs a command with a private Wine on a private display: with_wine.sh COMMAND...
# Inside it, `wine PROGRAM.exe` reaches this system's Vulkan drivers and layers.

set -euo pipefail

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# Wine has no Vulkan without a display.
if [[ -z ${SKUA_WINE_HAS_DISPLAY-} ]]; then
  # With random addresses, a start now and then cannot map Windows' shared data, and exits with 1
  # in silence. Some containers do not allow fixed ones.
  fixed=(setarch --addr-no-randomize)
  "${fixed[@]}" true || fixed=()
  SKUA_WINE_HAS_DISPLAY=1 exec "${fixed[@]}" "$scripts/with_display.sh" x11 "$0" "$@"
fi

export WINEPREFIX=${WINEPREFIX:-$scripts/../build/wine}
export WINEDEBUG=${WINEDEBUG:--all}
# Wine must not offer to fetch Mono and Gecko, nor wait with a debugger after a crash.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
# It takes the encoding of file names from the locale.
export LC_ALL=C.UTF-8
# It hides the layers from programs, so a test cannot ask for one. The environment still can.
export SKUA_TEST_LAYER=off
# Some of lavapipe's f16 shaders call libm, and crash unless the program has it. Wine does not.
export LD_PRELOAD=libm.so.6${LD_PRELOAD:+:$LD_PRELOAD}

mkdir -p "$WINEPREFIX"
trap 'wineserver --kill || true' EXIT
# The first program starts Wine's services, which would keep its output open if that were a pipe.
wineserver --persistent
{
  wine winecfg -v win10
  # The display has no window manager, for which each window that closes would wait two seconds.
  wine reg add 'HKCU\Software\Wine\X11 Driver' /v Managed /d N /f
} &>"$WINEPREFIX/start.log"

"$@"
