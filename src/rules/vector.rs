//! Builds a vector with one instruction, from wherever its components first came from.
//!
//! ```text
//! construct(a.x, a.y, a.z, 1.0)     =>     shuffle(a, constant, 0, 1, 2, 4)
//! ```

use smallvec::SmallVec;

use super::aggregate::MAX_STEPS;
use super::{Outcome, Rewrite, Rewriter};
use crate::ir::{Components, Id, Ids, Literals, View};

/// Where one component can be had: as a scalar, as a component of a vector, or both.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub scalar: Id,
    pub vector: Id,
    pub index: u32,
}

impl Rewriter<'_> {
    pub(super) fn trace(&mut self, mut vector: Id, mut index: u32) -> Origin {
        let mut scalar = Id::NONE;
        for _ in 0..MAX_STEPS {
            let ir = &*self.edit;
            let (part, within) = match ir.view(vector) {
                View::Insert { value, path, .. } if path[0] == index => (value, 0),
                View::Insert { composite, .. } => (composite, index),
                View::Shuffle { ty, picks, .. } if picks[index as usize] == u32::MAX => {
                    let Some(component) = ir.member_type(ty, 0) else { break };
                    (self.edit.undef(component), 0)
                }
                View::Shuffle { vectors, picks, .. }
                    if vectors.iter().all(|&it| ir.vector_length(it).is_some()) =>
                {
                    self.locate(&vectors, picks[index as usize])
                }
                View::Construct { parts, .. } => self.locate(parts, index),
                _ if !ir.is_global(vector) || ir.is_opaque(vector) => break,
                _ => match self.edit.constant_member(vector, index) {
                    Some(member) => (member, 0),
                    None => break,
                },
            };
            if self.edit.vector_length(part).is_some() {
                (vector, index) = (part, within);
                continue;
            }
            scalar = part;
            match self.edit.view(part) {
                View::Extract { composite, path } if self.edit.vector_length(composite).is_some() => {
                    (vector, index) = (composite, path[0]);
                }
                _ => return Origin { scalar, ..Origin::default() },
            }
        }
        Origin { scalar, vector, index }
    }

    /// The part that holds component `index` of `parts` laid end to end, and the index within it.
    fn locate(&self, parts: &[Id], mut index: u32) -> (Id, u32) {
        for &part in parts {
            match index.checked_sub(self.edit.vector_length(part).unwrap_or(1)) {
                Some(beyond) => index = beyond,
                None => return (part, index),
            }
        }
        unreachable!("validation checks that the parts fill the vector")
    }

    pub(super) fn rebuild_vector(&mut self) -> Outcome {
        let count = self.edit.vector_length(self.id).filter(|&count| !self.is_plainly_final(count))?;
        let origins: SmallVec<[Origin; 4]> = (0..count).map(|index| self.trace(self.id, index)).collect();
        if origins.iter().any(|origin| origin.vector == self.id) {
            return None;
        }
        if origins.iter().all(|origin| self.is_free(origin)) {
            return Some(Rewrite::Value(self.edit.undef(self.ty)));
        }
        if origins.iter().all(|origin| self.is_fixed(origin)) {
            return Some(Rewrite::Value(self.constant_of(&origins)));
        }
        let base = origins.iter().map(|origin| origin.vector).filter(|&it| self.edit.type_of(it) == self.ty);
        let base =
            base.map(|base| (self.strays(&origins, base), base)).min_by_key(|(strays, _)| strays.len());
        if let Some((strays, base)) = &base
            && strays.is_empty()
        {
            return Some(Rewrite::Value(*base));
        }
        if let Some(parts) = self.parts(&origins, false) {
            return self.construct_from(&parts);
        }
        if let Some((vectors, picks)) = self.shuffle(&origins) {
            return self.turn_into(View::Shuffle { ty: self.ty, vectors, picks: &picks });
        }
        if let Some((strays, base)) = base
            && let [index] = strays[..]
            && let Some(scalar) = origins[index as usize].scalar.get()
        {
            return self.turn_into(View::Insert { value: scalar, composite: base, path: &[index] });
        }
        let parts = self.parts(&origins, true)?;
        self.turn_into(View::Construct { ty: self.ty, parts: &parts })
    }

    /// The commonest cases that tracing would leave as they are.
    fn is_plainly_final(&self, count: u32) -> bool {
        let is_sealed = |value: Id| !self.shows_members(value);
        match self.edit.view(self.id) {
            View::Shuffle { vectors: [a, b], picks, .. } if a == b && is_sealed(a) => {
                let length = self.edit.vector_length(a).unwrap_or(0);
                count < length && picks.iter().all(|&pick| pick < length)
            }
            View::Construct { parts: parts @ [_, _, ..], .. } => {
                parts.iter().any(|&part| is_sealed(part))
                    && parts.iter().all(|&part| is_sealed(part) || self.edit.is_number(part))
            }
            _ => false,
        }
    }

    fn is_free(&self, origin: &Origin) -> bool {
        self.edit.is_undef(origin.scalar)
    }

    fn is_fixed(&self, origin: &Origin) -> bool {
        self.edit.is_constant_or_undef(origin.scalar)
    }

    /// A vector that has each constant component's value, and zero elsewhere.
    fn constant_of(&mut self, origins: &[Origin]) -> Id {
        let bits: Components =
            origins.iter().map(|origin| self.edit.scalar_bits(origin.scalar).unwrap_or(0)).collect();
        self.edit.numeric_constant(self.ty, &bits)
    }

    /// The components that `base` does not already have in their place.
    fn strays(&self, origins: &[Origin], base: Id) -> Literals {
        let is_stray = |&(index, origin): &(u32, &Origin)| {
            (origin.vector, origin.index) != (base, index) && !self.is_free(origin)
        };
        (0..).zip(origins).filter(is_stray).map(|(index, _)| index).collect()
    }

    /// The operands of a construct: whole vectors and scalars.
    fn parts(&self, mut origins: &[Origin], may_use_extracts: bool) -> Option<Ids> {
        let mut parts = Ids::new();
        while let Some(first) = origins.first() {
            let length = self.edit.vector_length(first.vector).unwrap_or(u32::MAX) as usize;
            let (part, length) = match origins.get(..length) {
                Some(run) if self.strays(run, first.vector).is_empty() => (first.vector, length),
                _ if first.vector.is_some() && !may_use_extracts => return None,
                _ => (first.scalar.get()?, 1),
            };
            parts.push(part);
            origins = &origins[length..];
        }
        Some(parts)
    }

    /// Compilers take a column of a matrix apart to shorten it.
    fn construct_from(&mut self, parts: &[Id]) -> Outcome {
        let ir = &*self.edit;
        if let Some((composite, path)) = self.common_source(parts).filter(|(source, _)| ir.is_plain(*source))
            && ir.type_within(ir.type_of(composite), &path).is_some_and(|ty| ir.numeric(ty).is_some())
        {
            let column = self.helper(View::Extract { composite, path: &path });
            return self.turn_into(View::Shuffle {
                ty: self.ty,
                vectors: [column; 2],
                picks: &[0, 1, 2, 3][..parts.len()],
            });
        }
        self.turn_into(View::Construct { ty: self.ty, parts })
    }

    fn shuffle(&mut self, origins: &[Origin]) -> Option<([Id; 2], Literals)> {
        let mut sources = Ids::new();
        for origin in origins.iter().filter(|origin| !self.is_fixed(origin)) {
            if !sources.contains(&origin.vector.get()?) {
                sources.push(origin.vector);
            }
        }
        let has_constants = origins.iter().any(|origin| self.edit.is_constant(origin.scalar));
        let sources = match sources[..] {
            [only] if has_constants => [only, self.constant_of(origins)],
            [only] => [only, only],
            [first, second] if !has_constants => [first, second],
            _ => return None,
        };
        let offset = self.edit.vector_length(sources[0])?;
        let pick = |(index, origin): (u32, &Origin)| match origin.vector {
            _ if self.is_free(origin) => 0,
            _ if self.is_fixed(origin) => offset + index,
            vector if vector == sources[0] => origin.index,
            _ => offset + origin.index,
        };
        Some((sources, (0..).zip(origins).map(pick).collect()))
    }
}
