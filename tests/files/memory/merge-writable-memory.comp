#version 460
// declines: merge-loads
// count: 3 OpLoad %uint
layout(binding = 0) buffer Data { uvec4 parts; uint result; };

void main() {
    uint product = parts.x * parts.y;
    parts[product & 3u] = 7u;
    result = product - parts.w;
}
