#version 450

layout(local_size_x = 1) in;
layout(binding = 0) buffer Counter { uint count; };

void main() { count += 1u; }
