//! The structured SSA IR.
//!
//! Every type, constant, variable, function, value, label and jump is an [`Inst`] in one arena, the
//! [`Module`], and is named by its [`Id`]. A [`Function`] arranges some of them in a tree of
//! [`Region`]s. A pass reads instructions through a [`View`], and changes them through the [`Editor`].
//! `docs/architecture.md` gives the reasons.

mod annotations;
mod constants;
mod debug;
mod declarations;
mod describe;
mod dominance;
mod edit;
mod effects;
mod id;
mod inst;
pub mod known;
mod module;
mod opcodes;
mod print;
mod region;
mod types;
mod typing;
mod unlegalized;
mod validate;
mod view;

pub use annotations::AnnotationList;
pub use constants::Components;
pub use debug::{DebugOp, Location, Place};
pub use declarations::Declaration;
pub use dominance::{Dominance, Point};
pub use edit::{Cloner, Editor};
pub use effects::{Effects, Lanes, Memory, Traits};
pub use id::{Extent, Id, IdLists, IdMap, Ids, Label, Literals, Type};
pub use inst::{Flags, GlslOp, Inst, Span};
pub use module::{Demands, Function, Module, Program};
pub use opcodes::{Collective, Constant, Cost, Marks, Opcode, Pooling, Precision};
pub use print::{print, print_function};
pub use region::{Construct, Kind, Node, Nodes, Region, Selector};
pub use types::{Number, Scalar, Shape};
pub use typing::{check_operand, check_types};
pub use unlegalized::Anchor;
pub use validate::{Violation, validate, validate_program};
pub use view::View;
