//! Makes the choices that Vulkan leaves to a driver: the value of `OpUndef` and of an uninitialized
//! variable, the last bits of a function such as `exp`, and whether to regroup float arithmetic.
//!
//! A driver may choose differently for each side. Running the original with several fillings shows
//! which of its results have no defined value.

use std::collections::HashMap;

use spirv::{Decoration, GlslStd450Op, Op, StorageClass};

use crate::verify::cells::Scalar;
use crate::verify::module::{Inst, Module};

/// Larger aggregates are always zero.
const MAX_MEMBERS: usize = 1024;
/// At most three units in the last place, which Vulkan allows each of the functions.
const ROUNDING_ERROR: f64 = 1.5 * f32::EPSILON as f64;

#[derive(Clone, Copy, PartialEq)]
pub struct Filling {
    float: f64,
    integer: f64,
    /// Which instructions round up and which down; 0 leaves them all alone.
    rounding: u64,
    forbids_regrouping: bool,
}

impl Filling {
    pub const ZERO: Self = Self { float: 0.0, integer: 0.0, rounding: 0, forbids_regrouping: false };
    /// A lost initialization shows only if the variable then holds something other than zero.
    pub const NOT_ZERO: Self = Self { float: 0.375, integer: 1.0, ..Self::ZERO };
    pub const OTHERS: [Self; 4] = [
        Self { float: 0.75, integer: 1.0, rounding: 1, ..Self::ZERO },
        Self { float: -3.5, integer: 2.0, rounding: 2, ..Self::ZERO },
        Self { float: 20.0, integer: 1.0, rounding: 3, ..Self::ZERO },
        Self { float: 0.01, integer: 7.0, rounding: 4, ..Self::ZERO },
    ];

    pub fn value(self, scalar: Scalar) -> f64 {
        if scalar.is_integer() { self.integer } else { self.float }
    }

    pub fn as_written(self) -> Self {
        Self { forbids_regrouping: true, ..self }
    }
}

/// naga clears workgroup memory by itself, and takes no initializer for it.
pub fn fill(module: &mut Module, filling: Filling, clears_workgroup: bool) {
    let mut filler = Filler { module, filling, constants: HashMap::new(), clears_workgroup };
    for mut inst in std::mem::take(&mut filler.module.globals) {
        filler.initialize(&mut inst);
        if let Some(constant) = filler.value_of(&inst) {
            inst = Inst { id: inst.id, ..filler.module.get(constant).clone() };
        }
        filler.module.globals.push(inst);
    }
    for mut inst in std::mem::take(&mut filler.module.code) {
        filler.initialize(&mut inst);
        if let Some(constant) = filler.value_of(&inst) {
            (inst.op, inst.operands) = (Op::CopyObject, vec![constant]);
        }
        filler.forbid_regrouping(&inst);
        filler.push_rounded(inst);
    }
}

struct Filler<'a> {
    module: &'a mut Module,
    filling: Filling,
    /// By type.
    constants: HashMap<u32, Option<u32>>,
    clears_workgroup: bool,
}

impl Filler<'_> {
    fn value_of(&mut self, inst: &Inst) -> Option<u32> {
        if inst.op == Op::Undef { self.constant(inst.ty) } else { None }
    }

    fn forbid_regrouping(&mut self, inst: &Inst) {
        use Op::*;
        let is_arithmetic = matches!(inst.op, FNegate | FAdd | FSub | FMul | FDiv | FRem | FMod)
            || (VectorTimesScalar..=Dot).contains(&inst.op);
        let is_open = |decoration| self.module.decoration(inst.id, None, decoration).is_none();
        if self.filling.forbids_regrouping
            && is_arithmetic
            && is_open(Decoration::NoContraction)
            && is_open(Decoration::FPFastMathMode)
            && self.module.mode(spirv::ExecutionMode::FPFastMathDefault).is_none()
        {
            self.module.decorate(inst.id, Decoration::NoContraction, &[]);
        }
    }

    fn push_rounded(&mut self, inst: Inst) {
        let module = &mut *self.module;
        let is_vector = inst.op == Op::ExtInst && module.get(inst.ty).op == Op::TypeVector;
        let is_inexact = self.filling.rounding != 0
            && inst.op == Op::ExtInst
            && crate::binary::string(&module.get(inst.operands[0]).operands) == "GLSL.std.450"
            && (GlslStd450Op::Sin as u32..=GlslStd450Op::Sqrt as u32).contains(&inst.operands[1])
            && module.scalar(if is_vector { module.get(inst.ty).operands[0] } else { inst.ty })
                == Some(Scalar::F32);
        if !is_inexact {
            return module.code.push(inst);
        }
        let rounds_up = fastrand::Rng::with_seed(self.filling.rounding << 32 | u64::from(inst.id)).bool();
        let factor =
            module.constant(Scalar::F32, if rounds_up { 1.0 + ROUNDING_ERROR } else { 1.0 - ROUNDING_ERROR });
        let value = module.emit(inst.op, inst.ty, &inst.operands);
        let op = if is_vector { Op::VectorTimesScalar } else { Op::FMul };
        module.code.push(Inst { op, operands: vec![value, factor], ..inst });
    }

    fn initialize(&mut self, inst: &mut Inst) {
        if inst.op == Op::Variable && inst.operands.len() == 1 {
            let ty = self.module.pointee(inst.id);
            inst.operands.extend(match self.module.class(inst.id) {
                Some(StorageClass::Function | StorageClass::Private) => self.constant(ty),
                Some(StorageClass::Workgroup) if self.clears_workgroup => {
                    Some(self.module.declare(Op::ConstantNull, ty, &[]))
                }
                _ => None,
            });
        }
    }

    fn constant(&mut self, ty: u32) -> Option<u32> {
        if let Some(&known) = self.constants.get(&ty) {
            return known;
        }
        let constant = if let Some(scalar) = self.module.scalar(ty) {
            Some(self.module.constant(
                scalar,
                if scalar.is_integer() { self.filling.integer } else { self.filling.float },
            ))
        } else if self.module.get(ty).op == Op::TypeBool {
            Some(self.module.declare(
                if self.filling.integer == 1.0 { Op::ConstantTrue } else { Op::ConstantFalse },
                ty,
                &[],
            ))
        } else {
            self.composite(ty)
        };
        self.constants.insert(ty, constant);
        constant
    }

    fn composite(&mut self, ty: u32) -> Option<u32> {
        let members: Vec<u32> = self
            .module
            .members(ty)?
            .into_iter()
            .map(|member| self.constant(member))
            .collect::<Option<_>>()?;
        Some(if self.filling.integer == 0.0 || members.len() > MAX_MEMBERS {
            self.module.declare(Op::ConstantNull, ty, &[])
        } else {
            self.module.declare(Op::ConstantComposite, ty, &members)
        })
    }
}
