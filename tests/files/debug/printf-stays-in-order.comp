#version 460
// run: no
// check: OpExtInst %void %\w+ (1|DebugPrintf) %\w+ %uint_1$
// check: OpExtInst %void %\w+ (1|DebugPrintf) %\w+ %uint_2$
// check: OpExtInst %void %\w+ (1|DebugPrintf) %\w+ %uint_1$
#extension GL_EXT_debug_printf : require
void say(uint step) { debugPrintfEXT("step %u", step); }
void main() { say(1); say(2); say(1); }
