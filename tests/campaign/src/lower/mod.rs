//! A program as SPIR-V, with its variables in memory as a compiler would leave them.

mod expr;
mod stmt;

use std::collections::HashMap;

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, InsertPoint, Instruction, Operand};
use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, Op, StorageClass};

use crate::program::{Expr, Place, Program, Sort, Stmt, Term, WIDTH};

/// The bindings. The output buffer has a counter, and then each invocation's words.
pub const INPUT_BINDING: u32 = 0;
pub const OUTPUT_BINDING: u32 = 1;
/// How many pixels a row of the target has.
pub const ROW: u32 = 32;

#[derive(Clone, Copy, Default)]
struct Globals {
    input: u32,
    outputs: [u32; 2],
    push: u32,
    private: u32,
    /// Shared memory, or the colour.
    staged: u32,
    /// The local index, or the fragment's position.
    lane: u32,
    group: u32,
    glsl: u32,
    record: u32,
    array: u32,
}

/// The variables of the function being written.
#[derive(Default)]
struct Locals {
    scalars: HashMap<(Sort, u32), u32>,
    array: u32,
    record: u32,
    grid: u32,
    parameter: u32,
    is_entry: bool,
}

/// Where `break` and `continue` go, and the variables of a loop.
#[derive(Clone, Copy)]
struct Target {
    merge: u32,
    looped: Option<[u32; 3]>,
}

struct Lowering<'a> {
    program: &'a Program,
    builder: Builder,
    constants: HashMap<(Sort, u32), u32>,
    globals: Globals,
    functions: Vec<u32>,
    locals: Locals,
    targets: Vec<Target>,
    block: u32,
}

pub fn lower(program: &Program) -> Vec<u32> {
    let mut lowering = Lowering::new(program);
    for (position, body) in program.functions.iter().enumerate() {
        lowering.function(body, position + 1 == program.functions.len());
    }
    lowering.finish()
}

/// A compute shader with the same interface that writes the given words, and adds `count` to the counter.
pub fn replay(program: &Program, count: u32, words: &[u32]) -> Vec<u32> {
    let mut lowering = Lowering::new(program);
    lowering.begin_function(true);
    let lane = lowering.lane();
    for word in 0..WIDTH {
        let mut value = lowering.uint(0);
        for (index, own) in (0..).zip(words.chunks(WIDTH as usize)) {
            let (index, own) = (lowering.uint(index), lowering.uint(own[word as usize]));
            let is_own = lowering.op(Op::IEqual, Sort::Bool, &[lane, index]);
            value = lowering.op(Op::Select, Sort::Uint, &[is_own, own, value]);
        }
        let index = lowering.uint(word);
        lowering.write(Place::Output { view: 0 }, index, value);
    }
    let (zero, count) = (lowering.uint(0), lowering.uint(count));
    let is_first = lowering.op(Op::IEqual, Sort::Bool, &[lane, zero]);
    let count = lowering.op(Op::Select, Sort::Uint, &[is_first, count, zero]);
    lowering.add_to_counter(count);
    lowering.effect(Op::Return, &[]);
    lowering.builder.end_function().unwrap();
    lowering.finish()
}

fn ids(ids: &[u32]) -> Vec<Operand> {
    ids.iter().map(|&id| Operand::IdRef(id)).collect()
}

impl<'a> Lowering<'a> {
    fn new(program: &'a Program) -> Self {
        let (builder, (constants, globals, locals)) = (Builder::new(), Default::default());
        let mut lowering = Self {
            program,
            builder,
            constants,
            globals,
            functions: Vec::new(),
            locals,
            targets: Vec::new(),
            block: 0,
        };
        lowering.declare_globals();
        lowering
    }

    fn ty(&mut self, sort: Sort) -> u32 {
        match sort {
            Sort::Uint => self.builder.type_int(32, 0),
            Sort::Bool => self.builder.type_bool(),
            Sort::Float => self.builder.type_float(32, None),
            Sort::Vector => {
                let uint = self.ty(Sort::Uint);
                self.builder.type_vector(uint, 4)
            }
        }
    }

    fn constant(&mut self, sort: Sort, bits: u32) -> u32 {
        if let Some(&known) = self.constants.get(&(sort, bits)) {
            return known;
        }
        let ty = self.ty(sort);
        let id = match sort {
            Sort::Bool if bits & 1 == 1 => self.builder.constant_true(ty),
            Sort::Bool => self.builder.constant_false(ty),
            Sort::Vector => {
                let lanes = [0, 1, 2, 3]
                    .map(|lane| self.uint(if bits % 2 == 1 { bits } else { bits.wrapping_mul(lane + 1) }));
                self.builder.constant_composite(ty, lanes)
            }
            Sort::Uint | Sort::Float => self.builder.constant_bit32(ty, bits),
        };
        self.constants.insert((sort, bits), id);
        id
    }

    fn uint(&mut self, value: u32) -> u32 {
        self.constant(Sort::Uint, value)
    }

    fn emit(&mut self, op: Op, ty: u32, operands: Vec<Operand>) -> u32 {
        let id = self.builder.id();
        self.builder
            .insert_into_block(InsertPoint::End, Instruction::new(op, Some(ty), Some(id), operands))
            .unwrap();
        id
    }

    fn op(&mut self, op: Op, sort: Sort, args: &[u32]) -> u32 {
        let ty = self.ty(sort);
        self.emit(op, ty, ids(args))
    }

    fn with_constant(&mut self, op: Op, value: u32, constant: u32) -> u32 {
        let constant = self.uint(constant);
        self.op(
            op,
            if (Op::IEqual..=Op::SLessThanEqual).contains(&op) { Sort::Bool } else { Sort::Uint },
            &[value, constant],
        )
    }

    fn effect(&mut self, op: Op, args: &[u32]) {
        self.builder
            .insert_into_block(InsertPoint::End, Instruction::new(op, None, None, ids(args)))
            .unwrap();
    }

    fn start(&mut self, label: u32) {
        self.builder.select_block(None).unwrap();
        self.block = self.builder.begin_block(Some(label)).unwrap();
    }

    fn global(&mut self, class: StorageClass, ty: u32, decorations: &[(Decoration, Operand)]) -> u32 {
        let pointer = self.builder.type_pointer(None, class, ty);
        let variable = self.builder.variable(pointer, None, class, None);
        decorations.iter().for_each(|(decoration, operand)| {
            self.builder.decorate(variable, *decoration, [operand.clone()])
        });
        variable
    }

    /// A block of `scalars` integers, and then perhaps any number more.
    fn block_type(&mut self, scalars: u32, has_tail: bool) -> u32 {
        let (uint, block) = (self.ty(Sort::Uint), self.builder.id());
        let mut members = vec![uint; scalars as usize];
        if has_tail {
            let tail = self.builder.id();
            members.push(self.builder.type_runtime_array_id(Some(tail), uint));
            self.builder.decorate(tail, Decoration::ArrayStride, [Operand::LiteralBit32(4)]);
        }
        (0..members.len() as u32).for_each(|it| {
            self.builder.member_decorate(block, it, Decoration::Offset, [Operand::LiteralBit32(it * 4)])
        });
        self.builder.decorate(block, Decoration::Block, []);
        self.builder.type_struct_id(Some(block), members)
    }

    fn declare_globals(&mut self) {
        use {Decoration::*, StorageClass::*};
        let number = Operand::LiteralBit32;
        let [uint, vector, float] = [Sort::Uint, Sort::Vector, Sort::Float].map(|sort| self.ty(sort));
        let (length, glsl) = (self.uint(WIDTH), self.builder.ext_inst_import("GLSL.std.450"));
        let array = self.builder.type_array(uint, length);
        let record = self.builder.type_struct([uint, vector, array]);
        let [input, outputs @ ..] =
            [(INPUT_BINDING, 0), (OUTPUT_BINDING, 1), (OUTPUT_BINDING, 1)].map(|(binding, scalars)| {
                let block = self.block_type(scalars, true);
                self.global(StorageBuffer, block, &[(DescriptorSet, number(0)), (Binding, number(binding))])
            });
        self.builder.decorate(input, NonWritable, []);
        let push = self.block_type(WIDTH, false);
        let (push, private) = (self.global(PushConstant, push, &[]), self.global(Private, uint, &[]));
        let [staged, lane, group] = if self.program.is_fragment {
            let position = self.builder.type_vector(float, 4);
            let group = self.global(Input, uint, &[(Location, number(0))]);
            self.builder.decorate(group, Flat, []);
            let position =
                self.global(Input, position, &[(Decoration::BuiltIn, spirv::BuiltIn::FragCoord.into())]);
            [self.global(Output, uint, &[(Location, number(0))]), position, group]
        } else {
            let (size, triple) = (self.uint(self.program.workgroup_size), self.builder.type_vector(uint, 3));
            let shared = self.builder.type_array(uint, size);
            let [lane, group] =
                [(uint, spirv::BuiltIn::LocalInvocationIndex), (triple, spirv::BuiltIn::WorkgroupId)]
                    .map(|(ty, built_in)| self.global(Input, ty, &[(Decoration::BuiltIn, built_in.into())]));
            [self.global(Workgroup, shared, &[]), lane, group]
        };
        self.globals = Globals { input, outputs, push, private, staged, lane, group, glsl, record, array };
    }

    fn variable(&mut self, ty: u32) -> u32 {
        let (pointer, id) = (self.builder.type_pointer(None, StorageClass::Function, ty), self.builder.id());
        let function = self.builder.module_mut().functions.last_mut().unwrap();
        function.blocks[0].instructions.insert(
            0,
            Instruction::new(Op::Variable, Some(pointer), Some(id), vec![StorageClass::Function.into()]),
        );
        id
    }

    fn local(&mut self, sort: Sort, initial: u32) -> u32 {
        let ty = self.ty(sort);
        let variable = self.variable(ty);
        self.effect(Op::Store, &[variable, initial]);
        variable
    }

    /// Returns the parameters, if it is not the entry point.
    fn begin_function(&mut self, is_entry: bool) -> Vec<u32> {
        let uint = self.ty(Sort::Uint);
        let pointer = self.builder.type_pointer(None, StorageClass::Function, uint);
        let (result, params) =
            if is_entry { (self.builder.type_void(), vec![]) } else { (uint, vec![uint, pointer]) };
        let signature = self.builder.type_function(result, params.clone());
        self.functions
            .push(self.builder.begin_function(result, None, FunctionControl::NONE, signature).unwrap());
        let params = params.into_iter().map(|ty| self.builder.function_parameter(ty).unwrap()).collect();
        self.block = self.builder.begin_block(None).unwrap();
        params
    }

    fn function(&mut self, body: &[Stmt], is_entry: bool) {
        let params = self.begin_function(is_entry);
        let (array, record) = (self.variable(self.globals.array), self.variable(self.globals.record));
        self.locals = Locals { array, record, is_entry, ..Locals::default() };
        let seed = params.first().copied().unwrap_or_else(|| {
            self.expr(&Expr::new(Sort::Uint, Term::Input, vec![Expr::new(Sort::Uint, Term::Lane, vec![])]))
        });
        self.locals.parameter = params.get(1).copied().unwrap_or_else(|| self.local(Sort::Uint, seed));
        let lane = self.lane();
        let values = [seed, lane, self.uint(3), self.with_constant(Op::IMul, seed, 0x9e37_79b9)];
        let vector = self.op(Op::CompositeConstruct, Sort::Vector, &values);
        for (number, value) in (0..).zip(values) {
            let flag = self.with_constant(Op::ULessThan, value, 3);
            for (sort, initial) in [(Sort::Uint, value), (Sort::Bool, flag), (Sort::Vector, vector)] {
                let variable = self.local(sort, initial);
                self.locals.scalars.insert((sort, number), variable);
            }
            if is_entry {
                let index = self.uint(number);
                self.write(Place::Output { view: 0 }, index, value);
            }
        }
        let elements = self.emit(Op::CompositeConstruct, self.globals.array, ids(&values));
        let whole = self.emit(Op::CompositeConstruct, self.globals.record, ids(&[seed, vector, elements]));
        self.effect(Op::Store, &[array, elements]);
        self.effect(Op::Store, &[record, whole]);
        let (row, length) = (self.ty(Sort::Vector), self.uint(WIDTH));
        let grid = self.builder.type_array(row, length);
        self.locals.grid = self.variable(grid);
        let rows = self.emit(Op::CompositeConstruct, grid, ids(&[vector; WIDTH as usize]));
        self.effect(Op::Store, &[self.locals.grid, rows]);
        if is_entry {
            [Place::Private, Place::Color].into_iter().for_each(|place| self.write(place, seed, seed));
        }
        self.body(body);
        self.leave_function();
        self.builder.select_block(None).unwrap();
        self.builder.end_function().unwrap();
    }

    /// Mixes some of the variables into the result, so that their values matter.
    fn leave_function(&mut self) {
        let (mut sum, index) = (self.uint(0), self.uint(1));
        let scalars = (0..WIDTH).map(|number| Place::Local(Sort::Uint, number));
        for place in scalars.chain([0, 3].map(Place::Cell)).chain([
            Place::Private,
            Place::Component(1),
            Place::Element,
            Place::Member(2),
        ]) {
            let (value, scaled) = (self.read(place, index), self.with_constant(Op::IMul, sum, 31));
            sum = self.op(Op::IAdd, Sort::Uint, &[scaled, value]);
        }
        if !self.locals.is_entry {
            return self.effect(Op::ReturnValue, &[sum]);
        }
        let place = if self.program.is_fragment { Place::Color } else { Place::Output { view: 0 } };
        let earlier = self.read(place, index);
        let mixed = self.op(Op::BitwiseXor, Sort::Uint, &[earlier, sum]);
        self.write(place, index, mixed);
        self.effect(Op::Return, &[]);
    }

    fn finish(mut self) -> Vec<u32> {
        use Capability::*;
        let (program, builder, main) =
            (self.program, &mut self.builder, self.functions[self.functions.len() - 1]);
        builder.set_version(1, if program.is_old { 3 } else { 5 });
        builder.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
        let subgroups = [
            GroupNonUniformVote,
            GroupNonUniformArithmetic,
            GroupNonUniformBallot,
            GroupNonUniformShuffle,
            GroupNonUniformClustered,
            GroupNonUniformQuad,
        ];
        [Shader, DerivativeControl]
            .into_iter()
            .chain(subgroups)
            .for_each(|capability| builder.capability(capability));
        let is_listed = |inst: &&Instruction| {
            inst.class.opcode == Op::Variable
                && (!program.is_old
                    || matches!(
                        inst.operands[0],
                        Operand::StorageClass(StorageClass::Input | StorageClass::Output)
                    ))
        };
        let interface: Vec<u32> = builder
            .module_ref()
            .types_global_values
            .iter()
            .filter(is_listed)
            .filter_map(|inst| inst.result_id)
            .collect();
        if program.is_fragment {
            builder.capability(DemoteToHelperInvocation);
            ["SPV_EXT_demote_to_helper_invocation", "SPV_KHR_terminate_invocation"]
                .into_iter()
                .for_each(|name| builder.extension(name));
            builder.entry_point(ExecutionModel::Fragment, main, "main", interface);
            builder.execution_mode(main, ExecutionMode::OriginUpperLeft, []);
        } else {
            builder.entry_point(ExecutionModel::GLCompute, main, "main", interface);
            builder.execution_mode(main, ExecutionMode::LocalSize, [program.workgroup_size, 1, 1]);
        }
        if program.reconverges_maximally {
            builder.extension("SPV_KHR_maximal_reconvergence");
            builder.execution_mode(main, ExecutionMode::MaximallyReconvergesKHR, []);
        }
        self.builder.module().assemble()
    }
}
