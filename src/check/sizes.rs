//! Checks the sizes that constants give to types. Baking in a value can make one illegal.

use spirv::Op;

use super::definition::Marks;
use super::rule::Rule;
use super::walk::{Inst, Walk};

impl Walk<'_> {
    pub fn sizes_of_type(&self, inst: &Inst) {
        match (inst.op, inst.operands) {
            (Op::TypeArray | Op::TypeVectorIdEXT | Op::TypeTensorARM, &[_, size]) => self.size(inst, size),
            (Op::TypeTensorARM, &[_, rank, shape]) => {
                self.size(inst, rank);
                let shape = self.get(shape);
                let length = self.get(shape.ty).head[1];
                self.require(self.may_be_equal(rank, length), Rule::Size, inst);
                if matches!(shape.op, Op::ConstantComposite | Op::SpecConstantComposite) {
                    // Any number of types may share one long constant, so not all of it is read.
                    let extents = self.index.operands(shape).iter().take(64);
                    extents.filter(|&&id| self.get(id).op != Op::Undef).for_each(|&id| self.size(inst, id));
                }
            }
            _ => {}
        }
    }

    pub fn size(&self, inst: &Inst, size: u32) {
        let size = self.get(size);
        self.require(size.is(Marks::CONSTANT) || size.is_missing(), Rule::ConstantOperand, inst);
        self.require(self.index.integer(size).is_none_or(|it| it > 0), Rule::Size, inst);
    }

    /// For the product of two cooperative matrices, to which a third is added.
    pub fn sizes_of_product(&self, inst: &Inst, matrices: [u32; 3]) {
        let rows_and_columns = |ty: u32| match *self.index.operands(self.get(ty)) {
            [_, _, rows, columns, ..] => [rows, columns],
            _ => [0; 2],
        };
        let [a, b, c] = matrices.map(|id| rows_and_columns(self.get(id).ty));
        let result = rows_and_columns(inst.ty);
        let pairs = [(a[1], b[0]), (a[0], c[0]), (b[1], c[1]), (c[0], result[0]), (c[1], result[1])];
        self.require(pairs.into_iter().all(|(left, right)| self.may_be_equal(left, right)), Rule::Size, inst);
    }

    fn may_be_equal(&self, left: u32, right: u32) -> bool {
        let [left, right] = [left, right].map(|id| self.index.integer(self.get(id)));
        left.zip(right).is_none_or(|(left, right)| left == right)
    }
}
