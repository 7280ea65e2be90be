//! Replaces calls by the called code.
//!
//! A function with one call is moved there before anything is optimized, so each instruction is
//! optimized once. Any other is optimized first, and then copied only if [`pays`] says so.
//! Early returns become exits from a block, whose merge is where the call's lanes rejoined.

mod cost;

use spirv::Decoration;

use super::Context;
use crate::analysis::CallGraph;
use crate::ir::{Cloner, Editor, Function, Id, Ids, Node, Region, View};
use crate::options::Pass;
pub use cost::{is_possible, pays};

/// No call is inlined below this depth of constructs, so the output stays within SPIR-V's limit.
const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Keep,
    Move,
    Copy,
}

/// Inlines the calls in `functions[caller]` as `choices` says, and those that this brings in.
/// Returns whether there were any.
pub fn run(
    edit: &mut Editor,
    functions: &mut [Function],
    caller: usize,
    (graph, context): (&CallGraph, &Context),
    choices: &[Choice],
) -> bool {
    let mut body = std::mem::take(edit.body(&mut functions[caller]));
    let mut inliner = Inliner { edit, functions, graph, context, choices, added: 0 };
    inliner.region(&mut body, 0);
    let added = inliner.added;
    *edit.body(&mut functions[caller]) = body;
    functions[caller].size_hint += added;
    added > 0
}

struct Inliner<'a> {
    edit: &'a mut Editor,
    functions: &'a mut [Function],
    graph: &'a CallGraph,
    context: &'a Context<'a>,
    choices: &'a [Choice],
    /// The size hints of the inlined functions, none of which is 0.
    added: usize,
}

impl Inliner<'_> {
    fn region(&mut self, region: &mut Region, depth: usize) {
        if region.insts().all(|(_, id)| self.edit.call(id).is_none()) {
            return region
                .constructs_mut()
                .flat_map(|it| &mut it.regions)
                .for_each(|inner| self.region(inner, depth + 1));
        }
        // A stack, because chains of calls can be long.
        let mut pending = vec![std::mem::take(&mut region.nodes).into_iter()];
        region.nodes.reserve(pending[0].len());
        while let Some(nodes) = pending.last_mut() {
            match nodes.next() {
                None => drop(pending.pop()),
                Some(Node::Inst(id)) => match self.expand(id, depth) {
                    Some(nodes) => pending.push(nodes.into_iter()),
                    None => region.nodes.push(Node::Inst(id)),
                },
                Some(Node::Construct(mut construct)) => {
                    construct.regions.iter_mut().for_each(|inner| self.region(inner, depth + 1));
                    region.nodes.push(Node::Construct(construct));
                }
                Some(other) => region.nodes.push(other),
            }
        }
    }

    /// The code that takes the place of `call`, if it is a call to inline.
    #[inline]
    fn expand(&mut self, call: Id, depth: usize) -> Option<Vec<Node>> {
        let View::Call { callee, arguments } = self.edit.view(call) else { return None };
        let (position, arguments) = (self.graph.position(callee), Ids::from_slice(arguments));
        let (callee, choice, edit) = (&mut self.functions[position], self.choices[position], &mut *self.edit);
        if choice == Choice::Keep || edit.is_opaque(callee.id) || depth + callee.body().depth() > MAX_DEPTH {
            return None;
        }
        let mut body = if choice == Choice::Move {
            callee.params.iter().zip(arguments).for_each(|(&param, argument)| edit.replace(param, argument));
            std::mem::take(edit.body(callee))
        } else {
            let mut cloner = Cloner::default();
            for (&param, argument) in callee.params.iter().zip(arguments) {
                // Through a stand-in, the argument takes over the parameter's marks.
                let stand_in = edit.duplicate(param);
                edit.replace(stand_in, argument);
                cloner.substitute(param, stand_in);
            }
            cloner.region(edit, callee.body())
        };
        self.added = (self.added + callee.size_hint).min(edit.extent().0);
        self.context.count(Pass::Inline);
        edit.mark_inlined(&body, call);
        store_initializers(edit, &mut body);
        Some(return_to(edit, body, call))
    }
}

/// A variable is initialized once for each call, but the caller's are once for each call of the caller.
/// That is enough for one that nothing may write.
fn store_initializers(edit: &mut Editor, body: &mut Region) {
    let store = |(position, pointer)| {
        let may_be_written =
            edit.is_variable(pointer) && !edit.is_decorated(pointer, Decoration::NonWritable);
        let value = may_be_written.then(|| edit.take_initializer(pointer))??;
        Some((position + 1, edit.build(Id::NONE, View::Store { pointer, value })))
    };
    let stores = body.insts().filter_map(store).collect();
    body.insert_all(stores);
}

fn return_to(edit: &mut Editor, mut body: Region, call: Id) -> Vec<Node> {
    if cost::returns_only_at_end(edit, &body) {
        if let View::Return { value: Some(value) } = edit.view(body.end) {
            edit.replace(call, value);
        }
        return body.nodes;
    }
    let result =
        Some(edit.type_of(call)).filter(|&ty| !edit.is_void(ty)).map(|ty| edit.add_param(ty, Id::NONE));
    let merge = edit.add_label(result.as_slice());
    result.inspect(|&result| edit.replace(call, result));
    body.for_each_region_mut(&mut |region| {
        if let View::Return { value } = edit.view(region.end) {
            region.end = edit.add_jump(region.end, merge, value.as_slice());
        }
    });
    vec![edit.block(merge, body.nodes, body.end).into()]
}
