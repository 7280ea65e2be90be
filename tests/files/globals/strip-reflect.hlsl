// compile: -D -S frag -e main -fhlsl_functionality1
// flags: --strip-reflect
// not: Semantic|hlsl_functionality
// count: 2 Location 0
float4 main(float4 tint : COLOR0) : SV_Target { return tint * 2; }
