#version 450
// Exposure, a filmic curve and a vignette: a typical last pass of a frame.

layout(set = 0, binding = 0) uniform sampler2D scene;
layout(set = 0, binding = 1) uniform sampler2D bloom;
layout(push_constant) uniform Settings {
    float exposure;
    float bloomStrength;
    float vignette;
} settings;

layout(constant_id = 0) const bool USE_BLOOM = true;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

struct Curve {
    float shoulder;
    float linear;
    float toe;
};

vec3 filmic(vec3 light, Curve curve) {
    vec3 top = light * (curve.shoulder * light + curve.toe);
    vec3 bottom = light * (curve.shoulder * light + curve.linear) + 0.14;
    return top / bottom;
}

float vignette(vec2 position, float strength) {
    if (strength <= 0.0) {
        return 1.0;
    }
    vec2 offset = position - 0.5;
    return 1.0 - strength * dot(offset, offset);
}

void main() {
    Curve curve = Curve(2.45, 0.59, 0.03);
    vec3 light = texture(scene, uv).rgb;
    if (USE_BLOOM) {
        light += texture(bloom, uv).rgb * settings.bloomStrength;
    }
    light = filmic(light * settings.exposure, curve);
    color = vec4(pow(abs(light), vec3(1.0 / 2.2)) * vignette(uv, settings.vignette), 1.0);
}
