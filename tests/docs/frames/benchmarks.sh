# shellcheck shell=bash
# The results that the page's ./dev bench would leave.
mkdir -p build/release
"$ROOT/bench/run.py" --build "$BUILD" --quick --rounds 1 --json build/release/bench.json draws
