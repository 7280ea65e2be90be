#version 460
// uniform: size group pushed constant readOnly subgroup
// divergent: lane indexed writable atomic sharedCell
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint u[64]; float f[64]; };
layout(push_constant) uniform Push { uint n; uint m; } push;
layout(binding = 1) readonly buffer Table { uint table[]; };
layout(constant_id = 0) const uint K = 3;
shared uint cell;
void main() {
    uint size = gl_SubgroupSize, group = gl_WorkGroupID.x, pushed = push.n, subgroup = gl_SubgroupID;
    uint constant = K * pushed, readOnly = table[pushed], sharedCell = cell;
    uint lane = gl_LocalInvocationIndex, indexed = table[lane], writable = u[40], atomic = atomicAdd(u[0], 1);
    f[lane] = float(constant + readOnly + indexed);
}
