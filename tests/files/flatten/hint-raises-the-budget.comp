#version 460
// fires: flatten
// not: OpBranchConditional
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
void main() { float x = f[gl_LocalInvocationIndex]; [[flatten]] if (x > 0.5) x = sin(exp2(sqrt(x))); f[gl_LocalInvocationIndex] = x; }
