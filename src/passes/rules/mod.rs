//! Peephole rules. Each looks at one instruction and at what defines its operands.
//!
//! There are no use counts, so a rule must pay even if everything it looks through stays alive:
//! it turns one instruction into a known value, or into one instruction with simpler operands.

mod aggregate;
mod float;
mod integer;
mod logic;
mod vector;

use spirv::Op;

use super::Context;
use crate::binary::MAX_INDICES;
use crate::ir::{Flags, Id, Ids, Inst, Module, Number};
use crate::options::Pass;

pub enum Rewrite {
    /// The instruction computes this value.
    Value(Id),
    /// The instruction has been changed in place.
    InPlace,
}

type Outcome = Option<Rewrite>;

struct Rules<'a> {
    module: &'a mut Module,
    context: &'a Context<'a>,
    id: Id,
    ty: Id,
    helpers: &'a mut Ids,
}

/// Applies at most one rule. `helpers` receives new instructions that must be placed before `id`.
#[inline]
pub fn apply(module: &mut Module, context: &Context, id: Id, helpers: &mut Ids) -> Outcome {
    use Op::*;
    let Inst { op, ty, .. } = module[id];
    let is_chain = module[id].is_access_chain();
    if module[id].is(Flags::PINNED) || !is_chain && !module.is_plain(id) {
        return None;
    }
    let mut rules = Rules { module, context, id, ty, helpers };
    match op {
        AccessChain | InBoundsAccessChain | CompositeExtract | CompositeInsert | CompositeConstruct
        | VectorShuffle | VectorExtractDynamic | VectorInsertDynamic | CopyLogical => {
            rules.try_group(Pass::SimplifyComposite, Rules::composite)
        }
        Select => rules.try_group(Pass::SimplifyLogic, Rules::logic),
        _ => match rules.module.numeric(ty).map(|(scalar, _)| scalar.number) {
            _ if op == Bitcast => rules.try_group(Pass::SimplifyInteger, Rules::integer),
            Some(Number::Signed | Number::Unsigned) => rules.try_group(Pass::SimplifyInteger, Rules::integer),
            Some(Number::Bool) => rules.try_group(Pass::SimplifyLogic, Rules::logic),
            Some(Number::Float) | None => rules.try_group(Pass::SimplifyFloat, Rules::float),
        }
        .or_else(|| rules.try_group(Pass::SimplifyLogic, Rules::fold_into_select)),
    }
}

impl Rules<'_> {
    #[inline(always)]
    fn try_group(&mut self, pass: Pass, group: fn(&mut Self) -> Outcome) -> Outcome {
        if self.context.runs(pass) { group(self).inspect(|_| self.context.count(pass)) } else { None }
    }

    /// The operands of `value`, if it is an `op` whose meaning no decoration changes.
    #[inline(always)]
    fn operands_of<const N: usize>(&self, value: Id, op: Op) -> Option<[Id; N]> {
        let inst = &self.module[value];
        if inst.op == op && !inst.is(Flags::PINNED) { self.module.args(value).try_into().ok() } else { None }
    }

    /// Changes the instruction into one that computes the same from other operands.
    fn turn_into(&mut self, op: Op, args: &[Id], literals: &[u32]) -> Outcome {
        let is_unchanged = self.module[self.id].op == op && self.module.has_operands(self.id, args, literals);
        let is_too_long = op != Op::CompositeConstruct && literals.len().max(args.len() - 1) > MAX_INDICES;
        // A fast-math mode is about this opcode and these operands, and dropping it would bring in the default.
        if is_unchanged || is_too_long || self.module[self.id].is(Flags::FAST_MATH_MODE) {
            return None;
        }
        let inst = &mut self.module[self.id];
        if inst.op != op {
            inst.flags -= Flags::NO_CONTRACTION;
        }
        (inst.op, inst.glsl, inst.interleave) = (op, None, 0);
        // The new operands may not fit the range that these promise.
        inst.flags -= Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
        self.module.set_operands(self.id, args, literals);
        Some(Rewrite::InPlace)
    }

    /// The same for arithmetic whose new operands may need more precision than the old.
    fn regroup(&mut self, op: Op, args: &[Id]) -> Outcome {
        let rewrite = self.turn_into(op, args, &[])?;
        self.module[self.id].flags -= Flags::RELAXED_PRECISION;
        Some(rewrite)
    }

    /// Integer instructions take operands of either signedness, so `value` may need a cast.
    fn same_as(&mut self, value: Id) -> Outcome {
        if self.module[value].ty == self.ty {
            Some(Rewrite::Value(value))
        } else {
            self.regroup(Op::Bitcast, &[value])
        }
    }

    fn constant(&mut self, bits: u64) -> Outcome {
        self.module.numeric(self.ty)?;
        Some(Rewrite::Value(self.module.splat(self.ty, bits)))
    }

    fn helper(&mut self, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Id {
        let inst = Inst::new(op, ty).at(self.module[self.id].location);
        let id = self.module.add(inst.flagged(self.module[self.id].flags & Flags::INVARIANT), args, literals);
        self.helpers.push(id);
        id
    }

    /// The scalar that every component of a constructed vector is.
    #[inline]
    fn splat_source(&self, vector: Id) -> Option<Id> {
        let parts = self.module.args(vector);
        let is_splat = self.module[vector].op == Op::CompositeConstruct
            && !self.module[vector].is(Flags::PINNED)
            && self.module.vector_length(vector) == Some(parts.len() as u32)
            && parts.iter().all(|&part| part == parts[0]);
        is_splat.then(|| parts[0])
    }

    /// The two operands of a commutative instruction, a constant one last.
    fn constant_last(&self, [a, b]: [Id; 2]) -> [Id; 2] {
        if self.module.is_constant(a) { [b, a] } else { [a, b] }
    }
}
