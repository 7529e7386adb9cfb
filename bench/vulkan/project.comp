#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 64) in;
layout(binding = 0) readonly restrict buffer Input { uvec4 inputs[32]; };
layout(binding = 1) readonly restrict buffer Operand { uvec4 weights[4096]; };
layout(binding = 2) writeonly restrict buffer Output { uint outputs[128]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  uvec4 sum = uvec4(0);
  [[unroll]] for (uint k = 0u; k < 32u; k++) sum += inputs[k] * weights[k * 128u + i];
  outputs[i] = sum.x + sum.y + sum.z + sum.w;
}
