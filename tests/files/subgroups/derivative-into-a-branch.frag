#version 460
// fires: derivative-cse
// count: 1 ^\| .*OpImageSampleImplicitLod
// count: 1 OpImageSampleImplicitLod
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
layout(push_constant) uniform Push { uint n; uint m; } push;
void main() { color = texture(tex, v.xy); if (push.n > 1) color *= texture(tex, v.xy); }
