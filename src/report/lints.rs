//! The lints. Each judges by the scope that its rule is about, so a branch on a uniform buffer raises none.

use std::collections::BTreeMap;

use spirv::{Decoration, ExecutionModel, Op, Scope, StorageClass};

use super::{Lint, LintKind, Subject};
use crate::analysis::{Quantity, Varies, root_of};
use crate::ir::known::Mode;
use crate::ir::{Flags, Id, IdMap, Lanes, Number, Shape};

pub fn find(subject: &Subject) -> Vec<Lint> {
    let module = subject.module;
    let mut lints = BTreeMap::new();
    let is_marked = marked_chains(subject);
    let barriers: Vec<Id> =
        module.ids().filter(|&id| module[id].op() == Op::ControlBarrier && module.origin(id) == id).collect();
    let per_quad = module.has_mode(Mode::QuadDerivatives) || !module.has_stage(ExecutionModel::Fragment);
    let mut check = |id: Id| {
        let (kind, quantity, scope, problem) = match module[id].op() {
            Op::ControlBarrier => {
                let is_subgroup = module.constant_index(module.arg(id, 0)) == Some(Scope::Subgroup as u32);
                let scope = match is_subgroup {
                    true => Varies::SUBGROUP | Varies::GROUP,
                    false if module.has_stage(ExecutionModel::TessellationControl) => Varies::PRIMITIVE,
                    false => Varies::GROUP,
                };
                (
                    LintKind::DivergentBarrier,
                    Quantity::Reach(id),
                    scope,
                    "may be skipped by some invocations, which is undefined",
                )
            }
            _ if module[id].effects().lanes == Lanes::Derivative && module[id].glsl().is_none() => {
                let scope = if per_quad { Varies::QUAD } else { Varies::PRIMITIVE };
                (
                    LintKind::DivergentDerivative,
                    Quantity::Reach(id),
                    scope,
                    "is in divergent control flow, so its result is undefined",
                )
            }
            _ if module.descriptor_index(id).is_some() && !is_marked[id] => (
                LintKind::MissingNonUniform,
                Quantity::Operand(id),
                Varies::SUBGROUP | Varies::GROUP,
                "picks a descriptor by a divergent index without NonUniform",
            ),
            _ => return,
        };
        if !subject.divergence.varies(quantity).contains(scope) {
            return;
        }
        let (mut message, mut blamed) =
            (format!("{} {problem}", module.describe(id)), scope.iter().last().unwrap_or(scope));
        if kind == LintKind::DivergentBarrier {
            message = format!("{} {problem}", name_barrier(subject, &barriers, id, blamed));
        } else if kind == LintKind::MissingNonUniform && !subject.in_one_draw.varies(quantity).contains(scope)
        {
            message += ", if a subgroup mixes draws; --assume single-draw says that none does";
            blamed = Varies::SUBGROUP;
        }
        let (position, why) = (module.position(id), subject.explain(quantity, blamed));
        lints.entry(module.origin(id)).or_insert(Lint { kind, is_warning: true, message, position, why });
    };
    subject.bodies().for_each(|function| function.body().for_each_inst(&mut check));
    lints.into_values().chain(flat_outputs(subject)).collect()
}

/// A barrier has no id, and several may share a line, so they are counted. "barrier 2 of 3, after the branch on %31,"
fn name_barrier(subject: &Subject, all: &[Id], barrier: Id, scope: Varies) -> String {
    let module = subject.module;
    let line = module.position(barrier).map_or(String::new(), |it| format!(" at line {}", it.line));
    let name = match all.binary_search(&module.origin(barrier)) {
        Ok(position) if all.len() > 1 => format!("barrier {} of {}{line}", position + 1, all.len()),
        _ => format!("the barrier{line}"),
    };
    let branch =
        subject.divergence.explain(Quantity::Reach(barrier), scope).find_map(|cause| match cause.quantity {
            Quantity::Value(id) if matches!(module[id].op(), Op::BranchConditional | Op::Switch) => Some(id),
            _ => None,
        });
    branch.map_or(name.clone(), |branch| format!("{name}, after {},", module.describe(branch)))
}

/// The access chains with NonUniform on their index, on themselves, or on what is made from them.
fn marked_chains(subject: &Subject) -> IdMap<bool> {
    let module = subject.module;
    let (mut is_marked, mut order) = (IdMap::<bool>::default(), Vec::new());
    subject.bodies().for_each(|function| function.body().for_each_inst(&mut |id| order.push(id)));
    for &id in &order {
        let inherited = if module[id].op() == Op::CopyObject {
            Some(module.arg(id, 0))
        } else {
            module.descriptor_index(id)
        };
        is_marked[id] = module[id].is(Flags::NON_UNIFORM)
            || inherited.is_some_and(|it| is_marked[it] || module[it].is(Flags::NON_UNIFORM));
    }
    for &id in order.iter().rev() {
        if is_marked[id] && (module.pointer(id).is_some() || module.shape_of(id) == Shape::Handle) {
            module
                .args(id)
                .iter()
                .filter(|&&arg| !module.is_plain(arg))
                .for_each(|&arg| is_marked[arg] = true);
        }
    }
    is_marked
}

fn flat_outputs(subject: &Subject) -> Vec<Lint> {
    let module = subject.module;
    let feeds_rasterizer =
        module.has_stage(ExecutionModel::Vertex) || module.has_stage(ExecutionModel::TessellationEvaluation);
    if subject.scope != Varies::PRIMITIVE || !feeds_rasterizer {
        return Vec::new();
    }
    let mut written = BTreeMap::new();
    for function in subject.bodies() {
        function.body().for_each_inst(&mut |id| {
            if module[id].op() == Op::Store {
                written.entry(root_of(module, module.arg(id, 0))).or_insert(id);
            }
        });
    }
    written.retain(|&variable, _| {
        module[variable].is_variable()
            && module.storage_class(variable) == Some(StorageClass::Output)
            && module.is_decorated(variable, Decoration::Location)
            && !module.is_decorated(variable, Decoration::Flat)
            && module
                .numeric(module.without_arrays(module.pointee(variable)))
                .is_none_or(|(scalar, _)| scalar.number == Number::Float)
            && !subject.divergence.varies(Quantity::Contents(variable)).contains(Varies::PRIMITIVE)
    });
    let lint = |(variable, store)| {
        let message = format!(
            "the output {} is the same for all vertices of a primitive, and could be flat",
            subject.name_variable(variable)
        );
        Lint {
            kind: LintKind::CouldBeFlat,
            is_warning: false,
            message,
            position: module.position(store),
            why: Vec::new(),
        }
    };
    written.into_iter().map(lint).collect()
}
