#version 460
// declines: dead-code
// run: no
// count: 1 OpLoopMerge
// count: 1 OpAtomicIAdd
layout(binding = 0) coherent buffer Data { uint ready; uint counter; };
void main() { while (ready == 0) {} atomicAdd(counter, 1); }
