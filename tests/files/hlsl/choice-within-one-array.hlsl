// Lanes may return different elements, so the new index is marked.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// check: OpCapability SampledImageArrayNonUniformIndexing
// check: OpDecorate %\w+ NonUniform
// count: 1 OpImageSample
[[vk::binding(0)]] Texture2D maps[4];
[[vk::binding(1)]] SamplerState nearest;
Texture2D pick(float x) { if (x > 0.5) return maps[1]; return maps[3]; }
float4 main(float2 uv : UV) : SV_Target { return pick(uv.x).SampleLevel(nearest, uv, 0); }
