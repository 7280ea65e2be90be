//! Which values differ between invocations, and where control flow splits them.
//!
//! Every rule has the form "this varies if that does", so one walk builds a graph of such edges and
//! one search spreads divergence from its sources. Whatever the search does not reach is uniform:
//! the optimistic fixed point, for loops and across calls. The edge by which a node was first
//! reached is the reason that a report gives. See Sampaio, de Souza, Collange and Pereira,
//! "Divergence Analysis", TOPLAS 2013.

mod builder;
mod graph;
mod sources;
#[cfg(test)]
mod tests;
mod whole_group;

use super::{CallGraph, Facts};
use crate::ir::{Id, Program};
use crate::options::Assumption;
use graph::Graph;
pub use graph::{Cause, Quantity};

bitflags::bitflags! {
    /// The sets of invocations within which something may differ. None of them implies another:
    /// a subgroup may hold parts of several primitives, and of several draws.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Varies: u8 {
        const SUBGROUP = 1;
        /// A workgroup or a draw.
        const GROUP = 1 << 1;
        /// The fragments of a primitive, or its vertices.
        const PRIMITIVE = 1 << 2;
        const QUAD = 1 << 3;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Only [`Varies::SUBGROUP`] is found, and no reasons.
    Optimizing,
    Reporting,
    /// As if lanes ran the code before a `break` in their own trip, as waterfall loops expect.
    /// No pass may rely on it.
    Linting,
}

pub struct Divergence {
    graph: Graph,
    /// The ids from this one on are newer than the analysis.
    unseen: Id,
}

impl Divergence {
    pub fn new(
        program: &Program,
        calls: &CallGraph,
        facts: &Facts,
        assumptions: &[Assumption],
        purpose: Purpose,
    ) -> Self {
        let graph = Graph::new(program.module.extent(), purpose != Purpose::Optimizing);
        let mut graph = builder::build(graph, program, calls, facts, assumptions, purpose);
        graph.solve();
        Self { graph, unseen: program.module.next_id() }
    }

    pub fn varies(&self, quantity: Quantity) -> Varies {
        if quantity.key().0 < self.unseen { self.graph.varies(quantity) } else { Varies::all() }
    }

    /// For a value or a construct's condition: whether all active lanes of a subgroup agree.
    pub fn is_uniform(&self, id: Id) -> bool {
        !self.varies(Quantity::Value(id)).contains(Varies::SUBGROUP)
    }

    /// The quantities through which `quantity` came to vary in `scope`, the source last.
    pub fn explain(&self, quantity: Quantity, scope: Varies) -> impl Iterator<Item = Cause> {
        self.graph.explain(quantity, scope)
    }
}
