//! Copies of a constant buffer, and the resources that HLSL keeps in variables.

use spirv::StorageClass::{Function, Uniform};
use spirv::{Decoration, Op};

use super::Writer;
use super::builder::Numeric;
use super::places::{Purpose, STRIDE};

const ELEMENTS: u32 = 4;

impl Writer {
    /// The copy is made in one of several ways, and is sometimes out of order, changed later or made in a branch.
    pub fn index_copy(&mut self, numeric: Numeric) {
        let numeric = Numeric { bits: numeric.bits.max(32), ..numeric };
        let (element, [zero, length]) =
            (self.builder.ty(numeric), [0, ELEMENTS].map(|it| self.builder.uint(it)));
        let plain = self.builder.intern(Op::TypeArray, 0, &[element, length]);
        let laid_out = *self.constant_arrays.entry(numeric).or_insert_with(|| {
            let array = self.builder.declare(Op::TypeArray, 0, &[element, length]);
            self.builder.decorate(array, Decoration::ArrayStride, &[STRIDE]);
            array
        });
        let buffer = self.global(Purpose::Constants(numeric), Uniform, |this| {
            let rows = this.builder.declare(Op::TypeArray, 0, &[laid_out, length]);
            this.builder.decorate(rows, Decoration::ArrayStride, &[STRIDE * ELEMENTS]);
            (this.block_of(rows), None)
        });
        let initializer = self.chance(30).then(|| self.builder.intern(Op::ConstantNull, plain, &[]));
        let copy = self.local(plain, initializer);
        let fill = |this: &mut Self| {
            let row = this.index(ELEMENTS);
            let source = this.chain(Uniform, laid_out, &[buffer, zero, row]);
            let whole = this.builder.emit(Op::Load, laid_out, &[source]);
            let mut order: Vec<u32> = (0..ELEMENTS).collect();
            order.swap(1, this.pick(&[1, 1, 1, 1, 2]));
            let parts: Vec<u32> =
                order.iter().map(|&it| this.op(Op::CompositeExtract, numeric, &[whole, it])).collect();
            let value = match this.rng.u32(..3) {
                0 => this.builder.emit(Op::CopyLogical, plain, &[whole]),
                1 => this.builder.emit(Op::CompositeConstruct, plain, &parts),
                _ => {
                    return (0..).zip(parts).for_each(|(at, part)| {
                        let index = this.builder.uint(at);
                        let pointer = this.chain(Function, element, &[copy, index]);
                        this.builder.effect(Op::Store, &[pointer, part]);
                    });
                }
            };
            this.builder.effect(Op::Store, &[copy, value]);
        };
        if self.chance(20) {
            let condition = self.value(Numeric::BOOL, 1);
            self.when(condition, fill);
        } else {
            fill(self);
        }
        for _ in 0..self.rng.u32(1..3) {
            let index = self.index(ELEMENTS);
            let pointer = self.chain(Function, element, &[copy, index]);
            let value = self.op(Op::Load, numeric, &[pointer]);
            self.publish(numeric, value);
            if self.chance(15) {
                let value = self.constant(numeric);
                self.builder.effect(Op::Store, &[pointer, value]);
            }
        }
    }

    /// In a raw module, hands back a handle after it has been in a struct, where a branch may replace it.
    pub fn through_variable(&mut self, ty: u32, make: impl Fn(&mut Self) -> u32) -> u32 {
        let first = make(self);
        if !self.is_raw || self.chance(30) {
            return first;
        }
        let (uint, zero) = (self.builder.ty(Numeric::UINT), self.builder.uint(0));
        let record = self.builder.intern(Op::TypeStruct, 0, &[ty, uint]);
        let (is_whole, variable) = (self.chance(50), self.local(record, None));
        let keep = |this: &mut Self, value| {
            let (pointer, value) = match is_whole {
                true => (variable, this.builder.emit(Op::CompositeConstruct, record, &[value, zero])),
                false => (this.chain(Function, ty, &[variable, zero]), value),
            };
            this.builder.effect(Op::Store, &[pointer, value]);
        };
        keep(self, first);
        if self.chance(50) {
            let condition = self.value(Numeric::BOOL, 1);
            self.when(condition, |this| {
                let second = make(this);
                keep(this, second);
            });
        }
        let whole = self.builder.emit(Op::Load, record, &[variable]);
        self.builder.emit(Op::CompositeExtract, ty, &[whole, 0])
    }
}
