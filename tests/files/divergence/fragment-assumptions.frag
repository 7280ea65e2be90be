#version 460
// analyze: --assume single-draw,single-primitive,uniform-view-index
// uniform: pushed flatInput facing view fetched
// divergent: varying_ attachment
// run: no
#extension GL_EXT_multiview : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Push { uint n; uint m; } push;
layout(binding = 1) uniform sampler2D tex;
layout(location = 1) flat in uint id;
layout(binding = 2, input_attachment_index = 0) uniform subpassInput previous;
void main() {
    uint pushed = push.n, flatInput = id;
    int view = gl_ViewIndex;
    bool facing = gl_FrontFacing;
    float varying_ = v.x;
    vec4 fetched = texelFetch(tex, ivec2(pushed), 0), attachment = subpassLoad(previous);
}
