"""The workloads, in the order they run, and the rows of the table that each one fills."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    unit: str
    has_ratio: bool = True  # False where a quotient would mean nothing.


@dataclass(frozen=True)
class Workload:
    name: str
    rows: list[Row]
    on_vulkan: bool = False  # Also written for bare Vulkan.
    once: bool = False  # Too long to repeat in every round.
    alone: bool = False  # Needs a process in which no other device exists.


WORKLOADS = [
    Workload("start-up", [Row("start-up", "Instance, adapter and device", "ms")], on_vulkan=True),
    Workload("draws", [
        Row("draws-distinct", "Draw, 10,000 with their own resources", "ns"),
        Row("draws-reused", "Draw, cycling through 100 of each", "ns"),
    ], on_vulkan=True),
    Workload("bundle", [Row("draws-bundle", "Draw, 10,000 from a bundle", "ns")]),
    Workload("parallel-draws", [
        Row("draws-1-thread", "Draw, 80,000 on 1 thread", "ns"),
        Row("draws-8-threads", "Draw, 80,000 on 8 threads", "ns"),
    ]),
    Workload("dispatches", [
        Row("dispatches", "Dispatch, 2,000 with their own buffers", "ns"),
        Row("dispatches-done", "  until the GPU is done", "ns"),
        Row("dispatches-dependent", "  until done, all on one buffer", "ns"),
    ], on_vulkan=True),
    Workload("small-submit", [Row("small-submit", "Encode and submit one dispatch", "µs")],
             on_vulkan=True),
    Workload("round-trip", [Row("round-trip", "Dispatch, copy, map and read", "µs")],
             on_vulkan=True),
    Workload("bind-groups", [Row("bind-group", "Create and release a bind group", "CPU ns")]),
    Workload("buffers", [Row("buffer", "Create, destroy, release a 4 KiB buffer", "CPU ns")]),
    Workload("small-writes", [Row("small-write", "writeBuffer of 256 bytes", "CPU ns")]),
    Workload("large-write", [Row("large-write", "writeBuffer of 64 MiB until done", "ms")]),
    Workload("frame", [
        Row("frame", "Frame of three passes, until done", "ms"),
        Row("frame-cpu", "  CPU time of all threads", "CPU ms"),
        Row("frame-host-memory", "  peak host memory", "MiB"),
        Row("frame-device-memory", "  peak device memory", "MiB"),
    ], alone=True),
    Workload("inference", [Row("inference", "Inference step of 320 dispatches", "µs")],
             on_vulkan=True),
    Workload("scaling", [
        Row("scaling-draws", "Draw, 5,000 in a pass", "ns"),
        Row("scaling-draws-10x", "  50,000", "ns"),
        Row("scaling-live", "Small job beside 2,000 live objects", "µs"),
        Row("scaling-live-10x", "  20,000", "µs"),
        Row("scaling-command-buffers", "Command buffer until done, 100 a submit", "µs"),
        Row("scaling-command-buffers-10x", "  1,000", "µs"),
    ]),
    Workload("bindings", [
        Row("bindings-1", "Dispatch, 1,000 after binding one buffer", "ns"),
        Row("bindings-8", "  eight", "ns"),
    ]),
    Workload("matrix-product", [Row("matrix-product", "Tiled f32 matrix product", "ms")]),
    Workload("reduction", [Row("reduction", "Sum of an array of u32", "µs")]),
    Workload("lighting", [Row("lighting", "Lighting with 128 point lights", "µs")]),
    Workload("pipeline-creation", [
        Row("pipeline-creation", "That shader, from source to pipeline", "ms"),
    ]),
    Workload("shader-modules", []),  # One row for each WGSL file.
    Workload("destroy-under-load", [
        Row("destroy-median", "destroy() beside a render thread", "µs"),
        Row("destroy-p99", "  at the 99th percentile", "µs"),
    ]),
    Workload("submit-beside-waiter", [
        Row("submit-undisturbed", "Submit during a long job", "µs"),
        Row("submit-beside-waiter", "  while another thread waits for it", "µs"),
    ]),
    Workload("waiting-cost", [
        Row("waiting-thread", "CPU use of a waiting thread", "%", has_ratio=False),
        Row("waiting-process", "  of its whole process", "%", has_ratio=False),
    ], once=True),
    Workload("memory-return", [
        Row("memory-return", "Memory back after the GPU is done", "ms", has_ratio=False),
    ]),
    Workload("many-futures", [
        Row("future", "Work-done future, made and delivered", "ns"),
        Row("futures-run", "  futures run", "millions", has_ratio=False),
        Row("futures-heap", "  heap growth over them", "KiB", has_ratio=False),
    ], once=True),
    Workload("idle", [
        Row("idle-wake-ups", "Wake-ups of an idle device", "per s", has_ratio=False),
    ], on_vulkan=True, once=True, alone=True),
]

# Both workloads of bench_guard fill these.
GUARD_ROWS = [
    Row("read-1", "Read a handle, on 1 thread", "CPU ns"),
    Row("read-2", "  on 2 threads", "CPU ns"),
    Row("read-4", "  on 4 threads", "CPU ns"),
    Row("read-8", "  on 8 threads", "CPU ns"),
    Row("snatch", "Snatch beside a reader that stays 2 ms", "µs", has_ratio=False),
]
