//! Writes the pieces of the shapes. All code works on one running sum, so that none of it is dead.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, InsertPoint, Instruction, Operand};
use spirv::{
    Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, LoopControl, SelectionControl,
    StorageClass,
};

pub struct Writer {
    builder: Builder,
    uint: u32,
    /// A buffer's only member.
    cell: u32,
    /// A Private variable.
    sum: u32,
}

/// The labels of a loop that is being written.
#[derive(Clone, Copy)]
pub struct Loop {
    header: u32,
    pub continuing: u32,
    pub merge: u32,
}

impl Writer {
    pub fn new() -> Self {
        let mut builder = Builder::new();
        builder.set_version(1, 3);
        builder.capability(Capability::Shader);
        builder.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
        let uint = builder.type_int(32, 0);
        let block = builder.type_struct([uint]);
        builder.decorate(block, Decoration::Block, []);
        builder.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
        let [cell, sum] =
            [(StorageClass::StorageBuffer, block), (StorageClass::Private, uint)].map(|(class, ty)| {
                let pointer = builder.type_pointer(None, class, ty);
                builder.variable(pointer, None, class, None)
            });
        [Decoration::DescriptorSet, Decoration::Binding]
            .into_iter()
            .for_each(|it| builder.decorate(cell, it, [Operand::LiteralBit32(0)]));
        // The builder searches for types from the start, so they come before the many constants.
        let void = builder.type_void();
        builder.type_function(void, []);
        builder.type_bool();
        builder.type_float(32, None);
        [StorageClass::StorageBuffer, StorageClass::Function]
            .into_iter()
            .for_each(|class| _ = builder.type_pointer(None, class, uint));
        Self { builder, uint, cell, sum }
    }

    /// An entry point that calls `work`.
    pub fn entry(&mut self, stage: ExecutionModel, number: u32, work: u32) {
        let main = self.function(|it| {
            let start = it.load(it.cell);
            it.store(it.sum, start);
            it.call(work);
            it.store_sum();
        });
        self.builder.entry_point(stage, main, format!("main{number}"), []);
        match stage {
            ExecutionModel::Fragment => self.builder.execution_mode(main, ExecutionMode::OriginUpperLeft, []),
            _ => self.builder.execution_mode(main, ExecutionMode::LocalSize, [1, 1, 1]),
        }
    }

    pub fn finish(self) -> Vec<u32> {
        self.builder.module().assemble()
    }

    fn constant(&mut self, value: u32) -> u32 {
        self.builder.constant_bit32(self.uint, value)
    }

    fn address(&mut self, variable: u32) -> u32 {
        if variable != self.cell {
            return variable;
        }
        let (ty, zero) =
            (self.builder.type_pointer(None, StorageClass::StorageBuffer, self.uint), self.constant(0));
        self.builder.access_chain(ty, None, variable, [zero]).unwrap()
    }

    fn load(&mut self, variable: u32) -> u32 {
        let pointer = self.address(variable);
        self.builder.load(self.uint, None, pointer, None, []).unwrap()
    }

    fn store(&mut self, variable: u32, value: u32) {
        let pointer = self.address(variable);
        self.builder.store(pointer, value, None, []).unwrap();
    }

    pub fn store_sum(&mut self) {
        self.mix(1);
        let sum = self.load(self.sum);
        self.store(self.cell, sum);
    }

    fn mix_with(&mut self, value: u32) {
        let sum = self.load(self.sum);
        let square = self.builder.i_mul(self.uint, None, sum, sum).unwrap();
        let next = self.builder.i_add(self.uint, None, square, value).unwrap();
        self.store(self.sum, next);
    }

    pub fn mix(&mut self, step: u32) {
        let step = self.constant(step);
        self.mix_with(step);
    }

    fn test(&mut self, step: u32) -> u32 {
        let (ty, sum, step) = (self.builder.type_bool(), self.load(self.sum), self.constant(step));
        self.builder.u_greater_than(ty, None, sum, step).unwrap()
    }

    pub fn function(&mut self, body: impl FnOnce(&mut Self)) -> u32 {
        let void = self.builder.type_void();
        let signature = self.builder.type_function(void, []);
        let function = self.builder.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
        self.builder.begin_block(None).unwrap();
        body(self);
        self.builder.ret().unwrap();
        self.builder.end_function().unwrap();
        function
    }

    pub fn call(&mut self, function: u32) {
        let void = self.builder.type_void();
        self.builder.function_call(void, None, function, []).unwrap();
    }

    /// Returns the merge.
    fn begin_if(&mut self, step: u32) -> u32 {
        let condition = self.test(step);
        self.begin_branch(condition)
    }

    fn begin_branch(&mut self, condition: u32) -> u32 {
        let (arm, merge) = (self.builder.id(), self.builder.id());
        self.builder.selection_merge(merge, SelectionControl::NONE).unwrap();
        self.builder.branch_conditional(condition, arm, merge, []).unwrap();
        self.builder.begin_block(Some(arm)).unwrap();
        merge
    }

    fn jump_then_start(&mut self, target: u32, next: u32) {
        self.builder.branch(target).unwrap();
        self.builder.begin_block(Some(next)).unwrap();
    }

    pub fn when(&mut self, step: u32, then: impl FnOnce(&mut Self)) {
        let merge = self.begin_if(step);
        then(self);
        self.jump_then_start(merge, merge);
    }

    pub fn return_when(&mut self, step: u32) {
        let merge = self.begin_if(step);
        self.builder.ret().unwrap();
        self.builder.begin_block(Some(merge)).unwrap();
        self.store_sum();
    }

    /// Between any two of these, the sum changes.
    pub fn jump_when(&mut self, step: u32, target: u32) {
        let merge = self.begin_if(step);
        self.jump_then_start(target, merge);
        self.mix(step);
    }

    /// Returns a function that calls one with `count` returns, each of another value.
    pub fn caller_of_returns(&mut self, count: u32) -> u32 {
        let signature = self.builder.type_function(self.uint, []);
        let callee = self.builder.begin_function(self.uint, None, FunctionControl::NONE, signature).unwrap();
        self.builder.begin_block(None).unwrap();
        for step in 0..count {
            let (merge, value) = (self.begin_if(step), self.constant(step));
            self.builder.ret_value(value).unwrap();
            self.builder.begin_block(Some(merge)).unwrap();
            self.mix(step);
        }
        let last = self.constant(count);
        self.builder.ret_value(last).unwrap();
        self.builder.end_function().unwrap();
        self.function(|it| {
            let result = it.builder.function_call(it.uint, None, callee, []).unwrap();
            it.mix_with(result);
        })
    }

    fn begin_loop_while(&mut self, control: LoopControl, condition: impl FnOnce(&mut Self) -> u32) -> Loop {
        let [header, body, continuing, merge] = [(); 4].map(|()| self.builder.id());
        self.jump_then_start(header, header);
        let condition = condition(self);
        self.builder.loop_merge(merge, continuing, control, []).unwrap();
        self.builder.branch_conditional(condition, body, merge, []).unwrap();
        self.builder.begin_block(Some(body)).unwrap();
        Loop { header, continuing, merge }
    }

    pub fn begin_loop(&mut self, step: u32) -> Loop {
        self.begin_loop_while(LoopControl::NONE, |it| it.test(step))
    }

    pub fn end_loop(&mut self, Loop { header, continuing, merge }: Loop) {
        self.mix(3);
        self.jump_then_start(continuing, continuing);
        self.jump_then_start(header, merge);
    }

    pub fn counted_loop(&mut self, counter: u32, trips: u32, control: LoopControl) {
        let [zero, one, trips] = [0, 1, trips].map(|value| self.constant(value));
        self.store(counter, zero);
        let around = self.begin_loop_while(control, |it| {
            let (ty, count) = (it.builder.type_bool(), it.load(counter));
            it.builder.u_less_than(ty, None, count, trips).unwrap()
        });
        let count = self.load(counter);
        let next = self.builder.i_add(self.uint, None, count, one).unwrap();
        self.store(counter, next);
        self.end_loop(around);
    }

    pub fn nest(&mut self, depth: u32, loops: bool, first_step: u32) {
        let steps = first_step..first_step + depth;
        if loops {
            let open: Vec<Loop> = steps.map(|step| (self.store_sum(), self.begin_loop(step)).1).collect();
            return open.into_iter().rev().for_each(|around| self.end_loop(around));
        }
        let merges: Vec<u32> = steps.map(|step| (self.store_sum(), self.begin_if(step)).1).collect();
        for merge in merges.into_iter().rev() {
            self.mix(3);
            self.jump_then_start(merge, merge);
        }
    }

    /// Each discard depends on none of the shading, so all of them can move above all of it.
    pub fn discards(&mut self, count: u32, demotes: bool, has_derivatives: bool) {
        if demotes {
            self.builder.capability(Capability::DemoteToHelperInvocation);
            self.builder.extension("SPV_EXT_demote_to_helper_invocation");
        }
        let (seed, boolean, float) =
            (self.load(self.cell), self.builder.type_bool(), self.builder.type_float(32, None));
        for step in 0..count {
            self.mix(step);
            if has_derivatives {
                let sum = self.load(self.sum);
                let value = self.builder.convert_u_to_f(float, None, sum).unwrap();
                let slope = self.builder.d_pdx(float, None, value).unwrap();
                let bits = self.builder.bitcast(self.uint, None, slope).unwrap();
                self.mix_with(bits);
            }
            let step = self.constant(step);
            let condition = self.builder.i_equal(boolean, None, seed, step).unwrap();
            let merge = self.begin_branch(condition);
            if demotes {
                // The builder's own method takes it for a terminator.
                let demote = Instruction::new(spirv::Op::DemoteToHelperInvocation, None, None, Vec::new());
                self.builder.insert_into_block(InsertPoint::End, demote).unwrap();
                self.builder.branch(merge).unwrap();
            } else {
                self.builder.kill().unwrap();
            }
            self.builder.begin_block(Some(merge)).unwrap();
        }
    }

    /// Nests of branches, each of which has a kill between its shading. No condition depends on that shading.
    pub fn nested_kills(&mut self, nests: u32, depth: u32) {
        let (seed, boolean) = (self.load(self.cell), self.builder.type_bool());
        for nest in 0..nests {
            let mut merges = Vec::new();
            for step in nest * depth..(nest + 1) * depth {
                let number = self.constant(step);
                let enters = self.builder.u_greater_than_equal(boolean, None, seed, number).unwrap();
                merges.push(self.begin_branch(enters));
                self.mix(step);
                let dies = self.builder.i_equal(boolean, None, seed, number).unwrap();
                let merge = self.begin_branch(dies);
                self.builder.kill().unwrap();
                self.builder.begin_block(Some(merge)).unwrap();
            }
            merges.into_iter().rev().for_each(|merge| self.jump_then_start(merge, merge));
        }
    }

    fn declare(&mut self, count: u32, class: StorageClass, initializer: Option<u32>) -> Vec<u32> {
        let ty = self.builder.type_pointer(None, class, self.uint);
        (0..count).map(|_| self.builder.variable(ty, None, class, initializer)).collect()
    }

    /// Variables that start at 1. They must come first in their function.
    pub fn locals(&mut self, count: u32) -> Vec<u32> {
        let one = self.constant(1);
        self.declare(count, StorageClass::Function, Some(one))
    }

    pub fn privates(&mut self, count: u32) -> Vec<u32> {
        let one = self.constant(1);
        self.declare(count, StorageClass::Private, Some(one))
    }

    /// Gives a variable a value that no other has.
    pub fn update(&mut self, variable: u32) {
        self.mix_all(&[variable]);
        let sum = self.load(self.sum);
        self.store(variable, sum);
    }

    pub fn mix_all(&mut self, variables: &[u32]) {
        for &variable in variables {
            let value = self.load(variable);
            self.mix_with(value);
        }
    }

    /// All are alive at once, and each changes under a branch of its own.
    pub fn variables_under_branches(&mut self, count: u32) {
        let variables = self.declare(count, StorageClass::Function, None);
        for (step, &variable) in (0..).zip(&variables) {
            let sum = self.load(self.sum);
            self.store(variable, sum);
            self.when(step, |it| {
                it.store_sum();
                let sum = it.load(it.sum);
                it.store(variable, sum);
            });
        }
        self.mix_all(&variables);
    }

    pub fn switch(&mut self, cases: u32) {
        let (selector, merge) = (self.load(self.sum), self.builder.id());
        let labels: Vec<(Operand, u32)> =
            (0..cases).map(|case| (Operand::LiteralBit32(case), self.builder.id())).collect();
        self.builder.selection_merge(merge, SelectionControl::NONE).unwrap();
        self.builder.switch(selector, merge, labels.clone()).unwrap();
        for (step, (_, label)) in (0..).zip(labels) {
            self.builder.begin_block(Some(label)).unwrap();
            self.mix(step);
            self.builder.branch(merge).unwrap();
        }
        self.builder.begin_block(Some(merge)).unwrap();
    }

    pub fn array(&mut self, length: u32) {
        let size = self.constant(length);
        let array = self.builder.type_array(self.uint, size);
        let [whole, element] =
            [array, self.uint].map(|ty| self.builder.type_pointer(None, StorageClass::Function, ty));
        let variable = self.builder.variable(whole, None, StorageClass::Function, None);
        for step in 0..2 * length {
            let index = self.constant(step % length);
            let pointer = self.builder.access_chain(element, None, variable, [index]).unwrap();
            let value = self.load(if step < length { self.sum } else { pointer });
            self.mix_with(value);
            self.store(pointer, value);
        }
    }
}
