#version 460
// declines: value-numbering
// count: 2 OpImageRead
layout(binding = 0, r32f) uniform image2D picture;
void main() {
    imageStore(picture, ivec2(0), imageLoad(picture, ivec2(0)) + 1.0);
    imageStore(picture, ivec2(1), imageLoad(picture, ivec2(0)));
}
