//! The graph of "this varies if that does", and its solution.

use std::collections::VecDeque;

use super::Varies;
use crate::ir::{Extent, Id, IdMap};

/// Something that may vary between invocations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// An instruction's result, a branch's condition, or the trip in which a loop is left.
    Value(Id),
    /// The operand that matters: what a subgroup operation combines, an index into descriptors, or an atomic's address.
    Operand(Id),
    /// What a local variable holds, or what a function returns.
    Contents(Id),
    /// Whether an invocation gets to a function, or to an instruction that involves other lanes.
    Reach(Id),
    /// Whether an invocation ends inside a function, or leaves a construct for somewhere beyond.
    Escape(Id),
}

impl Quantity {
    pub(super) fn key(self) -> (Id, usize) {
        match self {
            Self::Value(id) => (id, 0),
            Self::Operand(id) => (id, 1),
            Self::Contents(id) => (id, 2),
            Self::Reach(id) => (id, 3),
            Self::Escape(id) => (id, 4),
        }
    }
}

pub struct Cause {
    pub quantity: Quantity,
    /// Why it varies, if it is a source.
    pub source: Option<&'static str>,
}

/// The default never varies.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Vertex(u32);

#[derive(Default)]
struct State {
    quantity: Option<Quantity>,
    source: Option<&'static str>,
    varies: Varies,
    /// For each scope, the vertex that first made this one vary there.
    parents: [Vertex; 4],
    /// The scopes in which that was through a broadcast.
    by_broadcast: Varies,
    /// One more than the position of the newest outgoing edge.
    edges: u32,
}

struct Edge {
    to: Vertex,
    /// One lane's value goes to its whole subgroup.
    is_broadcast: bool,
    next: u32,
}

pub struct Graph {
    explains: bool,
    states: Vec<State>,
    edges: Vec<Edge>,
    vertices: IdMap<[Vertex; 5]>,
}

fn scope_index(scope: Varies) -> usize {
    scope.bits().trailing_zeros() as usize
}

impl Graph {
    /// A graph without explanations follows only [`Varies::SUBGROUP`], and is far smaller.
    pub fn new(extent: Extent, explains: bool) -> Self {
        let mut states = Vec::with_capacity(extent.0 / 2);
        states.push(State::default());
        Self { explains, states, edges: Vec::with_capacity(extent.0 / 2), vertices: IdMap::new(extent) }
    }

    pub fn fresh(&mut self) -> Vertex {
        self.states.push(State::default());
        Vertex(self.states.len() as u32 - 1)
    }

    #[inline(always)]
    pub fn vertex(&mut self, quantity: Quantity) -> Vertex {
        let (id, kind) = quantity.key();
        let vertex = &mut self.vertices[id][kind];
        if *vertex == Vertex::default() {
            *vertex = Vertex(self.states.len() as u32);
            self.states.push(State { quantity: Some(quantity), ..State::default() });
        }
        *vertex
    }

    fn state(&mut self, vertex: Vertex) -> &mut State {
        &mut self.states[vertex.0 as usize]
    }

    /// Whether no further edge to the vertex could matter.
    pub fn is_settled(&self, vertex: Vertex) -> bool {
        !self.explains && self.states[vertex.0 as usize].varies.contains(Varies::SUBGROUP)
    }

    pub fn link(&mut self, from: Vertex, to: Vertex) {
        self.add_edge(from, to, false);
    }

    pub fn link_broadcast(&mut self, from: Vertex, to: Vertex) {
        self.add_edge(from, to, true);
    }

    #[inline(always)]
    fn add_edge(&mut self, from: Vertex, to: Vertex, is_broadcast: bool) {
        if from == Vertex::default() || !self.explains && is_broadcast {
            return;
        }
        if self.is_settled(from) {
            self.state(to).varies |= Varies::SUBGROUP;
        } else {
            self.edges.push(Edge { to, is_broadcast, next: self.states[from.0 as usize].edges });
            self.state(from).edges = self.edges.len() as u32;
        }
    }

    /// A vertex that varies if either does.
    pub fn either(&mut self, a: Vertex, b: Vertex) -> Vertex {
        if a == b || b == Vertex::default() {
            return a;
        }
        if a == Vertex::default() {
            return b;
        }
        let both = self.fresh();
        self.link(a, both);
        self.link(b, both);
        both
    }

    pub fn seed(&mut self, vertex: Vertex, varies: Varies, why: &'static str) {
        let varies = if self.explains { varies } else { varies & Varies::SUBGROUP };
        if !self.state(vertex).varies.contains(varies) {
            self.state(vertex).varies |= varies;
            self.state(vertex).source = Some(why);
        }
    }

    /// Breadth first, so that each explanation is a short one.
    pub fn solve(&mut self) {
        let sources =
            (0..).zip(&self.states).filter(|(_, state)| !state.varies.is_empty() && state.edges != 0);
        let mut pending: VecDeque<Vertex> = sources.map(|(position, _)| Vertex(position)).collect();
        while let Some(from) = pending.pop_front() {
            let (varies, mut link) = (self.state(from).varies, self.state(from).edges);
            while let Some(position) = link.checked_sub(1) {
                let Edge { to, is_broadcast, next } = self.edges[position as usize];
                let passed = match is_broadcast {
                    true if varies.contains(Varies::GROUP) => Varies::GROUP | Varies::PRIMITIVE,
                    true => Varies::empty(),
                    false => varies,
                };
                let state = self.state(to);
                let added = passed - state.varies;
                added.iter().for_each(|scope| state.parents[scope_index(scope)] = from);
                state.varies |= added;
                state.by_broadcast |= if is_broadcast { added } else { Varies::empty() };
                pending.extend((!added.is_empty()).then_some(to));
                link = next;
            }
        }
    }

    fn find(&self, quantity: Quantity) -> &State {
        let (id, kind) = quantity.key();
        &self.states[self.vertices[id][kind].0 as usize]
    }

    pub fn varies(&self, quantity: Quantity) -> Varies {
        self.find(quantity).varies
    }

    pub fn explain(&self, quantity: Quantity, scope: Varies) -> impl Iterator<Item = Cause> {
        let parent = |state: &State, scope| {
            Some(state.parents[scope_index(scope)]).filter(|&it| it != Vertex::default())
        };
        let chain = std::iter::successors(Some((self.find(quantity), scope)), move |&(state, scope)| {
            // Beyond a broadcast, it is the group that varies.
            let next_scope = if state.by_broadcast.contains(scope) { Varies::GROUP } else { scope };
            Some((&self.states[parent(state, scope)?.0 as usize], next_scope))
        });
        chain.filter_map(move |(state, scope)| {
            Some(Cause {
                quantity: state.quantity?,
                source: state.source.filter(|_| parent(state, scope).is_none()),
            })
        })
    }
}
