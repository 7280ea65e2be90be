#version 460
// Debug information moves ids, and must not decide which variables are told apart.
// compile: -gVS
// check: ^if .*OpLoad %float %s0
layout(local_size_x=1) in;
layout(binding=0) buffer B { float v[]; } b;
layout(push_constant) uniform P { int c; } p;
shared float s0;shared float s1;
void main() {
  s0 = b.v[0]; barrier();
  float x = s0;
  s1 = b.v[1];
  if (p.c > 0) { b.v[20] = x; }
}
