//! Builds a vector with one instruction, from wherever its components first came from.
//!
//! ```text
//! construct(a.x, a.y, a.z, 1.0)     =>     shuffle(a, constant, 0, 1, 2, 4)
//! ```

use smallvec::SmallVec;
use spirv::Op;

use super::aggregate::MAX_STEPS;
use super::{Outcome, Rewrite, Rules};
use crate::ir::{Components, Flags, Id, Ids, Literals};

/// Where one component can be had: as a scalar, as a component of a vector, or both.
#[derive(Clone, Copy, Default)]
pub struct Lane {
    pub scalar: Id,
    pub vector: Id,
    pub index: u32,
}

impl Rules<'_> {
    pub(super) fn trace(&mut self, mut vector: Id, mut index: u32) -> Lane {
        let mut scalar = Id::NONE;
        for _ in 0..MAX_STEPS {
            let inst = self.module[vector];
            let (args, literals) = (self.module.args(vector), self.module.literals(vector));
            let (part, within) = match inst.op {
                _ if inst.is(Flags::PINNED) => break,
                Op::CompositeInsert if literals[0] == index => (args[0], 0),
                Op::CompositeInsert => (args[1], index),
                Op::VectorShuffle if literals[index as usize] == u32::MAX => {
                    (self.module.undef(self.module.arg(inst.ty, 0)), 0)
                }
                Op::VectorShuffle if args.iter().any(|&arg| self.module.vector_length(arg).is_none()) => {
                    break;
                }
                Op::VectorShuffle => self.locate(args, literals[index as usize]),
                Op::CompositeConstruct => self.locate(args, index),
                _ if inst.is(Flags::GLOBAL) => match self.module.constant_member(vector, index) {
                    Some(member) => (member, 0),
                    None => break,
                },
                _ => break,
            };
            if self.module.vector_length(part).is_some() {
                (vector, index) = (part, within);
                continue;
            }
            scalar = part;
            match self.operands_of(part, Op::CompositeExtract) {
                Some([source]) if self.module.vector_length(source).is_some() => {
                    (vector, index) = (source, self.module.literals(part)[0]);
                }
                _ => return Lane { scalar, ..Lane::default() },
            }
        }
        Lane { scalar, vector, index }
    }

    /// The part that holds component `index` of `parts` laid end to end, and the index within it.
    fn locate(&self, parts: &[Id], mut index: u32) -> (Id, u32) {
        for &part in parts {
            match index.checked_sub(self.module.vector_length(part).unwrap_or(1)) {
                Some(beyond) => index = beyond,
                None => return (part, index),
            }
        }
        unreachable!("the verifier checks that the parts fill the vector")
    }

    pub(super) fn rebuild_vector(&mut self) -> Outcome {
        let count = self.module.vector_length(self.id).filter(|&count| !self.is_plainly_final(count))?;
        let lanes: SmallVec<[Lane; 4]> = (0..count).map(|index| self.trace(self.id, index)).collect();
        if lanes.iter().any(|lane| lane.vector == self.id) {
            return None;
        }
        if lanes.iter().all(|lane| self.is_free(lane)) {
            return Some(Rewrite::Value(self.module.undef(self.ty)));
        }
        if lanes.iter().all(|lane| self.is_fixed(lane)) {
            return Some(Rewrite::Value(self.constant_of(&lanes)));
        }
        let base = lanes.iter().map(|lane| lane.vector).filter(|&it| self.module[it].ty == self.ty);
        let base = base.map(|base| (self.strays(&lanes, base), base)).min_by_key(|(strays, _)| strays.len());
        if let Some((strays, base)) = &base
            && strays.is_empty()
        {
            return Some(Rewrite::Value(*base));
        }
        if let Some(parts) = self.parts(&lanes, false) {
            return self.construct_from(&parts);
        }
        if let Some((sources, picks)) = self.shuffle(&lanes) {
            return self.turn_into(Op::VectorShuffle, &sources, &picks);
        }
        if let Some((strays, base)) = base
            && let [index] = strays[..]
            && let Some(scalar) = lanes[index as usize].scalar.get()
        {
            return self.turn_into(Op::CompositeInsert, &[scalar, base], &[index]);
        }
        let parts = self.parts(&lanes, true)?;
        self.turn_into(Op::CompositeConstruct, &parts, &[])
    }

    /// The commonest cases that tracing would leave as they are.
    fn is_plainly_final(&self, count: u32) -> bool {
        let is_opaque = |value: Id| !self.shows_members(value);
        match (self.module[self.id].op, self.module.args(self.id)) {
            (Op::VectorShuffle, &[a, b]) if a == b && is_opaque(a) => {
                let length = self.module.vector_length(a).unwrap_or(0);
                count < length && self.module.literals(self.id).iter().all(|&pick| pick < length)
            }
            (Op::CompositeConstruct, parts @ [_, _, ..]) => {
                let is_scalar_constant = |part: Id| self.module[part].op == Op::Constant;
                parts.iter().any(|&part| is_opaque(part))
                    && parts.iter().all(|&part| is_opaque(part) || is_scalar_constant(part))
            }
            _ => false,
        }
    }

    fn is_free(&self, lane: &Lane) -> bool {
        self.module.is_undef(lane.scalar)
    }

    fn is_fixed(&self, lane: &Lane) -> bool {
        self.module.is_constant_or_undef(lane.scalar)
    }

    /// A vector that has each constant lane's value, and zero elsewhere.
    fn constant_of(&mut self, lanes: &[Lane]) -> Id {
        let bits: Components =
            lanes.iter().map(|lane| self.module.scalar_bits(lane.scalar).unwrap_or(0)).collect();
        self.module.numeric_constant(self.ty, &bits)
    }

    /// The lanes that `base` does not already have in their place.
    fn strays(&self, lanes: &[Lane], base: Id) -> Literals {
        let is_stray =
            |&(index, lane): &(u32, &Lane)| (lane.vector, lane.index) != (base, index) && !self.is_free(lane);
        (0..).zip(lanes).filter(is_stray).map(|(index, _)| index).collect()
    }

    /// The operands of a construct: whole vectors and scalars.
    fn parts(&self, mut lanes: &[Lane], may_use_extracts: bool) -> Option<Ids> {
        let mut parts = Ids::new();
        while let Some(first) = lanes.first() {
            let length = self.module.vector_length(first.vector).unwrap_or(u32::MAX) as usize;
            let (part, length) = match lanes.get(..length) {
                Some(run) if self.strays(run, first.vector).is_empty() => (first.vector, length),
                _ if first.vector.is_some() && !may_use_extracts => return None,
                _ => (first.scalar.get()?, 1),
            };
            parts.push(part);
            lanes = &lanes[length..];
        }
        Some(parts)
    }

    /// Compilers take a column of a matrix apart to shorten it.
    fn construct_from(&mut self, parts: &[Id]) -> Outcome {
        if let Some((source, prefix)) =
            self.common_source(parts).filter(|(source, _)| self.module.is_plain(*source))
            && let Some(ty) = prefix
                .iter()
                .try_fold(self.module[source].ty, |ty, &index| self.module.member_type(ty, index))
            && self.module.numeric(ty).is_some()
        {
            let column = self.helper(Op::CompositeExtract, ty, &[source], &prefix);
            return self.turn_into(Op::VectorShuffle, &[column, column], &[0, 1, 2, 3][..parts.len()]);
        }
        self.turn_into(Op::CompositeConstruct, parts, &[])
    }

    fn shuffle(&mut self, lanes: &[Lane]) -> Option<([Id; 2], Literals)> {
        let mut sources = Ids::new();
        for lane in lanes.iter().filter(|lane| !self.is_fixed(lane)) {
            if !sources.contains(&lane.vector.get()?) {
                sources.push(lane.vector);
            }
        }
        let has_constants = lanes.iter().any(|lane| self.module.is_constant(lane.scalar));
        let sources = match sources[..] {
            [only] if has_constants => [only, self.constant_of(lanes)],
            [only] => [only, only],
            [first, second] if !has_constants => [first, second],
            _ => return None,
        };
        let offset = self.module.vector_length(sources[0])?;
        let pick = |(index, lane): (u32, &Lane)| match lane.vector {
            _ if self.is_free(lane) => 0,
            _ if self.is_fixed(lane) => offset + index,
            vector if vector == sources[0] => lane.index,
            _ => offset + lane.index,
        };
        Some((sources, (0..).zip(lanes).map(pick).collect()))
    }
}
