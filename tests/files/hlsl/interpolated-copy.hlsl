// The input has been copied to a struct, passed on and swizzled.
// compile: -D -Od -S frag -e main
// flags: --legalize-hlsl
// check: InterpolateAtOffset %pixel_uv
struct Pixel { float4 uv : UV; };
float2 snap(float2 value) { return EvaluateAttributeSnapped(value, int2(2, 4)); }
float4 main(Pixel pixel) : SV_Target { return snap(pixel.uv.zx).xyxy; }
