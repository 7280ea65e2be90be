//! Extracts, inserts and constructs of structs, arrays and matrices, and access chains.

use super::{Outcome, Rewrite, Rewriter};
use crate::ir::{Id, Ids, Literals, Marks, View};

/// How far a rule follows a chain of inserts. It keeps the work linear.
pub const MAX_STEPS: usize = 64;
const MAX_REBUILT_MEMBERS: u32 = 32;

impl Rewriter<'_> {
    pub(super) fn composite(&mut self) -> Outcome {
        let ir = &*self.edit;
        let component =
            |vector, index| ir.constant_index(index).filter(|&it| Some(it) < ir.vector_length(vector));
        match ir.view(self.id) {
            View::Extract { composite, .. } if !self.shows_members(composite) => None,
            View::Extract { composite, path } => self.extract(composite, Literals::from_slice(path)),
            View::ExtractAt { vector, index } => {
                self.turn_into(View::Extract { composite: vector, path: &[component(vector, index)?] })
            }
            View::InsertAt { value, vector, index } => {
                self.turn_into(View::Insert { value, composite: vector, path: &[component(vector, index)?] })
            }
            View::CopyLogical { ty, value } => match ir.view(value) {
                View::CopyLogical { value, .. } if ir.type_of(value) == ty => {
                    self.turn_into(View::Copy { value })
                }
                View::CopyLogical { value, .. } => self.turn_into(View::CopyLogical { ty, value }),
                _ => None,
            },
            View::Insert { .. } | View::Construct { .. } | View::Shuffle { .. }
                if ir.vector_length(self.id).is_some() =>
            {
                self.rebuild_vector()
            }
            View::Insert { value, composite, path } => {
                self.insert(value, composite, &Literals::from_slice(path))
            }
            View::Construct { parts, .. } => self.construct(&Ids::from_slice(parts)),
            _ => None,
        }
    }

    /// Whether the instruction that makes a composite says anything about single members.
    #[inline]
    pub(super) fn shows_members(&self, composite: Id) -> bool {
        self.edit.opcode(composite).is(Marks::REARRANGES) || self.edit.is_global(composite)
    }

    #[inline]
    pub(super) fn access_chain(&mut self) -> Outcome {
        let View::Chain { ty, base: inner, indices, is_in_bounds } = self.edit.view(self.id) else {
            return None;
        };
        if indices.is_empty() {
            return (self.edit.type_of(inner) == ty).then_some(Rewrite::Value(inner));
        }
        let View::Chain { base, indices: first, is_in_bounds: also, .. } = self.edit.view(inner) else {
            return None;
        };
        let indices: Ids = first.iter().chain(indices).copied().collect();
        self.edit.inherit_non_uniform(self.id);
        self.turn_into(View::Chain { ty, base, indices: &indices, is_in_bounds: is_in_bounds && also })
    }

    fn extract(&mut self, mut composite: Id, mut path: Literals) -> Outcome {
        for _ in 0..MAX_STEPS {
            let ir = &*self.edit;
            let Some(&index) = path.first().filter(|_| !ir.is_opaque(composite) && ir.is_plain(composite))
            else {
                break;
            };
            if ir.vector_length(composite).is_some() {
                let origin = self.trace(composite, index);
                if let Some(scalar) = origin.scalar.get() {
                    return Some(Rewrite::Value(scalar));
                }
                (composite, path[0]) = (origin.vector, origin.index);
                break;
            }
            let (source, used) = match ir.view(composite) {
                View::Construct { ty, parts } if ir.member_count(ty).is_some() => (parts[index as usize], 1),
                View::Insert { value, path: own, .. } if path.starts_with(own) => (value, own.len()),
                View::Insert { composite: rest, path: own, .. } if !own.starts_with(&path) => (rest, 0),
                View::Extract { composite: whole, path: own } => {
                    path.insert_from_slice(0, own);
                    (whole, 0)
                }
                View::CopyLogical { value, .. } if ir.numeric(self.ty).is_some() => (value, 0),
                _ => match self.edit.constant_member(composite, index) {
                    Some(member) => (member, 1),
                    None => break,
                },
            };
            composite = source;
            path.drain(..used);
        }
        self.member_of(composite, &path)
    }

    fn member_of(&mut self, composite: Id, path: &[u32]) -> Outcome {
        if path.is_empty() {
            return Some(Rewrite::Value(composite));
        }
        // The path may lead into a type that only an extension defines.
        self.edit.type_at(self.edit.type_of(composite), path)?;
        self.turn_into(View::Extract { composite, path })
    }

    fn insert(&mut self, value: Id, composite: Id, path: &[u32]) -> Outcome {
        match (self.edit.view(value), self.edit.view(composite)) {
            (View::Extract { composite: from, path: own }, _) if from == composite && own == path => {
                Some(Rewrite::Value(composite))
            }
            (_, View::Insert { composite, path: earlier, .. }) if earlier.starts_with(path) => {
                self.turn_into(View::Insert { value, composite, path })
            }
            _ => {
                let count = self.edit.member_count(self.ty).filter(|&count| count <= MAX_REBUILT_MEMBERS)?;
                let parts: Ids =
                    (0..count).map(|index| self.known_member(self.id, index)).collect::<Option<_>>()?;
                self.turn_into(View::Construct { ty: self.ty, parts: &parts })
            }
        }
    }

    /// The value of a member, if it exists without an extract.
    fn known_member(&mut self, mut composite: Id, index: u32) -> Option<Id> {
        for _ in 0..MAX_STEPS {
            match self.edit.view(composite) {
                View::Insert { composite: rest, path: &[at, ..], .. } if at != index => composite = rest,
                View::Insert { value, path: [_], .. } => return Some(value),
                View::Construct { parts, .. } => return Some(parts[index as usize]),
                _ if self.edit.is_opaque(composite) => return None,
                _ => return self.edit.constant_member(composite, index),
            }
        }
        None
    }

    fn construct(&mut self, members: &[Id]) -> Outcome {
        let ir = &*self.edit;
        ir.member_count(self.ty)?;
        if members.iter().all(|&member| ir.is_undef(member)) && !members.is_empty() {
            return Some(Rewrite::Value(self.edit.undef(self.ty)));
        }
        if members.iter().all(|&member| ir.is_constant(member)) && !ir.holds_address(self.ty) {
            return Some(Rewrite::Value(self.edit.composite_constant(self.ty, members)));
        }
        let Some((source, path)) = self.common_source(members) else { return self.transpose(members) };
        if ir.type_within(ir.type_of(source), &path)? == self.ty {
            self.member_of(source, &path)
        } else {
            None
        }
    }

    /// The composite and the path within it, if `members` are extracts of its members 0, 1, 2 and so on.
    pub(super) fn common_source(&self, members: &[Id]) -> Option<(Id, Literals)> {
        let View::Extract { composite: source, path: [prefix @ .., _] } = self.edit.view(*members.first()?)
        else {
            return None;
        };
        let is_in_place = |(index, &member): (u32, &Id)| {
            matches!(self.edit.view(member), View::Extract { composite, path }
                if composite == source && path.split_last() == Some((&index, prefix)))
        };
        (0..).zip(members).all(is_in_place).then(|| (source, Literals::from_slice(prefix)))
    }
}
