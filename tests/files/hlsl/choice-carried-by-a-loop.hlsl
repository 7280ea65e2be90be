// The phi of a handle becomes one of its index.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// check: loop .*OpPhi %uint
// count: 1 OpImageSample
[[vk::binding(0)]] Texture2D maps[4];
[[vk::binding(1)]] SamplerState nearest;
float4 main(float2 uv : UV, nointerpolation uint count : COUNT) : SV_Target {
    Texture2D map = maps[0];
    float4 sum = 0;
    for (uint i = 0; i < (count & 3); i++) { sum += map.SampleLevel(nearest, uv, 0); map = maps[i + 1]; }
    return sum;
}
