//! Finds the packs of one region, and keeps those that save instructions.
//!
//! A position is that of a node in the region. What is placed at a position comes before that node.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{component, length};
use crate::analysis::Uses;
use crate::ir::{Id, Ids, Marks, Module, Node, Opcode, Region, Traits};

/// How far a seed is followed. The rest of a longer chain stays scalar.
const MAX_DEPTH: usize = 48;
/// Costs are in these parts of an instruction.
const ONE: i32 = 4;
/// How many packs may be tried for each node of the region.
const FUEL_PER_NODE: usize = 4;

/// Where a scalar can be had.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Scalar(Id),
    Of(Id, u32),
    Packed(usize, u32),
}

impl Lane {
    pub fn index(self) -> u32 {
        match self {
            Self::Scalar(_) => 0,
            Self::Of(_, index) | Self::Packed(_, index) => index,
        }
    }

    fn first(self) -> Self {
        match self {
            Self::Scalar(_) => self,
            Self::Of(vector, _) => Self::Of(vector, 0),
            Self::Packed(pack, _) => Self::Packed(pack, 0),
        }
    }
}

/// How to make a vector of some scalars.
#[derive(PartialEq, Eq)]
pub enum Operand {
    Whole(Lane),
    Splat(Id),
    /// Of at most two vectors.
    Shuffle(SmallVec<[Lane; 4]>),
    Gather(Ids),
}

pub struct Pack {
    pub members: Ids,
    pub operands: SmallVec<[Operand; 2]>,
    pub position: usize,
}

#[derive(Default)]
pub struct Plan {
    /// Each comes after those that it needs.
    pub packs: Vec<Pack>,
    /// Each construct with the vector that takes the place of these of its parts.
    pub constructs: Vec<(Id, Operand, Range<usize>)>,
    /// Of each instruction that stands directly in the region, and of each value that a construct there defines.
    positions: FxHashMap<Id, (usize, bool)>,
}

#[inline]
fn is_packable(module: &Module, id: Id) -> bool {
    // A cast between two scalars keeps the width, so it works on each component of a vector too.
    let is_scalar_cast =
        || module.operands_of(id, Opcode::Bitcast).is_some_and(|it| module.vector_length(it[0]).is_none());
    (module.opcode(id).row().effects.has(Traits::COMPONENTWISE | Traits::SPECULATE) || is_scalar_cast())
        && !module.opcode(id).is(Marks::MIXES_SHAPES)
        && module.vector_length(id).is_none()
        && !module.is_opaque(id)
        && !module.promises_no_wrap(id)
        && [id]
            .iter()
            .chain(module.args(id))
            .all(|&it| module.numeric_of(it).is_some() && module.is_plain(it))
}

/// The runs of scalars that might be packed, each with its first position among the parts if it is in a construct.
#[inline]
pub fn seeds(module: &Module, id: Id) -> SmallVec<[(Ids, Option<usize>); 1]> {
    let mut seeds = SmallVec::new();
    let are_alike =
        |a: &Id, b: &Id| a != b && module.opcode(*a) == module.opcode(*b) && is_packable(module, *a);
    match (module.opcode(id), module.args(id)) {
        (Opcode::CompositeConstruct, parts)
            if module.vector_length(id).is_some() && !module.is_opaque(id) =>
        {
            let mut start = 0;
            for run in parts.chunk_by(are_alike) {
                seeds.extend((run.len() > 1).then(|| (run.into(), Some(start))));
                start += run.len();
            }
        }
        (Opcode::FAdd, &[mut rest, last])
            if module.opcode(rest) == Opcode::FAdd && is_packable(module, last) =>
        {
            let mut terms = Ids::from_slice(&[last]);
            while let Some(&[left, right]) =
                module.operands_of(rest, Opcode::FAdd).filter(|_| terms.len() < 3)
            {
                terms.insert(0, right);
                rest = left;
            }
            terms.insert(0, rest);
            if terms.array_windows().all(|[a, b]| are_alike(a, b)) {
                seeds.push((terms, None));
            }
        }
        _ => {}
    }
    seeds
}

impl Plan {
    pub fn new(module: &Module, uses: &Uses, region: &Region) -> Self {
        let mut all: Vec<_> = region
            .insts()
            .flat_map(|(_, id)| seeds(module, id).into_iter().map(move |it| (id, it)))
            .collect();
        let (mut plan, fuel) = (Self::default(), region.nodes.len() * FUEL_PER_NODE);
        if all.is_empty() {
            return plan;
        }
        plan.positions.reserve(region.nodes.len());
        for (position, node) in region.nodes.iter().enumerate() {
            node.for_each_inst(&mut |id| {
                _ = plan.positions.insert(id, (position, matches!(node, Node::Inst(_))))
            });
            node.construct().inspect(|it| {
                it.for_each_param(module, |id| _ = plan.positions.insert(id, (position, false)))
            });
        }
        let mut planner =
            Planner { module, uses, plan, homes: FxHashMap::default(), refused: FxHashSet::default(), fuel };
        // A sum, and a short run, would take members from the packs of whole vectors.
        all.sort_by_key(|(id, (scalars, start))| {
            (start.is_none(), std::cmp::Reverse((scalars.len(), start.is_none().then_some(*id))))
        });
        all.into_iter().for_each(|(id, (scalars, start))| planner.seed(id, &scalars, start));
        planner.plan.constructs.sort_by_key(|it| (it.0, it.2.start));
        planner.plan
    }

    /// For an instruction that stands directly in the region.
    pub fn position_of(&self, id: Id) -> Option<usize> {
        self.positions.get(&id).filter(|it| it.1).map(|it| it.0)
    }
}

/// An operand, what it adds to the code, and the first position at which it can be made.
struct Offer {
    operand: Operand,
    cost: i32,
    ready: usize,
}

struct Planner<'a> {
    module: &'a Module,
    uses: &'a Uses,
    plan: Plan,
    homes: FxHashMap<Id, Lane>,
    refused: FxHashSet<[Id; 4]>,
    fuel: usize,
}

impl Planner<'_> {
    fn seed(&mut self, id: Id, scalars: &[Id], start: Option<usize>) {
        let count = self.plan.packs.len();
        let offer = self.offer(scalars, 0);
        let is_whole = self.module.args(id).len() == scalars.len();
        let around = match start {
            Some(_) if is_whole => -ONE,
            Some(_) => 0,
            None => ONE * scalars.len() as i32,
        };
        // A pack of another seed may stand behind this construct.
        let is_late = start.is_some() && self.plan.position_of(id) < Some(offer.ready);
        match (offer.operand, start) {
            (Operand::Gather(_), _) => {}
            _ if offer.cost + around >= 0 || is_late => self.forget(count),
            (operand, Some(start)) => self.plan.constructs.push((id, operand, start..start + scalars.len())),
            _ => {}
        }
    }

    fn forget(&mut self, count: usize) {
        self.plan
            .packs
            .drain(count..)
            .flat_map(|pack| pack.members)
            .for_each(|it| _ = self.homes.remove(&it));
    }

    fn lane(&self, scalar: Id) -> Lane {
        match component(self.module, scalar) {
            Some((vector, index)) => Lane::Of(vector, index),
            None => self.homes.get(&scalar).copied().unwrap_or(Lane::Scalar(scalar)),
        }
    }

    fn ready(&self, lane: Lane) -> usize {
        match lane {
            Lane::Scalar(value) | Lane::Of(value, _) => {
                self.plan.positions.get(&value).map_or(0, |it| it.0 + 1)
            }
            Lane::Packed(pack, _) => self.plan.packs[pack].position,
        }
    }

    /// What it saves that one user no longer needs the scalar. Its other users may be packed too.
    fn release(&self, scalar: Id) -> i32 {
        match self.uses.count(scalar) {
            1 => ONE,
            2 => ONE / 2,
            _ => ONE / 4,
        }
    }

    fn offer(&mut self, scalars: &[Id], depth: usize) -> Offer {
        let lanes: SmallVec<[Lane; 4]> = scalars.iter().map(|&it| self.lane(it)).collect();
        let ready = scalars.iter().map(|&it| self.ready(Lane::Scalar(it))).max().unwrap_or(0);
        let cost = if scalars.iter().all(|&it| self.module.is_constant(it)) { 0 } else { ONE };
        if scalars.iter().all(|&it| it == scalars[0]) {
            return Offer { operand: Operand::Splat(scalars[0]), cost, ready };
        }
        let mut vectors: SmallVec<[Lane; 4]> = SmallVec::new();
        lanes
            .iter()
            .map(|it| it.first())
            .for_each(|it| vectors.extend((!vectors.contains(&it)).then_some(it)));
        if vectors.len() <= 2 && !lanes.iter().any(|it| matches!(it, Lane::Scalar(_))) {
            let own_length = match vectors[..] {
                [Lane::Of(vector, _)] => length(self.module, vector) as usize,
                [Lane::Packed(pack, _)] => self.plan.packs[pack].members.len(),
                _ => 0,
            };
            let is_whole = own_length == lanes.len() && (0..).zip(&lanes).all(|(at, it)| it.index() == at);
            let saved: i32 = scalars.iter().map(|&it| self.release(it)).sum();
            let ready = vectors.iter().map(|&it| self.ready(it)).max().unwrap_or(0);
            let operand = if is_whole { Operand::Whole(lanes[0]) } else { Operand::Shuffle(lanes) };
            return Offer { operand, cost: if is_whole { 0 } else { ONE } - saved, ready };
        }
        let (count, fuel) = (self.plan.packs.len(), self.fuel);
        let key = std::array::from_fn(|at| scalars.get(at).copied().unwrap_or_default());
        let packed = if self.refused.contains(&key) { None } else { self.pack(scalars, depth) };
        packed.filter(|it| it.cost < cost).unwrap_or_else(|| {
            // What has taken a search to refuse is seldom worth a second one.
            self.refused.extend((self.fuel < fuel).then_some(key));
            self.forget(count);
            Offer { operand: Operand::Gather(scalars.into()), cost, ready }
        })
    }

    fn pack(&mut self, members: &[Id], depth: usize) -> Option<Offer> {
        let (module, first) = (self.module, members[0]);
        let fits = |(at, &it): (usize, &Id)| {
            let needs_another = module.args(it).iter().any(|arg| members.contains(arg));
            module.is_same_operation(first, it)
                && is_packable(module, it)
                && !members[..at].contains(&it)
                && !needs_another
        };
        let are_free = |this: &Self| members.iter().all(|it| !this.homes.contains_key(it));
        (depth < MAX_DEPTH && are_free(self) && members.iter().enumerate().all(fits)).then_some(())?;
        let positions: SmallVec<[usize; 4]> =
            members.iter().map(|&it| self.plan.position_of(it)).collect::<Option<_>>()?;
        self.fuel = self.fuel.checked_sub(1)?;
        let mut rows: SmallVec<[Ids; 4]> = members.iter().map(|&it| module.owned_args(it)).collect();
        // Only the operands of a product can be swapped without any effect on how a driver fuses it.
        if module.opcode(first) == Opcode::FMul {
            let [left, right] = [0, 1].map(|at| self.lane(rows[0][at]).first());
            let is_swapped = |row: &Ids| {
                left != right && (self.lane(row[1]).first() == left || self.lane(row[0]).first() == right)
            };
            rows.iter_mut().filter(|row| is_swapped(row)).for_each(|row| row.swap(0, 1));
        }
        let (mut operands, mut cost, mut position) = (SmallVec::new(), ONE, *positions.iter().min()?);
        for at in 0..rows[0].len() {
            let offer = self.offer(&rows.iter().map(|row| row[at]).collect::<Ids>(), depth + 1);
            let is_scaling =
                module.opcode(first) == Opcode::FMul && matches!(offer.operand, Operand::Splat(_));
            (cost, position) = (cost + if is_scaling { 0 } else { offer.cost }, position.max(offer.ready));
            operands.push(offer.operand);
        }
        // One member may feed another from further away.
        are_free(self).then_some(())?;
        cost -= members.iter().map(|&it| self.release(it).max(ONE / 2)).sum::<i32>();
        let pack = self.plan.packs.len();
        self.homes.extend((0..).zip(members).map(|(lane, &it)| (it, Lane::Packed(pack, lane))));
        self.plan.packs.push(Pack { members: members.into(), operands, position });
        Some(Offer { operand: Operand::Whole(Lane::Packed(pack, 0)), cost, ready: position })
    }
}
