"""The two kinds of memory behind a shared buffer, and how each changes hands.

WebGPU has *access* to a buffer until it *lends* it to the tensors, and again once it *reclaims* it.

Tensors must be able to outlive the buffer and the device. So they never point into what Skua has
mapped or allocated, but into a second mapping of the same pages, which `owner` holds.
"""

import abc
import contextlib
import mmap
import os
import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from . import _cuda, _dlpack
from ._capi import CData, ffi, require_success, skua, webgpu

# Makes the WGPUBuffer, with a chained struct that says where its memory is.
CreateBuffer: TypeAlias = Callable[[CData], CData]

# conda's Python has no os.memfd_create, and mmap.mmap would hold a descriptor for each mapping.
ffi.cdef("""
#define MFD_CLOEXEC 1
int memfd_create(const char*, unsigned);
void* mmap(void*, size_t, int, int, int, int64_t);
int munmap(void*, size_t);
""")
_libc = ffi.dlopen(None)


class Memory(abc.ABC):
    """A buffer's memory, at first with access.

    Making one, ending access and beginning it are for inside raising_errors().
    """

    buffer: CData
    owner: object
    address: int
    location: _dlpack.Device
    # The stream that copy() works on, as __dlpack__() names it.
    copy_stream: int | None = None

    @abc.abstractmethod
    def stream_handle(self, stream: Any) -> int | None:
        """Checks the program's stream, and converts it. None stands for every stream."""

    @abc.abstractmethod
    def end_access(self) -> None:
        """Takes the buffer from WebGPU, after the work that the queue has been given.

        It must not wait, or an interrupt would come between this and the caller's note of it.
        """

    @abc.abstractmethod
    def order_after_webgpu(self, stream: int | None) -> None:
        """Holds the stream's later work back until access has really ended."""

    @abc.abstractmethod
    def begin_access(self, stream: int | None) -> None:
        """Gives the buffer to WebGPU, after the work that the stream has been given."""

    @abc.abstractmethod
    def copy(self, address: int, size: int) -> None:
        """Fills the memory, after all earlier work of the tensors and before all later work."""


def _require_feature(device: CData, feature: int, ability: str) -> None:
    if not webgpu.wgpuDeviceHasFeature(device, feature):
        raise RuntimeError(f"this adapter's driver cannot {ability}")


def _sharing_info(device: CData) -> CData:
    sharing = ffi.new("WGPUSkuaSharingInfo*", {"chain": {"sType": skua.WGPUSType_SkuaSharingInfo}})
    info = ffi.new("WGPUAdapterInfo*", {"nextInChain": ffi.addressof(sharing.chain)})
    if webgpu.wgpuDeviceGetAdapterInfo(device, info) != webgpu.WGPUStatus_Success:
        raise MemoryError("there is no memory for the adapter's description")
    webgpu.wgpuAdapterInfoFreeMembers(info[0])
    return sharing


@contextlib.contextmanager
def _zeroed_pages(size: int) -> Iterator[int]:
    """A file descriptor to map. The pages last as long as any mapping of them."""
    fd = _libc.memfd_create(b"skua-shared-buffer", _libc.MFD_CLOEXEC)
    if fd == -1:
        raise OSError(ffi.errno, os.strerror(ffi.errno))
    try:
        os.ftruncate(fd, size)
        yield fd
    finally:
        os.close(fd)


def _map(fd: int, size: int) -> CData:
    pointer = _libc.mmap(ffi.NULL, size, mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED, fd, 0)
    if pointer == ffi.cast("void*", -1):
        raise MemoryError(f"could not map {size} bytes: {os.strerror(ffi.errno)}")
    return pointer


class _Owner:
    """Calls `release` once nothing refers to it. At exit it does not, since tensors may remain."""

    def __init__(self, release: Callable[..., object], *arguments: object) -> None:
        weakref.finalize(self, release, *arguments).atexit = False


class HostMemory(Memory):
    """Pages of the process, which the GPU works on in place. The CPU has to wait for its turn."""

    location = _dlpack.Device(_dlpack.CPU, 0)

    def __init__(self, device: CData, size: int, create_buffer: CreateBuffer) -> None:
        _require_feature(device, skua.WGPUFeatureName_SkuaHostMemory, "use the host's memory")
        self._device = device
        self._must_wait = False
        size += -size % _sharing_info(device).hostMemoryAlignment
        with _zeroed_pages(size) as pages:
            tensors_mapping = _map(pages, size)
            self.owner = _Owner(_libc.munmap, tensors_mapping, size)
            self.address = int(ffi.cast("uintptr_t", tensors_mapping))
            skuas_mapping = _map(pages, size)
        # Skua may dispose of its mapping on any thread, even during exit, when Python cannot be
        # called. So the callback is munmap itself, and the two userdata are its arguments.
        munmap = ffi.cast("WGPUSkuaDisposeCallback", _libc.munmap)
        self.buffer = create_buffer(ffi.new("WGPUSkuaHostMemory*", {
            "chain": {"sType": skua.WGPUSType_SkuaHostMemory},
            "pointer": skuas_mapping,
            "disposeCallbackInfo": {"callback": munmap, "userdata1": skuas_mapping,
                                    "userdata2": ffi.cast("void*", size)}}))
        self.begin_access(None)

    def stream_handle(self, stream: Any) -> None:
        if stream is not None:
            raise ValueError("a buffer in host memory has no streams, so stream must be None")

    def end_access(self) -> None:
        require_success(skua.wgpuBufferSkuaEndAccess(self.buffer, ffi.NULL), "lend the buffer")
        self._must_wait = True

    def order_after_webgpu(self, stream: int | None) -> None:
        if self._must_wait:
            webgpu.wgpuDevicePoll(self._device, True, ffi.NULL)
            self._must_wait = False

    def begin_access(self, stream: int | None) -> None:
        require_success(skua.wgpuBufferSkuaBeginAccess(self.buffer, ffi.NULL), "take the buffer")

    def copy(self, address: int, size: int) -> None:
        ffi.memmove(ffi.cast("void*", self.address), ffi.cast("void*", address), size)


class _Fence:
    """A counter that both Skua and CUDA know. `value` is the last that one was asked to signal."""

    def __init__(self, device: CData, imports: _cuda.Imports) -> None:
        descriptor = [{"type": skua.WGPUSkuaSharedFenceType_TimelineFD}]
        self.in_skua = ffi.gc(skua.wgpuDeviceSkuaCreateSharedFence(device, descriptor),
                              skua.wgpuSkuaSharedFenceRelease)
        fd = ffi.new("int*")
        require_success(skua.wgpuSkuaSharedFenceExportFD(self.in_skua, fd), "export a fence")
        self.in_cuda = imports.timeline_semaphore(fd[0])
        self.value = 0


class CudaMemory(Memory):
    """An allocation of Skua's that CUDA has imported, with a fence for each direction.

    Each signal is asked for before the wait for it is. So whatever fails in between, neither the
    queue nor a stream is left waiting for a signal that will not come.
    """

    copy_stream = _cuda.DEFAULT_STREAM

    def __init__(self, device: CData, _size: int, create_buffer: CreateBuffer) -> None:
        for feature in (skua.WGPUFeatureName_SkuaSharedMemoryOpaqueFD,
                        skua.WGPUFeatureName_SkuaSharedFenceOpaqueFD):
            _require_feature(device, feature, "share memory and fences with CUDA")
        sharing = _sharing_info(device)
        self._context = _cuda.context_of(bytes(sharing.deviceUUID.bytes))
        self.location = _dlpack.Device(_dlpack.CUDA, self._context.ordinal)

        opaque_fd = skua.WGPUSkuaMemoryHandleType_OpaqueFD
        self.buffer = create_buffer(ffi.new("WGPUSkuaExportableMemory*", {
            "chain": {"sType": skua.WGPUSType_SkuaExportableMemory}, "type": opaque_fd}))
        imports = _cuda.Imports(self._context)
        self.owner = _Owner(imports.release)
        with self._context.current():
            handle = ffi.new("WGPUSkuaMemoryHandle*", {"type": opaque_fd})
            require_success(skua.wgpuBufferSkuaExportMemory(self.buffer, handle), "export memory")
            self.address = imports.memory(handle.fd, handle.size, handle.dedicated)
            self._lent = _Fence(device, imports)
            self._returned = _Fence(device, imports)
        require_success(skua.wgpuBufferSkuaBeginAccess(self.buffer, ffi.NULL), "take the buffer")

    def stream_handle(self, stream: Any) -> int | None:
        return None if stream is None else _cuda.stream_handle(stream)

    def end_access(self) -> None:
        descriptor = [{"fence": self._lent.in_skua, "value": self._lent.value + 1}]
        require_success(skua.wgpuBufferSkuaEndAccess(self.buffer, descriptor), "lend the buffer")
        self._lent.value += 1

    def order_after_webgpu(self, stream: int | None) -> None:
        with self._context.current():
            _cuda.wait(stream or _cuda.DEFAULT_STREAM, self._lent.in_cuda, self._lent.value)
            if stream is None:
                self._context.fork_streams()

    def begin_access(self, stream: int | None) -> None:
        with self._context.current():
            if stream is None:
                self._context.join_streams()
                stream = _cuda.DEFAULT_STREAM
            # The stream may not be one that the buffer was lent to. Without this wait, its signal
            # could overtake the previous one, and a counter must never fall.
            _cuda.wait(stream, self._lent.in_cuda, self._lent.value)
            self._returned.value += 1
            _cuda.signal(stream, self._returned.in_cuda, self._returned.value)
        descriptor = [{"fence": self._returned.in_skua, "value": self._returned.value}]
        require_success(skua.wgpuBufferSkuaBeginAccess(self.buffer, descriptor), "take the buffer")

    def copy(self, address: int, size: int) -> None:
        with self._context.current():
            self._context.join_streams()
            _cuda.copy(_cuda.DEFAULT_STREAM, self.address, address, size)
            # The source's library may give its memory to other work as soon as this returns.
            self._context.fork_streams()
