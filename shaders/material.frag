#version 450
// A masked material as an engine writes it: the surface is lit first, and the clip planes and the alpha test come last.
#extension GL_EXT_demote_to_helper_invocation : require

const uint HAS_ALPHA_MAP = 1u;
const int LIGHT_COUNT = 20;

struct Light {
    vec4 positionAndRange;
    vec4 color;
    mat4 toShadow;
};

layout(set = 0, binding = 0) uniform Scene {
    vec4 eye;
    vec4 clipPlanes[4];
    uint clipPlaneCount;
    Light lights[LIGHT_COUNT];
} scene;
layout(set = 0, binding = 1) uniform sampler2D shadowAtlas;
layout(set = 1, binding = 0) uniform Material {
    vec4 baseColor;
    float roughness;
    float alphaCutoff;
    uint flags;
} material;
layout(set = 1, binding = 1) uniform sampler2D albedoMap;
layout(set = 1, binding = 2) uniform sampler2D alphaMap;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 worldPosition;
layout(location = 2) in vec3 worldNormal;
layout(location = 3) in vec4 vertexColor;
layout(location = 0) out vec4 color;

float shadow(Light light) {
    vec3 place = (light.toShadow * vec4(worldPosition, 1.0)).xyz;
    return smoothstep(-0.1, 0.1, textureLod(shadowAtlas, place.xy, 0.0).r - place.z);
}

vec3 shade(vec3 albedo) {
    vec3 normal = normalize(worldNormal);
    vec3 toEye = normalize(scene.eye.xyz - worldPosition);
    float shininess = 2.0 / max(material.roughness * material.roughness, 0.05);
    vec3 sum = 0.1 * albedo;
    for (int i = 0; i < LIGHT_COUNT; i++) {
        Light light = scene.lights[i];
        vec3 offset = light.positionAndRange.xyz - worldPosition;
        vec3 toLight = normalize(offset);
        float falloff = light.positionAndRange.w / (1.0 + dot(offset, offset));
        float highlight = pow(max(dot(normal, normalize(toLight + toEye)), 0.001), shininess);
        sum += (albedo * max(dot(normal, toLight), 0.0) + highlight) * light.color.rgb * falloff * shadow(light);
    }
    return sum;
}

void main() {
    vec4 surface = texture(albedoMap, uv) * material.baseColor * vertexColor;
    vec3 lit = shade(surface.rgb);

    for (uint i = 0u; i < min(scene.clipPlaneCount, 4u); i++) {
        if (dot(scene.clipPlanes[i].xyz, worldPosition) + scene.clipPlanes[i].w < 0.0) {
            demote;
        }
    }
    float alpha = surface.a;
    if ((material.flags & HAS_ALPHA_MAP) != 0u) {
        alpha *= texture(alphaMap, uv).r;
    }
    if (alpha < material.alphaCutoff) {
        demote;
    }
    color = vec4(lit, alpha);
}
