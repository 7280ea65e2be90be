#version 460
// count: 2 OpSampledImage
// check: ^if \| .*OpSampledImage
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler filtering;
void main() {
    color = textureLod(sampler2D(picture, filtering), v.xy, 0.0);
    if (v.z > 0.5) color += textureLod(sampler2D(picture, filtering), v.zw, 0.0);
}
