//! Stores, calls and control flow.

use spirv::Op;

use super::Writer;
use super::builder::Numeric;

const MAX_DEPTH: u32 = 2;

impl Writer {
    pub fn statement(&mut self, depth: u32) {
        self.note_statement();
        let numeric = self.numeric();
        match self.rng.u32(..if depth < MAX_DEPTH { 30 } else { 22 }) {
            0..=6 => {
                let (value, (pointer, operands)) = (self.value(numeric, 2), self.place(numeric));
                self.builder.effect(Op::Store, &[vec![pointer, value], operands].concat());
            }
            7 => {
                let mut pointers = [self.locals(numeric).plain, self.private(numeric)];
                self.rng.shuffle(&mut pointers);
                self.builder.effect(Op::CopyMemory, &pointers);
            }
            8 => self.atomic(),
            9 if self.chance(40) => self.write_texel(),
            10..=11 if !self.helpers.is_empty() => {
                let helper = self.helpers[self.rng.usize(..self.helpers.len())];
                // HLSL passes any memory by reference.
                let reference = match self.is_raw && self.chance(60) {
                    true if self.chance(50) => self.shared(helper.numeric),
                    true => self.private(helper.numeric),
                    false => self.locals(helper.numeric).plain,
                };
                let operands = [helper.id, self.value(helper.numeric, 1), reference];
                let result = self.op(Op::FunctionCall, helper.numeric, &operands);
                self.scope.values.push((helper.numeric, result));
                self.publish(helper.numeric, result);
            }
            12..=13 => self.stage_effect(),
            14..=15 => self.restricted(numeric),
            17 if self.chance(40) => self.index_copy(numeric),
            18 => self.by_parts(numeric),
            16 if self.chance(25) => {
                let operand = self.value(Numeric::UINT, 0);
                let maximum = self.maximum(operand);
                self.publish(Numeric::UINT, maximum);
            }
            22..=25 => self.selection(numeric, depth),
            26..=27 => self.switch(depth),
            28..=29 => self.counted_loop(numeric, depth),
            _ => {
                let value = self.value(numeric, 3);
                self.publish(numeric, value);
            }
        }
    }

    /// A few statements, whose values end with them.
    fn body(&mut self, depth: u32, last: impl FnOnce(&mut Self)) {
        let known = self.scope.values.len();
        (0..self.rng.u32(..3)).for_each(|_| self.statement(depth + 1));
        last(self);
        self.scope.values.truncate(known);
    }

    pub fn leave(&mut self) {
        match self.scope.result {
            Some(numeric) => {
                let value = self.value(numeric, 2);
                self.builder.effect(Op::ReturnValue, &[value]);
            }
            None => self.end_stage(),
        }
    }

    /// The first arm may leave. Otherwise the two meet in a phi.
    fn selection(&mut self, numeric: Numeric, depth: u32) {
        let (condition, [yes, no, merge]) =
            (self.value(Numeric::BOOL, 2), [(); 3].map(|()| self.builder.id()));
        let control = self.pick(&[0, 0, 1, 2]);
        self.builder.effect(Op::SelectionMerge, &[merge, control]);
        self.builder.effect(Op::BranchConditional, &[condition, yes, no]);
        let mut incoming = Vec::new();
        for (label, leaves) in [(yes, self.chance(25)), (no, false)] {
            self.start(label);
            self.body(depth, |this| match (leaves, this.scope.exits) {
                (true, Some(exits)) if this.chance(70) => {
                    let target = this.pick(&exits);
                    this.builder.effect(Op::Branch, &[target])
                }
                (true, _) if this.is_fragment() => this.builder.effect(Op::TerminateInvocation, &[]),
                (true, _) => this.leave(),
                (false, _) => {
                    incoming.extend([this.value(numeric, 1), this.scope.block]);
                    this.builder.effect(Op::Branch, &[merge]);
                }
            });
        }
        self.start(merge);
        let phi = self.op(Op::Phi, numeric, &incoming);
        self.scope.values.push((numeric, phi));
        self.publish(numeric, phi);
    }

    /// On an integer of any width, with an operation on several lanes in its cases and around it.
    fn switch(&mut self, depth: u32) {
        let scalar = Numeric { bits: self.pick(&[8, 16, 32, 32, 64]), ..Numeric::UINT };
        let operands = [self.value(scalar, 1), self.splat(scalar, 3)];
        let (selector, labels) =
            (self.op(Op::BitwiseAnd, scalar, &operands), [(); 3].map(|()| self.builder.id()));
        let twin = self.chance(40).then(|| self.twins());
        let across = |this: &mut Self, percent| {
            let value = twin.as_ref().filter(|_| this.chance(percent))?(this);
            this.chance(80).then(|| this.publish(Numeric::UINT, value));
            Some(value)
        };
        across(self, 40);
        let default = self.pick(&labels[1..]);
        let mut operands = vec![selector, default];
        for (value, label) in [(0, labels[0]), (self.rng.u32(1..3), labels[0]), (3, labels[1])] {
            operands.extend([&[value, 0][..scalar.bits.div_ceil(32) as usize], &[label]].concat());
        }
        self.builder.effect(Op::SelectionMerge, &[labels[2], 0]);
        self.builder.effect(Op::Switch, &operands);
        let (falls_to, mut last) = (self.pick(&labels[1..]), None);
        for (label, next) in [(labels[0], falls_to), (labels[1], labels[2])] {
            self.start(label);
            let known = self.scope.values.len();
            last = across(self, 80);
            self.body(depth, |this| this.builder.effect(Op::Branch, &[next]));
            self.scope.values.truncate(known);
        }
        self.start(labels[2]);
        across(self, 60);
        // Every lane has come through the last case.
        if let (Some(value), true) = (last, default == labels[1] && falls_to == labels[1]) {
            let maximum = self.maximum(value);
            self.publish(Numeric::UINT, maximum);
        }
    }

    /// The counter has any integer type, and may start below zero or wrap around.
    fn counted_loop(&mut self, carried: Numeric, depth: u32) {
        let scalar = Numeric { bits: self.pick(&[8, 16, 32, 32, 64]), ..Numeric::UINT };
        let (first, step) = (self.pick(&[0, 0, 1, 126, u64::MAX - 1]), self.pick(&[1, 1, 2, u64::MAX]));
        let last = first.wrapping_add(step.wrapping_mul(self.rng.u64(..4)));
        let [first, step, mut last] = [first, step, last].map(|it| self.splat(scalar, it));
        let mut test = self.pick(&[Op::INotEqual, Op::INotEqual, Op::SLessThan, Op::ULessThan]);
        if self.chance(30) {
            let operands = [self.value(scalar, 0), self.splat(scalar, 3)];
            (last, test) = (self.op(Op::BitwiseAnd, scalar, &operands), Op::ULessThan);
        }
        let [header, body, continuing, merge, next, next_value] = [(); 6].map(|()| self.builder.id());
        // In a raw module, a value may open blocks of its own.
        let last_block = if self.is_raw { self.builder.id() } else { continuing };
        let (initial, before) = (self.value(carried, 0), self.scope.block);
        self.builder.effect(Op::Branch, &[header]);
        self.start(header);
        let counter = self.op(Op::Phi, scalar, &[first, before, next, last_block]);
        let value = self.op(Op::Phi, carried, &[initial, before, next_value, last_block]);
        self.scope.values.extend([(scalar, counter), (carried, value)]);
        let (goes_on, control) = (self.op(test, Numeric::BOOL, &[counter, last]), self.pick(&[0, 1, 1, 2]));
        self.builder.effect(Op::LoopMerge, &[merge, continuing, control]);
        self.builder.effect(Op::BranchConditional, &[goes_on, body, merge]);
        self.start(body);
        let outer = self.scope.exits.replace([merge, continuing]);
        self.body(depth, |this| this.builder.effect(Op::Branch, &[continuing]));
        self.scope.exits = outer;
        self.start(continuing);
        let (known, types) = (self.scope.values.len(), [scalar, carried].map(|it| self.builder.ty(it)));
        let changed = self.value(carried, 2);
        self.scope.values.truncate(known);
        if self.is_raw {
            self.builder.effect(Op::Branch, &[last_block]);
            self.start(last_block);
        }
        self.builder.effect(Op::CopyObject, &[types[1], next_value, changed]);
        self.builder.effect(Op::IAdd, &[types[0], next, counter, step]);
        self.builder.effect(Op::Branch, &[header]);
        self.start(merge);
        self.publish(carried, value);
    }
}
