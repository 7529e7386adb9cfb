"""Simulates particles in PyTorch and draws them with pygfx, from the same memory.

The particles follow the Aizawa attractor, and are coloured by their speed. On an NVIDIA GPU they
never leave its memory, and the CPU never waits between a step and its frame. On any other adapter
PyTorch runs on the CPU, in host memory that the adapter draws from.
"""

import argparse

import skua_webgpu  # This comes before pygfx.

import pygfx
import torch
from PIL import Image
from rendercanvas.offscreen import RenderCanvas

STEPS_PER_FRAME = 5
TIME_STEP = 0.01


def velocity(points: torch.Tensor) -> torch.Tensor:
    x, y, z = points.unbind(1)
    rise = 0.6 + 0.95 * z - z**3 / 3 - (x * x + y * y) * (1 + 0.25 * z) + 0.1 * z * x**3
    return torch.stack([(z - 0.7) * x - 3.5 * y, 3.5 * x + (z - 0.7) * y, rise], dim=1)


class Particles:
    """Each of the two arrays is a buffer for pygfx and a tensor for PyTorch."""

    def __init__(self, renderer: pygfx.WgpuRenderer, count: int) -> None:
        self.position_buffer = skua_webgpu.create_shared_buffer(
            renderer.device, shape=(count, 3), label="positions")
        self.colour_buffer = skua_webgpu.create_shared_buffer(
            renderer.device, shape=(count, 4), label="colours")

        with self.position_buffer.lend(), self.colour_buffer.lend():
            self.positions = torch.from_dlpack(self.position_buffer)
            self.colours = torch.from_dlpack(self.colour_buffer)
            self.positions.normal_(std=0.25)
            self.colours[:, 3] = min(1.0, 100_000 / count)
        self.slow_colour = self.colours.new_tensor([0.1, 0.35, 1.0])
        self.fast_colour = self.colours.new_tensor([1.0, 0.45, 0.1])

    def advance(self) -> None:
        with self.position_buffer.lend(), self.colour_buffer.lend():
            for _ in range(STEPS_PER_FRAME):  # The midpoint method.
                motion = velocity(self.positions + velocity(self.positions) * (TIME_STEP / 2))
                self.positions += motion * TIME_STEP
            speed = (motion.norm(dim=1, keepdim=True) / 5).clamp(max=1)
            self.colours[:, :3] = torch.lerp(self.slow_colour, self.fast_colour, speed)

    def as_points(self) -> pygfx.Points:
        geometry = pygfx.Geometry(positions=self.position_buffer.as_pygfx(),
                                  colors=self.colour_buffer.as_pygfx())
        material = pygfx.PointsMaterial(size=1.5, color_mode="vertex", alpha_mode="add",
                                        depth_write=False)
        return pygfx.Points(geometry, material)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", nargs="?", default="particles.png", help="the last frame")
    parser.add_argument("--particles", type=int, default=1_000_000)
    parser.add_argument("--frames", type=int, default=200)
    arguments = parser.parse_args()

    torch.manual_seed(0)
    renderer = pygfx.WgpuRenderer(RenderCanvas(size=(1280, 1024)), pixel_ratio=1)
    particles = Particles(renderer, arguments.particles)
    scene = pygfx.Scene()
    scene.add(pygfx.Background.from_color("#05060c"), particles.as_points())
    camera = pygfx.PerspectiveCamera(35)
    camera.show_object((0, 0, 0.7, 1.6), view_dir=(1, 0.3, -0.35), up=(0, 0, 1))

    for _ in range(arguments.frames):
        particles.advance()
        renderer.render(scene, camera, flush=False, clear=True)

    Image.fromarray(renderer.snapshot()).convert("RGB").save(arguments.picture)
    adapter = renderer.device.adapter.info["device"]
    print(f"Drew {arguments.frames} frames of {arguments.particles:,} particles on {adapter}, with "
          f"PyTorch on {particles.positions.device}. The last is in {arguments.picture}.")


if __name__ == "__main__":
    main()
