"""A thousand hand-overs in each direction with each array library, with exact results.

The library adds the round's number to every element, and then WGSL turns x into 3x + 1. The two do
not commute and neither loses information, so one step out of order changes the result for good.
"""

import contextlib
import json

import numpy as np
from support import ROOT, Case, Kernel, needs, needs_cuda, needs_wgpu_py, read, shared

ROUNDS = 1000


class HandOvers(Case):
    def check(self, memory, make_step):
        """`make_step(buffer)` gives the library's part of a round, which ends by reclaiming."""
        # On a GPU, enough for each kernel to be still running when the next one is launched.
        count = 1 << 22 if memory == "cuda" else 1 << 10
        buffer = shared(count, memory=memory)
        start = np.arange(count, dtype="int32")
        buffer._device.queue.write_buffer(buffer, 0, start)
        kernel, step = Kernel(buffer), make_step(buffer)
        scale, offset = 1, 0
        for number in range(ROUNDS):
            step(number)
            kernel.submit()
            scale, offset = scale * 3 % 2**32, ((offset + number) * 3 + 1) % 2**32
        self.assert_equal(read(buffer).view("u4"),
                          start.view("u4") * np.uint32(scale) + np.uint32(offset))

    def check_kept_tensor(self, memory, from_dlpack):
        def make_step(buffer):
            tensor = from_dlpack(buffer)

            def step(number):
                with buffer.lend():
                    tensor.__iadd__(number)
            return step

        self.check(memory, make_step)

    def check_new_tensors(self, memory, from_dlpack, stream_for=lambda number: None,
                          using=contextlib.nullcontext):
        def make_step(buffer):
            def step(number):
                stream = stream_for(number)
                with using(stream):
                    from_dlpack(buffer).__iadd__(number)
                buffer.reclaim(stream)
            return step

        self.check(memory, make_step)

    def check_jax(self, memory):
        import jax
        add = jax.jit(lambda values, number: values + number)

        def make_step(buffer):
            def step(number):
                buffer.copy_from(add(jax.dlpack.from_dlpack(buffer), number))
                buffer.reclaim()
            return step

        self.check(memory, make_step)


class OnTheHost(HandOvers):
    def test_numpy(self):
        self.check_kept_tensor("host", np.asarray)

    @needs("torch")
    def test_pytorch(self):
        import torch
        self.check_new_tensors("host", torch.from_dlpack)

    @needs("jax")
    def test_jax(self):
        self.check_jax("host")


@needs_cuda
class InCuda(HandOvers):
    @needs("torch")
    def test_pytorch_with_a_kept_tensor(self):
        import torch
        self.check_kept_tensor("cuda", torch.from_dlpack)

    @needs("torch")
    def test_pytorch_on_streams_that_take_turns(self):
        import torch
        streams = [torch.cuda.default_stream(), torch.cuda.Stream(), torch.cuda.Stream()]
        self.check_new_tensors("cuda", torch.from_dlpack, lambda number: streams[number % 3],
                               torch.cuda.stream)

    @needs("torch")
    def test_pytorch_on_a_stream_that_is_never_named(self):
        import torch
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            self.check_kept_tensor("cuda", torch.from_dlpack)

    @needs("cupy")
    def test_cupy_on_its_default_stream(self):
        import cupy
        self.check_new_tensors("cuda", cupy.from_dlpack, lambda number: cupy.cuda.Stream.null,
                               lambda stream: stream)

    @needs("cupy")
    def test_cupy_on_streams_that_are_gone_before_the_reclaim(self):
        import cupy
        self.check_new_tensors("cuda", cupy.from_dlpack,
                               using=lambda _: cupy.cuda.Stream(non_blocking=True))

    @needs("jax")
    def test_jax(self):
        self.check_jax("cuda")

    @needs("torch")
    def test_the_gpu_waits_and_the_cpu_does_not(self):
        import torch
        buffer = shared(memory="cuda")
        kernel, tensor = Kernel(buffer), torch.from_dlpack(buffer)
        tensor.fill_(0)  # Loading a kernel waits for the GPU, so this one is loaded now.
        slow = torch.cuda.Stream()
        for stream in [slow, None]:
            with self.subTest(stream=stream):
                torch.cuda.synchronize()
                with torch.cuda.stream(slow), buffer.lend(stream):
                    torch.cuda._sleep(1 << 30)
                    tensor.fill_(5)
                kernel.submit()
                buffer.lend(stream)
                self.assertFalse(slow.query())
                with torch.cuda.stream(slow):
                    self.assertEqual(tensor.tolist(), [16] * 4)


@needs_wgpu_py
@needs("torch")
class Benchmark(Case):
    def test_each_way_gives_the_right_result(self):
        for way in ["cpu", "all-streams", "one-stream"]:
            output = self.output_of("-m", "skua_webgpu", ROOT / "bench/python/round_trip.py", way,
                                    1 << 16, 1)
            self.assertGreater(json.loads(output)["seconds"], 0)
