//! Leaves a fragment shader one critical section, which each lane enters and leaves once.
//!
//! ```text
//! begin; a = read; end; if c { begin; write(a); end }     =>     begin; a = read; if c { write(a) }; end
//! ```
//!
//! DXC puts one around each access to a rasterizer-ordered view, and Vulkan allows one in all. The new one
//! covers every statement of the entry point that held any.

use crate::ir::{Editor, Function, Module, Node, Region};

pub fn has_any(module: &Module, function: &Function) -> bool {
    function.body().any_inst(|id| module.interlock(id).is_some())
}

pub fn run(edit: &mut Editor, function: &mut Function) {
    let has_one = |node: &Node| {
        let mut found = false;
        node.for_each_inst(&mut |id| found |= edit.interlock(id).is_some());
        found
    };
    let nodes = &function.body().nodes;
    let (Some(first), Some(last)) = (nodes.iter().position(has_one), nodes.iter().rposition(has_one)) else {
        return;
    };
    let body = edit.body(function);
    let after = body.nodes.split_off(last + 1);
    let mut section = Region::new(body.nodes.split_off(first), edit.add_unreachable());
    section.retain_insts(|id| edit.interlock(id).is_none());
    section.for_each_region_mut(&mut |region| {
        if edit.is_return(region.end) {
            region.nodes.push(Node::Inst(edit.add_interlock(false)));
        }
    });
    let [begin, end] = [true, false].map(|it| Node::Inst(edit.add_interlock(it)));
    body.nodes.extend([begin].into_iter().chain(section.nodes).chain([end]).chain(after));
}
