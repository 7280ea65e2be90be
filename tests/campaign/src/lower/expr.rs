//! Expressions and places.

use rspirv::dr::Operand;
use spirv::{GroupOperation, Op, Scope, SelectionControl, StorageClass};

use super::{Lowering, ROW, ids};
use crate::program::{Expr, INPUT_WORDS, Place, Sort, Term, WIDTH};

impl Lowering<'_> {
    fn extract(&mut self, sort: Sort, composite: u32, index: u32) -> u32 {
        let ty = self.ty(sort);
        self.emit(Op::CompositeExtract, ty, vec![Operand::IdRef(composite), Operand::LiteralBit32(index)])
    }

    pub(super) fn chain(&mut self, class: StorageClass, path: &[u32]) -> u32 {
        let uint = self.ty(Sort::Uint);
        let ty = self.builder.type_pointer(None, class, uint);
        self.emit(Op::AccessChain, ty, ids(path))
    }

    fn load_at(&mut self, class: StorageClass, path: &[u32]) -> u32 {
        let pointer = self.chain(class, path);
        self.op(Op::Load, Sort::Uint, &[pointer])
    }

    pub(super) fn lane(&mut self) -> u32 {
        if !self.program.is_fragment {
            return self.op(Op::Load, Sort::Uint, &[self.globals.lane]);
        }
        let float = self.ty(Sort::Float);
        let ty = self.builder.type_vector(float, 4);
        let position = self.emit(Op::Load, ty, ids(&[self.globals.lane]));
        let [x, y] = [0, 1].map(|axis| {
            let coordinate = self.extract(Sort::Float, position, axis);
            self.op(Op::ConvertFToU, Sort::Uint, &[coordinate])
        });
        let row = self.with_constant(Op::IMul, y, ROW);
        self.op(Op::IAdd, Sort::Uint, &[row, x])
    }

    fn group(&mut self) -> u32 {
        let zero = self.uint(0);
        match self.program.is_fragment {
            true => self.op(Op::Load, Sort::Uint, &[self.globals.group]),
            false => self.load_at(StorageClass::Input, &[self.globals.group, zero]),
        }
    }

    fn pointer(&mut self, place: Place, index: u32) -> u32 {
        let function = StorageClass::Function;
        let masked = |this: &mut Self| this.with_constant(Op::BitwiseAnd, index, WIDTH - 1);
        let path = match place {
            Place::Local(sort, number) => return self.locals.scalars[&(sort, number)],
            Place::Color if self.program.is_fragment => return self.globals.staged,
            Place::Private | Place::Color => return self.globals.private,
            Place::Parameter => return self.locals.parameter,
            Place::Component(number) => vec![self.locals.scalars[&(Sort::Vector, number)], masked(self)],
            Place::Element => vec![self.locals.array, masked(self)],
            Place::Cell(component) => vec![self.locals.grid, masked(self), self.uint(component)],
            Place::Member(0) => vec![self.locals.record, self.uint(0)],
            Place::Member(number) => vec![self.locals.record, self.uint(number.min(2)), masked(self)],
            Place::Output { view } => {
                let mut invocation = self.lane();
                if !self.program.is_fragment {
                    let group = self.group();
                    let first = self.with_constant(Op::IMul, group, self.program.workgroup_size);
                    invocation = self.op(Op::IAdd, Sort::Uint, &[first, invocation]);
                }
                let operands = [self.with_constant(Op::IMul, invocation, WIDTH), masked(self)];
                let path =
                    [self.globals.outputs[view], self.uint(1), self.op(Op::IAdd, Sort::Uint, &operands)];
                return self.chain(StorageClass::StorageBuffer, &path);
            }
        };
        self.chain(function, &path)
    }

    pub(super) fn read(&mut self, place: Place, index: u32) -> u32 {
        let pointer = self.pointer(place, index);
        self.op(Op::Load, place.sort(), &[pointer])
    }

    pub(super) fn write(&mut self, place: Place, index: u32, value: u32) {
        let pointer = self.pointer(place, index);
        self.effect(Op::Store, &[pointer, value]);
    }

    pub(super) fn add_to_counter(&mut self, value: u32) {
        let (zero, device) = (self.uint(0), self.uint(Scope::Device as u32));
        let counter = self.chain(StorageClass::StorageBuffer, &[self.globals.outputs[0], zero]);
        self.op(Op::AtomicIAdd, Sort::Uint, &[counter, device, zero, value]);
    }

    pub(super) fn element_unchecked(&mut self, index: u32) -> u32 {
        self.load_at(StorageClass::Function, &[self.locals.array, index])
    }

    /// Starts a selection, and returns the labels of its arms and of its merge.
    pub(super) fn branch(&mut self, condition: u32) -> [u32; 3] {
        let labels = [(); 3].map(|()| self.builder.id());
        let control = if labels[0] % 11 == 0 { SelectionControl::FLATTEN } else { SelectionControl::NONE };
        self.builder
            .insert_into_block(
                rspirv::dr::InsertPoint::End,
                super::Instruction::new(
                    Op::SelectionMerge,
                    None,
                    None,
                    vec![Operand::IdRef(labels[2]), control.into()],
                ),
            )
            .unwrap();
        self.effect(Op::BranchConditional, &[condition, labels[0], labels[1]]);
        labels
    }

    fn choose(&mut self, sort: Sort, condition: u32, mut arm: impl FnMut(&mut Self, usize) -> u32) -> u32 {
        let labels = self.branch(condition);
        let edges = [0, 1].map(|side| {
            self.start(labels[side]);
            let value = arm(self, side);
            self.effect(Op::Branch, &[labels[2]]);
            [value, self.block]
        });
        self.start(labels[2]);
        self.op(Op::Phi, sort, edges.as_flattened())
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> u32 {
        let sort = expr.sort;
        if let Term::Choose = expr.kind {
            let condition = self.expr(&expr.args[0]);
            return self.choose(sort, condition, |this, side| this.expr(&expr.args[1 + side]));
        }
        let args: Vec<u32> = expr.args.iter().map(|arg| self.expr(arg)).collect();
        let (ty, zero) = (self.ty(sort), self.uint(0));
        let with_literals = |literals: &[u32]| {
            ids(&args).into_iter().chain(literals.iter().map(|&it| Operand::LiteralBit32(it))).collect()
        };
        let loops: Vec<[u32; 3]> = self.targets.iter().rev().filter_map(|target| target.looped).collect();
        match expr.kind {
            Term::Constant(bits) => self.constant(sort, bits),
            Term::Read(place) => self.read(place, args.first().copied().unwrap_or(zero)),
            Term::Lane => self.lane(),
            Term::Push(number) if self.program.is_closed => self.uint(number + 1),
            Term::Push(number) => {
                let member = self.uint(number);
                self.load_at(StorageClass::PushConstant, &[self.globals.push, member])
            }
            Term::Group if self.program.is_closed => zero,
            Term::Group => self.group(),
            Term::Input if self.program.is_closed => {
                let spread = self.with_constant(Op::IMul, args[0], 0x85eb_ca6b);
                self.with_constant(Op::ShiftRightLogical, spread, 27)
            }
            Term::Input => {
                let index = self.with_constant(Op::BitwiseAnd, args[0], INPUT_WORDS - 1);
                self.load_at(StorageClass::StorageBuffer, &[self.globals.input, zero, index])
            }
            Term::Counter(depth) => {
                loops.get(depth).map_or(zero, |&[_, counter, _]| self.op(Op::Load, sort, &[counter]))
            }
            Term::Again => match loops.first() {
                Some(&[.., again]) => self.op(Op::Load, sort, &[again]),
                None => self.constant(sort, 0),
            },
            Term::Apply(op) => self.apply(op, sort, args),
            Term::Extended(op) => {
                self.builder.ext_inst(ty, None, self.globals.glsl, op as u32, ids(&args)).unwrap()
            }
            Term::Extract(index) => self.extract(sort, args[0], index),
            Term::Insert(index) => self.emit(Op::CompositeInsert, ty, with_literals(&[index])),
            Term::Shuffle(picks) => self.emit(Op::VectorShuffle, ty, with_literals(&picks)),
            Term::GuardedDivide => {
                let divisor = self.with_constant(Op::BitwiseAnd, args[1], 3);
                let is_safe = self.with_constant(Op::INotEqual, divisor, 0);
                self.choose(sort, is_safe, |this, side| {
                    if side == 0 { this.op(Op::UDiv, sort, &[args[0], divisor]) } else { args[0] }
                })
            }
            Term::GuardedIndex => {
                let index = self.with_constant(Op::BitwiseAnd, args[1], 2 * WIDTH - 1);
                let is_safe = self.with_constant(Op::ULessThan, index, WIDTH);
                self.choose(
                    sort,
                    is_safe,
                    |this, side| if side == 0 { this.element_unchecked(index) } else { args[0] },
                )
            }
            Term::Table(number) => {
                let elements = [1, 2, 3, 4].map(|it| self.uint(it * 7 + number));
                let (table, copy) = (
                    self.builder.constant_composite(self.globals.array, elements),
                    self.variable(self.globals.array),
                );
                self.effect(Op::Store, &[copy, table]);
                let index = self.with_constant(Op::BitwiseAnd, args[0], WIDTH - 1);
                self.load_at(StorageClass::Function, &[copy, index])
            }
            Term::Subgroup(op, operation) => self.subgroup(op, operation, sort, args[0]),
            Term::Derivative(op) => self.derivative(op, args[0]),
            Term::IsHelper => self.op(Op::IsHelperInvocationEXT, sort, &[]),
            Term::Call { function, by_pointer } => self.op(
                Op::FunctionCall,
                sort,
                &[self.functions[function], args[0], self.locals.scalars[&(Sort::Uint, by_pointer)]],
            ),
            Term::Choose => unreachable!("its arms are not evaluated first"),
        }
    }

    fn apply(&mut self, op: Op, sort: Sort, mut args: Vec<u32>) -> u32 {
        let limit = match op {
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
                Some((Op::BitwiseAnd, sort, 31))
            }
            Op::UDiv | Op::UMod => Some((Op::BitwiseOr, sort, 1)),
            Op::VectorExtractDynamic => Some((Op::BitwiseAnd, Sort::Uint, 3)),
            _ => None,
        };
        if let Some((masking, sort, mask)) = limit {
            let mask = self.constant(sort, mask);
            args[1] = self.op(masking, sort, &[args[1], mask]);
        }
        if op == Op::Select && sort == Sort::Vector && self.program.is_old {
            let boolean = self.ty(Sort::Bool);
            let ty = self.builder.type_vector(boolean, 4);
            args[0] = self.emit(Op::CompositeConstruct, ty, ids(&[args[0]; 4]));
        }
        self.op(op, sort, &args)
    }

    fn subgroup(&mut self, op: Op, operation: GroupOperation, sort: Sort, operand: u32) -> u32 {
        use Op::*;
        let (scope, ty) = (self.uint(Scope::Subgroup as u32), self.ty(sort));
        let ballot =
            |this: &mut Self, condition| this.op(GroupNonUniformBallot, Sort::Vector, &[scope, condition]);
        let grouped = |operation: GroupOperation, rest: &[u32]| {
            [vec![Operand::IdRef(scope), operation.into()], ids(rest)].concat()
        };
        match op {
            GroupNonUniformElect => self.op(op, sort, &[scope]),
            GroupNonUniformInverseBallot => {
                let votes = ballot(self, operand);
                self.op(op, sort, &[scope, votes])
            }
            GroupNonUniformBallotBitCount => {
                let operation = if operation == GroupOperation::ClusteredReduce {
                    GroupOperation::Reduce
                } else {
                    operation
                };
                let votes = ballot(self, operand);
                self.emit(op, ty, grouped(operation, &[votes]))
            }
            // From the last active lane, since an inactive one would give no value.
            GroupNonUniformShuffle => {
                let yes = self.constant(Sort::Bool, 1);
                let active = ballot(self, yes);
                let last = self.op(GroupNonUniformBallotFindMSB, sort, &[scope, active]);
                self.op(op, sort, &[scope, operand, last])
            }
            _ if op < GroupNonUniformIAdd => self.op(op, sort, &[scope, operand]),
            _ if operation == GroupOperation::ClusteredReduce => {
                let size = self.uint(2);
                self.emit(op, ty, grouped(operation, &[operand, size]))
            }
            _ => self.emit(op, ty, grouped(operation, &[operand])),
        }
    }

    /// Of small whole numbers, so that it is exact.
    fn derivative(&mut self, op: Op, operand: u32) -> u32 {
        if op == Op::GroupNonUniformQuadSwap {
            let operands = [self.uint(Scope::Subgroup as u32), operand, self.uint(2)];
            return self.op(op, Sort::Uint, &operands);
        }
        let small = self.with_constant(Op::BitwiseAnd, operand, 255);
        let value = self.op(Op::ConvertUToF, Sort::Float, &[small]);
        let operands = [self.op(op, Sort::Float, &[value]), self.constant(Sort::Float, 1000f32.to_bits())];
        let positive = self.op(Op::FAdd, Sort::Float, &operands);
        self.op(Op::Bitcast, Sort::Uint, &[positive])
    }
}
