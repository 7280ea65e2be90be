//! Checks the types of calls, branches and choices, and hands other code to the rules for its kind.

use spirv::{Op, StorageClass};

use super::definition::{Kind, Shape};
use super::rule::Rule;
use super::walk::{Inst, Walk};

impl Walk<'_> {
    #[inline(always)]
    pub fn operation(&mut self, inst: &Inst, ids: &[u32]) {
        use Op::*;
        let fits = match (inst.op, inst.operands) {
            (Label | Branch | SelectionMerge | LoopMerge | Line, _) => return,
            (Load, &[pointer, ..]) => return self.load(inst, pointer),
            (Store, &[pointer, value, ..]) => return self.store(inst, pointer, value),
            (
                AccessChain
                | InBoundsAccessChain
                | PtrAccessChain
                | InBoundsPtrAccessChain
                | UntypedAccessChainKHR
                | UntypedInBoundsAccessChainKHR
                | UntypedPtrAccessChainKHR
                | UntypedInBoundsPtrAccessChainKHR,
                _,
            ) => return self.access_chain(inst),
            (CopyMemory, &[target, source, ..]) => return self.copy(inst, [target, source], None),
            (CopyMemorySized, &[target, source, size, ..]) => {
                return self.copy(inst, [target, source], Some(size));
            }
            (DemoteToHelperInvocation, _) => {
                return self.require(self.index.features.demote, Rule::Capability, inst);
            }
            (Variable | UntypedVariableKHR, _) => return self.variable(inst),
            (Undef, _) => return self.undef(inst),
            (CompositeConstruct, _) => return self.parts(inst),
            (CompositeExtract, [whole, indices @ ..]) => return self.extract(inst, *whole, indices),
            (CompositeInsert, [part, whole, indices @ ..]) => {
                return self.insert(inst, *part, *whole, indices);
            }
            (VectorShuffle, [first, second, picks @ ..]) => {
                return self.shuffle(inst, [*first, *second], picks);
            }
            (SetMeshOutputsEXT, &[vertices, primitives]) => {
                let counts = [vertices, primitives].map(|count| self.index.integer(self.get(count)));
                return self.usage.set_mesh_outputs(counts, inst.raw.offset);
            }
            (CopyObject, &[value]) => self.get(value).ty == inst.ty,
            (Select, &[condition, a, b]) => self.select(inst, self.get(condition).shape, [a, b]),
            (Function, &[_, signature]) => self.function(inst, signature),
            (FunctionParameter, _) => self.parameter_types.split_off_first() == Some(&inst.ty),
            (FunctionCall, [callee, arguments @ ..]) => self.call(inst, *callee, arguments),
            (Return, _) => self.get(self.return_type).op == TypeVoid,
            (ReturnValue, &[value]) => self.get(value).ty == self.return_type,
            (BranchConditional, &[condition, yes, no, ..]) => {
                self.require(yes != no || !self.index.header.at_least(1, 6), Rule::Structure, inst);
                self.get(condition).shape == Shape::BOOL
            }
            (Switch, &[selector, ..]) => {
                self.require(self.cases_are_defined(inst), Rule::Declared, inst);
                let selector = self.get(selector).shape;
                selector.is_scalar(Kind::Int) || selector.kind == Kind::Exotic
            }
            _ => self.computes_soundly(inst, ids) || self.is_exotic(inst, inst.operands),
        };
        self.require(fits, Rule::Types, inst);
    }

    /// Whether the result or an operand has a type with rules of its own.
    #[cold]
    pub fn is_exotic(&self, inst: &Inst, operands: &[u32]) -> bool {
        operands.iter().chain([&inst.ty]).any(|&id| self.get(id).shape.kind == Kind::Exotic)
    }

    fn select(&self, inst: &Inst, condition: Shape, values: [u32; 2]) -> bool {
        let (ty, takes_composites) = (self.get(inst.ty), self.index.header.at_least(1, 4));
        self.choice(inst);
        let suits_condition = match ty.op {
            _ if ty.shape.kind == Kind::Exotic || condition.kind == Kind::Exotic => true,
            Op::TypeVector => {
                condition == Shape { count: ty.shape.count, ..Shape::BOOL }
                    || takes_composites && condition == Shape::BOOL
            }
            Op::TypeStruct | Op::TypeArray | Op::TypeMatrix => takes_composites && condition == Shape::BOOL,
            Op::TypeAccelerationStructureKHR | Op::TypeRayQueryKHR => {
                self.require(false, Rule::OpaqueChoice, inst);
                true
            }
            _ => condition == Shape::BOOL,
        };
        suits_condition && values.iter().all(|&value| self.get(value).ty == inst.ty)
    }

    /// What a phi and a select have in common.
    #[inline]
    pub fn choice(&self, inst: &Inst) {
        let ty = self.get(inst.ty);
        if ty.shape.count == 0 {
            self.require(!self.is_image_handle(ty), Rule::OpaqueChoice, inst);
            self.require(ty.op != Op::TypeVoid, Rule::Types, inst);
            self.variable_pointer(inst);
        }
    }

    fn function(&mut self, inst: &Inst, signature: u32) -> bool {
        let signature = self.get(signature);
        let (result, parameters) = self.index.operands(signature).split_first().unwrap_or((&0, &[]));
        (self.return_type, self.parameter_types) = (inst.ty, parameters);
        self.variable_pointer(inst);
        signature.op == Op::TypeFunction && *result == inst.ty
    }

    fn call(&mut self, inst: &Inst, callee: u32, arguments: &[u32]) -> bool {
        self.usage.call(callee);
        let callee = self.get(callee);
        let (Op::Function, &[_, signature]) = (callee.op, self.index.operands(callee)) else {
            return callee.is_missing();
        };
        for argument in arguments.iter().map(|&id| self.get(id)) {
            let must_be_whole = self.index.pointer(argument.ty).is_some_and(|(class, _)| {
                class == StorageClass::Function as u32
                    || class == StorageClass::Private as u32
                    || class == StorageClass::Workgroup as u32 && !self.index.features.workgroup_pointers
            });
            let is_whole = argument.is_variable() || argument.op == Op::FunctionParameter;
            self.require(is_whole || !must_be_whole, Rule::LogicalPointer, inst);
        }
        let types = [inst.ty].into_iter().chain(arguments.iter().map(|&id| self.get(id).ty));
        types.eq(self.index.operands(self.get(signature)).iter().copied())
    }
}
