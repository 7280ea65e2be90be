//! The rule that forms dot and matrix products. It regroups sums, and so needs `--fast-math`.

use super::{Outcome, Rewriter};
use crate::ir::{Id, Ids, Opcode, View};

impl Rewriter<'_> {
    /// `a.x * b.x + a.y * b.y` becomes `dot(a, b)`, and `a * v.x + b * v.y` becomes `matrix(a, b) * v`.
    pub(super) fn form_product(&mut self) -> Outcome {
        let (mut terms, mut rest) = (Ids::new(), self.id);
        while let Some(&[left, right]) = self.loose_operands(rest, Opcode::FAdd).filter(|_| terms.len() < 3) {
            terms.insert(0, right);
            rest = left;
        }
        terms.insert(0, rest);
        if let Some(products) = self.whole_vector(&terms) {
            let &[a, b] = self.loose_operands(products, Opcode::FMul)? else { return None };
            return self.regroup(View::Apply { opcode: Opcode::Dot, ty: self.ty, operands: &[a, b] });
        }
        let is_scalar = self.edit.vector_length(self.id).is_none();
        let factors = |&term: &Id| match *self
            .loose_operands(term, if is_scalar { Opcode::FMul } else { Opcode::VectorTimesScalar })?
        {
            [a, b] => Some((a, b)),
            _ => None,
        };
        let (lefts, rights): (Ids, Ids) = terms.iter().map(factors).collect::<Option<_>>()?;
        let vector = self.whole_vector(&rights)?;
        if is_scalar {
            let operands = [self.whole_vector(&lefts)?, vector];
            return self.regroup(View::Apply { opcode: Opcode::Dot, ty: self.ty, operands: &operands });
        }
        let ty = self.edit.matrix_type(self.ty, lefts.len() as u32);
        let matrix = self.helper(View::Construct { ty, parts: &lefts });
        self.regroup(View::Apply {
            opcode: Opcode::MatrixTimesVector,
            ty: self.ty,
            operands: &[matrix, vector],
        })
    }

    fn loose_operands(&self, id: Id, opcode: Opcode) -> Option<&[Id]> {
        self.edit.operands_of(id, opcode).filter(|_| !self.edit.is_precise(id) && !self.edit.is_invariant(id))
    }

    /// The vector whose components, all of them and in order, these are.
    fn whole_vector(&self, scalars: &[Id]) -> Option<Id> {
        let (vector, path) = self.common_source(scalars)?;
        (path.is_empty() && self.edit.vector_length(vector) == Some(scalars.len() as u32)).then_some(vector)
    }
}
