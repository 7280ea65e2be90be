//! All that the passes know about each opcode, in one table.
//!
//! The table is an allow-list. An opcode that it does not name is [`Opcode::Unknown`], which reads and
//! writes everything and depends on every lane.

mod bits;
mod meaning;
mod reals;
mod row;
mod table;
mod vectors;

use spirv::Op;

pub use meaning::{Constant, Precision};
pub use row::{Collective, Cost, Marks, Pooling, Row};
pub use table::Opcode;

impl Opcode {
    #[inline(always)]
    pub fn from_core(op: Op) -> Self {
        /// The common opcodes by number, which is faster than a search.
        static COMMON: [Opcode; 512] = {
            let (mut common, mut position) = ([Opcode::Unknown; 512], 0);
            while position < Opcode::CORE.len() {
                let (op, opcode) = Opcode::CORE[position];
                if (op as usize) < common.len() {
                    common[op as usize] = opcode;
                }
                position += 1;
            }
            common
        };
        COMMON.get(op as usize).copied().unwrap_or_else(|| Self::search(op))
    }

    #[inline(always)]
    pub fn row(self) -> &'static Row {
        &table::ROWS[self as usize]
    }

    /// Whether its row has any of `marks`.
    #[inline(always)]
    pub fn is(self, marks: Marks) -> bool {
        self.row().marks.intersects(marks)
    }
}
