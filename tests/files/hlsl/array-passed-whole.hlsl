// The copy of an array of descriptors is indexed in place.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// check: OpAccessChain %\w+ %maps %\d+
// not: Function$
[[vk::binding(0)]] Texture2D maps[4];
[[vk::binding(1)]] SamplerState nearest;
float4 fetch(Texture2D all[4], uint n) { return all[n].SampleLevel(nearest, 0.5, 0); }
[[vk::binding(2)]] cbuffer Draw { uint n; };
float4 main() : SV_Target { return fetch(maps, n & 3); }
