// The elements come out of a copy of the whole array.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// count: 1 OpImageSample
// check: OpDecorate %\w+ NonUniform
[[vk::binding(0)]] Texture2D maps[8];
[[vk::binding(1)]] SamplerState nearest;
float4 main(float2 uv : UV) : SV_Target {
    Texture2D copy[8] = maps;
    Texture2D map = copy[0];
    if (uv.x > 0.5) map = copy[1];
    return map.SampleLevel(nearest, uv, 0);
}
