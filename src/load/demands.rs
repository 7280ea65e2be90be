//! Sums up the stages and execution modes of all entry points, which may be many.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::ExecutionMode;

use crate::ir::known::{Mode, allows_rearranging};
use crate::ir::{Demands, Flags, Id, Module, Type};

const ALL_WIDTHS: u32 = 16 + 32 + 64;

pub fn collect(module: &Module, functions: &[Id]) -> Demands {
    let mut demands = Demands::default();
    for &entry in &module.entry_points {
        add(&mut demands.stages, module.literals(entry)[0]);
    }
    let (mut reconverging, mut lax_widths) = (FxHashSet::default(), FxHashMap::<Id, u32>::default());
    for &id in &module.modes {
        let (number, function) = (module.literals(id)[0], module.arg(id, 0));
        add(&mut demands.modes, Mode::of(number));
        if number == ExecutionMode::MaximallyReconvergesKHR as u32 {
            reconverging.insert(function);
        } else if let (true, &[_, ty, flags]) =
            (number == ExecutionMode::FPFastMathDefault as u32, module.args(id))
        {
            let is_lax = module.scalar_bits(flags).is_some_and(|bits| allows_rearranging(bits as u32));
            let width = module.numeric(Type(ty)).filter(|_| is_lax).map_or(0, |(scalar, _)| scalar.width);
            *lax_widths.entry(function).or_default() |= width;
        }
    }
    demands.reconverges_maximally =
        module.entry_points.iter().all(|&entry| reconverging.contains(&module.arg(entry, 0)));
    // Once an entry point has any default, the types that it does not list have no permissions.
    demands.precise_widths = lax_widths.values().fold(0, |precise, lax| precise | ALL_WIDTHS & !lax);
    // Some decorations of functions are modes in all but name.
    if functions.iter().copied().any(|id| module[id].is(Flags::UNMODELLED)) {
        add(&mut demands.modes, Mode::Unmodelled);
    }
    demands
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
