"""A buffer that is both wgpu-py's and a tensor."""

import contextlib
import functools
import math
import operator
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import wgpu
from numpy.typing import DTypeLike, NDArray
from wgpu.backends.wgpu_native import GPUBuffer

from . import _dlpack
from ._capi import CData, Text, ffi, handle_of, raising_errors, webgpu
from ._memory import CudaMemory, HostMemory, Memory

if TYPE_CHECKING:
    import pygfx

MemoryKind: TypeAlias = Literal["cuda", "host"]

_MEMORY_CLASSES: dict[str, type[CudaMemory | HostMemory]] = {"cuda": CudaMemory, "host": HostMemory}
_NVIDIA = 0x10DE
_DLPACK_NO_ORDERING = -1


def create_shared_buffer(
    device: wgpu.GPUDevice,
    *,
    shape: int | Sequence[int],
    dtype: DTypeLike = "float32",
    usage: int | str = "STORAGE | VERTEX | INDEX | COPY_SRC | COPY_DST",
    memory: MemoryKind | None = None,
    label: str = "",
) -> "GPUSharedBuffer":
    """Creates a buffer of zeros that tensors can view. At first it is WebGPU's to use.

    `memory` is "cuda" for tensors on the adapter's GPU, and "host" for tensors on the CPU. The
    default is "cuda" on an NVIDIA adapter, and "host" on any other.
    """
    handle = handle_of(device)
    if memory is None:
        memory = "cuda" if device.adapter.info["vendor_id"] == _NVIDIA else "host"
    if memory not in _MEMORY_CLASSES:
        raise ValueError(f"memory is {memory!r}, but must be 'cuda', 'host' or None")
    shape, dtype, usage = _checked_shape(shape), _checked_dtype(dtype), _checked_usage(usage)
    size = (math.prod(shape) * dtype.itemsize + 3) // 4 * 4
    if size > (limit := device.limits["max-buffer-size"]):
        raise ValueError(f"{dtype} of shape {shape} takes {size} bytes, but the device's "
                         f"max-buffer-size is {limit}")
    label = str(label)  # As wgpu-py does.
    name = Text(label)

    def create_buffer(extension: CData) -> CData:
        descriptor = [{"nextInChain": ffi.addressof(extension.chain), "label": name.view,
                       "usage": usage, "size": size}]
        return ffi.gc(webgpu.wgpuDeviceCreateBuffer(handle, descriptor), webgpu.wgpuBufferRelease)

    with raising_errors(handle):
        backing = _MEMORY_CLASSES[memory](handle, size, create_buffer)
    return GPUSharedBuffer(label, device, size, usage, backing, shape, dtype)


def _checked_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    lengths = tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))
    if any(length < 1 for length in lengths):
        raise ValueError(f"shape is {shape}, but every length must be at least 1")
    return lengths


def _checked_dtype(given: DTypeLike) -> np.dtype[Any]:
    if given is None:  # NumPy would take it for float64.
        raise TypeError("dtype is None; name a type, or leave the argument out for float32")
    if "bfloat16" in str(given):
        raise TypeError("dtype cannot be bfloat16; use int16, and take a view of the tensor")
    is_torch = type(given).__module__ == "torch"
    dtype = np.dtype(str(given).removeprefix("torch.") if is_torch else given)
    if dtype.kind not in "iufc" or dtype.char in "gG" or not dtype.isnative:
        raise TypeError(f"dtype is {dtype}, but must be an integer, or a real or complex float of "
                        "up to 64 bits, in the machine's byte order")
    return dtype


def _checked_usage(usage: int | str) -> int:
    """Flags may be given by their names, as everywhere in wgpu-py."""
    if not isinstance(usage, str):
        if not 0 <= (flags := operator.index(usage)) < 2**64:
            raise ValueError(f"usage is {flags}, which is no set of wgpu.BufferUsage flags")
        return flags
    names = usage.upper().replace("|", " ").split()
    if unknown := [name for name in names if not hasattr(wgpu.BufferUsage, name)]:
        raise ValueError(f"usage has {unknown[0]}, which is no wgpu.BufferUsage")
    return functools.reduce(operator.or_, (getattr(wgpu.BufferUsage, name) for name in names), 0)


class GPUSharedBuffer(GPUBuffer):  # type: ignore[misc]
    """A wgpu-py buffer whose memory is also a tensor's. create_shared_buffer() makes one.

    One side has it at a time. Making a tensor of it, as torch.from_dlpack(buffer) does, lends it to
    the tensors, and so does lend(). Until reclaim(), WebGPU raises an error if it is asked to use
    the buffer. After reclaim() the tensors still exist, but must be left alone.

    A tensor keeps the memory alive by itself, whatever becomes of the buffer and the device.
    """

    def __init__(self, label: str, device: wgpu.GPUDevice, size: int, usage: int, memory: Memory,
                 shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        webgpu.wgpuBufferAddRef(memory.buffer)  # wgpu-py releases this reference.
        super().__init__(label, ffi.cast("WGPUBuffer", memory.buffer), device, size, usage,
                         "unmapped")
        self._memory: Memory | None = memory
        self._location = memory.location
        self._shape = shape
        self._dtype = dtype
        self._is_lent = False
        self._reclaim_count = 0
        self._open_blocks = 0
        self._streams_of_blocks: set[int | None] = set()  # Since there was last none open.
        self._lock = threading.RLock()
        # An error names a buffer by its label, so while it is lent the label says what to do.
        self._own_label = Text(label)
        self._lent_label = Text(f"{label} (lent to tensors until reclaim() is called)".lstrip())

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def memory(self) -> MemoryKind:
        return "cuda" if self._location.type == _dlpack.CUDA else "host"

    @property
    def is_lent(self) -> bool:
        return self._is_lent

    # ---- Changing hands ----

    def lend(self, stream: object = None) -> contextlib.AbstractContextManager[None]:
        """Lets tensors use the buffer, after all that WebGPU's queue has been given so far.

        In CUDA's memory the CPU does not wait: `stream` does, or with None every stream. In host
        memory this waits for the queue. The buffer may be lent already.

        In a `with` statement, the end of the block calls reclaim(stream). Where blocks are nested,
        or overlap on several threads, only the last to end does.
        """
        with self._lock:
            memory = self._live_memory()
            handle = memory.stream_handle(stream)
            self._end_access(memory)
            memory.order_after_webgpu(handle)
            return self._block(handle, self._reclaim_count)

    @contextlib.contextmanager
    def _block(self, stream: int | None, reclaim_count: int) -> Iterator[None]:
        with self._lock:
            if self._reclaim_count != reclaim_count:  # Another thread's block has just ended.
                self.lend(stream)
            self._open_blocks += 1
            self._streams_of_blocks.add(stream)
        try:
            yield
        finally:
            with self._lock:
                self._open_blocks -= 1
                if self._open_blocks == 0:
                    streams, self._streams_of_blocks = self._streams_of_blocks, set()
                    self.reclaim(stream if len(streams) == 1 else None)

    def reclaim(self, stream: object = None) -> None:
        """Gives the buffer back to WebGPU, if it is lent. The CPU does not wait.

        In CUDA's memory the queue waits for all that `stream` has been given so far, or with None
        all that any stream has.
        """
        with self._lock:
            if self._memory is None or not self._is_lent:
                return
            with raising_errors(handle_of(self._device)):
                self._memory.begin_access(self._memory.stream_handle(stream))
            self._reclaim_count += 1
            self._set_lent(False)

    def copy_from(self, tensor: _dlpack.SupportsDLPack) -> None:
        """Fills the buffer from a contiguous tensor of its shape and dtype, on the same device.

        This is how to write from JAX, whose arrays cannot be changed. The buffer ends up with the
        side that had it.
        """
        if not hasattr(tensor, "__dlpack_device__"):
            raise TypeError(f"tensor must support DLPack, which {type(tensor).__name__} does not")
        if (location := _dlpack.device_of(tensor)) != self._location:
            raise ValueError(f"the tensor is on {location}, but the buffer is on {self._location}")
        # The tensor may be a shared buffer too, whose lock must not be taken inside this one's.
        source = _dlpack.Source(tensor, self._live_memory().copy_stream)
        with self._lock, contextlib.ExitStack() as afterwards:
            span = self._span()
            address = source.address_if_like(span)
            if not self._is_lent:
                afterwards.callback(self.reclaim)
            self.lend()
            self._live_memory().copy(address, span.size)

    def destroy(self) -> None:
        """Ends WebGPU's use of the buffer. The memory is freed once no tensor views it."""
        with self._lock:
            self._set_lent(False)
            super().destroy()
            self._memory = None

    # ---- Views ----

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._location.type, self._location.id

    def __dlpack__(self, *, stream: int | None = None, max_version: tuple[int, int] | None = None,
                   dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> object:
        """Lends the buffer to `stream`, and gives a capsule as the Python array API describes."""
        if dl_device is not None and (wanted := _dlpack.Device(*dl_device)) != self._location:
            raise BufferError(f"the buffer is on {self._location}, not on {wanted}")
        if copy:
            raise BufferError("a shared buffer gives only views; make one, and copy that")
        with self._lock:
            if stream != _DLPACK_NO_ORDERING:
                self.lend(stream)
            elif self.memory == "cuda":
                self._end_access(self._live_memory())
            else:  # The consumer has no other way to wait for the queue.
                self.lend()
            return self._span().capsule(max_version)

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        """Lends a buffer in host memory, and gives NumPy a view of it."""
        if self.memory != "host":
            raise TypeError(f"NumPy cannot view a buffer on {self._location}; create it with "
                            "memory='host', or read it with queue.read_buffer()")
        if copy is False and dtype is not None and np.dtype(dtype) != self._dtype:
            raise ValueError(f"{self._dtype} cannot become {np.dtype(dtype)} without a copy")
        with self._lock:
            self.lend()
            view = self._span().view()
        return view.astype(self._dtype if dtype is None else dtype, copy=bool(copy))

    def as_pygfx(self) -> "pygfx.Buffer":
        """The same memory for a pygfx.Geometry, with one item for each index of the first axis."""
        import pygfx

        if self._device is not pygfx.renderers.wgpu.get_shared().device:
            raise ValueError("pygfx draws on wgpu.get_default_device(), but the buffer is of "
                             "another device")
        if self._dtype.itemsize > 4:
            raise TypeError(f"pygfx cannot draw {self._dtype}; use a type of up to 32 bits")
        items, *item_shape = self._shape or (1,)
        width = math.prod(item_shape)
        element = f"{self._dtype.kind}{self._dtype.itemsize}"
        resource = pygfx.Buffer(nbytes=self._span().size, nitems=items, usage=self.usage,
                                format=element if width == 1 else f"{width}x{element}")
        # pygfx has no public way to adopt a buffer, but makes its own only where this is None.
        resource._wgpu_object = self
        return resource

    def _live_memory(self) -> Memory:
        if (memory := self._memory) is None:
            raise ValueError(f"{self} has been destroyed")
        return memory

    # ---- The rest is called with the lock held ----

    def _span(self) -> _dlpack.Span:
        memory = self._live_memory()
        return _dlpack.Span(memory.owner, memory.address, self._location, self._shape, self._dtype)

    def _end_access(self, memory: Memory) -> None:
        if not self._is_lent:
            with raising_errors(handle_of(self._device)):
                memory.end_access()
            self._set_lent(True)

    def _set_lent(self, is_lent: bool) -> None:
        self._is_lent = is_lent
        label = self._lent_label if is_lent else self._own_label
        webgpu.wgpuBufferSetLabel(self._internal, label.view)
