//! The structured SSA IR.
//!
//! Every type, constant, variable, function, value, label and jump is an [`Inst`] in one arena, the
//! [`Module`], and is named by its [`Id`]. A [`Function`] arranges some of them in a tree of
//! [`Region`]s. `docs/architecture.md` gives the reasons.

mod annotations;
mod clone;
mod constants;
mod debug;
mod describe;
mod dominance;
mod effects;
mod id;
mod inst;
pub mod known;
mod module;
mod print;
mod region;
mod types;
mod typing;
mod verify;

pub use annotations::AnnotationList;
pub use clone::Cloner;
pub use constants::Components;
pub use debug::{DebugOp, Location, Place};
pub use dominance::{Dominance, Point};
pub use effects::{Effects, Lanes, Memory, Traits};
pub use id::{Extent, Id, IdLists, IdMap, Ids, Literals};
pub use inst::{Flags, GlslOp, Inst, Span};
pub use module::{Demands, Function, Module, Program};
pub use print::print;
pub use region::{Construct, Kind, Node, Region, Selector};
pub use types::{Number, Scalar, Shape};
pub use typing::{check_operand, check_types};
pub use verify::{Violation, verify};
