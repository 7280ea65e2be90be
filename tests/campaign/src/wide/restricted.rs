//! Code in which SPIR-V forbids what a pass would otherwise do: operands that may not become constants, values
//! that may not leave their block or gain a use, and declarations that may not be merged.

use spirv::StorageClass::{self, StorageBuffer, UniformConstant, Workgroup};
use spirv::{Decoration, ExecutionModel, Op};

use super::Writer;
use super::builder::Numeric;
use super::places::Purpose;

impl Writer {
    pub fn restricted(&mut self, numeric: Numeric) {
        match (self.rng.u32(..8), self.scope.stage) {
            (0..=3, Some(ExecutionModel::RayGenerationKHR)) => (0..2).for_each(|_| self.trace()),
            (0..=3, Some(ExecutionModel::MeshEXT)) if self.scope.exits.is_none() => self.set_mesh_counts(),
            (0..=1, Some(ExecutionModel::GLCompute)) if self.has_vulkan_model => self.copy_matrix(),
            (0..=3, Some(ExecutionModel::GLCompute)) if self.has_overlaid_blocks => {
                self.read_overlaid_block()
            }
            (0..=1, _) => self.store_rounded(),
            (2, _) => self.rarely(Self::store_out_of_range),
            (3, _) => self.rarely(Self::sample_without_sampler),
            (4..=5, _) => self.reuse_untyped_pointer(numeric),
            _ => self.read_table(numeric),
        }
    }

    pub fn when(&mut self, condition: u32, arm: impl FnOnce(&mut Self)) {
        let ([yes, merge], known) = ([(); 2].map(|()| self.builder.id()), self.scope.values.len());
        self.builder.effect(Op::SelectionMerge, &[merge, 0]);
        self.builder.effect(Op::BranchConditional, &[condition, yes, merge]);
        self.start(yes);
        arm(self);
        self.builder.effect(Op::Branch, &[merge]);
        self.scope.values.truncate(known);
        self.start(merge);
    }

    /// For code with undefined behaviour.
    fn rarely(&mut self, arm: impl FnOnce(&mut Self)) {
        let operands = [self.lane(), self.builder.uint(123_456)];
        let condition = self.op(Op::IEqual, Numeric::BOOL, &operands);
        self.when(condition, arm);
    }

    /// A constant that only folding shows.
    fn computed(&mut self, numeric: Numeric, value: u64) -> u32 {
        let operands = [value.wrapping_add(1), 1].map(|it| self.splat(numeric, it));
        self.op(Op::ISub, numeric, &operands)
    }

    fn trace(&mut self) {
        let condition = self.value(Numeric::BOOL, 1);
        let scene = self.builder.intern(Op::TypeAccelerationStructureKHR, 0, &[]);
        let scenes = self.global(Purpose::Scenes, UniformConstant, |this| {
            let length = this.builder.uint(2);
            (this.builder.intern(Op::TypeArray, 0, &[scene, length]), None)
        });
        let ty = self.builder.ty(Numeric::FLOAT.times(4));
        let Some(payload) = self.varying(StorageClass::RayPayloadKHR, ty, &[]) else { return };
        let trace = |this: &mut Self| {
            let ([zero, one], value) =
                ([0, 1].map(|it| this.builder.uint(it)), this.value(Numeric::FLOAT.times(4), 1));
            this.builder.effect(Op::Store, &[payload, value]);
            let pointer = this.chain(UniformConstant, scene, &[scenes, one]);
            let scene = this.builder.emit(Op::Load, scene, &[pointer]);
            let [vector, distance] =
                [3, 1].map(|it| this.splat(Numeric::FLOAT.times(it), 1f32.to_bits().into()));
            let operands = [scene, zero, one, zero, zero, zero, vector, distance, vector, distance, payload];
            this.builder.effect(Op::TraceRayKHR, &operands);
            let result = this.op(Op::Load, Numeric::FLOAT.times(4), &[payload]);
            this.publish(Numeric::FLOAT.times(4), result);
        };
        if self.chance(50) { trace(self) } else { self.when(condition, trace) }
    }

    fn set_mesh_counts(&mut self) {
        self.rarely(|this| {
            let counts = [(); 2].map(|()| this.pick(&[1, 32, 33])).map(|it| this.computed(Numeric::UINT, it));
            this.builder.effect(Op::SetMeshOutputsEXT, &counts);
        });
    }

    /// Each matrix type has constants of its own, which are equal to the others'.
    fn copy_matrix(&mut self) {
        let [uint, float] = [Numeric::UINT, Numeric::FLOAT].map(|it| self.builder.ty(it));
        let [rows, columns] = [(); 2].map(|()| self.builder.declare(Op::Constant, uint, &[16]));
        let [zero, accumulator, subgroup] = [0, 2, 3].map(|it| self.builder.uint(it));
        let ty = self.builder.declare(
            Op::TypeCooperativeMatrixKHR,
            0,
            &[float, subgroup, rows, columns, accumulator],
        );
        let [from, to] = [Purpose::Input(Numeric::FLOAT), Purpose::Result(Numeric::FLOAT)]
            .map(|it| self.element(it, Numeric::FLOAT, zero));
        let matrix = self.builder.emit(Op::CooperativeMatrixLoadKHR, ty, &[from, zero, rows]);
        self.builder.effect(Op::CooperativeMatrixStoreKHR, &[to, matrix, zero, rows]);
    }

    /// The initializer of a block that no code names gives the other its value.
    fn read_overlaid_block(&mut self) {
        let [_, read] = [Numeric::FLOAT, Numeric::UINT].map(|numeric| {
            let is_new = !self.globals.contains_key(&Purpose::Overlaid(numeric));
            let variable = self.global(Purpose::Overlaid(numeric), Workgroup, |this| {
                let block = this.block_of_one(numeric);
                (
                    block,
                    (numeric == Numeric::FLOAT).then(|| this.builder.intern(Op::ConstantNull, block, &[])),
                )
            });
            if is_new {
                self.builder.decorate(variable, Decoration::Aliased, &[]);
            }
            variable
        });
        let (uint, zero) = (self.builder.ty(Numeric::UINT), self.builder.uint(0));
        let pointer = self.chain(Workgroup, uint, &[read, zero]);
        let value = self.op(Op::Load, Numeric::UINT, &[pointer]);
        self.publish(Numeric::UINT, value);
    }

    /// Such a conversion may feed only the store.
    fn store_rounded(&mut self) {
        let (half, wide) = (Numeric { bits: 16, ..Numeric::FLOAT }, self.value(Numeric::FLOAT, 1));
        let (narrow, pointer) = (self.op(Op::FConvert, half, &[wide]), self.shared(half));
        self.builder.decorate(narrow, Decoration::FPRoundingMode, &[self.rng.u32(..2)]);
        self.builder.effect(Op::Store, &[pointer, narrow]);
        let again = self.op(Op::Load, half, &[pointer]);
        let twice = self.op(Op::FAdd, half, &[again, again]);
        self.publish(half, twice);
    }

    fn store_out_of_range(&mut self) {
        let (row, signed) = (Numeric::UINT.times(4), Numeric { kind: super::Kind::Signed, ..Numeric::UINT });
        let (base, beyond) = (self.shared(row), self.pick(&[u64::MAX, 4]));
        let (index, uint) = (self.computed(signed, beyond), self.builder.ty(Numeric::UINT));
        let pointer = if self.chance(50) {
            self.chain(StorageBuffer, uint, &[base, index])
        } else {
            let row_type = self.builder.ty(row);
            let stepping = self.builder.declare(Op::TypePointer, 0, &[StorageBuffer as u32, row_type]);
            self.builder.decorate(stepping, Decoration::ArrayStride, &[super::places::STRIDE]);
            let operands =
                [self.builder.emit(Op::AccessChain, stepping, &[base]), self.builder.uint(1), index];
            let ty = self.builder.pointer(StorageBuffer, uint);
            self.builder.emit(Op::PtrAccessChain, ty, &operands)
        };
        let value = self.lane();
        self.builder.effect(Op::Store, &[pointer, value]);
    }

    fn sample_without_sampler(&mut self) {
        let (ty, result) = (self.builder.intern(Op::TypeSampler, 0, &[]), Numeric::FLOAT.times(4));
        let sampler = self.builder.intern(Op::Undef, ty, &[]);
        let operands = [self.constant(result.times(2)), self.constant(Numeric::FLOAT)];
        let both = self.sampled_image(Some(sampler));
        let value = self.op(Op::ImageSampleExplicitLod, result, &[both, operands[0], 2, operands[1]]);
        self.publish(result, value);
    }

    /// The accesses have different types.
    fn reuse_untyped_pointer(&mut self, numeric: Numeric) {
        let pointer = self.untyped(numeric);
        for _ in 0..3 {
            let numeric = Numeric { kind: self.pick(&[numeric.kind, super::Kind::Unsigned]), ..numeric };
            let numeric = numeric.times(self.pick(&[1, 1, 2, 4]));
            if self.chance(50) {
                let value = self.constant(numeric);
                self.builder.effect(Op::Store, &[pointer, value]);
            } else {
                let value = self.op(Op::Load, numeric, &[pointer]);
                self.scope.values.push((numeric, value));
            }
        }
    }

    /// A variable that promises never to be written, as glslang makes for an indexed constant.
    fn read_table(&mut self, numeric: Numeric) {
        let vector = numeric.times(4);
        let (ty, whole, index) = (self.builder.ty(vector), self.constant(vector), self.index(4));
        let (table, component) = (self.local(ty, Some(whole)), self.builder.ty(numeric.times(1)));
        self.builder.decorate(table, Decoration::NonWritable, &[]);
        let pointer = self.chain(StorageClass::Function, component, &[table, index]);
        let value = self.op(Op::Load, numeric.times(1), &[pointer]);
        self.publish(numeric.times(1), value);
    }
}
