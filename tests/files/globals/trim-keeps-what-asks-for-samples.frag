#version 460
// Declaring the sample mask or a per-sample input is a request to the stage. The plain input goes.
// flags: --trim-interface
// run: no
// check: BuiltIn SampleMask
// count: 2 OpVariable .* Input
layout(location = 0) sample in float weight;
layout(location = 1) in float unused;
layout(location = 0) out vec4 color;
void main() { int mask = gl_SampleMaskIn[0]; color = vec4(1); }
