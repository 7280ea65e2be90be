//! Constant folding and peephole rules. Each looks at one instruction and at what defines its operands.
//!
//! A rule must pay even if everything that it looks through stays alive, unless it asks for `once`.
//! `table` has the rules that a pattern can say. The others are about paths, components and folding.

mod aggregate;
mod index;
mod matcher;
mod products;
mod select;
mod table;
mod term;
#[cfg(test)]
mod tests;
mod transpose;
mod vector;

use std::cell::Cell;

use smallvec::SmallVec;

use crate::analysis::{Facts, Uses};
use crate::ir::{Constant, Editor, Id, Ids, Opcode, Type, View};
use crate::options::{Pass, PassSet};

pub enum Rewrite {
    /// The instruction computes this value.
    Value(Id),
    /// The instruction has been changed in place.
    InPlace,
}

type Outcome = Option<Rewrite>;

/// What the rules may do and know.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub facts: &'a Facts,
    pub uses: &'a Uses,
    /// Set when a rule has failed only because they are not known.
    pub misses_uses: &'a Cell<bool>,
    pub passes: &'a PassSet,
    pub has_fast_math: bool,
}

struct Rewriter<'a> {
    edit: &'a mut Editor,
    facts: &'a Facts,
    uses: &'a Uses,
    misses_uses: &'a Cell<bool>,
    id: Id,
    ty: Type,
    helpers: &'a mut Ids,
}

/// Applies at most one rule, and says which pass it belongs to. `helpers` receives new instructions that
/// must be placed before `id`.
#[inline]
pub fn apply(edit: &mut Editor, setting: &Setting, id: Id, helpers: &mut Ids) -> Option<(Pass, Rewrite)> {
    let (Setting { facts, uses, misses_uses, passes, has_fast_math }, ty) = (*setting, edit.type_of(id));
    let mut rewriter = Rewriter { edit, facts, uses, misses_uses, id, ty, helpers };
    let attempt = |pass: Pass, rule: &dyn Fn(&mut Rewriter) -> Outcome, rewriter: &mut Rewriter| {
        Some((pass, passes.contains(pass).then(|| rule(rewriter))??))
    };
    let ir = &*rewriter.edit;
    let (opcode, operands) = match ir.view(id) {
        View::Chain { .. } => {
            return attempt(Pass::SimplifyComposite, &|it| it.access_chain(), &mut rewriter);
        }
        _ if !ir.is_plain_type(ty) => return None,
        View::Apply { opcode, operands, .. } => (opcode, operands),
        View::Select { .. } => (Opcode::Select, ir.args(id)),
        _ => return attempt(Pass::SimplifyComposite, &|it| it.composite(), &mut rewriter),
    };
    let signature = index::signature(ir, operands, has_fast_math);
    if operands.iter().all(|&it| ir.is_constant(it))
        && let folded @ Some(_) = attempt(Pass::Fold, &|it| it.fold(), &mut rewriter)
    {
        return folded;
    }
    for entry in index::candidates(opcode, signature) {
        if let applied @ Some(_) = attempt(entry.rule.group.pass(), &|it| it.try_rule(entry), &mut rewriter) {
            return applied;
        }
    }
    if has_fast_math && opcode == Opcode::FAdd {
        attempt(Pass::SimplifyFloat, &|it| it.form_product(), &mut rewriter)
    } else if opcode == Opcode::Select {
        attempt(Pass::SimplifyLogic, &|it| it.select_components(), &mut rewriter)
    } else if signature & index::bit(Opcode::Select) != 0 {
        attempt(Pass::SimplifyLogic, &|it| it.fold_into_select(), &mut rewriter)
    } else {
        None
    }
}

impl Rewriter<'_> {
    fn fold(&mut self) -> Outcome {
        let result = self.evaluate(|operand| operand)?;
        Some(Rewrite::Value(self.edit.numeric_constant(self.ty, &result.components)))
    }

    /// What the instruction computes if each operand is the constant that `choose` gives for it.
    fn evaluate(&self, choose: impl Fn(Id) -> Id) -> Option<Constant> {
        let ir = &*self.edit;
        let operands: SmallVec<[Constant; 3]> =
            ir.args(self.id).iter().map(|&it| Constant::of(ir, choose(it))).collect::<Option<_>>()?;
        ir.opcode(self.id).evaluate(ir.numeric(self.ty)?, &operands, self.facts.precision(ir, self.id))
    }

    /// Changes the instruction into one that computes the same from other operands.
    #[inline(always)]
    fn turn_into(&mut self, view: View) -> Outcome {
        self.edit.change(self.id, view).then_some(Rewrite::InPlace)
    }

    /// The same for arithmetic whose new operands may need more precision than the old.
    fn regroup(&mut self, view: View) -> Outcome {
        self.turn_into(view).inspect(|_| self.edit.use_full_precision(self.id))
    }

    fn helper(&mut self, view: View) -> Id {
        let id = self.edit.build(self.id, view);
        self.helpers.push(id);
        id
    }
}
