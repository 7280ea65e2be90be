// The loop has no hint, and only unrolling tells which texture each trip takes.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// count: 2 OpImageSample
// not: OpLoopMerge
[[vk::binding(0)]] Texture2D albedo;
[[vk::binding(1)]] SamplerState nearest;
[[vk::binding(2)]] Texture2D normals;
float4 main(float2 uv : UV) : SV_Target {
    Texture2D both[2];
    both[0] = albedo;
    both[1] = normals;
    float4 sum = 0;
    for (int i = 0; i < 2; i++) sum += sin(both[i].Sample(nearest, uv * i)) * cos(sum) + exp(sum) * tan(sum.yzwx) + atan(sum);
    return sum;
}
