// A static is set in one function and used in another.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// check: OpLoad %\w+ %albedo
// not: Private
[[vk::binding(0)]] Texture2D albedo;
[[vk::binding(1)]] SamplerState nearest;
static Texture2D current;
float4 fetch(float2 uv) { return current.Sample(nearest, uv); }
float4 main(float2 uv : UV) : SV_Target { current = albedo; return fetch(uv) + fetch(uv * 2); }
