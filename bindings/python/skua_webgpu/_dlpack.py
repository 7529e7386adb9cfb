"""DLPack capsules: making one for memory of ours, and reading somebody else's.

A consumer may free a tensor on any thread, with an exception pending, or after Python has shut
down. Only a deleter in C survives all that. So NumPy makes each capsule, for an array that keeps
the memory alive, and this module then writes the true device into it.
"""

import ctypes
import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import cffi
import numpy as np
from numpy.typing import NDArray

DECLARATIONS = """
typedef struct { int32_t device_type; int32_t device_id; } DLDevice;
typedef struct { uint8_t code; uint8_t bits; uint16_t lanes; } DLDataType;
typedef struct { uint32_t major; uint32_t minor; } DLPackVersion;

typedef struct {
  void* data;
  DLDevice device;
  int32_t ndim;
  DLDataType dtype;
  int64_t* shape;
  int64_t* strides;
  uint64_t byte_offset;
} DLTensor;

typedef struct {
  DLTensor dl_tensor;
  void* manager_ctx;
  void* deleter;
} DLManagedTensor;

typedef struct {
  DLPackVersion version;
  void* manager_ctx;
  void* deleter;
  uint64_t flags;
  DLTensor dl_tensor;
} DLManagedTensorVersioned;

#define kDLCPU 1
#define kDLCUDA 2
#define kDLCUDAHost 3
"""

_ffi = cffi.FFI()
_ffi.cdef(DECLARATIONS)
_constants = _ffi.dlopen(None)

CPU: int = _constants.kDLCPU
CUDA: int = _constants.kDLCUDA

_STRUCT_BY_CAPSULE_NAME = {b"dltensor": "DLManagedTensor*",
                           b"dltensor_versioned": "DLManagedTensorVersioned*"}
_KIND_BY_TYPE_CODE = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_NUMPY_MAKES_VERSIONED_CAPSULES = np.lib.NumpyVersion(np.__version__) >= "2.1.0"

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi))


class Device(NamedTuple):
    type: int
    id: int

    def __str__(self) -> str:
        names = {CPU: "the CPU", CUDA: f"CUDA device {self.id}"}
        return names.get(self.type, f"the DLPack device ({self.type}, {self.id})")


class SupportsDLPack(Protocol):
    def __dlpack__(self, *arguments: Any, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[Any, int]: ...


def device_of(tensor: SupportsDLPack) -> Device:
    """Memory that CUDA has pinned counts as the CPU's."""
    device = Device(*tensor.__dlpack_device__())
    return Device(CPU, 0) if device.type == _constants.kDLCUDAHost else device


@dataclass(frozen=True)
class Span:
    """An array in C order. Whatever views it keeps `owner`, and so the memory, alive."""

    owner: object
    address: int
    device: Device
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def size(self) -> int:
        """In bytes."""
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def __array_interface__(self) -> dict[str, object]:
        return {"version": 3, "data": (self.address, False), "shape": self.shape,
                "typestr": self.dtype.str}

    def view(self) -> NDArray[Any]:
        """Unless the device is the CPU, nothing may read the array, not even to print it."""
        return np.asarray(self)

    def capsule(self, max_version: tuple[int, int] | None) -> object:
        options: dict[str, Any] = {}
        if _NUMPY_MAKES_VERSIONED_CAPSULES:
            options["max_version"] = max_version
        capsule = self.view().__dlpack__(**options)
        _tensor_in(capsule).device = self.device
        return capsule


class Source:
    """Somebody else's tensor, which lives as long as this does. `stream` is as in __dlpack__()."""

    def __init__(self, producer: SupportsDLPack, stream: int | None) -> None:
        # The capsule is never marked as used, so its own destructor frees the tensor.
        try:
            self._capsule = producer.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # This is how a producer says that it has no versioned capsules.
            self._capsule = producer.__dlpack__(stream=stream)
        self._tensor = _tensor_in(self._capsule)

    def address_if_like(self, span: Span) -> int:
        """Where the tensor's bytes are. It is an error if they are not laid out as the span's."""
        tensor = self._tensor
        shape = tuple(tensor.shape[i] for i in range(tensor.ndim))
        dtype = f"{_KIND_BY_TYPE_CODE.get(tensor.dtype.code, 'unknown')}{tensor.dtype.bits}"
        if (shape, dtype, tensor.dtype.lanes) != (span.shape, span.dtype.name, 1):
            raise ValueError(f"the tensor is {dtype} of shape {shape}, but the buffer is "
                             f"{span.dtype} of shape {span.shape}")
        packed_stride = 1
        for axis in reversed(range(tensor.ndim) if tensor.strides else []):
            if shape[axis] != 1 and tensor.strides[axis] != packed_stride:
                raise ValueError("the tensor is not contiguous in C order")
            packed_stride *= shape[axis]
        return int(_ffi.cast("uintptr_t", tensor.data)) + int(tensor.byte_offset)


def _tensor_in(capsule: object) -> Any:
    name = _capsule_name(capsule)
    return _ffi.cast(_STRUCT_BY_CAPSULE_NAME[name], _capsule_pointer(capsule, name)).dl_tensor
