//! Splits jumps that SPIR-V cannot make in one step.
//!
//! ```text
//! block { loop { if c { exit } }; a }     =>     block { loop { if c { break(true) } } (f); if f { exit }; a }
//! ```
//!
//! No jump can pass out of a loop but to its merge, and none out of a switch but to its merge or to
//! a label of the innermost loop. Such a jump stops at the *barrier's* merge with a flag. The flag is
//! tested before anything else, so the lanes that meet there run nothing together.

use rustc_hash::FxHashSet;

use crate::ir::{Construct, Id, IdMap, Ids, Kind, Location, Module, Node, Region};

/// The heads of the constructs that some jump cannot pass.
pub fn find_barriers(module: &Module, body: &Region) -> FxHashSet<Id> {
    let mut finder =
        Finder { module, open: Vec::new(), levels: IdMap::default(), barriers: FxHashSet::default() };
    finder.region(body);
    finder.barriers
}

fn stops(barrier: Kind, target: Kind) -> bool {
    barrier == Kind::Loop || barrier != Kind::If && target != Kind::Loop
}

struct Finder<'a> {
    module: &'a Module,
    open: Vec<(Kind, Id)>,
    /// The position in `open` of each label's construct.
    levels: IdMap<u32>,
    barriers: FxHashSet<Id>,
}

impl Finder<'_> {
    fn region(&mut self, region: &Region) {
        for construct in region.constructs() {
            construct.labels().for_each(|label| self.levels[label] = self.open.len() as u32);
            self.open.push((construct.kind, construct.head));
            construct.regions.iter().for_each(|inner| self.region(inner));
            self.open.pop();
        }
        if let Some(label) = self.module.target(region.end)
            && let [(target, _), passed @ ..] = &self.open[self.levels[label] as usize..]
        {
            self.barriers
                .extend(passed.iter().filter(|(kind, _)| stops(*kind, *target)).map(|&(_, head)| head));
        }
    }
}

/// The values that are defined in a barrier and used after it must have been spilled.
pub fn relay(module: &mut Module, body: &mut Region, barriers: &FxHashSet<Id>) {
    Relay { module, barriers, open_kinds: IdMap::default() }.region(body);
}

struct Relay<'a> {
    module: &'a mut Module,
    barriers: &'a FxHashSet<Id>,
    /// For the labels of the constructs around the current one, their kind.
    open_kinds: IdMap<Option<Kind>>,
}

impl Relay<'_> {
    fn region(&mut self, region: &mut Region) {
        for mut node in std::mem::take(&mut region.nodes) {
            let mut tests = Vec::new();
            if let Node::Construct(construct) = &mut node {
                construct.labels().for_each(|label| self.open_kinds[label] = Some(construct.kind));
                construct.regions.iter_mut().for_each(|inner| self.region(inner));
                construct.labels().for_each(|label| self.open_kinds[label] = None);
                if self.barriers.contains(&construct.head) {
                    tests = self.stop_jumps(construct);
                }
            }
            region.nodes.push(node);
            region.nodes.append(&mut tests);
        }
    }

    /// Returns the tests that must follow the barrier.
    fn stop_jumps(&mut self, barrier: &Construct) -> Vec<Node> {
        let module = &mut *self.module;
        let (mut jumps, mut targets) = (Vec::new(), Ids::new());
        for outer in &barrier.regions {
            outer.for_each_region(&mut |region| {
                let Some(label) = module.target(region.end) else { return };
                let is_stopped = self.open_kinds[label].is_some_and(|target| stops(barrier.kind, target));
                jumps.extend((is_stopped || label == barrier.merge).then_some(region.end));
                targets.extend((is_stopped && !targets.contains(&label)).then_some(label));
            });
        }
        let (own_params, bool_type) = (module.owned_args(barrier.merge), module.bool_type());
        let mut tests = Vec::new();
        for &target in &targets {
            let (flag, stand_in) = (module.add_param(bool_type), module.add_label_like(target));
            module.push_args(barrier.merge, &[&[flag], module.args(stand_in)].concat());
            let onward = module.add_forwarding_jump(stand_in, target, Location::default());
            tests.push(Construct::conditional_jump(module, flag, true, onward).into());
        }
        for jump in jumps {
            let mut args = Ids::from_slice(&[barrier.merge]);
            pass_values(module, jump, barrier.merge, &own_params, &mut args);
            for &target in &targets {
                args.push(module.bool_constant(module.target(jump) == Some(target)));
                pass_values(module, jump, target, &module.owned_args(target), &mut args);
            }
            module.set_args(jump, &args);
        }
        tests
    }
}

/// Appends the jump's values if it goes to `label`, and undefined ones otherwise.
fn pass_values(module: &mut Module, jump: Id, label: Id, params: &[Id], out: &mut Ids) {
    if module.target(jump) == Some(label) {
        out.extend_from_slice(module.jump_values(jump));
    } else {
        out.extend(params.iter().map(|&param| module.undef(module[param].ty)));
    }
}
