//! Who calls whom.

use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};

use super::root_of;
use crate::ir::{Flags, Id, Ids, Module, Program};

/// Functions are named by their position in the program.
pub struct CallGraph {
    positions: FxHashMap<Id, usize>,
    /// The functions that can run, each after those it calls.
    pub callees_first: Vec<usize>,
    pub functions: Vec<Calls>,
}

#[derive(Clone, Default)]
pub struct Calls {
    /// How many calls to it there are in functions that can run.
    pub sites: usize,
    /// It is used other than by calls, so it must stay and keep its signature.
    pub is_root: bool,
    /// It runs only as an entry point.
    pub is_only_entered: bool,
    pub is_live: bool,
    /// In some call, two arguments may point into the same Function variable, or into a volatile one.
    pub may_share_arguments: bool,
    pub callees: Vec<usize>,
}

impl CallGraph {
    /// Fails with a function that calls itself, directly or not.
    pub fn new(program: &Program, keep_all: bool) -> Result<Self, Id> {
        let module = &program.module;
        let mut graph = Self {
            positions: program
                .functions
                .iter()
                .enumerate()
                .map(|(position, function)| (function.id, position))
                .collect(),
            callees_first: Vec::new(),
            functions: vec![Calls::default(); program.functions.len()],
        };
        let entries: Vec<usize> =
            module.entry_points.iter().map(|&entry| graph.position(module.arg(entry, 0))).collect();
        let mentions = module
            .globals
            .iter()
            .filter(|&&id| module[id].may_name_function() && !module[id].is(Flags::DEBUG))
            .flat_map(|&id| module.args(id));
        let mut others: Vec<usize> =
            mentions.filter(|&&id| module[id].op == Op::Function).map(|&id| graph.position(id)).collect();
        let mut is_finished = vec![false; program.functions.len()];
        for &entry in &entries {
            graph.functions[entry].is_only_entered = true;
            graph.visit(program, entry, &mut is_finished, &mut others)?;
        }
        if keep_all {
            others.extend((0..program.functions.len()).filter(|&it| !graph.functions[it].is_only_entered));
        }
        while let Some(other) = others.pop() {
            graph.functions[other].is_only_entered = false;
            graph.visit(program, other, &mut is_finished, &mut others)?;
        }
        graph.functions.iter_mut().for_each(|calls| calls.is_only_entered &= calls.sites == 0);
        Ok(graph)
    }

    pub fn position(&self, function: Id) -> usize {
        self.positions[&function]
    }

    /// Call chains can be long, so the walk keeps its own stack.
    fn visit(
        &mut self,
        program: &Program,
        root: usize,
        is_finished: &mut [bool],
        others: &mut Vec<usize>,
    ) -> Result<(), Id> {
        self.functions[root].is_root = true;
        let mut stack = vec![(root, 0)];
        while let Some((function, next)) = stack.pop() {
            if is_finished[function] {
                continue;
            }
            if !std::mem::replace(&mut self.functions[function].is_live, true) {
                self.find_callees(program, function, others);
            } else if next == 0 {
                return Err(program.functions[function].id);
            }
            if let Some(&callee) = self.functions[function].callees.get(next) {
                self.functions[callee].sites += 1;
                stack.extend([(function, next + 1), (callee, 0)]);
            } else {
                is_finished[function] = true;
                self.callees_first.push(function);
            }
        }
        Ok(())
    }

    fn find_callees(&mut self, program: &Program, function: usize, others: &mut Vec<usize>) {
        let module = &program.module;
        let mut users = Vec::new();
        program.functions[function].body.for_each_inst(&mut |id| {
            if module[id].may_name_function() {
                users.push(id);
            }
        });
        for id in users {
            let mut args = module.args(id);
            if module[id].op == Op::FunctionCall {
                let callee = self.position(args[0]);
                args = &args[1..];
                self.functions[callee].may_share_arguments |= may_share(module, args);
                self.functions[function].callees.push(callee);
            }
            others.extend(
                args.iter().filter(|&&arg| module[arg].op == Op::Function).map(|&arg| self.position(arg)),
            );
        }
    }
}

fn may_share(module: &Module, arguments: &[Id]) -> bool {
    let pointers = arguments.iter().filter(|&&it| module.storage_class(it) == Some(StorageClass::Function));
    let roots: Ids = pointers.map(|&pointer| root_of(module, pointer)).collect();
    let may_overlap =
        |a: Id, b: Id| a == b || [a, b].iter().all(|&it| module[it].op == Op::FunctionParameter);
    roots.iter().enumerate().any(|(position, &root)| {
        !matches!(module[root].op, Op::Variable | Op::FunctionParameter)
            || module[root].is(Flags::PINNED)
            || roots[..position].iter().any(|&earlier| may_overlap(earlier, root))
    })
}
