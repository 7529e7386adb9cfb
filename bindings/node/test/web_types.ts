// Checked by tsc, never run: the page's interfaces have the types that they have in a browser.
import 'skua-webgpu/register';
import { OffscreenCanvas, animationFrames, createImageBitmap, fetch } from 'skua-webgpu/web';

export async function draw(device: GPUDevice, texture: GPUTexture): Promise<Blob> {
  const canvas: OffscreenCanvas = new OffscreenCanvas(4, 4);
  canvas
    .getContext('webgpu')
    ?.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  const source = await createImageBitmap(await (await fetch('a.png')).blob());
  device.queue.copyExternalImageToTexture({ source }, { texture }, [source.width, source.height]);
  await animationFrames.step(2, 10);
  // @ts-expect-error The count is a number.
  await animationFrames.step('2');
  return canvas.convertToBlob();
}
