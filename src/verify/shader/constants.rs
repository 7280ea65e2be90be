//! Evaluates constants, and varies specialization constants. wgpu passes none to the driver, so
//! their defaults are patched.

use std::collections::{BTreeMap, HashSet};

use spirv::{BuiltIn, Decoration, ExecutionMode, Op};

use super::decimal;
use super::module::Module;
use super::usage::Usage;
use crate::verify::cells::{Number, Scalar};

/// The bits to give each specialization id.
pub type Specialization = BTreeMap<u32, u32>;

impl Module {
    /// Gives constants, named by id or name, new defaults that no seed varies.
    pub fn set_defaults(&mut self, values: &[(String, String)]) {
        for (constant, text) in values {
            let spec_id = |id| self.decoration(id, None, Decoration::SpecId);
            let named = || {
                self.globals
                    .iter()
                    .filter(|inst| self.name(inst.id, None) == Some(constant))
                    .find_map(|inst| spec_id(inst.id))
            };
            let Some(number) = constant.parse().ok().or_else(named) else { continue };
            for mut inst in self
                .globals
                .iter()
                .filter(|inst| spec_id(inst.id) == Some(number))
                .cloned()
                .collect::<Vec<_>>()
            {
                let whole = || {
                    text.strip_prefix("0x")
                        .map_or(text.parse().ok(), |digits| i128::from_str_radix(digits, 16).ok())
                };
                match self.scalar(inst.ty) {
                    Some(scalar) => {
                        let bits = if scalar.is_integer() {
                            whole().unwrap_or(0) as u64
                        } else {
                            decimal::float_bits(text, scalar.bits).unwrap_or(0)
                        };
                        inst.operands = [bits as u32, (bits >> 32) as u32][..inst.operands.len()].to_vec();
                    }
                    None => {
                        inst.op = if ["true", "1"].contains(&&text[..]) {
                            Op::SpecConstantTrue
                        } else {
                            Op::SpecConstantFalse
                        }
                    }
                }
                self.pinned.push(number);
                self.redefine(inst);
            }
        }
    }

    /// The value of an integer or boolean constant, or its default.
    pub fn integer(&self, id: u32) -> Option<u32> {
        let inst = self.get(id);
        let (op, operands) = match (inst.op, &inst.operands[..]) {
            (Op::Constant | Op::SpecConstant, &[low, ..]) => return Some(low),
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => return Some(1),
            (Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse, _) => return Some(0),
            (Op::SpecConstantOp, [op, operands @ ..]) => (Op::from_u32(*op)?, operands),
            _ => return None,
        };
        match (op, operands) {
            (Op::CompositeExtract, &[whole, index]) => {
                self.integer(*self.get(whole).operands.get(index as usize)?)
            }
            (Op::Select, &[condition, yes, no]) => {
                self.integer(if self.integer(condition)? == 1 { yes } else { no })
            }
            (_, &[a, b]) => {
                let (a, b) = (self.integer(a)?, self.integer(b)?);
                match op {
                    Op::IAdd => Some(a.wrapping_add(b)),
                    Op::ISub => Some(a.wrapping_sub(b)),
                    Op::IMul => Some(a.wrapping_mul(b)),
                    Op::UDiv | Op::SDiv => a.checked_div(b),
                    Op::ShiftLeftLogical => a.checked_shl(b),
                    Op::ShiftRightLogical => a.checked_shr(b),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// The ids that give the workgroup's size, if they are not literals.
fn workgroup_size_ids(module: &Module) -> Option<&[u32]> {
    let built_in =
        module.globals.iter().find(|inst| module.built_in(inst.id, None) == Some(BuiltIn::WorkgroupSize));
    built_in.map(|inst| &inst.operands[..]).or(module.mode(ExecutionMode::LocalSizeId))
}

pub fn workgroup_size(module: &Module) -> [u32; 3] {
    [0, 1, 2].map(|axis| match workgroup_size_ids(module) {
        Some(ids) => ids.get(axis).and_then(|&id| module.integer(id)).unwrap_or(1),
        None => module.mode(ExecutionMode::LocalSize).map_or(1, |size| size[axis]),
    })
}

/// New values for the constants that size no array and no workgroup.
pub fn vary(module: &Module, usage: &Usage, rng: &mut fastrand::Rng) -> Specialization {
    let lengths =
        module.globals.iter().filter(|inst| inst.op == Op::TypeArray).map(|array| array.operands[1]);
    let mut sizing: HashSet<u32> =
        lengths.chain(workgroup_size_ids(module).unwrap_or_default().iter().copied()).collect();
    for inst in module
        .globals
        .iter()
        .rev()
        .filter(|inst| matches!(inst.op, Op::SpecConstantOp | Op::SpecConstantComposite))
    {
        if sizing.contains(&inst.id) {
            sizing.extend(&inst.operands[usize::from(inst.op == Op::SpecConstantOp)..]);
        }
    }
    let (mut values, mut fixed) = (Specialization::new(), module.pinned.clone());
    for inst in &module.globals {
        let Some(number) = module.decoration(inst.id, None, Decoration::SpecId) else { continue };
        let value = match (module.scalar(inst.ty), &inst.operands[..]) {
            _ if sizing.contains(&inst.id) => None,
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
        let inst = &mut module.globals[position];
        match inst.op {
            Op::SpecConstant => inst.operands[0] = value,
            _ => inst.op = if value == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue },
        }
    }
}
