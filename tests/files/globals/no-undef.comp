#version 460
// flags: --no-undef
// run: no
// not: OpUndef
// check: OpConstantNull
// check: OpBitcast %_ptr_PhysicalStorageBuffer
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; uint value; };
layout(push_constant) uniform Push { Node head; uint length; };
void main() {
    Node last;
    uint seen;
    for (uint i = 0; i < length; i++) { last = head.next; seen = head.value; head.value = i; }
    last.value = seen;
}
