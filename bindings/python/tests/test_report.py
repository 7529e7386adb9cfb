"""The memory report and the budget."""

import wgpu
from skua_webgpu import ResourceInfo, get_memory_report, set_memory_budget
from support import HAS_CUDA, Case, adapter, shared

MIB = 1 << 20


class Report(Case):
    def setUp(self):
        self.device = adapter.request_device_sync()

    def buffer(self, size, label=""):
        return self.device.create_buffer(size=size, usage=wgpu.BufferUsage.STORAGE, label=label)

    def test_it_lists_the_largest_resources(self):
        buffers = [self.buffer(MIB, "small"), self.buffer(4 * MIB, "größte"), self.buffer(2 * MIB)]
        report = get_memory_report(self.device, max_resources=2)
        self.assertEqual(report.resources, (ResourceInfo("buffer", "größte", 4 * MIB),
                                            ResourceInfo("buffer", "", 2 * MIB)))
        self.assertEqual((report.live_bytes, report.object_counts["buffer"]), (7 * MIB, 3))
        self.assertGreaterEqual(report.reserved_bytes, report.live_bytes)
        self.assertGreater(report.driver_budget_bytes, 0)
        self.assertGreaterEqual(report.spare.total_bytes, report.spare.block_bytes)

        buffers[1].destroy()
        self.assertEqual(get_memory_report(self.device).live_bytes, 3 * MIB)

    def test_a_budget_refuses_what_does_not_fit_until_it_is_lifted(self):
        set_memory_budget(self.device, 3 * MIB)
        self.assertEqual(get_memory_report(self.device).budget_bytes, 3 * MIB)
        kept = self.buffer(2 * MIB)
        self.assertRaisesRegex(wgpu.GPUOutOfMemoryError, "budget", self.buffer, 2 * MIB)
        if HAS_CUDA:
            with self.assertRaisesRegex(wgpu.GPUOutOfMemoryError, "budget"):
                shared(MIB, memory="cuda", on=self.device)

        set_memory_budget(self.device, None)
        self.assertIsNone(get_memory_report(self.device).budget_bytes)
        self.assertEqual(self.buffer(2 * MIB).size, kept.size)

    def test_bad_arguments_are_named(self):
        with self.assertRaisesRegex(TypeError, "device must be a wgpu.GPUDevice, not GPUAdapter"):
            get_memory_report(adapter)
        with self.assertRaisesRegex(ValueError, "max_resources is -1"):
            get_memory_report(self.device, -1)
        self.assertRaisesRegex(ValueError, "budget_bytes is -1", set_memory_budget, self.device, -1)
        self.assertRaises(TypeError, set_memory_budget, self.device, "1 GiB")
