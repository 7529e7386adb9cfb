"""What the tests share: a device, a kernel, and reasons to skip."""

import gc
import importlib.util
import os
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
import skua_webgpu
import wgpu

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]

adapter = wgpu.gpu.request_adapter_sync()
device = adapter.request_device_sync()

HAS_CUDA = adapter.info["vendor_id"] == 0x10DE
needs_cuda = unittest.skipUnless(HAS_CUDA, "the adapter is not NVIDIA's, so there is no CUDA")
needs_wgpu_py = unittest.skipIf(hasattr(wgpu, "is_imitation"), "wgpu-py 0.32 is not installed")


def needs(*modules):
    missing = [name for name in modules if not importlib.util.find_spec(name)]
    return unittest.skipIf(missing, f"{' and '.join(missing)} is not installed")


def shared(shape=4, dtype="int32", *, memory="host", on=device, **options):
    return skua_webgpu.create_shared_buffer(on, shape=shape, dtype=dtype, memory=memory, **options)


def read(buffer):
    """The contents as WebGPU sees them."""
    data = buffer._device.queue.read_buffer(buffer)
    return np.frombuffer(data, buffer.dtype, int(np.prod(buffer.shape))).reshape(buffer.shape)


class Kernel:
    """Turns each int32 x of a buffer into 3x + 1, which wraps."""

    CODE = """
        @group(0) @binding(0) var<storage, read_write> values: array<i32>;

        @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
          if id.x < arrayLength(&values) {
            values[id.x] = values[id.x] * 3 + 1;
          }
        }"""

    def __init__(self, buffer):
        self.device = buffer._device
        self.workgroups = -(-buffer.size // 1024)
        self.pipeline = self.device.create_compute_pipeline(
            layout="auto", compute={"module": self.device.create_shader_module(code=self.CODE)})
        self.group = self.device.create_bind_group(layout=self.pipeline.get_bind_group_layout(0),
                                                   entries=[{"binding": 0, "resource": buffer}])

    def submit(self, times=1):
        encoder = self.device.create_command_encoder()
        compute = encoder.begin_compute_pass()
        compute.set_pipeline(self.pipeline)
        compute.set_bind_group(0, self.group)
        for _ in range(times):
            compute.dispatch_workgroups(self.workgroups)
        compute.end()
        self.device.queue.submit([encoder.finish()])

    @staticmethod
    def expect(values, times=1):
        for _ in range(times):
            values = values * np.int32(3) + np.int32(1)
        return values


def python(*arguments, first_on_path=(), **options):
    """Runs a new interpreter, without this one's choice of library or a layer that prints."""
    environment = {name: value for name, value in os.environ.items()
                   if name not in ["WGPU_LIB_PATH", "VK_INSTANCE_LAYERS"]}
    environment["PYTHONPATH"] = os.pathsep.join(
        map(str, [*first_on_path, HERE, *filter(None, [os.environ.get("PYTHONPATH")])]))
    return subprocess.run([sys.executable, "-X", "faulthandler", *map(str, arguments)],
                          env=environment, capture_output=True, text=True, timeout=120, **options)


class Case(unittest.TestCase):
    def tearDown(self):
        gc.collect()

    def assert_equal(self, actual, expected):
        np.testing.assert_array_equal(actual, expected)

    def output_of(self, *arguments, **options):
        result = python(*arguments, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertNotRegex(result.stderr, "Traceback|Exception ignored")
        return result.stdout
