"""What the package asks of CUDA, on an imitation of its driver, so that no GPU is needed.

Skua is real. Its fences are local ones here, since not every driver can export any, and the
imitation waits for them and signals them. Its memory is its own, so only the order is checked.
"""

import os
import re
import types
from unittest import mock

import numpy as np
from skua_webgpu import _cuda, _dlpack, _memory
from skua_webgpu._capi import ffi as skua_ffi, skua
from support import Case, Kernel, device, read, shared

ffi = _cuda.ffi


def number(pointer):
    return int(ffi.cast("uintptr_t", pointer))


class LocalFences:
    """skua.h, where a fence's file descriptor is only a name for it."""

    WGPUSkuaSharedFenceType_TimelineFD = skua.WGPUSkuaSharedFenceType_Local
    WGPUFeatureName_SkuaSharedFenceOpaqueFD = skua.WGPUFeatureName_SkuaSharedMemoryOpaqueFD

    def __init__(self):
        self.by_fd = {}

    def __getattr__(self, name):
        return getattr(skua, name)

    def wgpuSkuaSharedFenceExportFD(self, fence, fd):
        fd[0] = os.eventfd(0)
        self.by_fd[fd[0]] = fence
        return 1


class Driver:
    """Has two GPUs, of which the second is the adapter's, and notes each call in `calls`."""

    ADDRESS = 0xD000

    def __init__(self, fences):
        self.fences, self.semaphores, self.calls, self.failing = fences, [], [], None
        self.uuid = bytes(_memory._sharing_info(device._internal).deviceUUID.bytes)
        self.error_name = ffi.new("char[]", b"CUDA_ERROR_OUT_OF_MEMORY")
        self.depth = 0
        self.library = types.SimpleNamespace(
            **{name: int(value) for name, value in re.findall(r"#define (\w+) (\d+)",
                                                              _cuda.DECLARATIONS)},
            **{name: self.function(name, parameters) for name, parameters in
               re.findall(r"CUresult (\w+)(\([^;]*\));", _cuda.DECLARATIONS)})

    def function(self, name, parameters):
        def run(*arguments):
            if name == self.failing:
                self.refused_fd = arguments[1].handle.fd if "Import" in name else None
                return 2
            details = getattr(self, name, lambda *_: None)(*arguments)
            if not re.match("cuInit|cuDevice|cuGet|cuCtxP|cuEvent[CD]", name):
                self.calls.append((name, *(details or ())) if self.depth else "with no context")
            return 0
        return ffi.callback(f"CUresult(*){parameters}", run, error=999)

    def cuGetErrorName(self, result, name):
        name[0] = self.error_name

    def cuDeviceGetCount(self, count):
        count[0] = 2

    def cuDeviceGet(self, found, ordinal):
        found[0] = 100 + ordinal

    def cuDeviceGetUuid_v2(self, found, gpu):
        ffi.memmove(found, self.uuid if gpu == 101 else b"another GPU's id", 16)

    def cuCtxPushCurrent_v2(self, context):
        self.depth += 1

    def cuCtxPopCurrent_v2(self, context):
        self.depth -= 1

    def cuImportExternalMemory(self, memory, descriptor):
        os.close(descriptor.handle.fd)

    def cuExternalMemoryGetMappedBuffer(self, address, memory, descriptor):
        address[0] = self.ADDRESS

    def cuImportExternalSemaphore(self, semaphore, descriptor):
        semaphore[0] = ffi.cast("CUexternalSemaphore", len(self.semaphores))
        self.semaphores.append(self.fences.by_fd.pop(descriptor.handle.fd))
        os.close(descriptor.handle.fd)

    def cuWaitExternalSemaphoresAsync(self, semaphore, wait, count, stream):
        _memory.webgpu.wgpuDevicePoll(device._internal, True, skua_ffi.NULL)
        reached = skua.wgpuSkuaSharedFenceGetValue(self.semaphores[number(semaphore[0])])
        return number(stream), wait.params[0] if reached >= wait.params[0] else "never signalled"

    def cuSignalExternalSemaphoresAsync(self, semaphore, signal, count, stream):
        skua.wgpuSkuaSharedFenceSignal(self.semaphores[number(semaphore[0])], signal.params[0])
        return number(stream), signal.params[0]

    def cuMemcpyDtoDAsync_v2(self, destination, source, size, stream):
        return destination, source, size, number(stream)


def wait(stream, value):
    return "cuWaitExternalSemaphoresAsync", stream, value


def signal(stream, value):
    return "cuSignalExternalSemaphoresAsync", stream, value


FORK = [("cuEventRecord",), ("cuCtxWaitEvent",)]
JOIN = [("cuCtxRecordEvent",), ("cuStreamWaitEvent",)]
SYNCHRONIZE = ("cuCtxSynchronize",)


class Calls(Case):
    def setUp(self):
        fences = LocalFences()
        self.driver = Driver(fences)
        self.enterContext(mock.patch.object(_memory, "skua", fences))
        self.enterContext(mock.patch.object(_cuda, "_driver", lambda: self.driver.library))
        self.enterContext(mock.patch.object(_cuda, "context_of", _cuda.context_of.__wrapped__))

    def buffer(self):
        buffer = shared(memory="cuda")
        self.driver.calls.clear()
        return buffer

    def expect(self, *calls):
        self.assertEqual((self.driver.calls, self.driver.depth), (list(calls), 0))
        self.driver.calls.clear()

    def test_the_capsule_names_the_adapters_gpu(self):
        buffer = self.buffer()
        self.assertEqual(buffer.__dlpack_device__(), (2, 1))
        for version in [None, (1, 0)]:
            capsule = buffer.__dlpack__(stream=-1, max_version=version)
            tensor = _dlpack._tensor_in(capsule)
            self.assertEqual((tensor.device.device_type, tensor.device.device_id,
                              number(tensor.data)), (2, 1, Driver.ADDRESS))
        self.expect()
        self.assertRaisesRegex(TypeError, "memory='host'", np.asarray, buffer)

    def test_a_named_stream_waits_and_signals(self):
        buffer = self.buffer()
        kernel = Kernel(buffer)
        for value in [1, 2]:
            buffer.__dlpack__(stream=70)
            self.expect(wait(70, value))
            buffer.reclaim(80)
            self.expect(wait(80, value), signal(80, value))
            kernel.submit()
        self.assert_equal(read(buffer), [4] * 4)

    def test_no_stream_means_every_stream(self):
        buffer = self.buffer()
        with buffer.lend():
            self.expect(wait(1, 1), *FORK)
        self.expect(*JOIN, wait(1, 1), signal(1, 1))

    def test_the_outer_block_reclaims_after_the_inner_blocks_stream_too(self):
        buffer = self.buffer()
        with buffer.lend(70), buffer.lend(80):
            self.expect(wait(70, 1), wait(80, 1))
        self.expect(*JOIN, wait(1, 1), signal(1, 1))
        with buffer.lend(70), buffer.lend(70):
            self.driver.calls.clear()
        self.expect(wait(70, 2), signal(70, 2))

    def test_an_old_driver_has_the_cpu_wait_for_every_stream(self):
        del self.driver.library.cuCtxRecordEvent, self.driver.library.cuCtxWaitEvent
        buffer = self.buffer()
        with buffer.lend():
            self.expect(wait(1, 1), SYNCHRONIZE)
        self.expect(SYNCHRONIZE, wait(1, 1), signal(1, 1))

    def test_each_librarys_stream_is_understood(self):
        buffer, having = self.buffer(), types.SimpleNamespace
        for stream in [having(cuda_stream=70), having(ptr=70), np.int64(70),
                       having(__cuda_stream__=lambda: (0, 70)), having(cuda_stream=0)]:
            buffer.lend(stream)
        self.expect(*[wait(70, 1)] * 4, wait(1, 1))
        self.assertRaisesRegex(TypeError, "not str", buffer.lend, "default")
        self.assertRaisesRegex(ValueError, "stream is -2", buffer.reclaim, -2)

    def test_a_copy_comes_between_the_work_of_all_streams(self):
        buffer, source = self.buffer(), self.buffer()
        buffer.lend(70)
        self.driver.calls.clear()
        buffer.copy_from(source)
        self.expect(wait(1, 1), wait(1, 1), *FORK, *JOIN,
                    ("cuMemcpyDtoDAsync_v2", Driver.ADDRESS, Driver.ADDRESS, 16, 1), *FORK)

    def test_the_queue_never_waits_for_a_signal_that_failed(self):
        buffer = self.buffer()
        buffer.lend(70)
        self.driver.failing = "cuSignalExternalSemaphoresAsync"
        with self.assertRaisesRegex(RuntimeError, "cuSignal.* failed with CUDA_ERROR_OUT_OF"):
            buffer.reclaim(70)
        self.assertTrue(buffer.is_lent)
        self.assert_equal(read(shared()), [0] * 4)
        self.driver.failing = None
        buffer.reclaim(70)
        self.assert_equal(read(buffer), [0] * 4)

    def test_the_imports_last_until_the_last_tensor_and_its_work_are_gone(self):
        buffer = self.buffer()
        capsule = buffer.__dlpack__(stream=-1)
        buffer.destroy()
        self.expect()
        del capsule
        self.expect(SYNCHRONIZE, *[("cuDestroyExternalSemaphore",)] * 2, ("cuMemFree_v2",),
                    ("cuDestroyExternalMemory",))

    def test_a_failed_import_leaves_no_descriptor_open(self):
        for self.driver.failing in ["cuImportExternalMemory", "cuImportExternalSemaphore"]:
            self.assertRaisesRegex(RuntimeError, self.driver.failing, self.buffer)
            self.assertRaisesRegex(OSError, "Bad file descriptor", os.fstat, self.driver.refused_fd)

    def test_a_gpu_that_cuda_does_not_see_is_named(self):
        self.driver.uuid = bytes(16)
        self.assertRaisesRegex(RuntimeError, "no device GPU-.*CUDA_VISIBLE_DEVICES", self.buffer)
