# shellcheck shell=bash
# This build's stress test, for a second.
mkdir -p build/tsan/tests/stress
cat >build/tsan/tests/stress/skua_stress <<'END'
#!/bin/sh
exec "$BUILD/tests/stress/skua_stress" "$@" --seconds 1
END
chmod +x build/tsan/tests/stress/skua_stress
