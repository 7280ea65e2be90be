//! Builds the graph: edges for data, for joins, for leaving loops, for local memory and for calls.
//!
//! ```text
//! loop (i = 0) {
//!     if data[lane] == i { break }      // c
//!     if uniform { x = 1 } else { x = 2 }
//!     repeat(i + 1)
//! }
//! use(i)
//! ```
//!
//! - *Data.* `lane` is a source, so `lane -> data[lane] -> c`.
//! - *Joins.* A parameter varies if lanes can reach its label by different ways. For `x` that is only
//!   `uniform -> x`: the lanes that took the break are gone, and those left agree.
//! - *Loops.* Inside the loop all lanes are in the same trip, so `i` has edges only from `0` and `i + 1`,
//!   and is uniform. The break makes the trip in which a lane leaves vary: `c -> loop`.
//! - *Uses after a loop* see each lane's last value. So `use(i)` gets its edges from both `i` and `loop`.
//!
//! The walk keeps a [`Frame`] for each construct around it. A jump takes the conditions of the frames that
//! it leaves to the parameters of its label, and adds them to the frame that it stays in, since the lanes
//! that are still there have now been parted from those that jumped.

use smallvec::SmallVec;
use spirv::{ExecutionModel, Op, StorageClass};

use super::graph::{Graph, Quantity, Vertex};
use super::sources::{self, Sources, Transfer};
use super::{Purpose, Varies, whole_group};
use crate::analysis::{CallGraph, Facts, root_of};
use crate::ir::{
    Construct, Effects, Flags, Function, Id, IdMap, Kind, Label, Lanes, Module, Node, Program, Region,
    Selector, Traits,
};
use crate::options::Assumption;

type Stages = SmallVec<[ExecutionModel; 2]>;

pub fn build(
    mut graph: Graph,
    program: &Program,
    calls: &CallGraph,
    facts: &Facts,
    assumptions: &[Assumption],
    purpose: Purpose,
) -> Graph {
    let module = &program.module;
    let rejoins_maximally = purpose == Purpose::Linting || module.demands.reconverges_maximally;
    let mut stages = vec![Stages::new(); program.functions.len()];
    for &entry in &module.entry_points {
        stages[calls.position(module.arg(entry, 0))]
            .extend(ExecutionModel::from_u32(module.literals(entry)[0]));
    }
    for &position in calls.callees_first.iter().rev() {
        let (function, mut own) = (&program.functions[position], std::mem::take(&mut stages[position]));
        // Called in a way that cannot be followed.
        if calls.functions[position].is_root && !function.params.is_empty() || own.is_empty() {
            own.push(ExecutionModel::Vertex);
            for quantity in
                function.params.iter().flat_map(|&param| [Quantity::Value(param), Quantity::Contents(param)])
            {
                let vertex = graph.vertex(quantity);
                graph.seed(vertex, Varies::all(), "its callers are unknown");
            }
        }
        own.sort_unstable();
        own.dedup();
        calls.functions[position].callees.iter().for_each(|&callee| stages[callee].extend_from_slice(&own));
        let mut builder = Builder {
            program,
            module,
            calls,
            function,
            may_repack: own
                .iter()
                .any(|&stage| sources::is_ray_stage(stage) && stage != ExecutionModel::AnyHitKHR)
                && has_shader_calls(program),
            sources: own.iter().map(|&stage| Sources { module, facts, assumptions, stage }).collect(),
            rejoins_maximally,
            spans_group: if purpose == Purpose::Linting {
                whole_group::find(module, function)
            } else {
                IdMap::default()
            },
            control: graph.vertex(Quantity::Reach(function.id)),
            graph: &mut graph,
            frames: Vec::new(),
            levels: IdMap::default(),
            homes: IdMap::new(module.extent_for(function)),
            stretch: 0,
            loose: Vertex::default(),
        };
        builder.region(function.body());
    }
    graph
}

fn has_shader_calls(program: &Program) -> bool {
    let mut found = false;
    let is_call = |id: Id| {
        let inst = &program.module[id];
        inst.effects() == Effects::WORST && inst.op() != Op::FunctionCall
    };
    program
        .functions
        .iter()
        .for_each(|function| function.body().for_each_inst(&mut |id| found |= is_call(id)));
    found
}

/// A construct around the current place.
struct Frame {
    head: Id,
    kind: Kind,
    merge: Label,
    /// Lanes that entered together may not all be here: the condition, and the exits taken so far.
    split: Vertex,
    /// The same without the exits to the merge and beyond, whose lanes take no further part.
    held_apart: Vertex,
    /// The innermost loop at or around this construct.
    innermost_loop: Id,
    /// How many of the regions around the current place end by leaving this construct.
    leavers: u32,
    /// Whether the case being walked falls through to the next.
    falls_through: bool,
}

/// Where a value is defined, or for a loop's head where the loop is.
#[derive(Clone, Copy, Default)]
struct Home {
    innermost_loop: Id,
    stretch: u32,
}

struct Builder<'a> {
    program: &'a Program,
    module: &'a Module,
    calls: &'a CallGraph,
    function: &'a Function,
    sources: SmallVec<[Sources<'a>; 2]>,
    /// Tracing a ray may deal the lanes out into new subgroups.
    may_repack: bool,
    rejoins_maximally: bool,
    /// See [`whole_group`].
    spans_group: IdMap<bool>,
    graph: &'a mut Graph,
    /// Whether an invocation that started gets here.
    control: Vertex,
    frames: Vec<Frame>,
    /// The position in `frames` for each head and label.
    levels: IdMap<u32>,
    homes: IdMap<Home>,
    /// Counts the runs of straight-line code.
    stretch: u32,
    /// Whether the lanes that get here may run in several groups, which must rejoin later. So it is in
    /// a case that lanes with different selectors reach: each group gets its own subgroup results.
    loose: Vertex,
}

impl Builder<'_> {
    fn vertex(&mut self, quantity: Quantity) -> Vertex {
        self.graph.vertex(quantity)
    }

    fn link(&mut self, from: Vertex, to: Quantity) {
        let to = self.vertex(to);
        self.graph.link(from, to);
    }

    fn seed(&mut self, quantity: Quantity, varies: Varies, why: &'static str) {
        let vertex = self.vertex(quantity);
        self.graph.seed(vertex, varies, why);
    }

    fn define(&mut self, id: Id) {
        self.homes[id] = Home {
            innermost_loop: self.frames.last().map_or(Id::NONE, |it| it.innermost_loop),
            stretch: self.stretch,
        };
    }

    /// A value as it is seen here. Lanes that left its loop in different trips hold different ones,
    /// and unless reconvergence is maximal they may already meet in the code that leads out.
    fn operand(&mut self, value: Id) -> Vertex {
        if self.module[value].is(Flags::GLOBAL) {
            return Vertex::default();
        }
        let mut seen = self.vertex(Quantity::Value(value));
        let Home { mut innermost_loop, stretch } = self.homes[value];
        let is_fresh = stretch == self.stretch && self.module[value].op() != Op::Phi;
        while let Some(head) = innermost_loop.get() {
            let level = self.levels[head] as usize;
            let is_open = self.frames.get(level).is_some_and(|frame| frame.head == head);
            if is_open && (self.frames[level].leavers == 0 || is_fresh || self.rejoins_maximally) {
                break;
            }
            let exit = self.vertex(Quantity::Value(head));
            seen = self.graph.either(seen, exit);
            innermost_loop = self.homes[head].innermost_loop;
        }
        seen
    }

    fn feed(&mut self, value: Id, to: Quantity) {
        let from = self.operand(value);
        self.link(from, to);
    }

    fn region(&mut self, region: &Region) {
        // A region that ends by leaving a loop may run after the lanes of several trips have met.
        let first_left = self.module.target(region.end).map_or(0, |label| {
            let level = self.levels[label] as usize;
            level + usize::from(label != self.frames[level].merge)
        });
        self.frames[first_left..].iter_mut().for_each(|frame| frame.leavers += 1);
        self.stretch += 1;
        self.module.args(region.label).iter().for_each(|&param| self.define(param));
        for node in &region.nodes {
            match node {
                Node::Debug(_) => {}
                Node::Inst(id) => self.inst(*id),
                Node::Construct(construct) => self.construct(construct),
            }
        }
        self.end(region.end);
        self.frames[first_left..].iter_mut().for_each(|frame| frame.leavers -= 1);
    }

    fn construct(&mut self, construct: &Construct) {
        let (head, is_loop) = (construct.head, construct.kind == Kind::Loop);
        self.module.args(head).iter().for_each(|&condition| self.feed(condition, Quantity::Value(head)));
        for entry in construct.regions.iter().filter_map(|region| region.entry.get()) {
            self.pass_values(entry);
        }
        self.define(head);
        construct
            .labels()
            .map(Id::from)
            .chain([head])
            .for_each(|label| self.levels[label] = self.frames.len() as u32);
        let (split, escape, before) =
            (self.vertex(Quantity::Value(head)), self.vertex(Quantity::Escape(head)), self.control);
        let innermost_loop = if is_loop { head } else { self.homes[head].innermost_loop };
        let held_apart = if is_loop { Vertex::default() } else { split };
        self.frames.push(Frame {
            head,
            kind: construct.kind,
            merge: construct.merge,
            split,
            held_apart,
            innermost_loop,
            leavers: 0,
            falls_through: false,
        });
        let mut inside = self.graph.either(before, split);
        for (position, region) in construct.regions.iter().enumerate() {
            if is_loop {
                // Lanes that went to `continue` rejoin here, and any earlier trip may have lost some for good.
                inside = self.graph.either(inside, escape);
                let level = self.frames.len() - 1;
                (self.frames[level].split, self.frames[level].held_apart) = (split, held_apart);
            }
            if is_loop && position == 0 && self.may_repack {
                self.module
                    .args(region.label)
                    .iter()
                    .for_each(|&param| self.seed(Quantity::Value(param), Varies::SUBGROUP, REPACK));
            }
            self.control = inside;
            let outer_loose = self.loose;
            if construct.kind == Kind::Switch {
                let frame = self.frames.last_mut().expect("the switch has a frame");
                if std::mem::take(&mut frame.falls_through)
                    || !matches!(region.selectors[..], [Selector::Value(_)])
                {
                    self.loose = self.graph.either(outer_loose, frame.split);
                }
            }
            self.region(region);
            self.loose = outer_loose;
        }
        self.frames.pop();
        self.control = self.graph.either(before, escape);
        self.stretch += 1;
        self.module.args(construct.merge).iter().for_each(|&param| self.define(param));
    }

    fn pass_values(&mut self, jump: Id) {
        for (param, value) in self.module.bindings(jump) {
            self.feed(value, Quantity::Value(param));
        }
    }

    /// Records that lanes leave every frame from `level` on, and returns whether only some of them do.
    fn leave(&mut self, level: usize, mut taken: Vertex, is_final: bool) -> Vertex {
        for position in (level..self.frames.len()).rev() {
            let Frame { head, kind, split, held_apart, .. } = self.frames[position];
            if kind == Kind::Loop && !is_final {
                let exit = self.graph.either(taken, held_apart);
                self.link(exit, Quantity::Value(head));
            }
            taken = self.graph.either(taken, split);
            self.link(taken, Quantity::Escape(head));
        }
        taken
    }

    fn end(&mut self, end: Id) {
        let (module, function) = (self.module, self.function.id);
        let Some(label) = module.target(end) else {
            match module[end].op() {
                Op::Unreachable => {}
                Op::Return | Op::ReturnValue => {
                    let taken = self.leave(0, Vertex::default(), true);
                    self.link(taken, Quantity::Contents(function));
                    module.args(end).iter().for_each(|&value| self.feed(value, Quantity::Contents(function)));
                }
                _ => self.halt(Vertex::default()),
            }
            return;
        };
        self.pass_values(end);
        let level = self.levels[label] as usize;
        self.frames[level].falls_through |= label != self.frames[level].merge;
        let inner = self.leave(level + 1, Vertex::default(), false);
        let Frame { head, kind, merge, split, held_apart, .. } = self.frames[level];
        let taken = self.graph.either(inner, held_apart);
        // All lanes take the back edge together, so it makes no parameter vary.
        let is_back_edge = kind == Kind::Loop
            && label != merge
            && self.module.args(label).first().is_some_and(|&it| self.homes[it].stretch != 0);
        if !is_back_edge {
            module.args(label).iter().for_each(|&param| self.link(taken, Quantity::Value(param)));
        }
        match kind {
            Kind::Loop if label == merge => self.link(taken, Quantity::Value(head)),
            // The other arm's lanes are counted in the condition.
            Kind::If if inner == Vertex::default() => {}
            _ => {
                self.frames[level].split = self.graph.either(split, taken);
                self.frames[level].held_apart = if label == merge { held_apart } else { taken };
            }
        }
    }

    /// Lanes end here if `taken` says so.
    fn halt(&mut self, taken: Vertex) {
        let taken = self.leave(0, taken, true);
        self.link(taken, Quantity::Escape(self.function.id));
    }

    /// The contents of the Function, Private or Output variable that a pointer leads into.
    fn contents(&mut self, pointer: Id) -> Option<Quantity> {
        let root = root_of(self.module, pointer);
        matches!(
            self.module.storage_class(root)?,
            StorageClass::Function | StorageClass::Private | StorageClass::Output
        )
        .then(|| {
            let is_followed =
                self.module[root].op() == Op::Variable || self.module[root].op() == Op::FunctionParameter;
            if !is_followed {
                self.seed(Quantity::Contents(root), Varies::all(), "the pointer's origin is unknown");
            }
            Quantity::Contents(root)
        })
    }

    fn inst(&mut self, id: Id) {
        let (module, op, value) = (self.module, self.module[id].op(), Quantity::Value(id));
        let args = module.args(id);
        if module[id].effects().lanes != Lanes::None {
            self.link(self.control, Quantity::Reach(id));
        }
        match op {
            Op::FunctionCall => return self.call(id),
            Op::Store => {
                if let Some(contents) = self.contents(args[0]) {
                    self.link(self.control, contents);
                    args[..2].iter().for_each(|&arg| self.feed(arg, contents));
                }
                return self.let_escape(&args[1..]);
            }
            Op::Load => {
                if let Some(contents) = self.contents(args[0]) {
                    let contents = self.vertex(contents);
                    self.link(contents, value);
                }
            }
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => {}
            _ => self.let_escape(args),
        }
        if let Some(index) = module.descriptor_index(id) {
            self.feed(index, Quantity::Operand(id));
        }
        if module.opcode(id).row().pooling.is_some() {
            self.feed(args[0], Quantity::Operand(id));
        }
        if module[id].ty.is_some() {
            (0..self.sources.len()).for_each(|stage| self.transfer(id, self.sources[stage].transfer(id)));
            self.define(id);
        }
    }

    fn let_escape(&mut self, values: &[Id]) {
        for &value in values {
            if self.module.is_pointer(value)
                && let Some(contents) = self.contents(value)
            {
                self.seed(contents, Varies::all(), "its address is used in a way that is not modelled");
            }
        }
    }

    fn transfer(&mut self, id: Id, transfer: Transfer) {
        let (module, value) = (self.module, Quantity::Value(id));
        let args = module.args(id);
        let subjects = module.collective(id).map_or(args, |(_, subjects)| subjects);
        if module[id].effects().lanes > Lanes::Derivative {
            subjects.first().inspect(|&&operand| self.feed(operand, Quantity::Operand(id)));
            self.link(self.loose, value);
            if self.may_repack {
                self.seed(value, Varies::SUBGROUP, REPACK);
            }
        }
        match transfer {
            Transfer::Broadcast | Transfer::Shared if self.spans_group[id] && subjects.len() < 2 => {}
            Transfer::Operands(varies, why) => {
                let to = self.vertex(value);
                self.graph.seed(to, varies, why);
                for &arg in args {
                    if self.graph.is_settled(to) {
                        break;
                    }
                    let from = self.operand(arg);
                    self.graph.link(from, to);
                }
            }
            Transfer::Broadcast => {
                let (from, to) = (self.vertex(Quantity::Operand(id)), self.vertex(value));
                self.graph.link_broadcast(from, to);
                subjects.get(1).inspect(|&&lane| self.feed(lane, value));
            }
            Transfer::Shared => self.seed(value, Transfer::SHARED.0, Transfer::SHARED.1),
        }
    }

    fn call(&mut self, call: Id) {
        let args = self.module.args(call);
        let callee = &self.program.functions[self.calls.position(args[0])];
        self.link(self.control, Quantity::Reach(callee.id));
        for (&param, &argument) in callee.params.iter().zip(&args[1..]) {
            self.feed(argument, Quantity::Value(param));
            if let Some(contents) = self.contents(argument) {
                let [outer, inner] =
                    [contents, Quantity::Contents(param)].map(|quantity| self.vertex(quantity));
                self.graph.link(outer, inner);
                self.graph.link(inner, outer);
            }
        }
        let result = self.vertex(Quantity::Contents(callee.id));
        self.link(result, Quantity::Value(call));
        self.link(self.loose, Quantity::Value(call));
        if (self.module[call].flags | self.module[callee.id].flags).contains(Flags::UNMODELLED) {
            self.seed(Quantity::Value(call), Varies::all(), "its result is not modelled");
            self.let_escape(&args[1..]);
        }
        self.define(call);
        if self.sources[0].facts.summary(callee.id).has(Traits::CHANGES_LANES) {
            let ends = self.vertex(Quantity::Escape(callee.id));
            self.halt(ends);
            self.control = self.graph.either(self.control, ends);
        }
    }
}

const REPACK: &str = "tracing a ray may regroup the lanes";
