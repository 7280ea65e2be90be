//! Varies specialization constants. wgpu passes none to the driver, so their defaults are patched.

use std::collections::BTreeMap;

use spirv::{Decoration, Op};

use super::usage::Usage;
use crate::verify::cells::{Number, Scalar};
use crate::verify::module::{Entry, Module};

/// The bits to give each specialization id.
pub type Specialization = BTreeMap<u32, u32>;

/// New values for the constants that size no array and no workgroup.
pub fn vary(module: &Module, entry: &Entry, usage: &Usage, rng: &mut fastrand::Rng) -> Specialization {
    let (mut values, mut fixed) = (Specialization::new(), module.fixed_constants(entry, false));
    for inst in &module.globals {
        let Some(number) = module.decoration(inst.id, None, Decoration::SpecId) else { continue };
        let value = match (module.scalar(inst.ty), &inst.operands[..]) {
            (None, _) => Some(rng.u32(0..2)),
            (Some(Scalar { number: Number::Float, bits: 32 }), &[default]) => {
                Some((f32::from_bits(default) * (0.5 + rng.f32())).to_bits())
            }
            // A count may bound an index, so it never grows, nor becomes a zero to divide by.
            (Some(Scalar { bits: 32, .. }), &[default]) => {
                Some(match (default, usage.hint(inst.id).flag_bits) {
                    (0, 0) => rng.u32(0..4),
                    (1..=4096, 0) => rng.u32(1..=default),
                    (_, flags) => default ^ rng.u32(..) & flags,
                })
            }
            _ => None,
        };
        match value {
            Some(value) => _ = values.insert(number, value),
            None => fixed.push(number),
        }
    }
    values.retain(|number, _| !fixed.contains(number));
    values
}

pub fn specialize(module: &mut Module, values: &Specialization) {
    for position in 0..module.globals.len() {
        let number = module.decoration(module.globals[position].id, None, Decoration::SpecId);
        let Some(&value) = number.and_then(|number| values.get(&number)) else { continue };
        let mut inst = module.globals[position].clone();
        match inst.op {
            Op::SpecConstant => inst.operands[0] = value,
            _ => inst.op = if value == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue },
        }
        module.redefine(inst);
    }
}
