"""Buffers and compute passes on the library that WGPU_LIB_PATH names."""

import os
import re
import subprocess
from pathlib import Path

import cffi
import wgpu

HEADER = Path(__file__).resolve().parents[6] / "include/webgpu/webgpu.h"

ffi = cffi.FFI()
ffi.cdef(subprocess.check_output(["cc", "-E", "-P", "-DINT32_MAX=0x7FFFFFFF", "-"], text=True,
                                 input=re.sub("#include.*", "", HEADER.read_text())))
ffi.cdef("WGPUBool wgpuDevicePoll(WGPUDevice, WGPUBool, const uint64_t*);")
lib_path = os.environ["WGPU_LIB_PATH"]
lib = ffi.dlopen(lib_path)
instance = lib.wgpuCreateInstance(ffi.NULL)
errors = []


@ffi.callback("WGPUUncapturedErrorCallback")
def on_error(device, kind, message, *userdata):
    is_memory = kind == lib.WGPUErrorType_OutOfMemory
    error = wgpu.GPUOutOfMemoryError if is_memory else wgpu.GPUValidationError
    errors.append(error(ffi.unpack(message.data, message.length).decode()))


def call(function, *arguments):
    result = getattr(lib, "wgpu" + function)(*arguments)
    if errors:
        raise errors.pop()
    return result


def callback_info(kind, callback=ffi.NULL):
    return ffi.new(f"WGPU{kind}CallbackInfo*", {"mode": lib.WGPUCallbackMode_AllowProcessEvents,
                                                "callback": callback})[0]


def request(kind, function, *arguments):
    results = []
    callback = ffi.callback(f"WGPURequest{kind}Callback", lambda _, got, *rest: results.append(got))
    call(function, *arguments, callback_info("Request" + kind, callback))
    call("InstanceProcessEvents", instance)
    return results[0]


def owned(kind, handle):
    return ffi.gc(handle, getattr(lib, f"wgpu{kind}Release"))


def view(text):
    return {"data": text, "length": len(text)}


class GPUAdapter:
    def __init__(self):
        self.handle = owned("Adapter",
                            request("Adapter", "InstanceRequestAdapter", instance, ffi.NULL))
        info = ffi.new("WGPUAdapterInfo*")
        call("AdapterGetInfo", self.handle, info)
        name = ffi.unpack(info.device.data, info.device.length).decode()
        self.info = {"vendor_id": info.vendorID, "device": name}
        call("AdapterInfoFreeMembers", info[0])

    def request_device_sync(self):
        return GPUDevice(self)


class GPUDevice(wgpu.GPUDevice):
    limits = {"max-buffer-size": 256 << 20}

    def __init__(self, adapter):
        descriptor = [{"uncapturedErrorCallbackInfo": {"callback": on_error}}]
        self._internal = owned(
            "Device", request("Device", "AdapterRequestDevice", adapter.handle, descriptor))
        self.adapter = adapter
        self.queue = GPUQueue(owned("Queue", call("DeviceGetQueue", self._internal)))

    def create(self, kind, **descriptor):
        return owned(kind, call("DeviceCreate" + kind, self._internal, [descriptor]))

    def create_buffer(self, *, size, usage, label=""):
        name = ffi.from_buffer(label.encode())
        descriptor = [{"label": view(name), "size": size, "usage": usage}]
        return GPUBuffer(label, call("DeviceCreateBuffer", self._internal, descriptor), self, size,
                         usage, "unmapped")

    def create_shader_module(self, *, code):
        text = ffi.from_buffer(code.encode())
        source = ffi.new("WGPUShaderSourceWGSL*",
                         {"chain": {"sType": lib.WGPUSType_ShaderSourceWGSL}, "code": view(text)})
        return self.create("ShaderModule", nextInChain=ffi.addressof(source.chain))

    def create_compute_pipeline(self, *, layout, compute):
        any_entry_point = {"length": 2**64 - 1}
        return GPUComputePipeline(
            self.create("ComputePipeline", compute={**compute, "entryPoint": any_entry_point}))

    def create_bind_group(self, *, layout, entries):
        entries = ffi.new("WGPUBindGroupEntry[]", [
            {"binding": each["binding"], "buffer": each["resource"]._internal,
             "size": each["resource"].size} for each in entries])
        return self.create("BindGroup", layout=layout, entryCount=len(entries), entries=entries)

    def create_command_encoder(self):
        return GPUCommandEncoder(self.create("CommandEncoder"))

    def destroy(self):
        call("DeviceDestroy", self._internal)


class GPUBuffer:
    def __init__(self, label, internal, device, size, usage, map_state):
        self._internal = owned("Buffer", internal)
        self._device = device
        self.label, self.size, self.usage = label, size, usage

    def destroy(self):
        call("BufferDestroy", self._internal)


class Wrapper:
    def __init__(self, handle):
        self.handle = handle


class GPUComputePipeline(Wrapper):
    def get_bind_group_layout(self, index):
        return owned("BindGroupLayout",
                     call("ComputePipelineGetBindGroupLayout", self.handle, index))


class GPUCommandEncoder(Wrapper):
    def begin_compute_pass(self):
        return GPUComputePassEncoder(owned(
            "ComputePassEncoder", call("CommandEncoderBeginComputePass", self.handle, ffi.NULL)))

    def finish(self):
        return owned("CommandBuffer", call("CommandEncoderFinish", self.handle, ffi.NULL))


class GPUComputePassEncoder(Wrapper):
    def set_pipeline(self, pipeline):
        call("ComputePassEncoderSetPipeline", self.handle, pipeline.handle)

    def set_bind_group(self, index, group):
        call("ComputePassEncoderSetBindGroup", self.handle, index, group, 0, ffi.NULL)

    def dispatch_workgroups(self, count):
        call("ComputePassEncoderDispatchWorkgroups", self.handle, count, 1, 1)

    def end(self):
        call("ComputePassEncoderEnd", self.handle)


class GPUQueue(Wrapper):
    def submit(self, commands):
        call("QueueSubmit", self.handle, len(commands), commands)

    def write_buffer(self, buffer, offset, data):
        data = ffi.from_buffer(data)
        call("QueueWriteBuffer", self.handle, buffer._internal, offset, data, len(data))

    def read_buffer(self, buffer):
        device, size = buffer._device, buffer.size
        copy = device.create_buffer(
            size=size, usage=wgpu.BufferUsage.MAP_READ | wgpu.BufferUsage.COPY_DST)
        encoder = device.create_command_encoder()
        call("CommandEncoderCopyBufferToBuffer", encoder.handle, buffer._internal, 0,
             copy._internal, 0, size)
        self.submit([encoder.finish()])
        call("BufferMapAsync", copy._internal, lib.WGPUMapMode_Read, 0, size,
             callback_info("BufferMap"))
        call("DevicePoll", device._internal, True, ffi.NULL)
        return memoryview(ffi.buffer(call("BufferGetConstMappedRange", copy._internal, 0, size),
                                     size)[:])
