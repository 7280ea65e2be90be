#version 460
// flags: --trim-interface
// check: OpArrayLength %uint %\w+ 1$
layout(binding = 0) buffer Data { uint unused; uint size; uint items[]; };
void main() { size = items.length(); }
