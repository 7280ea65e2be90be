//! Value numbering: a table of the instructions seen so far, by what they compute.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;

use crate::ir::{Flags, Id, Ids, Module, Opcode, Point, Traits};

#[derive(Clone, Copy)]
struct Seen<T> {
    hash: u32,
    id: Id,
    point: Point,
    stamp: T,
}

/// Each entry has a stamp, by which its user judges whether it still holds.
#[derive(Default)]
pub struct Twins<T>(HashTable<Seen<T>>);

impl<T: Copy> Twins<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(HashTable::with_capacity(capacity))
    }

    /// Returns a twin of `id` that `is_usable` accepts. Without one, `id` takes its place.
    #[inline]
    pub fn find_or_insert(
        &mut self,
        module: &Module,
        id: Id,
        (point, stamp): (Point, T),
        is_usable: impl FnOnce(Point, T) -> bool,
    ) -> Option<Id> {
        let hash = hash(module.opcode(id), module.args(id), module.literals(id));
        let seen = Seen { hash, id, point, stamp };
        let is_twin = |other: &Seen<T>| other.hash == hash && are_twins(module, id, other.id);
        match self.0.entry(spread(hash), is_twin, |other| spread(other.hash)) {
            Entry::Occupied(mut twin) => {
                if is_usable(twin.get().point, twin.get().stamp) {
                    return Some(twin.get().id);
                }
                *twin.get_mut() = seen;
            }
            Entry::Vacant(place) => _ = place.insert(seen),
        }
        None
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The last twin of `id`, with its stamp.
    pub fn find(&self, module: &Module, id: Id) -> Option<(Id, T)> {
        let hash = hash(module.opcode(id), module.args(id), module.literals(id));
        let is_twin = |other: &Seen<T>| other.hash == hash && are_twins(module, id, other.id);
        self.0.find(spread(hash), is_twin).map(|seen| (seen.id, seen.stamp))
    }

    /// The last access chain of the same kind and base as `chain`, with these indices. Without any, the base.
    pub fn find_chain(&self, module: &Module, chain: Id, indices: &[Id]) -> Option<Id> {
        let (opcode, base) = (module.opcode(chain), module.arg(chain, 0));
        if indices.is_empty() {
            return Some(base);
        }
        let args: Ids = std::iter::once(base).chain(indices.iter().copied()).collect();
        let is_wanted =
            |other: &Seen<T>| module.opcode(other.id) == opcode && module.args(other.id) == &args[..];
        self.0.find(spread(hash(opcode, &args, &[])), is_wanted).map(|seen| seen.id)
    }
}

/// The same for both orders of two operands.
#[inline]
fn hash(op: Opcode, args: &[Id], literals: &[u32]) -> u32 {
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
        first.effects().has(Traits::COMMUTATIVE)
            && !(first.flags | second.flags).intersects(Flags::INVARIANT | Flags::NO_CONTRACTION)
            && module.args(a).iter().eq(module.args(b).iter().rev())
    };
    (first.op(), module.opcode(a), first.ty, first.interleave)
        == (second.op(), module.opcode(b), second.ty, second.interleave)
        && !(first.flags ^ second.flags).intersects(Flags::ANY_DECORATION - Flags::NON_UNIFORM)
        && (module.args(a) == module.args(b) || are_swapped())
        && module.literals(a) == module.literals(b)
        && module.has_same_decorations(a, b)
}
