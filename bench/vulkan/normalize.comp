#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 64) in;
layout(binding = 0) readonly restrict buffer Input { uvec4 inputs[32]; };
layout(binding = 1) readonly restrict buffer Operand { uint gains[128]; };
layout(binding = 2) writeonly restrict buffer Output { uint outputs[128]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  uvec4 sum = uvec4(0);
  [[unroll]] for (uint k = 0u; k < 32u; k++) sum += inputs[k];
  uint mean = (sum.x + sum.y + sum.z + sum.w) / 128u;
  outputs[i] = (inputs[i / 4u][i % 4u] - mean) * gains[i];
}
