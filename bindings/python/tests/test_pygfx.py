"""pygfx draws what a tensor holds."""

import tempfile
from pathlib import Path

import numpy as np
import wgpu
from support import ROOT, Case, needs, needs_wgpu_py, shared


@needs_wgpu_py
@needs("pygfx")
class Drawing(Case):
    def test_a_point_is_drawn_where_the_tensor_puts_it(self):
        import pygfx
        from rendercanvas.offscreen import RenderCanvas
        canvas = RenderCanvas(size=(40, 40))
        renderer = pygfx.WgpuRenderer(canvas)
        positions = shared((1, 3), "float32", on=renderer.device)
        points = pygfx.Points(pygfx.Geometry(positions=positions.as_pygfx()),
                              pygfx.PointsMaterial(size=6, color="white"))
        canvas.request_draw(lambda: renderer.render(points, pygfx.NDCCamera()))
        for x, y, pixel in [(-0.5, 0.5, (10, 10)), (0.5, -0.25, (25, 30))]:
            with positions.lend():
                np.asarray(positions)[0] = x, y, 0.5
            lit = np.argwhere(np.asarray(canvas.draw())[..., 0] > 128)
            np.testing.assert_allclose(lit.mean(axis=0) + 0.5, pixel, atol=1)

    def test_the_format_follows_the_shape(self):
        import pygfx  # noqa: F401  It says what the default device must have.
        device = wgpu.get_default_device()
        resources = [shared(shape, dtype, on=device).as_pygfx()
                     for shape, dtype in [(7, "float32"), ((5, 3), "uint32"), ((2, 1), "int32")]]
        self.assertEqual([(each.nitems, each.format, each.nbytes) for each in resources],
                         [(7, "f4", 28), (5, "3xu4", 60), (2, "i4", 8)])

    def test_a_type_that_shaders_lack_is_refused(self):
        import pygfx  # noqa: F401  It says what the default device must have.
        for dtype in ["float64", "int64", "complex64"]:
            buffer = shared((2, 3), dtype, on=wgpu.get_default_device())
            self.assertRaisesRegex(TypeError, f"cannot draw {dtype}", buffer.as_pygfx)

    def test_a_buffer_of_another_device_is_refused(self):
        self.assertRaisesRegex(ValueError, "another device", shared().as_pygfx)

    @needs("torch", "PIL")
    def test_the_example_draws_its_particles(self):
        from PIL import Image
        picture = Path(self.enterContext(tempfile.TemporaryDirectory()), "particles.png")
        self.output_of(ROOT / "examples/python/particles.py", picture, "--particles", 20000,
                       "--frames", 3)
        colours = np.asarray(Image.open(picture).convert("RGB")).reshape(-1, 3)
        self.assertGreater((colours.max(axis=1) > 100).sum(), 10000)
        self.assertGreater(len(np.unique(colours, axis=0)), 100)
