//! Computes once what several branches compute.
//!
//! ```text
//! if c { f(a * b) } else { g(a * b) }     =>     t = a * b; if c { f(t) } else { g(t) }
//! if c { f(a * b) }; g(a * b)             =>     t = a * b; if c { f(t) }; g(t)
//! ```
//!
//! In both, every path ran the instruction anyway. Inner branches go first, so what a whole chain of them holds
//! comes out at the top. Nothing moves that depends on other lanes or on memory that may be written. `free` does
//! the same for instructions that cost nothing, wherever their twins are.

mod free;

use spirv::StorageClass;

use super::Context;
use crate::analysis::Twins;
use crate::ir::{Construct, Editor, Function, Id, IdMap, Kind, Lanes, Node, Point, Region, Traits, View};
use crate::options::Pass;

/// How many nodes after a branch may take a value from it. A longer life costs more registers than it is worth.
const MAX_DISTANCE: usize = 64;

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) {
    if function.body().constructs().next().is_some() {
        let (extent, size, body) = (edit.extent_for(function), function.size_hint, edit.body(function));
        let mut sharer = Sharer { edit, context, levels: IdMap::new(extent), is_marked: IdMap::new(extent) };
        sharer.region(body, 0);
        free::run(edit, body, context, extent, size);
    }
}

/// How many constructs enclose the outermost label that some code jumps to. It is 0 if a lane may stop there.
type Reach = u32;

struct Sharer<'a> {
    edit: &'a mut Editor,
    context: &'a Context<'a>,
    levels: IdMap<Reach>,
    /// Of an instruction: it moves in front of its branch. Of a head: a lane may not come out of the construct.
    is_marked: IdMap<bool>,
}

/// What the arms of a region's branches hold. Each has the number of nodes before its branch.
type Offers = Twins<usize>;

impl Sharer<'_> {
    fn region(&mut self, region: &mut Region, level: Reach) -> Reach {
        let (mut offers, mut reach, mut first_usable, mut count) = (Offers::default(), Reach::MAX, 0, 0);
        for node in &mut region.nodes {
            let own = match node {
                Node::Debug(_) => continue,
                Node::Inst(id) => {
                    if !offers.is_empty() && self.may_move(*id) {
                        self.take(&offers, *id, |at| at >= first_usable && at + MAX_DISTANCE >= count);
                    }
                    if self.may_stop(*id) { 0 } else { Reach::MAX }
                }
                Node::Construct(construct) => {
                    construct.labels().for_each(|label| self.levels[label] = level + 1);
                    let own =
                        construct.regions.iter_mut().map(|it| self.region(it, level + 1)).min().unwrap_or(0);
                    self.is_marked[construct.head] = own <= level;
                    if construct.kind == Kind::If {
                        self.offer(construct, count, &mut offers);
                    }
                    own
                }
            };
            (count, reach) = (count + 1, reach.min(own));
            first_usable = if own <= level { count } else { first_usable };
        }
        if !offers.is_empty() {
            self.lift(region);
        }
        reach.min(self.edit.target(region.end).map_or(0, |label| self.levels[label]))
    }

    fn may_stop(&self, id: Id) -> bool {
        self.edit.opcode(id).row().effects.has(Traits::CHANGES_LANES) || self.edit.is_opaque(id)
    }

    /// The second arm takes what it can from the first.
    fn offer(&mut self, construct: &Construct, count: usize, offers: &mut Offers) {
        for (position, arm) in construct.regions.iter().enumerate() {
            let mut unmatched = Vec::new();
            for node in &arm.nodes {
                match *node {
                    Node::Inst(id) if self.may_stop(id) => break,
                    Node::Construct(ref inner) if self.is_marked[inner.head] => break,
                    Node::Inst(id) if self.edit.resolve(id) == id && self.may_move(id) => {
                        unmatched.extend(
                            (position == 0 || !self.take(offers, id, |at| at == count)).then_some(id),
                        );
                    }
                    _ => {}
                }
            }
            for id in unmatched {
                offers.find_or_insert(self.edit, id, (Point::default(), count), |_, _| false);
            }
        }
    }

    /// Twins have the same operands, so those come from before the branch or have been taken already.
    fn take(&mut self, offers: &Offers, id: Id, is_usable: impl Fn(usize) -> bool) -> bool {
        let Some((twin, _)) = offers.find(self.edit, id).filter(|it| is_usable(it.1)) else { return false };
        self.context.count(Pass::ShareBranches);
        self.is_marked[twin] = true;
        self.edit.replace(id, twin);
        true
    }

    fn lift(&mut self, region: &mut Region) {
        let mut taken = Vec::new();
        for (position, node) in region.nodes.iter_mut().enumerate() {
            let Node::Construct(construct) = node else { continue };
            for arm in &mut construct.regions {
                let is_taken =
                    |node: &mut Node| node.inst().is_some_and(|id| std::mem::take(&mut self.is_marked[id]));
                taken.extend(
                    arm.nodes.extract_if(.., is_taken).filter_map(|node| Some((position, node.inst()?))),
                );
            }
        }
        region.insert_all(taken);
    }

    /// It also brings the operands up to date.
    fn may_move(&mut self, id: Id) -> bool {
        self.edit.refresh(id);
        let effects = self.context.facts.effects(self.edit, id);
        let is_movable = |&it: &Id| self.edit.is_plain(it) || self.is_anywhere_pointer(it);
        effects.has(Traits::MERGE)
            && effects.lanes == Lanes::None
            && effects.reads.is_empty()
            && is_movable(&id)
            && self.edit.args(id).iter().all(is_movable)
    }

    /// An index into descriptors or push constants may be uniform only inside its branch.
    fn is_anywhere_pointer(&self, pointer: Id) -> bool {
        let View::Chain { base, indices, .. } = self.edit.view(pointer) else {
            return self.edit.is_variable(pointer);
        };
        let is_constant = |&index: &Id| self.edit.is_constant(index);
        self.edit.is_variable(base)
            && self.edit.descriptor_index(pointer).iter().all(is_constant)
            && (self.edit.storage_class(base) != Some(StorageClass::PushConstant)
                || indices.iter().all(is_constant))
    }
}
