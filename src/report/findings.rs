//! Lists the branches, loops and values of the input, and explains the divergent ones.

use std::collections::BTreeMap;

use spirv::Op;

use super::{Analysis, Cause, Finding, Subject};
use crate::analysis::{Quantity, Varies, root_of};
use crate::ir::{Flags, Id, IdMap, Kind, Program};

/// An explanation keeps this many of its nearest steps, and the source.
const MAX_STEPS: usize = 5;

pub fn find_variables(program: &Program) -> IdMap<Id> {
    let (module, mut variables) = (&program.module, IdMap::<Id>::default());
    // glslang passes arguments through variables of this name.
    let is_named = |variable| module.name(variable).is_some_and(|name| name != "param");
    for function in &program.functions {
        function.body().for_each_inst(&mut |id| {
            if let (Op::Store, &[pointer, value, ..]) = (module[id].op(), module.args(id))
                && !variables[value].is_some()
                && is_named(root_of(module, pointer))
            {
                variables[value] = root_of(module, pointer);
            }
        });
    }
    variables
}

pub fn collect(subject: &Subject) -> Analysis {
    let module = subject.module;
    let mut lists: [BTreeMap<Id, Finding>; 3] = Default::default();
    let mut add = |list: usize, id: Id, known_as: Id| {
        let (origin, is_divergent) =
            (module.origin(id), subject.divergence.varies(Quantity::Value(id)).intersects(subject.scope));
        let Some(number) = module.input_number(known_as) else { return };
        if lists[list].get(&origin).is_none_or(|earlier| is_divergent && !earlier.is_divergent) {
            let why =
                if is_divergent { subject.explain(Quantity::Value(id), subject.scope) } else { Vec::new() };
            let name = module.name(subject.variables[origin]).or_else(|| module.name(id));
            lists[list].insert(
                origin,
                Finding { id: number, name, position: module.position(id), is_divergent, why },
            );
        }
    };
    for function in subject.bodies() {
        function.body().for_each_region(&mut |region| {
            for construct in region.constructs() {
                match construct.kind {
                    // A call's result has lost its id by now, and a merge has one too.
                    Kind::If | Kind::Switch => {
                        let candidates = [construct.condition(module), construct.merge.0];
                        candidates
                            .into_iter()
                            .find(|&it| module.input_number(it).is_some())
                            .inspect(|&it| add(0, construct.head, it));
                    }
                    Kind::Loop => add(1, construct.head, construct.body().label.0),
                    Kind::Block => {}
                }
                construct
                    .labels()
                    .flat_map(|label| module.args(label))
                    .for_each(|&param| add(2, param, param));
            }
        });
        function.body().for_each_inst(&mut |id| {
            if module.is_plain(id) && !module[id].is(Flags::DEBUG) {
                add(2, id, id);
            }
        });
    }
    let [branches, loops, values] = lists.map(|list| list.into_values().collect());
    Analysis { branches, loops, values, lints: Vec::new() }
}

impl Subject<'_> {
    pub(super) fn explain(&self, start: Quantity, scope: Varies) -> Vec<Cause> {
        let module = self.module;
        let mut causes = Vec::new();
        for cause in self.divergence.explain(start, scope) {
            if cause.source.is_none() && (causes.len() == MAX_STEPS || cause.quantity == start) {
                continue;
            }
            let (id, description) = match (cause.quantity, cause.source) {
                (Quantity::Value(id), Some(why)) => (id, format!("{}: {why}", self.name_source(id))),
                (Quantity::Contents(id), Some(why)) => (id, format!("{}: {why}", self.name_variable(id))),
                (Quantity::Value(id), _) => {
                    match (module[id].op(), self.variables[module.origin(id)].get()) {
                        (Op::BranchConditional | Op::Switch, _) => (id, format!("the {}", module.noun(id))),
                        (Op::LoopMerge, _) => (id, "the loop, which lanes leave in different trips".into()),
                        (_, Some(variable)) => (id, self.name_variable(variable)),
                        _ => continue,
                    }
                }
                (Quantity::Contents(id), _) if module[id].op() != Op::Function => {
                    (id, self.name_variable(id))
                }
                _ => continue,
            };
            let cause = Cause { description, position: module.position(id) };
            if causes.last() != Some(&cause) {
                causes.push(cause);
            }
        }
        causes
    }

    pub(super) fn name_variable(&self, variable: Id) -> String {
        let module = self.module;
        let name = module.name(variable).or_else(|| Some(format!("{:?}", module.built_in(variable)?)));
        let name = name.or_else(|| module.name(module.without_arrays(module.pointee(variable))));
        name.map_or_else(
            || format!("%{}", module.input_number(variable).unwrap_or(0)),
            |name| format!("`{name}`"),
        )
    }

    fn name_source(&self, id: Id) -> String {
        match self.module[id].op() {
            Op::Load => self.name_variable(root_of(self.module, self.module.arg(id, 0))),
            _ => format!("the {}", self.module.noun(id)),
        }
    }
}
