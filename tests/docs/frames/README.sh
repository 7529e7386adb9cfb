# shellcheck shell=bash source=tests/docs/frames/python.sh
source "$ROOT/tests/docs/frames/python.sh"
