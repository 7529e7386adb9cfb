"""The little of CUDA's driver API that sharing needs. The driver is loaded when first used.

Everything happens in a GPU's primary context, which is the one that PyTorch, CuPy and JAX use.
"""

import contextlib
import functools
import operator
import os
import uuid
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import cffi

DECLARATIONS = """
typedef int CUresult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st* CUcontext;
typedef struct CUevent_st* CUevent;
typedef struct CUstream_st* CUstream;
typedef struct CUextMemory_st* CUexternalMemory;
typedef struct CUextSemaphore_st* CUexternalSemaphore;
typedef struct { char bytes[16]; } CUuuid;

#define CU_EVENT_DISABLE_TIMING 2
#define CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD 1
#define CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD 9
#define CUDA_EXTERNAL_MEMORY_DEDICATED 1

typedef struct {
  int type;
  union { int fd; void* win32[2]; } handle;
  unsigned long long size;
  unsigned flags, reserved[16];
} CUDA_EXTERNAL_MEMORY_HANDLE_DESC;

typedef struct {
  unsigned long long offset, size;
  unsigned flags, reserved[16];
} CUDA_EXTERNAL_MEMORY_BUFFER_DESC;

typedef struct {
  int type;
  union { int fd; void* win32[2]; } handle;
  unsigned flags, reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC;

/* Of `params`, a timeline semaphore has only the first member, which is its value. */
typedef struct {
  unsigned long long params[9];
  unsigned flags, reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS;

CUresult cuInit(unsigned);
CUresult cuGetErrorName(CUresult, const char**);
CUresult cuDeviceGetCount(int*);
CUresult cuDeviceGet(CUdevice*, int);
CUresult cuDeviceGetUuid_v2(CUuuid*, CUdevice);
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice);
CUresult cuCtxPushCurrent_v2(CUcontext);
CUresult cuCtxPopCurrent_v2(CUcontext*);
CUresult cuCtxSynchronize(void);
CUresult cuCtxRecordEvent(CUcontext, CUevent);
CUresult cuCtxWaitEvent(CUcontext, CUevent);
CUresult cuEventCreate(CUevent*, unsigned);
CUresult cuEventRecord(CUevent, CUstream);
CUresult cuEventDestroy_v2(CUevent);
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned);
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr, CUdeviceptr, size_t, CUstream);
CUresult cuMemFree_v2(CUdeviceptr);
CUresult cuImportExternalMemory(CUexternalMemory*, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC*);
CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr*, CUexternalMemory,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC*);
CUresult cuDestroyExternalMemory(CUexternalMemory);
CUresult cuImportExternalSemaphore(CUexternalSemaphore*,
                                   const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC*);
CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore*,
    const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS*, unsigned, CUstream);
CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore*,
    const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS*, unsigned, CUstream);
CUresult cuDestroyExternalSemaphore(CUexternalSemaphore);
"""

Semaphore: TypeAlias = Any

# The legacy default stream, in CUDA and in DLPack.
DEFAULT_STREAM = 1

ffi = cffi.FFI()
ffi.cdef(DECLARATIONS)


def stream_handle(stream: Any) -> int:
    """The CUstream of a stream of PyTorch, CuPy or cuda.core, or of a number."""
    if hasattr(stream, "__cuda_stream__"):
        _version, stream = stream.__cuda_stream__()
    number = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not hasattr(number, "__index__"):
        raise TypeError(f"stream must be a CUDA stream or its handle, not {type(stream).__name__}")
    if number < 0:
        raise ValueError(f"stream is {number}, which is no CUDA stream")
    return operator.index(number) or DEFAULT_STREAM


@functools.cache
def _driver() -> Any:
    try:
        return ffi.dlopen("libcuda.so.1")
    except OSError:
        raise RuntimeError("CUDA's driver, libcuda.so.1, cannot be loaded; without it, a buffer "
                           "can be shared with memory='host'") from None


def _call(function: str, *arguments: object) -> None:
    if result := getattr(_driver(), function)(*arguments):
        name = ffi.new("const char**")
        _driver().cuGetErrorName(result, name)
        reason = ffi.string(name[0]).decode() if name[0] else f"error {result}"
        raise RuntimeError(f"CUDA's {function} failed with {reason}")


def _get(c_type: str, function: str, *arguments: object) -> Any:
    """Calls a function whose first parameter is for its result."""
    result = ffi.new(f"{c_type}*")
    _call(function, result, *arguments)
    return result[0]


@functools.cache
def context_of(device_uuid: bytes) -> "Context":
    """The primary context of a GPU. It is kept to the end, as the libraries above it keep it."""
    _call("cuInit", 0)
    for ordinal in range(_get("int", "cuDeviceGetCount")):
        device = _get("CUdevice", "cuDeviceGet", ordinal)
        if ffi.unpack(_get("CUuuid", "cuDeviceGetUuid_v2", device).bytes, 16) == device_uuid:
            return Context(ordinal, _get("CUcontext", "cuDevicePrimaryCtxRetain", device))
    raise RuntimeError(f"CUDA has no device GPU-{uuid.UUID(bytes=device_uuid)}, which is the "
                       "adapter's; choose another adapter, or see to CUDA_VISIBLE_DEVICES")


class Context:
    """One GPU. The functions below, and the other methods, are for inside `with current()`."""

    def __init__(self, ordinal: int, handle: Any) -> None:
        self.ordinal = ordinal
        self._handle = handle
        # Before CUDA 12.5, only the CPU can wait for all streams, or hold them all back.
        self._orders_all_streams = hasattr(_driver(), "cuCtxRecordEvent")

    @contextlib.contextmanager
    def current(self) -> Iterator[None]:
        _call("cuCtxPushCurrent_v2", self._handle)
        try:
            yield
        finally:
            _get("CUcontext", "cuCtxPopCurrent_v2")

    def join_streams(self) -> None:
        """Makes the default stream wait for the work that any stream has been given so far."""
        if not self._orders_all_streams:
            return _call("cuCtxSynchronize")
        with _event() as event:
            _call("cuCtxRecordEvent", self._handle, event)
            _call("cuStreamWaitEvent", ffi.cast("CUstream", DEFAULT_STREAM), event, 0)

    def fork_streams(self) -> None:
        """Makes every stream wait for the work that the default stream has been given so far."""
        if not self._orders_all_streams:
            return _call("cuCtxSynchronize")
        with _event() as event:
            _call("cuEventRecord", event, ffi.cast("CUstream", DEFAULT_STREAM))
            _call("cuCtxWaitEvent", self._handle, event)


@contextlib.contextmanager
def _event() -> Iterator[Any]:
    event = _get("CUevent", "cuEventCreate", _driver().CU_EVENT_DISABLE_TIMING)
    try:
        yield event
    finally:
        _call("cuEventDestroy_v2", event)  # What already waits for it is not affected.


def wait(stream: int, semaphore: Semaphore, value: int) -> None:
    _call("cuWaitExternalSemaphoresAsync", [semaphore], [{"params": [value]}], 1,
          ffi.cast("CUstream", stream))


def signal(stream: int, semaphore: Semaphore, value: int) -> None:
    _call("cuSignalExternalSemaphoresAsync", [semaphore], [{"params": [value]}], 1,
          ffi.cast("CUstream", stream))


def copy(stream: int, destination: int, source: int, size: int) -> None:
    _call("cuMemcpyDtoDAsync_v2", destination, source, size, ffi.cast("CUstream", stream))


class Imports:
    """What a context has imported for one buffer. An import takes its file descriptor over."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._releases: list[Callable[[], None]] = []

    def memory(self, fd: int, size: int, dedicated: bool) -> int:
        """Imports a whole allocation, and returns its address."""
        memory = self._import("CUexternalMemory", "cuImportExternalMemory", fd, {
            "type": _driver().CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
            "size": size,
            "flags": _driver().CUDA_EXTERNAL_MEMORY_DEDICATED if dedicated else 0})
        self._releases.append(lambda: _call("cuDestroyExternalMemory", memory))
        address: int = _get("CUdeviceptr", "cuExternalMemoryGetMappedBuffer", memory,
                            [{"size": size}])
        self._releases.append(lambda: _call("cuMemFree_v2", address))
        return address

    def timeline_semaphore(self, fd: int) -> Semaphore:
        semaphore = self._import("CUexternalSemaphore", "cuImportExternalSemaphore", fd, {
            "type": _driver().CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD})
        self._releases.append(lambda: _call("cuDestroyExternalSemaphore", semaphore))
        return semaphore

    def release(self) -> None:
        """Waits for the streams, which may still be using the imports, and then frees them."""
        # A context that has failed, or that a fork has left behind, has nothing more to free.
        with contextlib.suppress(RuntimeError), self._context.current():
            _call("cuCtxSynchronize")
            while self._releases:
                self._releases.pop()()

    @staticmethod
    def _import(c_type: str, function: str, fd: int, descriptor: dict[str, object]) -> Any:
        try:
            return _get(c_type, function, [descriptor | {"handle": {"fd": fd}}])
        except RuntimeError:
            os.close(fd)
            raise
