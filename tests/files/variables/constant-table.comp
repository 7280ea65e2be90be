#version 460
// fires: constant-tables
// count: 1 OpVariable .* Function %
// count: 1 OpVariable .* Function
// count: 1 OpStore
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
const uint primes[4] = uint[](2, 3, 5, 7);
void main() { u[gl_LocalInvocationIndex] = primes[u[gl_LocalInvocationIndex] & 3] * primes[gl_LocalInvocationIndex & 3]; }
