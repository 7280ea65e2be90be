//! The rules about selects that work on any opcode, or on each component.

use super::{Outcome, Rewriter};
use crate::ir::{Literals, Number, Traits, View};

impl Rewriter<'_> {
    /// A select by a constant vector is a shuffle.
    pub(super) fn select_components(&mut self) -> Outcome {
        let View::Select { condition, yes, no } = self.edit.view(self.id) else { return None };
        let truths = self.edit.components(condition)?;
        let count = self.edit.vector_length(condition)?;
        let picks: Literals =
            (0..).zip(truths).map(|(at, truth)| if truth == 1 { at } else { count + at }).collect();
        self.turn_into(View::Shuffle { ty: self.ty, vectors: [yes, no], picks: &picks })
    }

    /// `f(c ? 1 : 2, 3)` becomes `c ? f(1, 3) : f(2, 3)`, with both sides folded.
    pub(super) fn fold_into_select(&mut self) -> Outcome {
        let ir = &*self.edit;
        let mut variables = ir.args(self.id).iter().filter(|&&operand| !ir.is_constant(operand));
        let (&select, None) = (variables.next()?, variables.next()) else { return None };
        let View::Select { condition, yes, no } = ir.view(select) else { return None };
        let is_componentwise = ir.opcode(self.id).row().effects.has(Traits::COMPONENTWISE);
        if !is_componentwise || ir.numeric_of(select)?.1 != ir.numeric(self.ty)?.1 {
            return None;
        }
        // Drivers know a converted truth in its integer form, and make worse code of a choice between floats.
        if ir.numeric_of(select)?.0.is_integer() && ir.numeric(self.ty)?.0.number == Number::Float {
            return None;
        }
        let with = |arm| self.evaluate(|operand| if operand == select { arm } else { operand });
        let [yes, no] =
            [with(yes)?, with(no)?].map(|arm| self.edit.numeric_constant(self.ty, &arm.components));
        self.regroup(View::Select { condition, yes, no })
    }
}
