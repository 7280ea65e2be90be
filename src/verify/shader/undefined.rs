//! Gives `OpUndef` and uninitialized variables a value.
//!
//! A driver may pick any, and a different one for each side. Running the original with several
//! fillings shows which of its results have no defined value.

use std::collections::HashMap;

use spirv::{Op, StorageClass};

use super::module::{Inst, Module};

/// Larger aggregates are always zero.
const MAX_MEMBERS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub struct Filling {
    float: f64,
    integer: f64,
}

impl Filling {
    pub const ZERO: Self = Self { float: 0.0, integer: 0.0 };
    pub const OTHERS: [Self; 2] = [Self { float: 0.75, integer: 1.0 }, Self { float: -3.5, integer: 2.0 }];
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
        filler.module.code.push(inst);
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
        Some(if self.filling == Filling::ZERO || members.len() > MAX_MEMBERS {
            self.module.declare(Op::ConstantNull, ty, &[])
        } else {
            self.module.declare(Op::ConstantComposite, ty, &members)
        })
    }
}
