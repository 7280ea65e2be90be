//! What linking needs to know of one module's inputs or outputs, and how it moves them. `link` decides what goes where.

mod rewire;
mod survey;

pub use rewire::{Place, rewire};
pub use survey::{Hold, Interface, Leaf, Manner, Slot, Varying};
