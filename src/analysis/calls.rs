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
    /// In some call, two arguments may point into the same Function variable, or into a pinned one.
    pub may_share_arguments: bool,
    pub callees: Vec<usize>,
}

/// A function that calls itself, directly or not.
pub struct Recursion {
    pub function: Id,
    /// Whether an entry point calls it. Only that is invalid.
    pub is_entered: bool,
}

/// A function that is named other than by a call, and whether that may run it.
type Mention = (usize, bool);

impl CallGraph {
    pub fn new(program: &Program, keep_all: bool) -> Result<Self, Recursion> {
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
        let mut others = Vec::new();
        for &id in module.globals.iter().filter(|&&id| module[id].may_name_function()) {
            graph.find_mentions(module, id, module.args(id), &mut others);
        }
        let mut is_finished = vec![false; program.functions.len()];
        for &entry in &entries {
            graph.functions[entry].is_only_entered = true;
            let visited = graph.visit(program, entry, &mut is_finished, &mut others);
            visited.map_err(|function| Recursion { function, is_entered: true })?;
        }
        if keep_all {
            others.extend((0..program.functions.len()).map(|it| (it, false)));
        }
        while let Some((other, may_run)) = others.pop() {
            graph.functions[other].is_only_entered &= !may_run;
            let visited = graph.visit(program, other, &mut is_finished, &mut others);
            visited.map_err(|function| Recursion { function, is_entered: false })?;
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
        others: &mut Vec<Mention>,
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

    fn find_callees(&mut self, program: &Program, function: usize, others: &mut Vec<Mention>) {
        let module = &program.module;
        let mut users = Vec::new();
        program.functions[function].body().for_each_inst(&mut |id| {
            if module[id].may_name_function() {
                users.push(id);
            }
        });
        for id in users {
            let mut args = module.args(id);
            if module[id].op() == Op::FunctionCall {
                let callee = self.position(args[0]);
                args = &args[1..];
                self.functions[callee].may_share_arguments |= may_share(module, args);
                self.functions[function].callees.push(callee);
            }
            self.find_mentions(module, id, args, others);
        }
    }

    fn find_mentions(&self, module: &Module, user: Id, args: &[Id], others: &mut Vec<Mention>) {
        let functions =
            args.iter().filter(|&&arg| module[arg].op() == Op::Function && !module[user].is(Flags::DEBUG));
        others.extend(functions.map(|&it| (self.position(it), !module[user].is(Flags::NON_SEMANTIC))));
    }
}

fn may_share(module: &Module, arguments: &[Id]) -> bool {
    let pointers = arguments.iter().filter(|&&it| module.storage_class(it) == Some(StorageClass::Function));
    let roots: Ids = pointers.map(|&pointer| root_of(module, pointer)).collect();
    let may_overlap =
        |a: Id, b: Id| a == b || [a, b].iter().all(|&it| module[it].op() == Op::FunctionParameter);
    roots.iter().enumerate().any(|(position, &root)| {
        !matches!(module[root].op(), Op::Variable | Op::FunctionParameter)
            || module[root].is(Flags::PINNED)
            || roots[..position].iter().any(|&earlier| may_overlap(earlier, root))
    })
}
