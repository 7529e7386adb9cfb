"""The workloads, in the order they run, and the rows of the tables that each one fills."""

from pathlib import Path

from rows import Row, Workload


def comparisons(shaders: list[Path]) -> list[Workload]:
    """The workloads of the first table. `shaders` are the WGSL files to time the compiler on."""
    modules = [Row(f"shader-module:{path}",
                   f"Shader module, {path.name} ({path.stat().st_size / 1000:.0f} KB)", "ms")
               for path in shaders]
    return [*COMMANDS, *SHADERS,
            Workload("shader-modules", modules, apart=True, process="shaders"), *WAITS]


COMMANDS = [
    Workload("start-up", [Row("start-up", "Instance, adapter and device", "ms")], on_vulkan=True),
    Workload("first-frame", [Row("first-frame", "The same, and a first frame until done", "ms")],
             on_vulkan=True),
    Workload("draws", [
        Row("draws-distinct", "Draw, 10,000 with their own resources", "ns"),
        Row("draws-reused", "Draw, cycling through 100 of each", "ns"),
    ], apart=True, on_vulkan=True),
    Workload("bundle", [Row("draws-bundle", "Draw, 10,000 from a bundle", "ns")],
             process="scene"),
    Workload("parallel-draws", [
        Row("draws-1-thread", "Draw, 80,000 on 1 thread", "ns"),
        Row("draws-8-threads", "Draw, 80,000 on 8 threads", "ns"),
    ], apart=True, process="scene"),
    Workload("dispatches", [
        Row("dispatches", "Dispatch, 2,000 with their own buffers", "ns"),
        Row("dispatches-done", "The same, until the GPU is done", "ns"),
        Row("dispatches-dependent", "The same, all on one buffer", "ns"),
    ], apart=True, process="dispatches", on_vulkan=True),
    Workload("small-submit", [Row("small-submit", "Encode and submit one dispatch", "µs")],
             process="small", on_vulkan=True),
    Workload("round-trip", [Row("round-trip", "Dispatch, copy, map and read", "µs")],
             process="small", on_vulkan=True),
    Workload("bind-groups", [Row("bind-group", "Create and release a bind group", "CPU ns")],
             process="batches"),
    Workload("buffers", [Row("buffer", "Create, destroy, release a 4 KiB buffer", "CPU ns")],
             process="batches"),
    Workload("small-writes", [Row("small-write", "writeBuffer of 256 bytes", "CPU ns")],
             process="batches"),
    Workload("large-write", [Row("large-write", "writeBuffer of 64 MiB until done", "ms")]),
    Workload("frame", [
        Row("frame", "Frame of three passes, until done", "ms"),
        Row("frame-cpu", "Its CPU time, all threads", "CPU ms"),
        Row("frame-host-memory", "Its peak host memory", "MiB"),
        Row("frame-device-memory", "Its peak device memory", "MiB"),
    ]),
    Workload("steady-memory", [
        Row("steady-memory", "Host memory after 100 equal frames", "MiB"),
        Row("steady-memory-growth", "Its growth since the tenth", "MiB", has_ratio=False),
    ], once=True),
    Workload("inference", [
        Row("inference", "Inference step of 320 dispatches", "µs"),
        Row("inference-submit", "Its encoding and submit", "µs"),
    ], process="small", on_vulkan=True),
    Workload("inference-reused", [
        Row("inference-reused", "The step from a reusable command buffer", "µs"),
        Row("inference-reused-submit", "Its submit", "µs"),
    ], process="small", on_vulkan=True, on_peers=False),
    Workload("scaling", [
        Row("scaling-draws", "Draw, 5,000 in a pass", "ns"),
        Row("scaling-draws-10x", "Draw, 50,000 in a pass", "ns"),
        Row("scaling-command-buffers", "Command buffer until done, 100 a submit", "µs"),
        Row("scaling-command-buffers-10x", "The same, 1,000 a submit", "µs"),
        Row("scaling-live", "Small job beside 2,000 live objects", "µs"),
        Row("scaling-live-10x", "Small job beside 20,000", "µs"),
    ], apart=True, process="scaling"),
    Workload("binding-arrays", [
        Row("binding-array:100", "Frame of 100 draws, with an array of 100 textures", "µs"),
        Row("binding-array:10000", "The same, with 10,000", "µs"),
        Row("texture-groups:10000", "The same 10,000 in ordinary bind groups", "µs"),
    ], apart=True),
    Workload("bindings", [
        Row("bindings-1", "Dispatch, 1,000 after binding one buffer", "ns"),
        Row("bindings-8", "The same, after binding eight", "ns"),
    ], apart=True, process="small"),
]

SHADERS = [
    Workload("matrix-product", [Row("matrix-product", "Tiled f32 matrix product", "ms")],
             process="shaders"),
    Workload("reduction", [Row("reduction", "Sum of an array of u32", "µs")], process="shaders"),
    Workload("lighting", [Row("lighting", "Lighting with 128 point lights", "µs")],
             process="shaders"),
    Workload("f16-product", [
        Row("f16-product-matrices", "f16 matrix product on subgroup matrices", "ms"),
        Row("f16-product-plain", "The same in plain WGSL", "ms"),
    ], apart=True, process="learning"),
    Workload("quantised-product", [
        Row("quantised-product", "Product of 4-bit weights and a vector", "µs"),
    ], process="learning"),
    Workload("attention", [Row("attention", "Fused f16 attention", "ms")], process="learning"),
    Workload("pipeline-creation", [
        Row("pipeline-creation", "The lighting shader, from source to pipeline", "ms"),
    ], process="shaders"),
    Workload("large-values", [
        Row("const-table", "A `const` table read by 32 calls, from source to result", "ms"),
        Row("passed-value", "A 1 KiB value passed to 32 calls, from source to result", "ms"),
    ], apart=True, once=True),
]

WAITS = [
    Workload("destroy-under-load", [
        Row("destroy-median", "`destroy()` beside a render thread, median", "µs"),
        Row("destroy-p99", "The same, 99th percentile", "µs"),
    ]),
    Workload("submit-beside-waiter", [
        Row("submit-undisturbed", "Submit during a long job", "µs"),
        Row("submit-beside-waiter", "The same, while another thread waits for it", "µs"),
    ], apart=True, process="waiter"),
    Workload("waiting-cost", [
        Row("waiting-thread", "CPU use of a waiting thread", "%", has_ratio=False),
        Row("waiting-process", "CPU use of its whole process", "%", has_ratio=False),
    ], once=True),
    Workload("memory-return", [
        Row("memory-return", "Memory back after the GPU is done", "ms", has_ratio=False),
    ]),
    Workload("memory-return-churn", [
        Row("memory-return-churn", "Memory back after the last of many steps", "ms",
            has_ratio=False),
    ], once=True),
    Workload("many-futures", [
        Row("future", "Work-done future, made and delivered", "ns"),
        Row("futures-run", "Futures in that run", "millions", has_ratio=False),
        Row("futures-heap", "Heap growth over them", "KiB", has_ratio=False),
    ], once=True),
    Workload("idle", [
        Row("idle-wake-ups", "Wake-ups of an idle device", "per s", has_ratio=False),
    ], on_vulkan=True, once=True),
]

# The cases of bench/webgpu/growth: a name, what an item is, and the larger number of items. That
# number keeps within WebGPU's and the drivers' limits, and keeps a quadratic cost to seconds.
GROWTH = [
    ("texture-uses", "Draw that samples and writes one texture", 10_000),
    ("subresource-uses", "The same, on subresources of its own", 4_000),
    ("texture-discards", "Discard and later read of a texture", 4_000),
    ("subresource-discards", "The same, of a subresource of one texture", 4_000),
    ("whole-uses", "Discard of a subresource, then a use of the whole texture", 2_000),
    ("first-reads", "First read of a subresource", 4_000),
    ("subresource-writes", "writeTexture to a new subresource", 4_000),
    ("subresource-copies", "Copy to a new subresource", 4_000),
    ("texture-copies", "Copy to a new texture", 4_000),
    ("views", "View unlike any before, bound and used", 5_000),
    ("overlapping-writes", "writeBuffer to one buffer, overlapping", 10_000),
    ("descending-writes", "The same, descending", 10_000),
    ("shuffled-writes", "The same, shuffled", 10_000),
    ("written-buffers", "writeBuffer to a buffer of its own", 10_000),
    ("destroyed-buffers", "writeBuffer, then `destroy()`", 5_000),
    ("mapped-ranges", "getMappedRange on one mapping", 20_000),
    ("pending-maps", "Map among many pending, read and unmap", 5_000),
    ("mixed-buffers", "Buffer of a mixed size, filled and released", 5_000),
    ("occlusion-queries", "Occlusion query", 4_000),
    ("timestamps", "Compute pass with timestamps", 2_000),
    ("indirect-draws", "Indirect draw", 10_000),
    ("indirect-dispatches", "Indirect dispatch", 2_000),
    ("bundles", "Bundle of one draw in a pass", 10_000),
    ("passes", "A render and a compute pass in one encoder", 2_000),
    ("bind-groups", "Bind group, made and released", 10_000),
    ("layouts", "Layouts unlike any before, made and released", 5_000),
    ("samplers", "Sampler unlike any before, made and released", 3_000),
    ("futures", "Wait for one of many pending futures", 10_000),
]


# These make few objects, so they share a process. Each of the others has one for its two rows.
FEW_OBJECTS = {"texture-uses", "overlapping-writes", "descending-writes", "shuffled-writes",
               "mapped-ranges", "occlusion-queries", "indirect-draws", "indirect-dispatches",
               "futures"}


def growths(quick: bool) -> list[Workload]:
    """Each has two rows, for a number of items and for ten times that."""
    def workload(name: str, title: str, most: int) -> Workload:
        rows = [Row(f"growth-{name}:{items}", title, "CPU ns", items=items)
                for items in (most // 10, most)]
        return Workload(f"growth-{name}", rows, apart=True,
                        process="few objects" if name in FEW_OBJECTS else name)

    return [workload(name, title, 100 if quick else most) for name, title, most in GROWTH]


# Both cases of bench_guard fill these.
GUARD_ROWS = [
    Row("read-1", "Read a handle, on 1 thread", "CPU ns"),
    Row("read-2", "On 2 threads", "CPU ns"),
    Row("read-4", "On 4 threads", "CPU ns"),
    Row("read-8", "On 8 threads", "CPU ns"),
    Row("snatch", "Snatch beside a reader that stays 2 ms", "µs", has_ratio=False),
]
