//! Unrolls loops whose trip count is known, if they are hinted or tiny.
//!
//! ```text
//! loop (i = 0) { if i >= 2 { break }; body(i) }     =>     block { body(0); body(1) }
//! ```
//!
//! Each trip keeps a block for its `continue`, and all trips share the loop's merge, so lanes rejoin
//! where they did.

mod trips;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{LoopControl, Op};

use super::{Context, Prospect, spill};
use crate::ir::{Cloner, Construct, Function, Id, IdMap, Ids, Kind, Module, Node, Region};
use crate::options::{Goal, Pass};
use trips::Trips;

/// The counter, its test and the branches: what each copy sheds.
const CONTROL_SIZE: usize = 9;
/// The driver will inline each copy of a call, and a function that was kept is not small.
const CALL_SIZE: usize = 32;
/// How many instructions `-O` will add to be rid of a loop.
const TINY_ALLOWANCE: usize = 8;
/// The same for a loop with the Unroll hint.
const HINT_ALLOWANCE: usize = 8192;
/// Nested hinted loops multiply, so growth stops when the function is this large.
const MAX_FUNCTION_SIZE: usize = 200_000;

/// If the prospect is good, variables may be left that need promoting.
pub fn run(module: &mut Module, function: &mut Function, context: &Context) -> Prospect {
    let mut planner = Planner {
        module,
        context,
        plans: FxHashMap::default(),
        with_early_exits: FxHashSet::default(),
        growth: 0,
    };
    planner.region(&function.body);
    let Planner { mut plans, with_early_exits, growth, .. } = planner;
    if plans.is_empty() || growth > 0 && growth + function.body.size(module) > MAX_FUNCTION_SIZE {
        return Prospect::Nothing;
    }
    if !with_early_exits.is_empty() && !spill::run(module, function, &with_early_exits) {
        plans.retain(|head, _| !with_early_exits.contains(head));
    }
    function.body.for_each_region_mut(&mut |region| {
        for construct in region.constructs_mut() {
            if let Some(&trips) = plans.get(&construct.head) {
                context.count(Pass::Unroll);
                *construct = unroll(module, construct, trips);
            }
        }
    });
    module.resolve_all(&function.body);
    Prospect::good_if(!plans.is_empty())
}

/// Whether the loop soon ends, whatever values it works on.
pub fn has_fixed_bound(module: &Module, construct: &Construct) -> bool {
    trips::count(module, construct, 1024).is_some()
}

struct Planner<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    plans: FxHashMap<Id, Trips>,
    with_early_exits: FxHashSet<Id>,
    growth: usize,
}

impl Planner<'_> {
    /// Returns the region's size.
    fn region(&mut self, region: &Region) -> usize {
        let own_size = |node: &Node| match *node {
            Node::Inst(id) if self.module[id].op == Op::FunctionCall => CALL_SIZE,
            _ => usize::from(!node.is_debug(self.module)),
        };
        let mut size =
            1 + usize::from(region.entry.is_some()) + region.nodes.iter().map(own_size).sum::<usize>();
        for construct in region.constructs() {
            let planned = self.plans.len();
            let inner_size = construct.regions.iter().map(|inner| self.region(inner)).sum();
            // An outer loop waits until its size is known.
            if construct.kind == Kind::Loop && self.plans.len() == planned {
                self.consider(construct, inner_size);
            }
            size += inner_size;
        }
        size
    }

    fn consider(&mut self, construct: &Construct, size: usize) {
        let control = LoopControl::from_bits_truncate(self.module.literals(construct.head)[0]);
        let allowance = match self.context.options.goal {
            _ if control.contains(LoopControl::DONT_UNROLL) => return,
            Goal::Size => 0,
            Goal::Speed if control.contains(LoopControl::UNROLL) => HINT_ALLOWANCE,
            Goal::Speed => TINY_ALLOWANCE,
        };

        let copy_size = size.saturating_sub(CONTROL_SIZE).max(1);
        let Some(trips) = trips::count(self.module, construct, (size + allowance) / copy_size) else {
            return;
        };
        self.growth += (trips.repeats * copy_size).saturating_sub(size);
        self.plans.insert(construct.head, trips);
        if count_exits(self.module, construct) > 1 {
            self.with_early_exits.insert(construct.head);
        }
    }
}

fn count_exits(module: &Module, construct: &Construct) -> usize {
    let (mut is_inside, mut exits) = (IdMap::<bool>::default(), 0);
    construct.regions.iter().for_each(|region| is_inside[region.label] = true);
    for outer in &construct.regions {
        outer.for_each_region(&mut |region| {
            region.constructs().flat_map(Construct::labels).for_each(|label| is_inside[label] = true);
            exits += usize::from(module.target(region.end).is_some_and(|label| !is_inside[label]));
        });
    }
    exits
}

/// The last trip is the original code, so whatever follows the loop keeps its operands.
fn unroll(module: &mut Module, construct: &mut Construct, trips: Trips) -> Construct {
    let [body, continuing] = &mut construct.regions[..] else { unreachable!("a loop has two regions") };
    let params = module.owned_args(body.label);
    let mut values = Ids::from_slice(module.jump_values(body.entry));
    let (mut nodes, mut cloner) = (Vec::new(), Cloner::default());
    for _ in 0..trips.repeats {
        params.iter().zip(&values).for_each(|(&param, &value)| cloner.substitute(param, value));
        let next = cloner.label(module, continuing.label);
        let mut copy = |region: &Region| {
            let is_test = |node: &&Node| node.construct().is_some_and(|it| it.head == trips.test);
            let nodes: Vec<Node> = region
                .nodes
                .iter()
                .filter(|node| !is_test(node))
                .map(|node| cloner.node(module, node))
                .collect();
            (nodes, cloner.inst(module, region.end))
        };
        let ((first, first_end), (second, back_edge)) = (copy(body), copy(continuing));
        nodes.push(Construct::block(module, next, first, first_end).into());
        nodes.extend(second);
        values = module.jump_values(back_edge).into();
    }
    params.iter().zip(&values).for_each(|(&param, &value)| module.replace(param, value));
    nodes.push(Construct::block(module, continuing.label, std::mem::take(&mut body.nodes), body.end).into());
    nodes.append(&mut continuing.nodes);
    let end = module.add_unreachable();
    Construct::block(module, construct.merge, nodes, end)
}
