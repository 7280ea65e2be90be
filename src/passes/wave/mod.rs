//! The passes that must know which lanes run together.

pub mod atomics;
pub mod demote;
pub mod discards;
pub mod subgroup;
