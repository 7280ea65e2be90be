//! Extracts, inserts and constructs of structs, arrays and matrices, and access chains.

use spirv::Op;

use super::{Outcome, Rewrite, Rules};
use crate::ir::{Flags, Id, Ids, Literals};

/// How far a rule follows a chain of inserts. It keeps the work linear.
pub const MAX_STEPS: usize = 64;
const MAX_REBUILT_MEMBERS: u32 = 32;

impl Rules<'_> {
    pub(super) fn composite(&mut self) -> Outcome {
        let is_vector = self.module.vector_length(self.id).is_some();
        match (self.module[self.id].op, self.module.args(self.id)) {
            (Op::AccessChain | Op::InBoundsAccessChain, _) => self.access_chain(),
            (Op::CompositeExtract, &[composite]) => self.extract(composite),
            (Op::VectorExtractDynamic, &[vector, index]) => {
                self.turn_into(Op::CompositeExtract, &[vector], &[self.lane_index(vector, index)?])
            }
            (Op::VectorInsertDynamic, &[vector, value, index]) => {
                self.turn_into(Op::CompositeInsert, &[value, vector], &[self.lane_index(vector, index)?])
            }
            (Op::CopyLogical, &[value]) => {
                let [source] = self.operands_of(value, Op::CopyLogical)?;
                let op = if self.module[source].ty == self.ty { Op::CopyObject } else { Op::CopyLogical };
                self.turn_into(op, &[source], &[])
            }
            _ if is_vector => self.rebuild_vector(),
            (Op::CompositeInsert, &[value, composite]) => self.insert(value, composite),
            (Op::CompositeConstruct, _) => self.construct(),
            _ => None,
        }
    }

    /// Whether the instruction that makes a composite says anything about single members.
    #[inline]
    pub(super) fn shows_members(&self, composite: Id) -> bool {
        use Op::*;
        let inst = &self.module[composite];
        matches!(
            inst.op,
            CompositeConstruct | CompositeInsert | CompositeExtract | VectorShuffle | CopyLogical
        ) || inst.is(Flags::GLOBAL)
    }

    fn lane_index(&self, vector: Id, index: Id) -> Option<u32> {
        self.module.constant_index(index).filter(|&lane| Some(lane) < self.module.vector_length(vector))
    }

    fn access_chain(&mut self) -> Outcome {
        let (&base, indices) = self.module.args(self.id).split_first()?;
        if indices.is_empty() {
            return (self.module[base].ty == self.ty).then_some(Rewrite::Value(base));
        }
        if !self.module[base].is_access_chain() || self.module[base].is(Flags::PINNED) {
            return None;
        }
        let mut args = self.module.owned_args(base);
        args.extend_from_slice(indices);
        let (op, flags) = (self.module[base].op, self.module[base].flags & Flags::NON_UNIFORM);
        self.module[self.id].flags |= flags;
        self.turn_into(if op == self.module[self.id].op { op } else { Op::AccessChain }, &args, &[])
    }

    fn extract(&mut self, mut composite: Id) -> Outcome {
        if !self.shows_members(composite) {
            return None;
        }
        let mut path = Literals::from_slice(self.module.literals(self.id));
        for _ in 0..MAX_STEPS {
            let Some(&index) = path.first() else { return Some(Rewrite::Value(composite)) };
            let inst = self.module[composite];
            if inst.is(Flags::PINNED) || !self.module.is_plain(composite) {
                break;
            }
            if self.module.vector_length(composite).is_some() {
                let lane = self.trace(composite, index);
                if let Some(scalar) = lane.scalar.get() {
                    return Some(Rewrite::Value(scalar));
                }
                (composite, path[0]) = (lane.vector, lane.index);
                break;
            }
            let (args, own_path) = (self.module.args(composite), self.module.literals(composite));
            let (source, used) = match inst.op {
                Op::CompositeConstruct if self.module.member_count(inst.ty).is_some() => {
                    (args[index as usize], 1)
                }
                Op::CompositeInsert if path.starts_with(own_path) => (args[0], own_path.len()),
                Op::CompositeInsert if !own_path.starts_with(&path) => (args[1], 0),
                Op::CompositeExtract => {
                    path.insert_from_slice(0, own_path);
                    (args[0], 0)
                }
                Op::CopyLogical if self.module.numeric(self.ty).is_some() => (args[0], 0),
                _ => match self.module.constant_member(composite, index) {
                    Some(member) => (member, 1),
                    None => break,
                },
            };
            composite = source;
            path.drain(..used);
        }
        if path.is_empty() {
            Some(Rewrite::Value(composite))
        } else {
            self.turn_into(Op::CompositeExtract, &[composite], &path)
        }
    }

    fn insert(&mut self, value: Id, composite: Id) -> Outcome {
        let path = Literals::from_slice(self.module.literals(self.id));
        if self.operands_of(value, Op::CompositeExtract) == Some([composite])
            && self.module.literals(value) == &path[..]
        {
            return Some(Rewrite::Value(composite));
        }
        if let Some([_, earlier]) = self.operands_of(composite, Op::CompositeInsert)
            && self.module.literals(composite).starts_with(&path)
        {
            return self.turn_into(Op::CompositeInsert, &[value, earlier], &path);
        }
        let count = self.module.member_count(self.ty).filter(|&count| count <= MAX_REBUILT_MEMBERS)?;
        let members: Ids =
            (0..count).map(|index| self.known_member(self.id, index)).collect::<Option<_>>()?;
        self.turn_into(Op::CompositeConstruct, &members, &[])
    }

    /// The value of a member, if it exists without an extract.
    fn known_member(&mut self, mut composite: Id, index: u32) -> Option<Id> {
        for _ in 0..MAX_STEPS {
            match (self.module[composite].op, self.module.args(composite), self.module.literals(composite)) {
                _ if self.module[composite].is(Flags::UNMODELLED) => return None,
                (Op::CompositeInsert, &[_, rest], &[at, ..]) if at != index => composite = rest,
                (Op::CompositeInsert, &[value, _], &[_]) => return Some(value),
                (Op::CompositeConstruct, members, _) => return Some(members[index as usize]),
                _ => return self.module.constant_member(composite, index),
            }
        }
        None
    }

    fn construct(&mut self) -> Outcome {
        self.module.member_count(self.ty)?;
        let members = self.module.owned_args(self.id);
        if members.iter().all(|&member| self.module.is_undef(member)) && !members.is_empty() {
            return Some(Rewrite::Value(self.module.undef(self.ty)));
        }
        if members.iter().all(|&member| self.module.is_constant(member))
            && !self.module[self.ty].is(Flags::HAS_ADDRESS)
        {
            return Some(Rewrite::Value(self.module.composite_constant(self.ty, &members)));
        }
        let (source, prefix) = self.common_source(&members)?;
        let ty = prefix
            .iter()
            .try_fold(self.module[source].ty, |ty, &index| self.module.member_type(ty, index))?;
        match prefix[..] {
            _ if ty != self.ty => None,
            [] => Some(Rewrite::Value(source)),
            _ => self.turn_into(Op::CompositeExtract, &[source], &prefix),
        }
    }

    /// The composite and the path within it, if `members` are extracts of its members 0, 1, 2 and so on.
    pub(super) fn common_source(&self, members: &[Id]) -> Option<(Id, Literals)> {
        let [source] = self.operands_of(*members.first()?, Op::CompositeExtract)?;
        let (_, prefix) = self.module.literals(members[0]).split_last()?;
        let is_in_place = |(index, &member): (u32, &Id)| {
            self.operands_of(member, Op::CompositeExtract) == Some([source])
                && self.module.literals(member).split_last() == Some((&index, prefix))
        };
        (0..).zip(members).all(is_in_place).then(|| (source, prefix.into()))
    }
}
