# shellcheck shell=bash
cat sample >>api/skua.api
python3 api/generate.py
cc -std=c99 -Wall -Werror -fsyntax-only -Iinclude -xc - <<'END'
#include <skua/skua.h>
void erase(WGPUCommandEncoder encoder) {
  const WGPUSkuaClockLog log = WGPU_SKUA_CLOCK_LOG_INIT;
  wgpuCommandEncoderSkuaEraseClockLog(encoder, &log);
}
END
grep -q "'skua-shader-clock'" bindings/node/lib/generated/enums.js
# The page's later blocks get the tree as it was.
cp -r "$ROOT"/{api,include,src} .
