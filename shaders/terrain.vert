#version 450
// Level ground. It computes all that any material may need, and terrain.frag reads only some of that.

layout(set = 0, binding = 0) uniform Scene {
    mat4 toClip;
    mat4 toCascade[4];
    vec4 eye;
    vec4 fogColor;
    vec4 lightPositions[32];
    vec4 lightColors[32];
} scene;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 mapPlace;

layout(location = 0) out vec2 uv;
layout(location = 1) out vec2 detailUv;
layout(location = 2) out vec3 worldNormal;
layout(location = 3) out vec3 vertexLight;
layout(location = 4) out vec4 fog;
layout(location = 5) out vec3 worldPosition;
layout(location = 6) flat out uint isCliff;
layout(location = 7) out vec4 cascadePlaces[4];

void main() {
    gl_Position = scene.toClip * vec4(position, 1.0);
    uv = mapPlace;
    detailUv = mapPlace;
    worldNormal = normal;
    vertexLight = vec3(0.0);
    for (int i = 0; i < 32; i++) {
        vec3 offset = scene.lightPositions[i].xyz - position;
        float facing = max(dot(normal, normalize(offset)), 0.0);
        vertexLight += scene.lightColors[i].rgb * facing / (1.0 + dot(offset, offset));
    }
    fog = vec4(scene.fogColor.rgb, exp(-scene.fogColor.a * distance(position, scene.eye.xyz)));
    worldPosition = position;
    isCliff = 0u;
    for (int i = 0; i < 4; i++) {
        cascadePlaces[i] = scene.toCascade[i] * vec4(position, 1.0);
    }
}
