"""Finds the functions of webgpu.h that no workload has called, from the API table."""

import re
import sys
from pathlib import Path

API = Path(__file__).resolve().parent.parent / "api"
sys.path.append(str(API))

import table  # noqa: E402

# The functions that need no workload.
EXEMPT = [
    # They report what is already known, and a program calls them once.
    r"wgpu(Get|Has)Instance\w+|wgpuGetProcAddress|wgpuInstance(Get|Has)WGSL\w+",
    r"wgpu(Adapter|Device)(GetLimits|GetFeatures|HasFeature|GetAdapterInfo)",
    # They return a member of the object.
    r"wgpuBufferGet(Usage|Size|MapState)|wgpu(Texture|QuerySet)Get\w+",
    # They store a string.
    r"wgpu\w+SetLabel",
    # A surface needs a window, and presenting is paced by the display.
    r"wgpuInstanceCreateSurface|wgpuSurface\w+",
]


def uncalled(called: set[str]) -> list[str]:
    api = table.load(API)
    functions = api.functions + [method for methods in api.objects.values() for method in methods]
    names = {f"wgpu{each.owner}{each.name[0].upper()}{each.name[1:]}" for each in functions}
    return sorted(name for name in names - called
                  if not re.fullmatch("|".join([*EXEMPT, r"\w+(AddRef|Release)"]), name))
