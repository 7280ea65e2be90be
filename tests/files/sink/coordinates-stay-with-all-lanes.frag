#version 460
// The sample is undefined here, but works on real devices if its coordinates are computed outside.
// declines: sink
// check: ^\| .*OpVectorTimesScalar
// check: ^if \| .*OpImageSampleImplicitLod
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D tex;
void main() {
    vec2 uv = v.xy * 3.0;
    color = v;
    if (v.z > 0.5) {
        if (v.w > 0.5) uv.y = pow(uv.y, v.w);
        color = texture(tex, uv);
    }
}
