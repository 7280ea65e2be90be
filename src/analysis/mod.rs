//! What passes need to know. Nothing here changes the meaning of a module.
//!
//! Each analysis gives its worst answer for an id that it has not seen.

mod alias;
mod cached;
mod calls;
mod components;
mod divergence;
mod facts;
mod invariance;
mod private;
mod references;
#[cfg(test)]
mod tests;
mod trip;
mod twins;
mod uses;

pub use alias::root_of;
pub use cached::Cached;
pub use calls::{CallGraph, Calls};
pub use components::{component_origin, component_source};
pub use divergence::{Divergence, Purpose, Quantity, Varies};
pub use facts::{Facts, can_be_rebuilt, is_in_bounds};
pub use invariance::mark_invariant;
pub use private::PrivateUses;
pub use references::referenced_declarations;
pub use trip::Trip;
pub use twins::Twins;
pub use uses::Uses;
