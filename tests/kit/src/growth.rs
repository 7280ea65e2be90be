//! Modules that grow in one way each, to see whether time and memory grow in step.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use spirv::{Decoration, FunctionControl, LoopControl, SelectionControl, StorageClass};

/// Each shape, with a size at which a tenth of it is already measurable.
pub const SHAPES: &[(&str, u32)] = &[
    ("branches", 80_000),
    ("returns", 30_000),
    ("loops", 40_000),
    ("calls", 80_000),
    ("chain", 40_000),
    ("variables", 60_000),
    ("nesting", 1_000),
    ("loop-nesting", 1_000),
    ("switch", 16_000),
    ("array", 60_000),
    ("doubling", 400),
];

struct Writer {
    builder: Builder,
    uint: u32,
    /// A buffer's only member.
    cell: u32,
    /// A Private variable.
    sum: u32,
}

/// # Panics
///
/// If there is no such shape.
pub fn build(shape: &str, size: u32) -> Vec<u32> {
    let mut writer = Writer::new();
    let main = match shape {
        "branches" => writer.function(|it| (0..size).for_each(|step| it.when(step, |it| it.store_sum()))),
        "returns" => {
            let callee = writer.function(|it| (0..size).for_each(|step| it.return_when(step)));
            writer.function(|it| it.call(callee))
        }
        "loops" => writer.function(|it| (0..size).for_each(|step| it.nest(1, true, step))),
        "calls" => {
            let callee = writer.function(|it| it.mix(7));
            writer.function(|it| (0..size).for_each(|_| it.call(callee)))
        }
        "chain" | "doubling" => (0..size).fold(writer.function(|it| it.mix(7)), |callee, step| {
            writer.function(|it| {
                (0..if shape == "chain" { 1 } else { 2 }).for_each(|_| (it.call(callee), it.mix(step)).0)
            })
        }),
        "variables" => writer.function(|it| it.variables(size)),
        "nesting" | "loop-nesting" => writer.function(|it| it.nest(size, shape != "nesting", 0)),
        "switch" => writer.function(|it| it.switch(size)),
        "array" => writer.function(|it| it.array(size)),
        _ => panic!("there is no shape `{shape}`"),
    };
    let main = writer.function(|it| {
        let start = it.load(it.cell);
        it.store(it.sum, start);
        it.call(main);
        it.store_sum();
    });
    writer.builder.entry_point(spirv::ExecutionModel::GLCompute, main, "main", []);
    writer.builder.execution_mode(main, spirv::ExecutionMode::LocalSize, [1, 1, 1]);
    writer.builder.module().assemble()
}

impl Writer {
    fn new() -> Self {
        let mut builder = Builder::new();
        builder.set_version(1, 3);
        builder.capability(spirv::Capability::Shader);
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
        [StorageClass::StorageBuffer, StorageClass::Function]
            .into_iter()
            .for_each(|class| _ = builder.type_pointer(None, class, uint));
        Self { builder, uint, cell, sum }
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

    fn store_sum(&mut self) {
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

    fn mix(&mut self, step: u32) {
        let step = self.constant(step);
        self.mix_with(step);
    }

    fn test(&mut self, step: u32) -> u32 {
        let (ty, sum, step) = (self.builder.type_bool(), self.load(self.sum), self.constant(step));
        self.builder.u_greater_than(ty, None, sum, step).unwrap()
    }

    fn function(&mut self, body: impl FnOnce(&mut Self)) -> u32 {
        let void = self.builder.type_void();
        let signature = self.builder.type_function(void, []);
        let function = self.builder.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
        self.builder.begin_block(None).unwrap();
        body(self);
        self.builder.ret().unwrap();
        self.builder.end_function().unwrap();
        function
    }

    fn call(&mut self, function: u32) {
        let void = self.builder.type_void();
        self.builder.function_call(void, None, function, []).unwrap();
    }

    /// Returns the merge.
    fn begin_if(&mut self, step: u32) -> u32 {
        let (condition, arm, merge) = (self.test(step), self.builder.id(), self.builder.id());
        self.builder.selection_merge(merge, SelectionControl::NONE).unwrap();
        self.builder.branch_conditional(condition, arm, merge, []).unwrap();
        self.builder.begin_block(Some(arm)).unwrap();
        merge
    }

    fn jump_then_start(&mut self, target: u32, next: u32) {
        self.builder.branch(target).unwrap();
        self.builder.begin_block(Some(next)).unwrap();
    }

    fn when(&mut self, step: u32, then: impl FnOnce(&mut Self)) {
        let merge = self.begin_if(step);
        then(self);
        self.jump_then_start(merge, merge);
    }

    fn return_when(&mut self, step: u32) {
        let merge = self.begin_if(step);
        self.builder.ret().unwrap();
        self.builder.begin_block(Some(merge)).unwrap();
        self.store_sum();
    }

    fn nest(&mut self, depth: u32, loops: bool, first_step: u32) {
        let open = |step| {
            self.store_sum();
            if !loops {
                return [self.begin_if(step); 3];
            }
            let [header, body, continuing, merge] = [(); 4].map(|()| self.builder.id());
            self.jump_then_start(header, header);
            let condition = self.test(step);
            self.builder.loop_merge(merge, continuing, LoopControl::NONE, []).unwrap();
            self.builder.branch_conditional(condition, body, merge, []).unwrap();
            self.builder.begin_block(Some(body)).unwrap();
            [header, continuing, merge]
        };
        for [header, continuing, merge] in
            (first_step..first_step + depth).map(open).collect::<Vec<_>>().into_iter().rev()
        {
            self.mix(3);
            if loops {
                self.jump_then_start(continuing, continuing);
            }
            self.jump_then_start(header, merge);
        }
    }

    /// All are alive at once, and each changes under a branch of its own.
    fn variables(&mut self, count: u32) {
        let ty = self.builder.type_pointer(None, StorageClass::Function, self.uint);
        let variables: Vec<u32> =
            (0..count).map(|_| self.builder.variable(ty, None, StorageClass::Function, None)).collect();
        for (step, &variable) in (0..).zip(&variables) {
            let sum = self.load(self.sum);
            self.store(variable, sum);
            self.when(step, |it| {
                it.store_sum();
                let sum = it.load(it.sum);
                it.store(variable, sum);
            });
        }
        for variable in variables {
            let value = self.load(variable);
            self.mix_with(value);
        }
    }

    fn switch(&mut self, cases: u32) {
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

    fn array(&mut self, length: u32) {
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
