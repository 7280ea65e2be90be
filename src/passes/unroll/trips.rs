//! Counts a loop's trips by running its counter.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Construct, Flags, Id, Module, Node};
use crate::passes::fold::{self, Constant, Precision};

/// How long a chain of instructions from the counter to the test may be.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy)]
pub struct Trips {
    /// How often the back edge is taken before the test leaves the loop.
    pub repeats: usize,
    /// The head of the `If` that leaves.
    pub test: Id,
}

pub fn count(module: &Module, construct: &Construct, max_repeats: usize) -> Option<Trips> {
    let [body, continuing] = &construct.regions[..] else { return None };
    if module.target(continuing.end) != Some(body.label) || continuing.count_jumps_to(module, body.label) != 1
    {
        return None;
    }
    let jumps_to = |inner: &Construct, label| {
        inner.regions.iter().any(|region| region.count_jumps_to(module, label) > 0)
    };
    // Every trip must pass the test, so it cannot come after a `continue`.
    let early =
        body.nodes.iter().filter_map(Node::construct).take_while(|inner| !jumps_to(inner, continuing.label));
    early.chain(continuing.constructs()).find_map(|test| {
        let arm = test.only_arm(module)?;
        let exit = &test.regions[arm];
        if module.target(exit.end) != Some(construct.merge) || exit.constructs().next().is_some() {
            return None;
        }
        let mut counters = Counters { module, params: module.args(body.label), known: FxHashMap::default() };
        counters.advance(body.entry);
        for repeats in 0..=max_repeats {
            if (counters.evaluate(module.arg(test.head, 0), 0)?.components[0] == 1) == (arm == 0) {
                return Some(Trips { repeats, test: test.head });
            }
            counters.advance(continuing.end);
        }
        None
    })
}

struct Counters<'a> {
    module: &'a Module,
    params: &'a [Id],
    /// The parameters whose values are known in this trip.
    known: FxHashMap<Id, Constant>,
}

impl Counters<'_> {
    fn advance(&mut self, jump: Id) {
        let next = self.params.iter().zip(self.module.jump_values(jump));
        self.known = next.filter_map(|(&param, &value)| Some((param, self.evaluate(value, 0)?))).collect();
    }

    /// A float counter must be exact, or the device might count differently.
    fn evaluate(&self, id: Id, depth: usize) -> Option<Constant> {
        if self.module.is_constant(id) {
            return Constant::of(self.module, id);
        }
        let args = self.module.args(id);
        if args.is_empty() || depth == MAX_DEPTH || self.module[id].is(Flags::GLOBAL | Flags::PINNED) {
            return self.known.get(&id).cloned();
        }
        let operands: SmallVec<[Constant; 3]> =
            args.iter().map(|&arg| self.evaluate(arg, depth + 1)).collect::<Option<_>>()?;
        fold::evaluate(self.module, id, &operands, Precision::Exact)
    }
}
