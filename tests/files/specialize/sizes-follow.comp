#version 460
// flags: --specialize 0=16 --specialize TAPS=3
// count: 1 SpecId
// check: OpTypeArray %float %uint_48
// not: OpSpecConstantOp
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint TAPS = 1;
layout(constant_id = 2) const float GAIN = 0.5;
layout(binding = 0) buffer Data { float f[]; };
shared float tile[gl_WorkGroupSize.x * TAPS];
void main() {
    for (uint tap = 0; tap < TAPS; tap++) tile[gl_LocalInvocationIndex * TAPS + tap] = f[gl_GlobalInvocationID.x] + tap;
    barrier();
    f[gl_GlobalInvocationID.x] = tile[(gl_LocalInvocationIndex * 5) % tile.length()] * GAIN;
}
