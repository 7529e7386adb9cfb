"""Times one way of handing a tensor from PyTorch to a WGSL kernel and back, for compare.py.

In a round trip PyTorch adds 1 to each element and WGSL adds 2. It ends when PyTorch's device has
the result. The program prints the median time as JSON, and fails if the result is wrong.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import TypeAlias

import torch
import wgpu

WARM_UPS = 3
KERNEL = """
@group(0) @binding(0) var<storage, read_write> values: array<vec4i>;

@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
  values[id.x] += 2;
}"""
BYTES_PER_WORKGROUP = 256 * 16

# A tensor, and the function that takes it to the kernel and back.
Way: TypeAlias = tuple[torch.Tensor, Callable[[], None]]


def kernel_on(device: wgpu.GPUDevice,
              buffer: wgpu.GPUBuffer) -> Callable[[], wgpu.GPUCommandEncoder]:
    pipeline = device.create_compute_pipeline(
        layout="auto", compute={"module": device.create_shader_module(code=KERNEL)})
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0),
                                     entries=[{"binding": 0, "resource": {"buffer": buffer}}])

    def encode() -> wgpu.GPUCommandEncoder:
        encoder = device.create_command_encoder()
        compute = encoder.begin_compute_pass()
        compute.set_pipeline(pipeline)
        compute.set_bind_group(0, group)
        compute.dispatch_workgroups(buffer.size // BYTES_PER_WORKGROUP)
        compute.end()
        return encoder

    return encode


def shared(device: wgpu.GPUDevice, size: int, on_cuda: bool, names_stream: bool) -> Way:
    import skua_webgpu

    buffer = skua_webgpu.create_shared_buffer(device, shape=size // 4, dtype="int32")
    encode = kernel_on(device, buffer)
    stream = torch.cuda.current_stream() if on_cuda and names_stream else None

    def hand_over() -> None:
        buffer.reclaim(stream)
        device.queue.submit([encode().finish()])
        buffer.lend(stream)

    return torch.from_dlpack(buffer), hand_over


def through_the_cpu(device: wgpu.GPUDevice, size: int, on_cuda: bool) -> Way:
    """As quick as wgpu-py allows: memory is pinned, buffers are kept, and maps are not copied."""
    tensor = torch.zeros(size // 4, dtype=torch.int32, device="cuda" if on_cuda else "cpu")
    pinned = torch.empty(size // 4, dtype=torch.int32, pin_memory=True) if on_cuda else tensor
    buffer = device.create_buffer(size=size, usage="STORAGE | COPY_SRC | COPY_DST")
    read_back = device.create_buffer(size=size, usage="MAP_READ | COPY_DST")
    encode = kernel_on(device, buffer)

    def hand_over() -> None:
        pinned.copy_(tensor)
        device.queue.write_buffer(buffer, 0, pinned.numpy())
        encoder = encode()
        encoder.copy_buffer_to_buffer(buffer, 0, read_back, 0, size)
        device.queue.submit([encoder.finish()])
        read_back.map_sync("READ")
        tensor.copy_(torch.frombuffer(read_back.read_mapped(copy=False), dtype=torch.int32))
        read_back.unmap()

    return tensor, hand_over


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=["one-stream", "all-streams", "cpu"])
    parser.add_argument("size", type=int)
    parser.add_argument("trips", type=int)
    arguments = parser.parse_args()

    adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    device = adapter.request_device_sync()
    on_cuda = adapter.info["vendor_id"] == 0x10DE
    if arguments.way == "cpu":
        tensor, hand_over = through_the_cpu(device, arguments.size, on_cuda)
    else:
        tensor, hand_over = shared(device, arguments.size, on_cuda, arguments.way == "one-stream")

    times = []
    for _ in range(WARM_UPS + arguments.trips):
        start = time.perf_counter()
        tensor += 1
        hand_over()
        if on_cuda:
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    if not (tensor == 3 * len(times)).all():
        sys.exit("error: the result is wrong")
    print(json.dumps({"adapter": adapter.info["device"], "backend": adapter.info["backend_type"],
                      "tensor": str(tensor.device),
                      "seconds": statistics.median(times[WARM_UPS:])}))


if __name__ == "__main__":
    main()
