//! Unrolls loops whose trip count is known, if they are hinted or tiny.
//!
//! ```text
//! loop (i = 0) { if i >= 2 { break }; body(i) }     =>     block { body(0); body(1) }
//! ```
//!
//! Each trip keeps a block for its `continue`, and all trips share the loop's merge, so lanes rejoin
//! where they did.

mod cost;
mod remarks;
mod trips;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, Prospect, spill};
use crate::ir::{Cloner, Construct, Editor, Function, Id, IdMap, Ids, Kind, Module, Node, Region};
use crate::options::Pass;
pub use remarks::explain;
use trips::Trips;

const MAX_NEEDED_TRIPS: usize = 1024;

/// If the prospect is good, variables may be left that need promoting.
pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> Prospect {
    unroll_chosen(edit, function, context, None)
}

/// Unrolls the loops that hold an instruction which needs it, whatever their hints and the goal say.
pub fn run_for(edit: &mut Editor, function: &mut Function, context: &Context, needs_it: Need) -> Prospect {
    unroll_chosen(edit, function, context, Some(needs_it))
}

type Need = fn(&Module, Id) -> bool;

fn unroll_chosen(
    edit: &mut Editor,
    function: &mut Function,
    context: &Context,
    need: Option<Need>,
) -> Prospect {
    let mut planner = Planner {
        need,
        module: edit,
        context,
        plans: FxHashMap::default(),
        with_early_exits: FxHashSet::default(),
    };
    planner.region(function.body());
    let Planner { mut plans, with_early_exits, .. } = planner;
    if plans.is_empty() {
        return Prospect::Nothing;
    }
    if !with_early_exits.is_empty() && !spill::run(edit, function, &with_early_exits) {
        plans.retain(|head, _| !with_early_exits.contains(head));
    }
    edit.body(function).for_each_region_mut(&mut |region| {
        for construct in region.constructs_mut() {
            if let Some(&trips) = plans.get(&construct.head) {
                context.applied(edit, Pass::Unroll, construct.head, |it| {
                    format!("{}unrolled", remarks::header(it, construct))
                });
                *construct = unroll(edit, construct, trips);
            }
        }
    });
    Prospect::good_if(!plans.is_empty())
}

/// The head of the branch that soon ends the loop, whatever values it works on.
pub fn fixed_trip_test(module: &Module, construct: &Construct) -> Option<Id> {
    trips::count(module, construct, 1024).ok().map(|trips| trips.test)
}

struct Planner<'a> {
    module: &'a Module,
    context: &'a Context<'a>,
    need: Option<Need>,
    plans: FxHashMap<Id, Trips>,
    with_early_exits: FxHashSet<Id>,
}

impl Planner<'_> {
    /// Returns the region's size.
    fn region(&mut self, region: &Region) -> usize {
        let mut size = cost::own_size(self.module, region);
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
        let (module, context) = (self.module, self.context);
        let trips = match self.need {
            None => cost::judge(module, context.options.goal, construct, size).ok(),
            Some(needs_it) if construct.regions.iter().any(|it| it.any_inst(|id| needs_it(module, id))) => {
                trips::count(module, construct, MAX_NEEDED_TRIPS).ok()
            }
            Some(_) => None,
        };
        let Some(trips) = trips else { return };
        if !cost::account(module, context, construct).try_spend(cost::growth(module, construct, trips)) {
            return;
        }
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
fn unroll(edit: &mut Editor, construct: &mut Construct, trips: Trips) -> Construct {
    let [body, continuing] = construct.body_and_continuing();
    let params = edit.owned_args(body.label);
    let mut values = Ids::from_slice(edit.jump_values(body.entry));
    let (mut nodes, mut cloner) = (Vec::new(), Cloner::default());
    for _ in 0..trips.repeats {
        params.iter().zip(&values).for_each(|(&param, &value)| cloner.substitute(param, value));
        let next = cloner.label(edit, continuing.label);
        let mut copy = |region: &Region| {
            let is_test = |node: &&Node| node.construct().is_some_and(|it| it.head == trips.test);
            let nodes: Vec<Node> = region
                .nodes
                .iter()
                .filter(|node| !is_test(node))
                .map(|node| cloner.node(edit, node))
                .collect();
            (nodes, cloner.inst(edit, region.end))
        };
        let ((first, first_end), (second, back_edge)) = (copy(body), copy(continuing));
        nodes.push(edit.block(next, first, first_end).into());
        nodes.extend(second);
        values = edit.jump_values(back_edge).into();
    }
    params.iter().zip(&values).for_each(|(&param, &value)| edit.replace(param, value));
    nodes.push(edit.block(continuing.label, std::mem::take(&mut body.nodes), body.end).into());
    nodes.append(&mut continuing.nodes);
    let end = edit.add_unreachable();
    edit.block(construct.merge, nodes, end)
}
