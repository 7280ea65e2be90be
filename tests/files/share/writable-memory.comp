#version 460
// count: 2 if .*OpLoad
layout(binding = 0) buffer Data { uint index, result, data[4]; };

void main() {
    uint i = index;
    if (i < 4u) {
        data[i] = 1u;
        result = data[2];
    } else {
        index = data[2];
    }
}
