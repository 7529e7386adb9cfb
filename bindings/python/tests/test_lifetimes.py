"""A tensor outlives everything that it came from, and nothing outlives the last of them."""

import gc
import os
from pathlib import Path

import numpy as np
import wgpu
from support import Case, Kernel, adapter, needs, needs_cuda, shared

# Ends with tensors in a global, in a cycle and on a thread, and with work under way on both sides.
EXITING = """
import threading, time, {module} as library, support
def tensor():
    buffer = support.shared(1 << 16, memory={memory!r})
    support.Kernel(buffer).submit()
    return buffer, library.from_dlpack(buffer)
buffer, kept = tensor()
cycle = [tensor()]
cycle.append(cycle)
threading.Thread(target=lambda held: time.sleep(99), args=[tensor()], daemon=True).start()
unused_capsule = buffer.__dlpack__()
print(int(kept.sum()))
buffer.reclaim()
support.Kernel(buffer).submit(times=20)
"""


class Lifetimes:
    """For each kind of memory. A subclass says how to make a tensor, and what the process holds."""

    def filled_tensor(self, device):
        buffer = shared(1 << 16, memory=self.memory, on=device)
        Kernel(buffer).submit()
        return buffer, self.tensor(buffer)

    def check_still_works(self, tensor):
        gc.collect()
        # This would take the memory over, if it had been freed.
        other = shared(1 << 16, memory=self.memory)
        Kernel(other).submit(times=3)
        other.lend()
        tensor += 1
        self.assertEqual(int((tensor == 2).sum()), 1 << 16)

    def test_a_tensor_outlives_the_buffer_and_the_device(self):
        self.check_still_works(self.filled_tensor(adapter.request_device_sync())[1])

    def test_a_tensor_outlives_destroy(self):
        buffer, tensor = self.filled_tensor(adapter.request_device_sync())
        buffer.destroy()
        self.check_still_works(tensor)

    def test_a_tensor_outlives_the_devices_destroy_and_hand_overs_do_not_hang(self):
        device = adapter.request_device_sync()
        buffer, tensor = self.filled_tensor(device)
        self.assertEqual(int(tensor.sum()), 1 << 16)
        device.destroy()
        for _ in range(3):
            buffer.reclaim()
            buffer.lend()
        self.check_still_works(tensor)

    def test_a_tensor_may_be_freed_while_an_exception_is_raised(self):
        with self.assertRaises(ZeroDivisionError):
            [self.tensor(shared(memory=self.memory)), shared(memory=self.memory).__dlpack__(),
             1 / 0]

    def test_nothing_is_left_behind(self):
        def use_a_device(buffers):
            device = adapter.request_device_sync()
            for _ in range(buffers):
                buffer = shared(1 << 22, memory=self.memory, on=device)
                self.tensor(buffer), buffer.__dlpack__()
                buffer.reclaim()
                with self.assertRaises(wgpu.GPUValidationError):
                    shared(memory=self.memory, on=device, usage=0)
            del buffer, device
            gc.collect()
            return self.held(), len(os.listdir("/proc/self/fd"))

        self.assertEqual(use_a_device(1), use_a_device(20))

    def check_exit(self, module):
        program = EXITING.format(module=module, memory=self.memory)
        self.assertEqual(self.output_of("-c", program), f"{1 << 16}\n")


class OnTheHost(Lifetimes, Case):
    memory = "host"
    tensor = staticmethod(np.asarray)

    def held(self):
        return Path("/proc/self/maps").read_text().count("skua-shared-buffer")

    def test_exit_with_numpy(self):
        self.check_exit("numpy")

    @needs("torch")
    def test_exit_with_pytorch(self):
        self.check_exit("torch")


@needs_cuda
@needs("torch")
class InCuda(Lifetimes, Case):
    memory = "cuda"

    def tensor(self, buffer):
        import torch
        return torch.from_dlpack(buffer)

    def held(self):
        import torch
        return torch.cuda.mem_get_info()[0]

    def test_exit_with_pytorch(self):
        self.check_exit("torch")

    @needs("cupy")
    def test_exit_with_cupy(self):
        self.check_exit("cupy")
