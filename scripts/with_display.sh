#!/usr/bin/env bash
# Runs a command with a private, invisible display: with_display.sh x11|wayland COMMAND...

set -euo pipefail

XDG_RUNTIME_DIR=$(mktemp -d)
export XDG_RUNTIME_DIR
# A GPU's driver may be unable to present to a display that has no GPU behind it.
export SKUA_ADAPTER=${SKUA_ADAPTER-llvmpipe}
unset DISPLAY WAYLAND_DISPLAY WAYLAND_SOCKET
log=$XDG_RUNTIME_DIR/log

if [[ $1 == x11 ]]; then
  ready=$XDG_RUNTIME_DIR/display
  Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset 3>"$ready" &>"$log" &
else
  export WAYLAND_DISPLAY=skua
  ready=$XDG_RUNTIME_DIR/$WAYLAND_DISPLAY
  # Tests look for their window in the middle of the screen. Only the desktop shell of Weston 10
  # puts it there, and only the kiosk shell of Weston 14.
  shell=kiosk
  [[ $(weston --version) != 'weston 10.'* ]] || shell=desktop
  # --debug allows screenshots.
  weston --no-config --backend=headless-backend.so --shell=$shell-shell.so --use-pixman --debug \
    --width=640 --height=480 --idle-time=0 --socket="$WAYLAND_DISPLAY" &>"$log" &
fi
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server" || true; rm -rf "$XDG_RUNTIME_DIR"' EXIT

until [[ -s $ready || -S $ready ]]; do
  if ! kill -0 "$server" 2>/dev/null; then
    cat "$log" >&2
    exit 1
  fi
  sleep 0.05
done
if [[ $1 == x11 ]]; then
  DISPLAY=:$(<"$ready")
  export DISPLAY
fi

"${@:2}"
