#version 450

layout(local_size_x = 64) in;
layout(binding = 0) readonly restrict buffer Input { uint inputs[128]; };
layout(binding = 1) readonly restrict buffer Operand { uint residual[128]; };
layout(binding = 2) writeonly restrict buffer Output { uint outputs[128]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  outputs[i] = inputs[i] + residual[i];
}
