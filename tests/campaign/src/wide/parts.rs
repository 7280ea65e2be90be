//! Code that handles a vector, a struct or a matrix product part by part.

use spirv::StorageClass::{Function, StorageBuffer, Uniform};
use spirv::{Decoration, Op};

use super::Writer;
use super::builder::{Kind, Numeric};
use super::places::{Purpose, STRIDE};

impl Writer {
    pub fn by_parts(&mut self, numeric: Numeric) {
        let vector = numeric.times(self.rng.u32(2..5));
        match self.rng.u32(..5) {
            0 => self.by_components(vector),
            1 => self.load_parts(Numeric { bits: vector.bits.max(32), ..vector }),
            2 => self.one_member(numeric),
            3 => self.matrix_chain(),
            _ => self.sum_of_products(Numeric { kind: Kind::Float, bits: vector.bits.max(32), ..vector }),
        }
    }

    /// They are mostly in order.
    fn components(&mut self, vector: Numeric) -> Vec<u32> {
        let (whole, mut order) = (self.value(vector, 1), Vec::from_iter(0..vector.length));
        if self.chance(20) {
            self.rng.shuffle(&mut order);
        }
        order.iter().map(|&it| self.op(Op::CompositeExtract, vector.times(1), &[whole, it])).collect()
    }

    /// A component sometimes differs from the others, needs its neighbor, or is used on its own.
    fn by_components(&mut self, vector: Numeric) {
        let (scalar, mut parts) = (vector.times(1), self.components(vector));
        let ops = match vector.kind {
            Kind::Float => [Op::FAdd, Op::FSub, Op::FMul],
            _ => [Op::IAdd, Op::BitwiseXor, Op::IMul],
        };
        for _ in 0..self.rng.u32(1..4) {
            let others = match self.rng.u32(..4) {
                0 => vec![self.value(scalar, 1); parts.len()],
                1 => parts.iter().map(|_| self.constant(scalar)).collect(),
                _ => self.components(vector),
            };
            let usual = self.pick(&ops);
            for (at, other) in others.into_iter().enumerate() {
                let op = if self.chance(4) { self.pick(&ops) } else { usual };
                let other = if self.chance(6) { self.pick(&parts) } else { other };
                parts[at] = self.op(op, scalar, &[parts[at], other]);
                if self.chance(10) {
                    self.publish(scalar, parts[at]);
                }
            }
        }
        let kind = match vector.kind {
            Kind::Signed if self.chance(30) => Kind::Unsigned,
            Kind::Unsigned if self.chance(30) => Kind::Signed,
            same => same,
        };
        if kind != vector.kind {
            parts.iter_mut().for_each(|it| *it = self.op(Op::Bitcast, Numeric { kind, ..scalar }, &[*it]));
        }
        let vector = Numeric { kind, ..vector };
        let whole = self.op(Op::CompositeConstruct, vector, &parts);
        self.scope.values.push((vector, whole));
        self.publish(vector, whole);
    }

    /// Most members of a constant struct, or most components of a vector that may be written in between.
    fn load_parts(&mut self, vector: Numeric) {
        let (scalar, zero) = (vector.times(1), self.builder.uint(0));
        let ty = self.builder.ty(scalar);
        let record = self.global(Purpose::Record(vector), Uniform, |this| {
            let members = [ty, ty, this.builder.ty(vector)];
            let record = this.builder.declare(Op::TypeStruct, 0, &members);
            (0..3)
                .for_each(|it| this.builder.decorate_member(record, it, Decoration::Offset, &[it * STRIDE]));
            (this.block_of(record), None)
        });
        let writable = self.chance(25).then(|| self.shared(vector));
        let mut paths: Vec<Vec<u32>> = (0..vector.length).map(|it| vec![2, it]).collect();
        paths.extend([vec![0], vec![1], vec![2]]);
        self.rng.shuffle(&mut paths);
        for path in paths.iter().skip(self.rng.usize(..3)) {
            let numeric = if path[..] == [2] { vector } else { scalar };
            let indices: Vec<u32> = path.iter().map(|&it| self.builder.uint(it)).collect();
            let ty = self.builder.ty(numeric);
            let pointer = match (writable, &indices[..]) {
                (Some(base), &[_, index]) => self.chain(StorageBuffer, ty, &[base, index]),
                _ => self.chain(Uniform, ty, &[&[record, zero], &indices[..]].concat()),
            };
            let value = self.op(Op::Load, numeric, &[pointer]);
            self.publish(numeric, value);
            if let Some(pointer) = writable.filter(|_| self.chance(30)) {
                let value = self.constant(vector);
                self.builder.effect(Op::Store, &[pointer, value]);
            }
        }
    }

    /// Loads an array that must stay in memory, and may change it before one element of the copy is used.
    fn one_member(&mut self, numeric: Numeric) {
        let (ty, length) = (self.builder.ty(numeric), self.builder.uint(2));
        let array = self.builder.intern(Op::TypeArray, 0, &[ty, length]);
        let initializer = self.builder.intern(Op::ConstantNull, array, &[]);
        let variable = self.local(array, Some(initializer));
        let change = |this: &mut Self| {
            let (value, operands) = (this.value(numeric, 1), [variable, this.index(2)]);
            let pointer = this.chain(Function, ty, &operands);
            this.builder.effect(Op::Store, &[pointer, value]);
        };
        (0..2).for_each(|_| change(self));
        let whole = self.builder.emit(Op::Load, array, &[variable]);
        if self.chance(50) {
            change(self);
        }
        let operands = [whole, self.rng.u32(..2)];
        let member = self.op(Op::CompositeExtract, numeric, &operands);
        self.publish(numeric, member);
    }

    /// Whole numbers below 8, whose products are exact however they are grouped.
    fn small_floats(&mut self, length: u32) -> u32 {
        let integers = Numeric::UINT.times(length);
        let operands = [self.load(integers), self.splat(integers, 7)];
        let small = self.op(Op::BitwiseAnd, integers, &operands);
        self.op(Op::ConvertUToF, Numeric::FLOAT.times(length), &[small])
    }

    fn matrix_type(&mut self, rows: u32, columns: u32) -> u32 {
        let column = self.builder.ty(Numeric::FLOAT.times(rows));
        self.builder.intern(Op::TypeMatrix, 0, &[column, columns])
    }

    /// It is sometimes a transpose that is spelled out.
    fn small_matrix(&mut self, rows: u32, columns: u32) -> u32 {
        let parts: Vec<u32> = if self.chance(40) {
            let sources: Vec<u32> = (0..rows).map(|_| self.small_floats(columns)).collect();
            let column = |at| {
                let extract = |&source: &u32| self.op(Op::CompositeExtract, Numeric::FLOAT, &[source, at]);
                let components: Vec<u32> = sources.iter().map(extract).collect();
                self.op(Op::CompositeConstruct, Numeric::FLOAT.times(rows), &components)
            };
            (0..columns).map(column).collect()
        } else {
            (0..columns).map(|_| self.small_floats(rows)).collect()
        };
        let ty = self.matrix_type(rows, columns);
        self.builder.emit(Op::CompositeConstruct, ty, &parts)
    }

    fn matrix_chain(&mut self) {
        let [rows, inner, columns] = [(); 3].map(|()| self.rng.u32(2..5));
        let factors = [self.small_matrix(rows, inner), self.small_matrix(inner, columns)];
        let ty = self.matrix_type(rows, columns);
        let mut product = self.builder.emit(Op::MatrixTimesMatrix, ty, &factors);
        if self.chance(40) {
            let last = self.small_matrix(columns, columns);
            product = self.builder.emit(Op::MatrixTimesMatrix, ty, &[product, last]);
        }
        if self.chance(50) {
            let variable = self.local(ty, None);
            self.builder.effect(Op::Store, &[variable, product]);
            if self.chance(25) {
                let other = self.small_matrix(rows, columns);
                self.builder.effect(Op::Store, &[variable, other]);
            }
            product = self.builder.emit(Op::Load, ty, &[variable]);
        }
        let (op, length, operands) = match self.rng.bool() {
            true => (Op::MatrixTimesVector, rows, [product, self.small_floats(columns)]),
            false => (Op::VectorTimesMatrix, columns, [self.small_floats(rows), product]),
        };
        let result = self.op(op, Numeric::FLOAT.times(length), &operands);
        self.publish(Numeric::FLOAT.times(length), result);
    }

    /// A dot product, or a matrix times a vector.
    fn sum_of_products(&mut self, vector: Numeric) {
        let (result, weights) = (vector.times(self.pick(&[1, 1, 2, 4])), self.components(vector));
        let (op, factors) = match result.length {
            1 => (Op::FMul, self.components(vector)),
            _ => (Op::VectorTimesScalar, weights.iter().map(|_| self.value(result, 0)).collect()),
        };
        let terms: Vec<u32> =
            factors.iter().zip(weights).map(|(&a, b)| self.op(op, result, &[a, b])).collect();
        let sum = terms[1..].iter().fold(terms[0], |sum, &term| self.op(Op::FAdd, result, &[sum, term]));
        self.publish(result, sum);
    }
}
