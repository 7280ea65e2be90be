//! Turns scalar code back into vectors.
//!
//! ```text
//! x = a.x * s; y = a.y * s; v = (x + b.x, y + b.y)     =>     v = a * s + b
//! ```
//!
//! It starts from *seeds*: the scalars that are put into one vector, and the terms of one sum. Where those come from
//! equal instructions in one region, they become a *pack*, and so on with their operands. Each component is computed
//! exactly as before, so this is right for precise and invariant code too.
//!
//! `plan` finds the packs that pay. Each is then placed as early as its first member, if its operands allow. A member
//! becomes an extract from the pack, which the next sweep removes unless other code needs it.

mod plan;

use super::Context;
use crate::ir::{Editor, Function, Id, Ids, Literals, Module, Opcode, Region, View};
use crate::options::Pass;
use plan::{Lane, Operand, Plan, seeds};

/// Returns whether anything has changed.
pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) -> bool {
    if !function.body().any_inst(|id| !seeds(edit, id).is_empty()) {
        return false;
    }
    let (uses, mut has_changed) = (context.uses(edit, function), false);
    edit.body(function).for_each_region_mut(&mut |region| {
        let plan = Plan::new(edit, &uses, region);
        if !plan.packs.is_empty() {
            plan.packs.iter().for_each(|_| context.count(Pass::Vectorize));
            Builder {
                edit,
                plan: &plan,
                may_scale: !context.facts.controls_floats,
                vectors: Vec::new(),
                made: Vec::new(),
                added: Vec::new(),
            }
            .build(region);
            has_changed = true;
        }
    });
    has_changed
}

struct Builder<'a> {
    edit: &'a mut Editor,
    plan: &'a Plan,
    /// Float controls promise more of `OpFMul` than of `OpVectorTimesScalar`.
    may_scale: bool,
    /// The instruction of each pack so far.
    vectors: Vec<Id>,
    /// The operands that had to be made, each with its position.
    made: Vec<(&'a Operand, usize, Id)>,
    added: Vec<(usize, Id)>,
}

impl<'a> Builder<'a> {
    fn build(mut self, region: &mut Region) {
        for pack in &self.plan.packs {
            let (first, count) = (pack.members[0], pack.members.len() as u32);
            let ty = self.edit.vector_type(self.edit.type_of(first), count);
            let vector = match &pack.operands[..] {
                [Operand::Splat(scalar), other] | [other, Operand::Splat(scalar)]
                    if self.edit.opcode(first) == Opcode::FMul && self.may_scale =>
                {
                    let operands = [self.operand(other, first, count, pack.position), *scalar];
                    self.edit.duplicate_as(first, ty, &operands)
                }
                all => {
                    let operands: Ids =
                        all.iter().map(|it| self.operand(it, first, count, pack.position)).collect();
                    self.edit.duplicate_as(first, ty, &operands)
                }
            };
            self.added.push((pack.position, vector));
            self.vectors.push(vector);
            for (lane, &member) in (0..).zip(&pack.members) {
                self.edit.pass_on_marks(member, vector);
                // One that stands before the pack may have users there.
                if let Some(position) = self.plan.position_of(member).filter(|&it| it >= pack.position) {
                    let extract = self.edit.build(member, View::Extract { composite: vector, path: &[lane] });
                    self.edit.replace(member, extract);
                    self.added.push((position, extract));
                }
            }
        }
        for (construct, operand, range) in self.plan.constructs.iter().rev() {
            let position = self.plan.position_of(*construct).expect("a seed is in its region");
            let (ty, mut parts) = (self.edit.type_of(*construct), self.edit.owned_args(*construct));
            let vector = self.operand(operand, *construct, range.len() as u32, position);
            parts.drain(range.clone());
            parts.insert(range.start, vector);
            match parts[..] {
                [whole] => self.edit.replace(*construct, whole),
                _ => _ = self.edit.change(*construct, View::Construct { ty, parts: &parts }),
            }
        }
        self.added.sort_by_key(|it| it.0);
        region.insert_all(self.added);
    }

    fn vector(&self, lane: Lane) -> Id {
        match lane {
            Lane::Of(vector, _) => vector,
            Lane::Packed(pack, _) => self.vectors[pack],
            Lane::Scalar(_) => unreachable!("a scalar has no vector"),
        }
    }

    fn add(&mut self, origin: Id, position: usize, view: View) -> Id {
        let id = self.edit.build(origin, view);
        self.added.push((position, id));
        id
    }

    fn operand(&mut self, operand: &'a Operand, origin: Id, count: u32, position: usize) -> Id {
        if let Some(earlier) = self.made.iter().rev().take(16).find(|it| it.0 == operand && it.1 <= position)
            && self.edit.vector_length(earlier.2) == Some(count)
        {
            return earlier.2;
        }
        let made = match operand {
            Operand::Whole(lane) => return self.vector(*lane),
            Operand::Splat(scalar) => self.splat(*scalar, count, origin, position),
            Operand::Shuffle(lanes) => {
                let first = self.vector(lanes[0]);
                let second = lanes.iter().map(|&it| self.vector(it)).find(|&it| it != first).unwrap_or(first);
                let offset =
                    |&lane: &Lane| if self.vector(lane) == first { 0 } else { length(self.edit, first) };
                let picks: Literals = lanes.iter().map(|it| offset(it) + it.index()).collect();
                let component = self.edit.member_type(self.edit.type_of(first), 0).expect("it is a vector");
                let ty = self.edit.vector_type(component, count);
                self.add(origin, position, View::Shuffle { ty, vectors: [first, second], picks: &picks })
            }
            Operand::Gather(scalars) => self.gather(scalars, origin, position),
        };
        self.made.push((operand, position, made));
        made
    }

    fn splat(&mut self, scalar: Id, count: u32, origin: Id, position: usize) -> Id {
        let Some((vector, index)) = component(self.edit, scalar) else {
            return self.gather(&[scalar; 4][..count as usize], origin, position);
        };
        let (ty, picks) = (self.edit.vector_type(self.edit.type_of(scalar), count), [index; 4]);
        self.add(
            origin,
            position,
            View::Shuffle { ty, vectors: [vector; 2], picks: &picks[..count as usize] },
        )
    }

    fn gather(&mut self, parts: &[Id], origin: Id, position: usize) -> Id {
        let ty = self.edit.vector_type(self.edit.type_of(parts[0]), parts.len() as u32);
        match parts.iter().all(|&it| self.edit.is_constant(it)) {
            true => self.edit.composite_constant(ty, parts),
            false => self.add(origin, position, View::Construct { ty, parts }),
        }
    }
}

/// The vector and the index that a scalar is extracted from, if that vector may get further users.
fn component(module: &Module, scalar: Id) -> Option<(Id, u32)> {
    let View::Extract { composite, path: &[index] } = module.view(scalar) else { return None };
    (module.vector_length(composite).is_some() && module.may_gain_uses(composite))
        .then_some((composite, index))
}

fn length(module: &Module, vector: Id) -> u32 {
    module.vector_length(vector).unwrap_or(1)
}
