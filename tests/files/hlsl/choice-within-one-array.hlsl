// Lanes may choose different elements, so the new index is marked.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// check: OpCapability SampledImageArrayNonUniformIndexing
// check: OpDecorate %\w+ NonUniform
// count: 1 OpImageSample
[[vk::binding(0)]] Texture2D maps[4];
[[vk::binding(1)]] SamplerState nearest;
float4 main(float2 uv : UV) : SV_Target {
    Texture2D map = maps[3];
    if (uv.x > 0.5) map = maps[1];
    return map.SampleLevel(nearest, uv, 0);
}
