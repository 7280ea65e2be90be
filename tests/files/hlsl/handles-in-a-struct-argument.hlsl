// The function that takes the struct is inlined, and the other stays.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// count: 2 OpImageSampleImplicitLod
// count: 2 OpFunctionCall %v4float %grade
// not: OpTypePointer Function %(\d|[A-Z])
[[vk::binding(0)]] Texture2D albedo;
[[vk::binding(1)]] SamplerState nearest;
struct Layer { Texture2D map; SamplerState how; float weight; };
float4 shade(Layer layer, float2 uv) { return layer.map.Sample(layer.how, uv) * layer.weight; }
float4 grade(float4 c) { for (int i = 0; i < c.w; i++) c = sin(c) * cos(c.yzwx) + exp(c) * log(c.wzyx) + tan(c) * sqrt(c); return pow(c, c.zwxy) * atan(c) + frac(c); }
float4 main(float2 uv : UV) : SV_Target {
    Layer a; a.map = albedo; a.how = nearest; a.weight = 1;
    Layer b = a; b.weight = 3;
    return grade(shade(a, uv)) + grade(shade(b, uv.yx));
}
