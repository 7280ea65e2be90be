//! Value numbering: a table of the instructions seen so far, by what they compute.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;
use spirv::Op;

use super::memory::Time;
use crate::ir::{Effects, Flags, Id, Module, Point, Traits};

#[derive(Clone, Copy)]
struct Seen {
    hash: u32,
    id: Id,
    point: Point,
    time: Time,
}

#[derive(Default)]
pub struct Table(HashTable<Seen>);

impl Table {
    /// Returns a twin of `id` that `is_usable` accepts. Without one, `id` takes its place.
    #[inline]
    pub fn find_or_insert(
        &mut self,
        module: &Module,
        id: Id,
        (point, time): (Point, Time),
        is_usable: impl Fn(Point, Time) -> bool,
    ) -> Option<Id> {
        let hash = hash(module[id].op, module.args(id), module.literals(id));
        let seen = Seen { hash, id, point, time };
        let is_twin = |other: &Seen| other.hash == hash && are_twins(module, id, other.id);
        match self.0.entry(spread(hash), is_twin, |other| spread(other.hash)) {
            Entry::Occupied(twin) if is_usable(twin.get().point, twin.get().time) => {
                return Some(twin.get().id);
            }
            Entry::Occupied(mut twin) => *twin.get_mut() = seen,
            Entry::Vacant(place) => _ = place.insert(seen),
        }
        None
    }

    /// The last access chain with these operands.
    pub fn find_chain(&self, module: &Module, op: Op, args: &[Id]) -> Option<Id> {
        let is_wanted = |other: &Seen| module[other.id].op == op && module.args(other.id) == args;
        self.0.find(spread(hash(op, args, &[])), is_wanted).map(|seen| seen.id)
    }
}

/// The same for both orders of two operands.
#[inline]
fn hash(op: Op, args: &[Id], literals: &[u32]) -> u32 {
    let mut hasher = FxHasher::default();
    op.hash(&mut hasher);
    match *args {
        [a, b] => (a.min(b), a.max(b)).hash(&mut hasher),
        _ => args.iter().for_each(|arg| arg.hash(&mut hasher)),
    }
    literals.iter().for_each(|literal| literal.hash(&mut hasher));
    hasher.finish() as u32
}

/// The table reads both ends of a 64-bit hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn are_twins(module: &Module, a: Id, b: Id) -> bool {
    let (first, second) = (&module[a], &module[b]);
    let are_swapped = || {
        Effects::of(first).has(Traits::COMMUTATIVE)
            && !(first.flags | second.flags).intersects(Flags::INVARIANT | Flags::NO_CONTRACTION)
            && module.args(a).iter().eq(module.args(b).iter().rev())
    };
    (first.op, first.glsl, first.ty, first.interleave)
        == (second.op, second.glsl, second.ty, second.interleave)
        && !(first.flags ^ second.flags).intersects(Flags::ANY_DECORATION - Flags::NON_UNIFORM)
        && (module.args(a) == module.args(b) || are_swapped())
        && module.literals(a) == module.literals(b)
        && module.has_same_decorations(a, b)
}
