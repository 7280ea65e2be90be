//! What passes need to know. Nothing here changes the meaning of a module.

mod alias;
mod calls;
mod facts;
mod invariance;
mod private;

pub use alias::root_of;
pub use calls::CallGraph;
pub use facts::{Facts, can_be_rebuilt, has_only_hints};
pub use invariance::mark_invariant;
pub use private::PrivateUses;
