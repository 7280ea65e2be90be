//! What the passes know about the enumerants of the grammar.
//!
//! Like the opcode table, each table here is an allow-list. Whatever it does not name gets the
//! answer under which no pass acts, so a newer grammar cannot make a pass wrong.

mod built_ins;
mod decorations;
mod modes;
mod operands;
mod storage;

pub use built_ins::Steadiness;
pub use decorations::Role;
pub use modes::Mode;
pub use operands::{
    PLAIN_ACCESS, PLAIN_IMAGE_OPERANDS, allows_rearranging, combines_own_value, may_refuse_constants,
    refuses_operand, takes_any_constant,
};
pub use storage::Storage;
