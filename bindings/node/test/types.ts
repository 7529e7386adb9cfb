// Checked by tsc, never run: the package's types are WebGPU's own.
import { create, globals } from 'skua-webgpu';

const gpu: GPU = create([]);
const usage: GPUFlagsConstant = globals.GPUBufferUsage.STORAGE;
const error: GPUError = new globals.GPUValidationError(`${gpu} ${usage}`);

// @ts-expect-error Flags are strings.
create([error]);
