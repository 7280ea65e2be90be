//! Checks each entry point against the functions that it reaches.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{ExecutionMode, Op};

use super::definition::Marks;
use super::index::Index;
use super::rule::{Faults, Rule};
use super::walk::Inst;

/// Many entry points may share a large call graph. Following it stops after this many steps for each
/// word of the module, which keeps the time linear.
const STEPS_PER_WORD: usize = 4;

struct EntryPoint<'a> {
    offset: u32,
    function: u32,
    interface: &'a [u32],
}

#[derive(Clone, Copy)]
enum Need {
    Variable {
        id: u32,
        offset: u32,
    },
    Callee(u32),
    /// A constant count, and the execution mode that limits it.
    MeshOutputs {
        mode: u32,
        count: u32,
        offset: u32,
    },
}

#[derive(Default)]
pub struct Usage<'a> {
    entry_points: Vec<EntryPoint<'a>>,
    /// By function and execution mode.
    mesh_limits: FxHashMap<(u32, u32), u32>,
    /// Each function's id and where its needs start.
    functions: Vec<(u32, usize)>,
    needs: Vec<Need>,
    /// The variables and callees that the current function needs.
    noted: FxHashSet<u32>,
}

const MESH_MODES: [u32; 2] =
    [ExecutionMode::OutputVertices as u32, ExecutionMode::OutputPrimitivesEXT as u32];

impl<'a> Usage<'a> {
    /// The instruction has this many ids: its function and, at its end, the interface.
    pub fn add_entry_point(&mut self, inst: &Inst<'a>, ids: usize) {
        let interface = &inst.operands[inst.operands.len() + 1 - ids..];
        self.entry_points.push(EntryPoint {
            offset: inst.raw.offset as u32,
            function: inst.operands[1],
            interface,
        });
    }

    pub fn add_mode(&mut self, function: u32, mode: u32, value: u32) {
        if MESH_MODES.contains(&mode) {
            let limit = self.mesh_limits.entry((function, mode)).or_default();
            *limit = value.max(*limit);
        }
    }

    pub fn enter_function(&mut self, id: u32) {
        // Clearing takes as long as the set ever was.
        self.noted = FxHashSet::with_capacity_and_hasher(28, Default::default());
        self.functions.push((id, self.needs.len()));
    }

    pub fn use_variable(&mut self, id: u32, offset: usize) {
        if self.noted.insert(id) {
            self.needs.push(Need::Variable { id, offset: offset as u32 });
        }
    }

    pub fn call(&mut self, callee: u32) {
        if self.noted.insert(callee) {
            self.needs.push(Need::Callee(callee));
        }
    }

    pub fn set_mesh_outputs(&mut self, counts: [Option<i128>; 2], offset: usize) {
        for (mode, count) in MESH_MODES.into_iter().zip(counts) {
            self.needs.extend(count.map(|count| Need::MeshOutputs {
                mode,
                count: count as u32,
                offset: offset as u32,
            }));
        }
    }

    pub fn check(&self, index: &Index, faults: &Faults) {
        let ends = self.functions.iter().skip(1).map(|&(_, start)| start).chain([self.needs.len()]);
        let needs: FxHashMap<u32, &[Need]> = self
            .functions
            .iter()
            .zip(ends)
            .map(|(&(id, start), end)| (id, &self.needs[start..end]))
            .collect();
        // For each variable and function, the last entry point that listed or reached it.
        let mut visitors = FxHashMap::with_capacity_and_hasher(28, Default::default());
        let (mut pending, mut steps) = (Vec::new(), 0);
        for entry in &self.entry_points {
            let inst = index.at(entry.offset);
            let function = index.get(entry.function);
            faults.require(function.op == Op::Function || function.is_missing(), Rule::Types, inst);
            for &id in entry.interface {
                let is_repeated =
                    visitors.insert(id, entry.offset) == Some(entry.offset) && index.header.at_least(1, 4);
                let variable = index.get(id);
                faults.require(
                    variable.is(Marks::LISTED) && !is_repeated || variable.is_missing(),
                    Rule::Listed,
                    inst,
                );
            }
            pending.push(entry.function);
            while let Some(function) = pending.pop().filter(|_| steps < index.words.len() * STEPS_PER_WORD) {
                for &need in needs.get(&function).copied().unwrap_or_default() {
                    steps += 1;
                    match need {
                        Need::Variable { id, offset } => faults.require(
                            visitors.get(&id) == Some(&entry.offset),
                            Rule::Listed,
                            index.at(offset),
                        ),
                        Need::Callee(id) => pending
                            .extend((visitors.insert(id, entry.offset) != Some(entry.offset)).then_some(id)),
                        Need::MeshOutputs { mode, count, offset } => {
                            let limit = self.mesh_limits.get(&(entry.function, mode));
                            faults.require(
                                limit.is_none_or(|&limit| count <= limit),
                                Rule::MeshCount,
                                index.at(offset),
                            );
                        }
                    }
                }
            }
        }
    }
}
