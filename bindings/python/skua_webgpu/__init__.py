"""WebGPU for Python, on Skua.

Importing this package puts wgpu-py on Skua, and with it pygfx and fastplotlib. It adds buffers that
are shared with PyTorch, CuPy, JAX and NumPy without a copy, and the memory report and budget.
"""

from ._library import library_path
from ._report import MemoryReport, ResourceInfo, SpareMemory, get_memory_report, set_memory_budget
from ._shared_buffer import GPUSharedBuffer, create_shared_buffer

__version__ = "0.2.0"

__all__ = [
    "MemoryReport",
    "ResourceInfo",
    "GPUSharedBuffer",
    "SpareMemory",
    "create_shared_buffer",
    "get_memory_report",
    "library_path",
    "set_memory_budget",
]
