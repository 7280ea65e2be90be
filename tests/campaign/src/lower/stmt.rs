//! Statements, in the shapes that glslang emits and in the other legal ones.

use rspirv::dr::Operand;
use spirv::{LoopControl, MemorySemantics, Op, Scope, SelectionControl, StorageClass};

use super::{Lowering, Target, ids};
use crate::program::{Exit, LoopForm, Place, Sort, Step, Stmt, WIDTH};

impl Lowering<'_> {
    pub(super) fn body(&mut self, body: &[Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn arm(&mut self, label: u32, body: &[Stmt], next: u32) {
        self.start(label);
        self.body(body);
        self.effect(Op::Branch, &[next]);
    }

    fn when(&mut self, condition: u32, then: impl FnOnce(&mut Self, u32)) {
        let [yes, no, merge] = self.branch(condition);
        self.start(yes);
        then(self, merge);
        self.arm(no, &[], merge);
        self.start(merge);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let (first, bodies, zero) = (self.expr(&stmt.args[0]), &stmt.bodies, self.uint(0));
        match stmt.kind {
            Step::Assign(place) => {
                let index = self.expr(&stmt.args[1]);
                self.write(place, index, first);
            }
            Step::Scatter(stores) => self.scatter(first, stmt, stores),
            Step::CopyAggregate => self.copy_aggregate(first),
            Step::If | Step::JoinBeforeMerge => {
                let [yes, no, merge] = self.branch(first);
                // Maximal reconvergence forbids any other join.
                let tail = bodies.get(2).filter(|_| !self.program.reconverges_maximally);
                let join = if tail.is_some() { self.builder.id() } else { merge };
                self.arm(yes, &bodies[0], join);
                self.arm(no, &bodies[1], join);
                tail.inspect(|tail| self.arm(join, tail, merge));
                self.start(merge);
            }
            Step::BreakOutOfIf => self.when(first, |this, merge| {
                this.body(&bodies[0]);
                let (leaves, rest) = (this.expr(&stmt.args[1]), this.builder.id());
                this.effect(Op::BranchConditional, &[leaves, merge, rest]);
                this.arm(rest, &bodies[1], merge);
            }),
            Step::Switch { falls_through, default } => self.switch(first, bodies, falls_through, default),
            Step::Loop { form, is_hinted } => self.looped(first, bodies, form, is_hinted),
            Step::TightLoop(place) => {
                let start = self.expr(&stmt.args[1]);
                let result = self.tight_loop(first, start);
                self.write(place, zero, result);
            }
            Step::Leave { exit, has_merge } => self.leave_if(first, &bodies[0], exit, has_merge),
            Step::GuardThenIndex(exit) => {
                let index = self.with_constant(Op::UMod, first, WIDTH + 1);
                let is_outside = self.with_constant(Op::UGreaterThanEqual, index, WIDTH);
                self.leave_if(is_outside, &[], exit, true);
                let value = self.element_unchecked(index);
                self.write(Place::Local(Sort::Uint, 0), zero, value);
            }
            Step::SetThenUse(place) => self.set_then_use(first, stmt, place),
            Step::UseLater(place) => {
                self.body(&bodies[0]);
                let condition = self.expr(&stmt.args[1]);
                self.when(condition, |this, merge| {
                    this.write(place, zero, first);
                    this.effect(Op::Branch, &[merge]);
                });
            }
            Step::Exchange(place) => {
                let source = self.expr(&stmt.args[1]);
                let value = self.exchange(first, source);
                self.write(place, zero, value);
            }
            Step::Atomic => self.add_to_counter(first),
        }
    }

    fn copy_aggregate(&mut self, value: u32) {
        let copy = self.variable(self.globals.record);
        self.effect(Op::CopyMemory, &[copy, self.locals.record]);
        let whole = self.emit(Op::Load, self.globals.record, ids(&[copy]));
        let path = [2, 1].map(Operand::LiteralBit32);
        let changed =
            self.emit(Op::CompositeInsert, self.globals.record, [&ids(&[value, whole])[..], &path].concat());
        let array = self.emit(
            Op::CompositeExtract,
            self.globals.array,
            vec![Operand::IdRef(changed), Operand::LiteralBit32(2)],
        );
        self.effect(Op::Store, &[self.locals.array, array]);
    }

    fn scatter(&mut self, value: u32, stmt: &Stmt, stores: u32) {
        let row = self.expr(&stmt.args[1]);
        let parts = [value, row, row, value];
        if stores >> WIDTH != 0 {
            let (ty, masked) = (self.ty(Sort::Vector), self.with_constant(Op::BitwiseAnd, row, WIDTH - 1));
            let ty = self.builder.type_pointer(None, StorageClass::Function, ty);
            let pointer = self.emit(Op::AccessChain, ty, ids(&[self.locals.grid, masked]));
            let whole = self.op(Op::CompositeConstruct, Sort::Vector, &parts);
            self.effect(Op::Store, &[pointer, whole]);
        }
        for component in (0..WIDTH).filter(|component| stores >> component & 1 == 1) {
            if (stores % (1 << WIDTH)) >> component == 1 {
                self.body(&stmt.bodies[0]);
            }
            let own = match stores >> WIDTH {
                2 => parts[component as usize],
                _ => self.with_constant(Op::IAdd, value, component + 1),
            };
            self.write(Place::Cell(component), row, own);
        }
    }

    fn set_then_use(&mut self, condition: u32, stmt: &Stmt, place: Place) {
        let uint = self.ty(Sort::Uint);
        let variable = self.variable(uint);
        self.when(condition, |this, merge| {
            let value = this.expr(&stmt.args[1]);
            this.effect(Op::Store, &[variable, value]);
            this.effect(Op::Branch, &[merge]);
        });
        self.body(&stmt.bodies[0]);
        self.when(condition, |this, merge| {
            let value = this.op(Op::Load, Sort::Uint, &[variable]);
            this.write(place, value, value);
            this.effect(Op::Branch, &[merge]);
        });
    }

    fn exchange(&mut self, value: u32, source: u32) -> u32 {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        let barrier =
            [Scope::Workgroup as u32, Scope::Workgroup as u32, semantics.bits()].map(|it| self.uint(it));
        let lane = self.lane();
        let own = self.chain(StorageClass::Workgroup, &[self.globals.staged, lane]);
        self.effect(Op::Store, &[own, value]);
        self.effect(Op::ControlBarrier, &barrier);
        let source = self.with_constant(Op::UMod, source, self.program.workgroup_size);
        let other = self.chain(StorageClass::Workgroup, &[self.globals.staged, source]);
        let value = self.op(Op::Load, Sort::Uint, &[other]);
        self.effect(Op::ControlBarrier, &barrier);
        value
    }

    /// An exit that has nowhere to go, as after shrinking, returns.
    fn leave_if(&mut self, condition: u32, body: &[Stmt], exit: Exit, has_merge: bool) {
        let label = match exit {
            Exit::Break => self.targets.last().map(|target| target.merge),
            Exit::Continue => self.targets.iter().rev().find_map(|target| Some(target.looped?[0])),
            _ => None,
        };
        if let (Some(label), false, []) = (label, has_merge, body) {
            let next = self.builder.id();
            self.effect(Op::BranchConditional, &[condition, label, next]);
            return self.start(next);
        }
        self.when(condition, |this, merge| {
            this.body(body);
            match (exit, label) {
                (_, Some(label)) => this.effect(Op::Branch, &[label]),
                (Exit::Kill, _) => this.effect(Op::Kill, &[]),
                (Exit::Terminate, _) => this.effect(Op::TerminateInvocation, &[]),
                (Exit::Demote, _) => {
                    this.effect(Op::DemoteToHelperInvocation, &[]);
                    this.effect(Op::Branch, &[merge]);
                }
                _ => this.leave_function(),
            }
        });
    }

    fn switch(&mut self, selector: u32, cases: &[Vec<Stmt>], falls_through: u32, default: usize) {
        let selector = self.with_constant(Op::UMod, selector, cases.len() as u32 + 1);
        let labels: Vec<u32> = (0..=cases.len()).map(|_| self.builder.id()).collect();
        let (merge, default) = (labels[cases.len()], default.min(cases.len()));
        let listed = (0..cases.len())
            .filter(|&case| case != default)
            .map(|case| (Operand::LiteralBit32(case as u32), labels[case]));
        self.builder.selection_merge(merge, SelectionControl::NONE).unwrap();
        self.builder.switch(selector, labels[default], listed).unwrap();
        self.targets.push(Target { merge, looped: None });
        for (position, case) in cases.iter().enumerate() {
            self.arm(
                labels[position],
                case,
                if falls_through >> position & 1 == 1 { labels[position + 1] } else { merge },
            );
        }
        self.targets.pop();
        self.start(merge);
    }

    fn looped(&mut self, count: u32, bodies: &[Vec<Stmt>], form: LoopForm, is_hinted: bool) {
        let count = self.with_constant(Op::BitwiseAnd, count, 3);
        let [zero, no, yes] =
            [(Sort::Uint, 0), (Sort::Bool, 0), (Sort::Bool, 1)].map(|(sort, bits)| self.constant(sort, bits));
        let (counter, again) = (self.local(Sort::Uint, zero), self.local(Sort::Bool, no));
        let [header, test, body, continuing, merge] = [(); 5].map(|()| self.builder.id());
        let goes_on = |this: &mut Self| {
            let trip = this.op(Op::Load, Sort::Uint, &[counter]);
            this.op(Op::ULessThan, Sort::Bool, &[trip, count])
        };
        self.effect(Op::Branch, &[header]);
        self.start(header);
        self.targets.push(Target { merge, looped: Some([continuing, counter, again]) });
        let in_header = (form == LoopForm::TestInHeader).then(|| goes_on(self));
        self.builder
            .loop_merge(
                merge,
                continuing,
                if is_hinted { LoopControl::UNROLL } else { LoopControl::NONE },
                [],
            )
            .unwrap();
        if in_header.is_none() {
            self.effect(Op::Branch, &[test]);
            self.start(test);
        }
        match form {
            LoopForm::For | LoopForm::TestInHeader => {
                let condition = in_header.unwrap_or_else(|| goes_on(self));
                self.effect(Op::BranchConditional, &[condition, body, merge]);
            }
            LoopForm::DoWhile => self.effect(Op::Branch, &[body]),
            LoopForm::BreakBlock => {
                let condition = goes_on(self);
                let is_done = self.op(Op::LogicalNot, Sort::Bool, &[condition]);
                self.leave_if(is_done, &bodies[1], Exit::Break, true);
                self.effect(Op::Branch, &[body]);
            }
        }
        self.start(body);
        if in_header.is_some() {
            // Only the loop's running keeps this divisor from being zero.
            let operands = [self.uint(100), count];
            let share = self.op(Op::UDiv, Sort::Uint, &operands);
            self.write(Place::Private, zero, share);
        }
        self.body(&bodies[0]);
        self.effect(Op::Branch, &[continuing]);
        self.start(continuing);
        self.body(if form == LoopForm::BreakBlock { &[] } else { &bodies[1] });
        let trip = self.op(Op::Load, Sort::Uint, &[counter]);
        let next = self.with_constant(Op::IAdd, trip, 1);
        self.effect(Op::Store, &[counter, next]);
        self.effect(Op::Store, &[again, yes]);
        match (form == LoopForm::DoWhile).then(|| goes_on(self)) {
            Some(condition) => self.effect(Op::BranchConditional, &[condition, header, merge]),
            None => self.effect(Op::Branch, &[header]),
        }
        self.targets.pop();
        self.start(merge);
    }

    /// Its phis swap, and one picks between the first trip and the others.
    fn tight_loop(&mut self, count: u32, start: u32) -> u32 {
        let (count, before) = (self.with_constant(Op::BitwiseAnd, count, 3), self.block);
        let [zero, no, yes] =
            [(Sort::Uint, 0), (Sort::Bool, 0), (Sort::Bool, 1)].map(|(sort, bits)| self.constant(sort, bits));
        let [header, merge, next, sum, left] = [(); 5].map(|()| self.builder.id());
        let uint = self.ty(Sort::Uint);
        self.effect(Op::Branch, &[header]);
        self.start(header);
        let trip = self.op(Op::Phi, Sort::Uint, &[zero, before, next, header]);
        let again = self.op(Op::Phi, Sort::Bool, &[no, before, yes, header]);
        let right = self.op(Op::Phi, Sort::Uint, &[count, before, left, header]);
        self.builder.phi(uint, Some(left), [(start, before), (sum, header)]).unwrap();
        let picked = self.op(Op::Select, Sort::Uint, &[again, right, start]);
        let one = self.uint(1);
        self.builder.i_add(uint, Some(sum), picked, left).unwrap();
        self.builder.i_add(uint, Some(next), trip, one).unwrap();
        let is_done = self.op(Op::UGreaterThan, Sort::Bool, &[next, count]);
        self.builder.loop_merge(merge, header, LoopControl::NONE, []).unwrap();
        self.effect(Op::BranchConditional, &[is_done, merge, header]);
        self.start(merge);
        self.op(Op::BitwiseXor, Sort::Uint, &[right, sum])
    }
}
