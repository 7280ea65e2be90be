#version 460
// The sample after the switch is in uniform flow; the one in the fallen-into case is not, so it cannot stand
// in for it.
// run: no
// check: ^\| .*OpImageSampleImplicitLod
layout(binding = 2) uniform sampler2D tex;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec2 at = uv * 4.0; float k = 1.0; vec4 unused;
    switch (int(gl_FragCoord.x) & 1) {
    case 0: k = exp(uv.x);  // falls through
    default: k *= 2.0; unused = texture(tex, at);
    }
    color = texture(tex, at) * k;
}
