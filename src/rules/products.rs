//! The rules about dot and matrix products. Each regroups sums, and so needs a flag.

use super::{Outcome, Rewriter};
use crate::ir::{Id, Ids, Opcode, View};

impl Rewriter<'_> {
    /// `(A * B) * v` becomes `A * (B * v)`, and `v * (A * B)` becomes `(v * A) * B`.
    ///
    /// It may feed a position, so it must not ask how often the product is used, or anything else but the expression.
    pub(super) fn regroup_matrices(&mut self) -> Outcome {
        let View::Apply { opcode, operands: &[left, right], .. } = self.edit.view(self.id) else {
            return None;
        };
        let is_on_the_left = opcode == Opcode::MatrixTimesVector;
        let (product, vector) = if is_on_the_left { (left, right) } else { (right, left) };
        let &[a, b] = self.edit.operands_of(product, Opcode::MatrixTimesMatrix)? else { return None };
        let must_stay = |id| self.edit.is_precise(id) || self.edit.is_looped_invariant(id);
        if self.facts.controls_floats || must_stay(self.id) || must_stay(product) {
            return None;
        }
        // A has a column for each row of B, so the vector between the two has the type of B's columns.
        let ty = self.edit.member_type(self.edit.type_of(b), 0)?;
        let inner = self.helper(View::Apply {
            opcode,
            ty,
            operands: &if is_on_the_left { [b, vector] } else { [vector, a] },
        });
        self.regroup(View::Apply {
            opcode,
            ty: self.ty,
            operands: &if is_on_the_left { [a, inner] } else { [inner, b] },
        })
    }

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
