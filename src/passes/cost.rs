//! Rough costs on a GPU, which works on one component at a time.

use spirv::Op;

use crate::ir::{Flags, GlslOp, Id, Module};

/// In simple operations on one component.
#[rustfmt::skip]
pub fn work(module: &Module, id: Id) -> usize {
    use GlslOp::*;
    use Op::*;
    let inst = &module[id];
    let components = |value| module.numeric_of(value).map_or(16, |(_, count)| count);
    let factor = match (inst.op, inst.glsl) {
        _ if inst.is(Flags::DEBUG) => 0,
        (CompositeExtract | CompositeConstruct | CompositeInsert | VectorShuffle | AccessChain | InBoundsAccessChain
        | Bitcast | FNegate, _) | (_, Some(FAbs)) => 0,
        (Load, _) => return 1,
        (Dot, _) => return components(module.arg(id, 0)),
        (_, Some(FMin | FMax | NMin | NMax | FClamp | NClamp | Floor | Fract | UMin | UMax | SMin | SMax | Fma)) => 1,
        (FDiv | UDiv | SDiv | UMod | SMod | SRem | FMod | FRem | MatrixTimesVector | VectorTimesMatrix | ExtInst, _) => 4,
        _ => 1,
    };
    factor * components(id)
}

/// How many registers a value holds while it is alive.
pub fn registers(module: &Module, value: Id) -> usize {
    match module.numeric_of(value) {
        _ if module[value].is(Flags::GLOBAL) || !module.is_plain(value) => 0,
        Some((_, count)) => count,
        None => 16,
    }
}
