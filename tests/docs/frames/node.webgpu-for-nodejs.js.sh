# shellcheck shell=bash
cat sample - >sample.mjs <<'END'
const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
device.queue.writeBuffer(buffer, 0, new Uint32Array([42]));
await buffer.mapAsync(GPUMapMode.READ);
console.log(new Uint32Array(buffer.getMappedRange())[0]);
END
SKUA_TRACE=trace.json node sample.mjs | grep -x 42
skua trace trace.json | grep -x 'Submits: 1'
