#version 450
// Alpha-tested leaves with filtered shadows. As in many material systems, the test comes last.
#extension GL_EXT_demote_to_helper_invocation : require

layout(set = 0, binding = 0) uniform sampler2D albedoMap;
layout(set = 0, binding = 1) uniform sampler2D normalMap;
layout(set = 0, binding = 2) uniform sampler2D shadowMap;
layout(set = 0, binding = 3) uniform Sun {
    mat4 toShadow;
    vec4 direction;
    vec4 tint;
} sun;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 worldPosition;
layout(location = 0) out vec4 color;

float sunlight(vec3 position) {
    vec3 place = (sun.toShadow * vec4(position, 1.0)).xyz;
    float lit = 0.0;
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            lit += smoothstep(-0.1, 0.1, texture(shadowMap, place.xy + vec2(x, y) / 512.0).r - place.z);
        }
    }
    return lit / 25.0;
}

void main() {
    vec4 albedo = texture(albedoMap, uv);
    vec3 normal = normalize(texture(normalMap, uv).xyz * 2.0 - 1.0);
    float facing = abs(dot(normal, normalize(sun.direction.xyz)));
    color = vec4(albedo.rgb * (0.15 + sun.tint.rgb * facing * sunlight(worldPosition)), 1.0);

    // A leaf is a lens shape in its card, and the texture frays its edge.
    vec2 fromStem = fract(uv * 2.0) - 0.5;
    float coverage = 1.0 - length(fromStem * vec2(4.0, 2.2)) + 0.1 * albedo.a;
    if (coverage < 0.3) {
        demote;
    }
}
