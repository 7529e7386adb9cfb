"""The C API: `webgpu` has the names of webgpu.h and wgpu.h, and `skua` those of skua.h.

Both share wgpu-py's C types, so a handle that wgpu-py made can be passed to either.
"""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeAlias

import cffi

from ._library import back_end, library_path

import wgpu  # isort: skip. Only now is it known to be there.

CData: TypeAlias = Any

ffi = cffi.FFI()
ffi.include(back_end.ffi)
ffi.cdef(library_path.with_name("skua.cdef").read_text(encoding="utf-8"))

webgpu = back_end.lib
skua = ffi.dlopen(str(library_path))


def handle_of(device: wgpu.GPUDevice) -> CData:
    if not isinstance(device, back_end.GPUDevice):
        raise TypeError(f"device must be a wgpu.GPUDevice, not {type(device).__name__}")
    return device._internal


def text_of(view: CData) -> str:
    """The text of a WGPUStringView that Skua has given."""
    data: bytes = ffi.unpack(view.data, view.length) if view.data else b""
    return data.decode(errors="replace")


class Text:
    """A WGPUStringView, in `view`, that is good for as long as this object lives."""

    def __init__(self, text: str) -> None:
        self._bytes = ffi.from_buffer(text.encode())
        self.view = {"data": self._bytes, "length": len(self._bytes)}


_ERROR_CLASSES = {
    webgpu.WGPUErrorType_Validation: wgpu.GPUValidationError,
    webgpu.WGPUErrorType_OutOfMemory: wgpu.GPUOutOfMemoryError,
}
_FILTERS = [webgpu.WGPUErrorFilter_Validation, webgpu.WGPUErrorFilter_OutOfMemory]


def _note_error(_status: int, kind: int, message: CData, errors: CData, _unused: CData) -> None:
    if kind in _ERROR_CLASSES:
        ffi.from_handle(errors).append(_ERROR_CLASSES[kind](text_of(message)))


_on_scope_popped = ffi.callback("WGPUPopErrorScopeCallback", _note_error)


@contextlib.contextmanager
def raising_errors(device: CData) -> Iterator[None]:
    """Raises a device error of the calls inside as wgpu-py raises its own.

    Such an error takes the place of any exception that the failed call led to.
    """
    for kind in _FILTERS:
        webgpu.wgpuDevicePushErrorScope(device, kind)
    try:
        yield
    finally:
        errors: list[Exception] = []
        userdata = ffi.new_handle(errors)
        info = ffi.new("WGPUPopErrorScopeCallbackInfo*", {
            "mode": webgpu.WGPUCallbackMode_AllowSpontaneous, "callback": _on_scope_popped,
            "userdata1": userdata})
        for _ in _FILTERS:  # The drop-in library calls back before it returns.
            webgpu.wgpuDevicePopErrorScope(device, info[0])
        if errors:
            raise errors[0] from None


def require_success(status: int, doing: str) -> None:
    """For inside raising_errors(), where only a lost device fails with no error of its own."""
    if status != webgpu.WGPUStatus_Success:
        raise RuntimeError(f"could not {doing}: the device is lost")
