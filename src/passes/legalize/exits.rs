//! Splits jumps that SPIR-V cannot make in one step.
//!
//! ```text
//! block { loop { if c { exit } }; a }     =>     block { loop { if c { break(true) } } (f); if f { exit }; a }
//! ```
//!
//! No jump can pass out of a loop but to its merge, and none out of a switch but to its merge or to
//! a label of the innermost loop. Such a jump stops at the *barrier's* merge with a flag. The flag is
//! tested before anything else, so the lanes that meet there run nothing together.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Construct, Flags, Id, IdMap, Ids, Kind, Location, Module, Node, Region};

#[derive(Default)]
pub struct Barriers {
    /// The heads of the constructs that some jump cannot pass.
    pub heads: FxHashSet<Id>,
    /// For a label, how many words of phis the relay would add for each of its parameters.
    pub words_per_param: FxHashMap<Id, usize>,
}

impl Barriers {
    /// Whether the relay would have to pass an undefined handle, which SPIR-V does not have.
    pub fn relays_handles(&self, module: &Module) -> bool {
        let mut params = self.words_per_param.keys().flat_map(|&label| module.args(label));
        params.any(|&param| module[module[param].ty].is(Flags::HANDLE))
    }
}

pub fn find_barriers(module: &Module, body: &Region) -> Barriers {
    let mut finder = Finder { module, exits: Exits::default(), barriers: Barriers::default() };
    finder.region(body);
    finder.barriers
}

fn stops(barrier: Kind, target: Kind) -> bool {
    barrier == Kind::Loop || barrier != Kind::If && target != Kind::Loop
}

/// The jumps that a walk has passed, so that no barrier need walk its code again.
#[derive(Default)]
struct Exits {
    /// Each with its label, in program order. Some have reached their labels since.
    jumps: Vec<(Id, Id)>,
    /// For the labels of the constructs around the current one, their kind.
    open_kinds: IdMap<Option<Kind>>,
}

impl Exits {
    /// Returns where the construct's jumps will start.
    fn open(&mut self, construct: &Construct) -> usize {
        construct.labels().for_each(|label| self.open_kinds[label] = Some(construct.kind));
        self.jumps.len()
    }

    fn note(&mut self, module: &Module, end: Id) {
        self.jumps.extend(module.target(end).map(|label| (end, label)));
    }

    /// For a barrier, takes the jumps that must go to its merge, and returns them with their other targets.
    fn close(&mut self, construct: &Construct, start: usize) -> Option<(Vec<Id>, Ids)> {
        construct.labels().for_each(|label| self.open_kinds[label] = None);
        if construct.kind == Kind::If {
            return None;
        }
        let is_stopped =
            |label: Id| self.open_kinds[label].is_some_and(|target| stops(construct.kind, target));
        let (mut arriving, mut targets) = (Vec::new(), Ids::new());
        if self.jumps[start..].iter().any(|&(_, label)| is_stopped(label)) {
            for &(jump, label) in &self.jumps[start..] {
                arriving.extend((is_stopped(label) || label == construct.merge).then_some(jump));
                targets.extend((is_stopped(label) && !targets.contains(&label)).then_some(label));
            }
        }
        let is_done = |&mut (_, label): &mut (Id, Id)| self.open_kinds[label].is_none() || is_stopped(label);
        self.jumps.extract_if(start.., is_done).for_each(drop);
        (!targets.is_empty()).then_some((arriving, targets))
    }
}

struct Finder<'a> {
    module: &'a Module,
    exits: Exits,
    barriers: Barriers,
}

impl Finder<'_> {
    fn region(&mut self, region: &Region) {
        for construct in region.constructs() {
            let start = self.exits.open(construct);
            construct.regions.iter().for_each(|inner| self.region(inner));
            let Some((jumps, targets)) = self.exits.close(construct, start) else { continue };
            self.barriers.heads.insert(construct.head);
            let stopped =
                jumps.iter().filter(|&&jump| self.module.target(jump) != Some(construct.merge)).count();
            *self.barriers.words_per_param.entry(construct.merge).or_default() += 2 * stopped;
            for target in targets {
                *self.barriers.words_per_param.entry(target).or_default() += 3 + 2 * jumps.len();
                // The jump onward does not exist yet.
                self.exits.jumps.push((Id::NONE, target));
            }
        }
        self.exits.note(self.module, region.end);
    }
}

/// The values that are defined in a barrier and used after it must have been spilled.
pub fn relay(module: &mut Module, body: &mut Region) {
    Relay { module, exits: Exits::default() }.region(body);
}

struct Relay<'a> {
    module: &'a mut Module,
    exits: Exits,
}

impl Relay<'_> {
    fn region(&mut self, region: &mut Region) {
        for mut node in std::mem::take(&mut region.nodes) {
            let mut tests = Vec::new();
            if let Node::Construct(construct) = &mut node {
                let start = self.exits.open(construct);
                construct.regions.iter_mut().for_each(|inner| self.region(inner));
                if let Some((jumps, targets)) = self.exits.close(construct, start) {
                    tests = self.stop_jumps(construct, &jumps, &targets);
                }
            }
            region.nodes.push(node);
            region.nodes.append(&mut tests);
        }
        self.exits.note(self.module, region.end);
    }

    /// Returns the tests that must follow the barrier.
    fn stop_jumps(&mut self, barrier: &Construct, jumps: &[Id], targets: &[Id]) -> Vec<Node> {
        let module = &mut *self.module;
        let (own_params, bool_type) = (module.owned_args(barrier.merge), module.bool_type());
        let mut tests = Vec::new();
        for &target in targets {
            let (flag, stand_in) = (module.add_param(bool_type), module.add_label_like(target));
            module.push_args(barrier.merge, &[&[flag], module.args(stand_in)].concat());
            let onward = module.add_forwarding_jump(stand_in, target, Location::default());
            self.exits.note(module, onward);
            tests.push(Construct::conditional_jump(module, flag, true, onward).into());
        }
        for &jump in jumps {
            let mut args = Ids::from_slice(&[barrier.merge]);
            pass_values(module, jump, barrier.merge, &own_params, &mut args);
            for &target in targets {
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
