#version 450
// A material for both ground and cliffs, without lights or shadows. Link it with terrain.vert.

layout(set = 1, binding = 0) uniform sampler2D groundMap;
layout(set = 1, binding = 1) uniform sampler2D detailMap;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec2 detailUv;
layout(location = 2) in vec3 worldNormal;
layout(location = 4) in vec4 fog;
layout(location = 5) in vec3 worldPosition;
layout(location = 6) flat in uint isCliff;
layout(location = 0) out vec4 color;

vec3 surface(vec2 place, vec2 detailPlace) {
    return texture(groundMap, place).rgb * texture(detailMap, detailPlace * 8.0).rgb;
}

void main() {
    // The samples need derivatives, so both mappings are computed outside any branch.
    vec3 ground = surface(uv, detailUv);
    vec3 weights = abs(normalize(worldNormal));
    vec3 cliff = weights.x * surface(worldPosition.yz, worldPosition.yz)
        + weights.y * surface(worldPosition.zx, worldPosition.zx)
        + weights.z * surface(worldPosition.xy, worldPosition.xy);

    float sky = 0.6 + 0.4 * worldNormal.y;
    color = vec4(mix(fog.rgb, (isCliff != 0u ? cliff : ground) * sky, fog.a), 1.0);
}
