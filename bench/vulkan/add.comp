#version 450
#pragma use_vulkan_memory_model

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint inputs[128]; };
layout(binding = 1) readonly buffer Operand { uint residual[128]; };
layout(binding = 2) writeonly buffer Output { uint outputs[128]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  outputs[i] = inputs[i] + residual[i];
}
