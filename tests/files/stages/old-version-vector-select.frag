#version 460
// Before SPIR-V 1.4, a select of vectors needs a vector condition.
// env: vulkan1.0
// count: 1 Version: 1.0
// check: OpCompositeConstruct %v4bool
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { vec4 c = v; if (c.x > 0.5) c = vec4(1.0); color = c; }
