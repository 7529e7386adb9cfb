#version 450

layout(binding = 0) uniform Object { vec4 color; };
layout(location = 0) out vec4 target;

void main() { target = color; }
