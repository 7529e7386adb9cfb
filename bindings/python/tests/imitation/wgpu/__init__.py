"""Stands in for wgpu-py where that is not installed, so that the tests still run on the library.

It has only what the package and its tests use. The same tests run on the real wgpu-py, which is
what keeps the two alike.
"""

import enum

__version__ = "0.32.0"
version_info = (0, 32, 0)
is_imitation = True

BufferUsage = enum.IntFlag("BufferUsage", "MAP_READ MAP_WRITE COPY_SRC COPY_DST INDEX VERTEX "
                                          "UNIFORM STORAGE INDIRECT QUERY_RESOLVE")


class GPUValidationError(Exception):
    pass


class GPUOutOfMemoryError(Exception):
    pass


class GPUDevice:
    pass


class gpu:
    @staticmethod
    def request_adapter_sync():
        from .backends.wgpu_native import GPUAdapter
        return GPUAdapter()
