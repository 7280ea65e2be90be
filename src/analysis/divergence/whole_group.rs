//! Finds the subgroup operations that count only where the subgroup is the whole workgroup.
//!
//! ```text
//! local_size = 64; if subgroup_size == 64 && all(x) { return }; barrier()
//! ```
//!
//! Vulkan does not promise that such a workgroup is one subgroup, so this is for lints alone.

use spirv::{BuiltIn, ExecutionMode, Op};

use crate::analysis::Uses;
use crate::ir::{Function, Id, IdMap, Kind, Module};

pub fn find(module: &Module, function: &Function) -> IdMap<bool> {
    let mut is_covered = IdMap::default();
    let Some(invocations) = largest_workgroup(module) else { return is_covered };
    let is_guard = |condition| least_subgroup_size(module, condition, 0) >= invocations;
    function.body().for_each_region(&mut |region| {
        for construct in
            region.constructs().filter(|it| it.kind == Kind::If && is_guard(it.condition(module)))
        {
            construct.regions[0].for_each_inst(&mut |id| is_covered[id] = true);
        }
    });
    let uses = Uses::new(module, function);
    function.body().for_each_inst(&mut |id| {
        let guarded = match (module[id].op(), module.args(id)) {
            (Op::LogicalAnd | Op::Select, &[guard, value, ..]) if is_guard(guard) => value,
            (Op::LogicalAnd, &[value, guard]) if is_guard(guard) => value,
            _ => return,
        };
        is_covered[guarded] |= uses.count(guarded) == 1;
    });
    is_covered
}

fn largest_workgroup(module: &Module) -> Option<u64> {
    let product = |sizes: &[u32]| sizes.iter().fold(1u64, |all, &it| all.saturating_mul(it.into()));
    let given: Vec<u32> =
        module.workgroup_sizes().map(|it| module.constant_index(it)).collect::<Option<_>>()?;
    let written = module.modes.iter().filter_map(|&mode| {
        module
            .literals(mode)
            .split_first()
            .filter(|it| *it.0 == ExecutionMode::LocalSize as u32)
            .map(|it| it.1)
    });
    given.chunks(3).chain(written).map(product).max()
}

/// How many lanes the subgroup has at least, where the condition holds.
fn least_subgroup_size(module: &Module, condition: Id, depth: usize) -> u64 {
    let is_size = |mut value: Id| {
        while module[value].op() == Op::CopyObject {
            value = module.arg(value, 0);
        }
        module.loaded_pointer(value).is_some_and(|it| module.built_in(it) == Some(BuiltIn::SubgroupSize))
    };
    let number = |value| module.constant_index(value).map_or(0, u64::from);
    match (module[condition].op(), module.args(condition)) {
        (Op::IEqual | Op::UGreaterThanEqual, &[size, bound]) if is_size(size) => number(bound),
        (Op::IEqual | Op::ULessThanEqual, &[bound, size]) if is_size(size) => number(bound),
        (Op::UGreaterThan, &[size, bound]) | (Op::ULessThan, &[bound, size]) if is_size(size) => {
            (number(bound) + 1).next_power_of_two()
        }
        (Op::LogicalAnd | Op::CopyObject, parts) if depth < 4 => {
            parts.iter().map(|&it| least_subgroup_size(module, it, depth + 1)).max().unwrap_or(0)
        }
        _ => 0,
    }
}
