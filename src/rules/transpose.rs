//! Finds the transpose that a matrix made of single components spells.
//!
//! ```text
//! matrix((a.x, b.x), (a.y, b.y))     =>     transpose(matrix(a, b))
//! ```

use smallvec::SmallVec;

use super::{Outcome, Rewriter};
use crate::ir::{Id, Ids, Literals, Opcode, Shape, View};

impl Rewriter<'_> {
    pub(super) fn transpose(&mut self, columns: &[Id]) -> Outcome {
        let Shape::Matrix { column, count } = self.edit.shape(self.ty) else { return None };
        let (component, height) = (self.edit.member_type(column, 0)?, self.edit.member_count(column)?);
        columns.iter().all(|&it| self.shows_members(it) && !self.edit.is_global(it)).then_some(())?;
        let mut sources = SmallVec::<[(Id, Literals); 4]>::new();
        for row in 0..height {
            let origins: SmallVec<[_; 4]> = columns.iter().map(|&it| self.trace(it, row)).collect();
            let vector =
                origins[0].vector.get().filter(|&first| origins.iter().all(|it| it.vector == first))?;
            sources.push((vector, origins.iter().map(|it| it.index).collect()));
        }
        // With rows from one vector, the columns are shuffles already.
        sources.array_windows().all(|[a, b]| a.0 != b.0).then_some(())?;
        let row = self.edit.vector_type(component, count);
        let shuffle = |(vector, picks): &(Id, Literals)| {
            self.helper(View::Shuffle { ty: row, vectors: [*vector; 2], picks })
        };
        let rows: Ids = sources.iter().map(shuffle).collect();
        let ty = self.edit.matrix_type(row, height);
        let matrix = self.helper(View::Construct { ty, parts: &rows });
        self.turn_into(View::Apply { opcode: Opcode::Transpose, ty: self.ty, operands: &[matrix] })
    }
}
