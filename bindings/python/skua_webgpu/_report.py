"""The memory report and the memory budget of a device."""

import operator
from dataclasses import dataclass

import wgpu

from ._capi import ffi, handle_of, skua, text_of, webgpu

_NO_BUDGET = 2**64 - 1


@dataclass(frozen=True)
class ResourceInfo:
    """A buffer, texture or query set that counts in `live_bytes`."""

    type: str
    label: str
    bytes: int


@dataclass(frozen=True)
class SpareMemory:
    """What the device keeps only so that the next use is quick, as in WGPUSkuaSpareMemory."""

    total_bytes: int
    block_bytes: int
    staging_bytes: int
    command_bytes: int
    bundle_bytes: int
    descriptor_bytes: int
    image_view_bytes: int
    compiled_bytes: int
    object_bytes: int


@dataclass(frozen=True)
class MemoryReport:
    """What a device's memory is used for, at one moment."""

    live_bytes: int
    """Held by buffers, textures and query sets that are neither destroyed nor released."""
    awaiting_gpu_bytes: int
    """Held by destroyed and released ones that the GPU may still be using."""
    reserved_bytes: int
    """Taken from the driver: the two above, staging memory, and free room in blocks."""
    driver_budget_bytes: int
    """What the driver thinks this process can use of the GPU's memory."""
    budget_bytes: int | None
    """As given to set_memory_budget()."""
    object_counts: dict[str, int]
    """How many objects exist, by the name of their type, such as "buffer"."""
    resources: tuple[ResourceInfo, ...]
    """The largest live resources, largest first."""
    spare: SpareMemory


def _unsigned(name: str, number: int) -> int:
    if operator.index(number) < 0:
        raise ValueError(f"{name} is {number}, but cannot be negative")
    return min(operator.index(number), 2**64 - 1)


def get_memory_report(device: wgpu.GPUDevice, max_resources: int = 10) -> MemoryReport:
    """Reports on the device's memory. It only looks: it frees nothing and waits for nothing."""
    spare = ffi.new("WGPUSkuaSpareMemory*", {"chain": {"sType": skua.WGPUSType_SkuaSpareMemory}})
    report = ffi.new("WGPUSkuaMemoryReport*", {"nextInChain": ffi.addressof(spare.chain)})
    status = skua.wgpuDeviceSkuaGetMemoryReport(
        handle_of(device), _unsigned("max_resources", max_resources), report)
    if status != webgpu.WGPUStatus_Success:
        raise MemoryError("there is no memory for the report")
    try:
        tallies = [report.tallies[i] for i in range(report.tallyCount)]
        resources = [report.resources[i] for i in range(report.resourceCount)]
        type_names = {tally.type: text_of(tally.typeName) for tally in tallies}
        return MemoryReport(
            live_bytes=report.liveBytes,
            awaiting_gpu_bytes=report.awaitingGPUBytes,
            reserved_bytes=report.reservedBytes,
            driver_budget_bytes=report.driverBudgetBytes,
            budget_bytes=None if report.budgetBytes == _NO_BUDGET else report.budgetBytes,
            object_counts={type_names[tally.type]: tally.count for tally in tallies},
            resources=tuple(ResourceInfo(type_names[each.type], text_of(each.label), each.bytes)
                            for each in resources),
            spare=SpareMemory(
                total_bytes=spare.totalBytes,
                block_bytes=spare.blockBytes,
                staging_bytes=spare.stagingBytes,
                command_bytes=spare.commandBytes,
                bundle_bytes=spare.bundleBytes,
                descriptor_bytes=spare.descriptorBytes,
                image_view_bytes=spare.imageViewBytes,
                compiled_bytes=spare.compiledBytes,
                object_bytes=spare.objectBytes))
    finally:
        skua.wgpuSkuaMemoryReportFreeMembers(report[0])


def set_memory_budget(device: wgpu.GPUDevice, budget_bytes: int | None) -> None:
    """Limits `live_bytes + awaiting_gpu_bytes`, or with None lifts the limit.

    Creating a resource that does not fit raises wgpu.GPUOutOfMemoryError. Resources that exist are
    never affected.
    """
    budget = _NO_BUDGET if budget_bytes is None else _unsigned("budget_bytes", budget_bytes)
    skua.wgpuDeviceSkuaSetMemoryBudget(handle_of(device), budget)
