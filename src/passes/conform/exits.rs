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

use crate::ir::{Construct, Editor, Id, IdMap, Ids, Kind, Label, Module, Node, Region};

#[derive(Default)]
pub struct Barriers {
    /// The heads of the constructs that some jump cannot pass.
    pub heads: FxHashSet<Id>,
    /// For a label, how many words of phis the relay would add for each of its parameters.
    pub words_per_param: FxHashMap<Label, usize>,
}

impl Barriers {
    /// Whether the relay would have to pass an undefined handle, which SPIR-V does not have.
    pub fn relays_handles(&self, module: &Module) -> bool {
        let mut params = self.words_per_param.keys().flat_map(|&label| module.params(label));
        params.any(|&param| module.is_handle(param))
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
    jumps: Vec<(Id, Label)>,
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
    fn close(&mut self, construct: &Construct, start: usize) -> Option<(Vec<Id>, Vec<Label>)> {
        construct.labels().for_each(|label| self.open_kinds[label] = None);
        if construct.kind == Kind::If {
            return None;
        }
        let is_stopped =
            |label: Label| self.open_kinds[label].is_some_and(|target| stops(construct.kind, target));
        let (mut arriving, mut targets) = (Vec::new(), Vec::new());
        if self.jumps[start..].iter().any(|&(_, label)| is_stopped(label)) {
            for &(jump, label) in &self.jumps[start..] {
                arriving.extend((is_stopped(label) || label == construct.merge).then_some(jump));
                targets.extend((is_stopped(label) && !targets.contains(&label)).then_some(label));
            }
        }
        let is_done =
            |&mut (_, label): &mut (Id, Label)| self.open_kinds[label].is_none() || is_stopped(label);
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
pub fn relay(edit: &mut Editor, body: &mut Region) {
    Relay { edit, exits: Exits::default() }.region(body);
}

struct Relay<'a> {
    edit: &'a mut Editor,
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
        self.exits.note(self.edit, region.end);
    }

    /// Returns the tests that must follow the barrier.
    fn stop_jumps(&mut self, barrier: &Construct, jumps: &[Id], targets: &[Label]) -> Vec<Node> {
        let edit = &mut *self.edit;
        let (own_params, bool_type) = (edit.owned_args(barrier.merge), edit.bool_type());
        let mut tests = Vec::new();
        for &target in targets {
            let (flag, stand_in) = (edit.add_param(bool_type, Id::NONE), edit.add_label_like(target));
            edit.push_params(barrier.merge, &[&[flag], edit.params(stand_in)].concat());
            let onward = edit.add_forwarding_jump(Id::NONE, stand_in, target);
            self.exits.note(edit, onward);
            tests.push(edit.conditional_end(flag, true, onward).into());
        }
        for &jump in jumps {
            let mut values = Ids::new();
            pass_values(edit, jump, barrier.merge, &own_params, &mut values);
            for &target in targets {
                values.push(edit.bool_constant(edit.target(jump) == Some(target)));
                pass_values(edit, jump, target, &edit.owned_args(target), &mut values);
            }
            edit.retarget(jump, barrier.merge, &values);
        }
        tests
    }
}

/// Appends the jump's values if it goes to `label`, and undefined ones otherwise.
fn pass_values(edit: &mut Editor, jump: Id, label: Label, params: &[Id], out: &mut Ids) {
    if edit.target(jump) == Some(label) {
        out.extend_from_slice(edit.jump_values(jump));
    } else {
        out.extend(params.iter().map(|&param| edit.undef(edit.type_of(param))));
    }
}
