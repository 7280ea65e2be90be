// The index is always the counter, but lanes take it in different trips.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// check: OpDecorate %\w+ NonUniform
[[vk::binding(0)]] Texture2D maps[8];
[[vk::binding(1)]] SamplerState nearest;
[[vk::binding(2)]] cbuffer Draw { int count; };
float4 main(float4 place : SV_Position) : SV_Target {
    Texture2D map;
    for (int i = 0; i < (count & 3) + 4; i++) if (i == 0 || (int(place.x) & 3) >= i) map = maps[i];
    return map.SampleLevel(nearest, place.xy, 0);
}
