"""Shared buffers in host memory, as NumPy and WebGPU see them."""

import threading
import unittest
from unittest import mock

import numpy as np
import wgpu
from skua_webgpu import _memory
from support import HAS_CUDA, Case, Kernel, adapter, device, needs, read, shared

needs_numpy_2_1 = unittest.skipIf(np.lib.NumpyVersion(np.__version__) < "2.1.0",
                                  "NumPy is older than 2.1, and has no versioned capsules")


class Creation(Case):
    def test_a_new_buffer_is_zero_and_webgpus(self):
        buffer = shared((5, 3), "uint8", label="odd")
        self.assertIsInstance(buffer, wgpu.backends.wgpu_native.GPUBuffer)
        self.assertEqual((buffer.shape, buffer.dtype, buffer.size, buffer.label, buffer.is_lent),
                         ((5, 3), np.uint8, 16, "odd", False))
        self.assert_equal(read(buffer), np.zeros((5, 3)))

    def test_the_memory_follows_the_adapter(self):
        self.assertEqual(shared(memory=None).memory, "cuda" if HAS_CUDA else "host")

    def test_every_dtype_and_rank_is_viewed_as_it_is(self):
        for dtype in "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split():
            for shape in [(), (3,), (2, 3, 4)]:
                with self.subTest(dtype=dtype, shape=shape):
                    values = np.arange(1, 25)[:int(np.prod(shape))].reshape(shape).astype(dtype)
                    buffer = shared(shape, dtype)
                    buffer.copy_from(values)
                    self.assert_equal(read(buffer), values)
                    view = np.from_dlpack(buffer)
                    self.assertEqual((view.shape, view.dtype), (shape, dtype))
                    self.assert_equal(view, values)

    def test_usage_is_a_number_or_names(self):
        usage = wgpu.BufferUsage.UNIFORM | wgpu.BufferUsage.COPY_SRC
        self.assertEqual([shared(usage=each).usage for each in [usage, "UNIFORM|COPY_SRC"]],
                         [usage, usage])

    @needs("torch")
    def test_a_dtype_may_be_pytorchs(self):
        import torch
        self.assertEqual(shared(dtype=torch.float16).dtype, np.float16)

    def test_bad_arguments_are_named(self):
        for error, text, arguments in [
                (ValueError, r"shape is \(3, 0\)", {"shape": (3, 0)}),
                (ValueError, "shape is -1", {"shape": -1}),
                (TypeError, "integer", {"shape": (1.5,)}),
                (ValueError, "max-buffer-size", {"shape": (1 << 40, 1 << 40)}),
                (TypeError, "dtype is object", {"dtype": object}),
                (TypeError, "dtype is >f4", {"dtype": ">f4"}),
                (TypeError, "dtype is None", {"dtype": None}),
                (TypeError, "bfloat16; use int16", {"dtype": "bfloat16"}),
                (ValueError, "usage is -1", {"usage": -1}),
                (ValueError, "memory is 'gpu'", {"memory": "gpu"}),
                (ValueError, "usage has STORE,", {"usage": "STORE"}),
                (wgpu.GPUValidationError, "usage", {"usage": 0}),
                (TypeError, "device must be", {"on": adapter})]:
            with self.subTest(arguments), self.assertRaisesRegex(error, text):
                shared(**arguments)

    def test_a_label_may_be_anything(self):
        self.assertEqual(shared(label=3).label, "3")

    def test_a_shape_may_be_an_array(self):
        self.assertEqual([shared(each).shape for each in [np.int64(3), np.array([2, 3])]],
                         [(3,), (2, 3)])

    def test_a_lost_device_raises_no_error_as_everywhere_in_webgpu(self):
        lost = adapter.request_device_sync()
        lost.destroy()
        self.assert_equal(np.asarray(shared(on=lost)), [0] * 4)

    @unittest.skipIf(HAS_CUDA, "the adapter has CUDA")
    def test_cuda_is_refused_on_another_adapter(self):
        self.assertRaisesRegex(RuntimeError, "CUDA", shared, memory="cuda")


class ChangingHands(Case):
    def test_each_side_sees_what_the_other_wrote(self):
        buffer = shared()
        device.queue.write_buffer(buffer, 0, np.int32([1, 2, 3, 4]))
        array = np.asarray(buffer)
        self.assert_equal(array, [1, 2, 3, 4])
        array *= 10
        buffer.reclaim()
        Kernel(buffer).submit()
        with buffer.lend():
            self.assert_equal(array, [31, 61, 91, 121])
        self.assertFalse(buffer.is_lent)

    def test_lending_waits_for_the_queue(self):
        buffer = shared(1 << 18)
        Kernel(buffer).submit(times=30)
        self.assert_equal(np.array(buffer), Kernel.expect(np.zeros(1 << 18, "i4"), 30))

    def test_webgpu_is_told_to_reclaim_a_lent_buffer(self):
        buffer = shared(label="positions")
        kernel = Kernel(buffer)
        np.asarray(buffer)[:] = 1
        for use in [kernel.submit, lambda: device.queue.write_buffer(buffer, 0, bytes(4)),
                    lambda: read(buffer)]:
            with self.assertRaisesRegex(wgpu.GPUValidationError, r"positions.*reclaim\(\)"):
                use()
        buffer.reclaim()
        kernel.submit()
        self.assert_equal(read(buffer), [4] * 4)

    def test_lending_or_reclaiming_twice_changes_nothing(self):
        buffer = shared()
        buffer.reclaim()
        first, second = np.asarray(buffer), np.from_dlpack(buffer)
        first[:] = 5
        self.assert_equal(second, [5] * 4)
        buffer.reclaim()
        buffer.reclaim()
        self.assert_equal(read(buffer), [5] * 4)

    def test_an_exception_in_a_loan_still_reclaims(self):
        buffer = shared()
        with self.assertRaises(ZeroDivisionError), buffer.lend():
            1 / 0
        self.assert_equal(read(buffer), [0] * 4)

    def test_only_the_outer_block_reclaims(self):
        buffer = shared()
        with buffer.lend():
            with buffer.lend():
                pass
            self.assertTrue(buffer.is_lent)
        self.assertFalse(buffer.is_lent)

    def test_a_block_has_the_buffer_though_another_ended_just_before_it(self):
        buffer = shared()
        with buffer.lend():
            late = buffer.lend()
        with late:
            self.assertTrue(buffer.is_lent)

    def test_an_interrupted_wait_can_be_taken_up_again(self):
        buffer = shared(1 << 18)
        kernel = Kernel(buffer)
        kernel.submit(times=30)
        interrupted = mock.Mock(**{"wgpuDevicePoll.side_effect": KeyboardInterrupt})
        with mock.patch.object(_memory, "webgpu", interrupted):
            self.assertRaises(KeyboardInterrupt, buffer.lend)
        expected = Kernel.expect(np.zeros(1, "i4"), 30)[0]
        self.assert_equal(np.array(buffer), expected)
        buffer.reclaim()
        kernel.submit()

    def test_a_stream_is_refused_and_changes_nothing(self):
        buffer = shared()
        self.assertRaisesRegex(ValueError, "host memory has no streams", buffer.lend, 1)
        self.assertFalse(buffer.is_lent)

    def test_a_destroyed_buffer_cannot_be_lent(self):
        buffer = shared()
        with buffer.lend():
            buffer.destroy()
        for use in [buffer.lend, buffer.__dlpack__, buffer.__array__]:
            self.assertRaisesRegex(ValueError, "has been destroyed", use)

    def test_threads_may_race_to_lend_and_reclaim(self):
        buffer, failures = shared(), []

        def work():
            try:
                for _ in range(200):
                    with buffer.lend():
                        self.assertTrue(buffer.is_lent)
            except Exception as error:
                failures.append(error)

        threads = [threading.Thread(target=work) for _ in range(4)]
        for step in threading.Thread.start, threading.Thread.join:
            list(map(step, threads))
        self.assertEqual((failures, buffer.is_lent), ([], False))


class Copies(Case):
    def test_copy_from_leaves_the_buffer_with_the_side_that_had_it(self):
        buffer = shared()
        buffer.copy_from(np.int32([9, 1, 2, 3, 4])[1:])
        self.assert_equal(read(buffer), [1, 2, 3, 4])
        array = np.asarray(buffer)
        buffer.copy_from(np.int32([5, 6, 7, 8]))
        self.assertTrue(buffer.is_lent)
        self.assert_equal(array, [5, 6, 7, 8])

    @needs_numpy_2_1
    def test_copy_from_takes_a_read_only_array(self):
        buffer = shared(4, "uint8")
        buffer.copy_from(np.frombuffer(b"skua", "uint8"))
        self.assertEqual(read(buffer).tobytes(), b"skua")

    def test_copy_from_takes_memory_that_cuda_has_pinned(self):
        class Pinned(np.ndarray):
            def __dlpack_device__(self):
                return 3, 0

        buffer = shared()
        buffer.copy_from(np.int32([1, 2, 3, 4]).view(Pinned))
        self.assert_equal(read(buffer), [1, 2, 3, 4])

    def test_the_source_may_wait_for_a_thread_that_uses_the_buffer(self):
        """Another shared buffer does, while a thread copies the opposite way."""
        buffer = shared()
        other = threading.Thread(target=buffer.reclaim)

        class Waiting(np.ndarray):
            def __dlpack__(array, **options):
                other.start()
                other.join(20)
                self.assertFalse(other.is_alive())
                return np.asarray(array).__dlpack__()

        buffer.copy_from(np.int32([1, 2, 3, 4]).view(Waiting))
        self.assert_equal(read(buffer), [1, 2, 3, 4])

    def test_copy_from_refuses_what_differs_and_loses_nothing(self):
        class OnCuda:
            def __dlpack_device__(self):
                return 2, 3

        buffer = shared((2, 2))
        buffer.copy_from(np.int32([[1, 2], [3, 4]]))
        for error, text, tensor in [
                (ValueError, r"is int32 of shape \(4,\), but .* \(2, 2\)", np.zeros(4, "i4")),
                (ValueError, "is float32 of shape .* is int32", np.zeros((2, 2), "f4")),
                (ValueError, "not contiguous", np.zeros((2, 2), "i4").T),
                (ValueError, "on CUDA device 3, but the buffer is on the CPU", OnCuda()),
                (TypeError, "which list does not", [[0, 0], [0, 0]])]:
            with self.subTest(text):
                self.assertRaisesRegex(error, text, buffer.copy_from, tensor)
                self.assert_equal(read(buffer), [[1, 2], [3, 4]])

    def test_numpy_copies_only_when_asked(self):
        buffer = shared()
        view = np.asarray(buffer)
        self.assertEqual([np.shares_memory(view, each) for each in
                          [np.asarray(buffer), np.array(buffer), np.asarray(buffer, "f4")]],
                         [True, False, False])
        self.assertRaisesRegex(ValueError, "without a copy", buffer.__array__, "f4", copy=False)


class Capsules(Case):
    def test_a_consumer_that_names_no_version_gets_the_old_capsule(self):
        buffer = shared()
        self.assertEqual(buffer.__dlpack_device__(), (1, 0))
        self.assertIn('"dltensor"', repr(buffer.__dlpack__(dl_device=(1, 0), copy=False)))
        self.assertTrue(buffer.is_lent)

    @needs_numpy_2_1
    def test_a_consumer_that_names_a_version_gets_the_versioned_capsule(self):
        self.assertIn('"dltensor_versioned"', repr(shared().__dlpack__(max_version=(1, 0))))

    @unittest.skipIf(np.lib.NumpyVersion(np.__version__) < "2.2.5",
                     "NumPy is older than 2.2.5, and its from_dlpack gives only read-only arrays")
    def test_the_versioned_capsule_is_writable(self):
        buffer = shared()
        np.from_dlpack(buffer)[:] = 6
        buffer.reclaim()
        self.assert_equal(read(buffer), [6] * 4)

    def test_host_memory_is_waited_for_even_if_the_consumer_asks_for_no_order(self):
        buffer = shared(1 << 18)
        array = np.asarray(buffer)
        buffer.reclaim()
        Kernel(buffer).submit(times=30)
        buffer.__dlpack__(stream=-1)
        self.assert_equal(array.copy(), Kernel.expect(np.zeros(1, "i4"), 30)[0])

    def test_what_cannot_be_given_is_refused_without_lending(self):
        buffer = shared()
        self.assertRaisesRegex(BufferError, "not on CUDA device 0", buffer.__dlpack__,
                               dl_device=(2, 0))
        self.assertRaisesRegex(BufferError, "only views", buffer.__dlpack__, copy=True)
        self.assertFalse(buffer.is_lent)
