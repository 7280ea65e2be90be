#version 460
// run: no
// not: OpVariable .* Function
// count: 1 OpPhi %_ptr_PhysicalStorageBuffer
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; uint value; };
layout(push_constant) uniform Push { Node head; uint length; };
void main() { Node node = head; for (uint i = 0; i < length; i++) node = node.next; node.value = 1; }
