vec3 sky(float height) {
    return mix(vec3(0.9, 0.6, 0.4), vec3(0.1, 0.3, 0.8), height);
}
