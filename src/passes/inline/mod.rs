//! Replaces calls by the called code.
//!
//! A function with one call is moved there before anything is optimized, so each instruction is
//! optimized once. Any other is optimized first, and then copied only if [`pays`] says so.
//! Early returns become exits from a block, whose merge is where the call's lanes rejoined.

mod cost;
mod scopes;

use spirv::{Decoration, Op};

use super::Context;
use crate::analysis::CallGraph;
use crate::ir::{Cloner, Construct, Flags, Function, Id, Inst, Module, Node, Region};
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
    module: &mut Module,
    functions: &mut [Function],
    caller: usize,
    (graph, context): (&CallGraph, &Context),
    choices: &[Choice],
) -> bool {
    let mut body = std::mem::take(&mut functions[caller].body);
    let mut inliner = Inliner { module, functions, graph, context, choices, added: 0 };
    inliner.region(&mut body, 0);
    let added = inliner.added;
    if added > 0 {
        module.resolve_all(&body);
    }
    functions[caller].body = body;
    functions[caller].size_hint += added;
    added > 0
}

struct Inliner<'a> {
    module: &'a mut Module,
    functions: &'a mut [Function],
    graph: &'a CallGraph,
    context: &'a Context<'a>,
    choices: &'a [Choice],
    /// The size hints of the inlined functions, none of which is 0.
    added: usize,
}

impl Inliner<'_> {
    fn region(&mut self, region: &mut Region, depth: usize) {
        let is_call = |node: &Node| matches!(*node, Node::Inst(id) if self.module[id].op == Op::FunctionCall);
        if !region.nodes.iter().any(is_call) {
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
            }
        }
    }

    /// The code that takes the place of `call`, if it is a call to inline.
    #[inline]
    fn expand(&mut self, call: Id, depth: usize) -> Option<Vec<Node>> {
        if self.module[call].op != Op::FunctionCall || self.module[call].is(Flags::PINNED) {
            return None;
        }
        let position = self.graph.position(self.module.arg(call, 0));
        let (callee, module) = (&mut self.functions[position], &mut *self.module);
        if self.choices[position] == Choice::Keep
            || module[callee.id].is(Flags::PINNED)
            || depth + callee.body.depth() > MAX_DEPTH
        {
            return None;
        }
        let arguments = module.owned_args(call);
        let mut body = if self.choices[position] == Choice::Move {
            callee
                .params
                .iter()
                .zip(&arguments[1..])
                .for_each(|(&param, &argument)| module.replace(param, argument));
            std::mem::take(&mut callee.body)
        } else {
            let mut cloner = Cloner::default();
            for (&param, &argument) in callee.params.iter().zip(&arguments[1..]) {
                let stand_in = module.duplicate(param);
                module.replace(stand_in, argument);
                cloner.substitute(param, stand_in);
            }
            cloner.region(module, &callee.body)
        };
        self.added = (self.added + callee.size_hint).min(module.extent().0);
        self.context.count(Pass::Inline);
        scopes::mark_inlined(module, &body, module[call].location);
        store_initializers(module, &mut body);
        Some(return_to(module, body, call))
    }
}

/// A variable is initialized once for each call, but the caller's are once for each call of the caller.
/// That is enough for one that nothing may write.
fn store_initializers(module: &mut Module, body: &mut Region) {
    let mut stores = Vec::new();
    for (position, node) in body.nodes.iter().enumerate() {
        if let Node::Inst(variable) = *node
            && module[variable].is_variable()
            && !module.is_decorated(variable, Decoration::NonWritable)
            && let type_operands = usize::from(module[variable].op == Op::UntypedVariableKHR)
            && let Some(&value) = module.args(variable).get(type_operands)
        {
            module.retain_args(variable, |position| position < type_operands);
            stores.push((position, module.add(Inst::new(Op::Store, Id::NONE), &[variable, value], &[])));
        }
    }
    for (position, store) in stores.into_iter().rev() {
        body.nodes.insert(position + 1, Node::Inst(store));
    }
}

fn return_to(module: &mut Module, mut body: Region, call: Id) -> Vec<Node> {
    if cost::returns_only_at_end(module, &body) {
        if let Some(&value) = module.args(body.end).first() {
            module.replace(call, value);
        }
        return body.nodes;
    }
    let has_result = module[module[call].ty].op != Op::TypeVoid;
    let result = has_result.then(|| module.add_param(module[call].ty));
    let merge = module.add_label(result.as_slice());
    result.inspect(|&result| module.replace(call, result));
    body.for_each_region_mut(&mut |region| {
        if module[region.end].is_return() {
            region.end = module.add_jump(merge, &module.owned_args(region.end), module[region.end].location);
        }
    });
    vec![Construct::block(module, merge, body.nodes, body.end).into()]
}
