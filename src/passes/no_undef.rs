//! Replaces `OpUndef` by zero, for drivers that fail on it.
//!
//! A handle or a logical pointer has no zero, and stays undefined. No pass makes such a value.

use rustc_hash::FxHashMap;
use spirv::{Capability, Op, StorageClass};

use crate::binary;
use crate::ir::{Flags, Function, Id, IdMap, Ids, Inst, Module, Node, Program, Shape};

/// No instruction could list more members.
const MAX_MEMBERS: u32 = 60_000;

pub fn run(program: &mut Program) {
    let module = &mut program.module;
    let (mut has_null, mut has_others) = (IdMap::<bool>::default(), false);
    for position in 0..module.globals.len() {
        let id = module.globals[position];
        has_null[id] = module[id].is(Flags::TYPE) && is_nullable(module, id, &has_null);
        if module.is_undef(id) && has_null[module[id].ty] {
            module[id].op = Op::ConstantNull;
        }
        has_others |= module.is_undef(id);
    }
    for function in program.functions.iter_mut().filter(|_| has_others) {
        Builder { module, has_null: &has_null, zeros: FxHashMap::default(), prologue: Vec::new() }
            .function(function);
    }
}

/// `has_null` has the answer for the type's parts.
fn is_nullable(module: &Module, ty: Id, has_null: &IdMap<bool>) -> bool {
    use Op::*;
    use spirv::Capability::{VariablePointers, VariablePointersStorageBuffer};
    match (module[ty].op, module.shape(ty)) {
        (TypeBool | TypeInt | TypeFloat, _) => true,
        (
            TypeVector
            | TypeVectorIdEXT
            | TypeMatrix
            | TypeArray
            | TypeCooperativeMatrixKHR
            | TypeCooperativeMatrixNV,
            _,
        ) => has_null[module.arg(ty, 0)],
        (TypeStruct, _) => module.args(ty).iter().all(|&member| has_null[member]),
        (_, Shape::Pointer { class, .. }) => {
            let has = |capability| module.has_capability(capability);
            matches!(class, StorageClass::StorageBuffer | StorageClass::Workgroup) && has(VariablePointers)
                || class == StorageClass::StorageBuffer && has(VariablePointersStorageBuffer)
        }
        _ => false,
    }
}

/// Computes the zeros that hold a device address, which has no null constant.
struct Builder<'a> {
    module: &'a mut Module,
    has_null: &'a IdMap<bool>,
    /// By type.
    zeros: FxHashMap<Id, Option<Id>>,
    prologue: Vec<Node>,
}

impl Builder<'_> {
    fn function(mut self, function: &mut Function) {
        let module = &*self.module;
        let tells_of_undef =
            |id: Id| module[id].is(Flags::DEBUG) && module.args(id).iter().any(|&it| module.is_undef(it));
        function.body.for_each_region_mut(&mut |region| {
            region.nodes.retain(|node| !node.inst().is_some_and(tells_of_undef))
        });
        function.body.for_each_inst(&mut |id| {
            for position in 0..self.module.args(id).len() {
                let operand = self.module.arg(id, position);
                if self.module.is_undef(operand)
                    && let Some(zero) = self.zero(self.module[operand].ty)
                {
                    self.module.args_mut(id)[position] = zero;
                }
            }
        });
        function.body.nodes.splice(0..0, self.prologue);
    }

    fn zero(&mut self, ty: Id) -> Option<Id> {
        if self.has_null[ty] {
            return Some(self.module.null(ty));
        }
        if let Some(&known) = self.zeros.get(&ty) {
            return known;
        }
        let zero = self.recipe(ty).map(|(op, parts)| self.module.add(Inst::new(op, ty), &parts, &[]));
        self.prologue.extend(zero.map(Node::Inst));
        self.zeros.insert(ty, zero);
        zero
    }

    fn recipe(&mut self, ty: Id) -> Option<(Op, Ids)> {
        match self.module.shape(ty) {
            _ if !self.module[ty].flags.contains(Flags::HAS_ADDRESS | Flags::PLAIN) => None,
            Shape::Array { element, count: Some(count @ ..MAX_MEMBERS) } => {
                Some((Op::CompositeConstruct, Ids::from_elem(self.zero(element)?, count as usize)))
            }
            Shape::Struct => {
                let members = self.module.owned_args(ty).into_iter().map(|member| self.zero(member));
                Some((Op::CompositeConstruct, members.collect::<Option<_>>()?))
            }
            Shape::Pointer { .. } => {
                let (op, bits) = if self.can_cast_from_vector() {
                    let word = self.module.u32_type();
                    (Op::Bitcast, self.module.vector_type(word, 2))
                } else if self.module.has_capability(Capability::Int64) {
                    (Op::ConvertUToPtr, self.module.unsigned_type(64))
                } else {
                    return None;
                };
                Some((op, Ids::from_slice(&[self.module.null(bits)])))
            }
            _ => None,
        }
    }

    fn can_cast_from_vector(&self) -> bool {
        let is_khr = |&id: &Id| binary::string(self.module.literals(id)) == "SPV_KHR_physical_storage_buffer";
        self.module.header.at_least(1, 5) || self.module.extensions.iter().any(is_khr)
    }
}
