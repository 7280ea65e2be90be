//! Fragment shaders as an engine has them: shading that only the colour shows, with discards of every shape in it.

use spirv::{BuiltIn, Decoration, Op, Scope, StorageClass};

use super::Writer;
use super::builder::Numeric;
use super::places::Purpose;

const COLOR: Numeric = Numeric { length: 4, ..Numeric::FLOAT };
const MAX_DEPTH: u32 = 3;

impl Writer {
    /// It ends the function.
    pub fn material(&mut self) {
        let (ty, first) = (self.builder.ty(COLOR), self.constant(COLOR));
        let color = self.local(ty, Some(first));
        (0..self.rng.u32(2..7)).for_each(|_| self.material_step(color, 0));
        let finish = |this: &mut Self| {
            let value = this.op(Op::Load, COLOR, &[color]);
            this.write_color(value);
            this.builder.effect(Op::Return, &[]);
        };
        if self.chance(75) {
            return finish(self);
        }
        let keeps = self.pixel_test(color, 0.8);
        self.branch(keeps, |this| {
            this.material_step(color, MAX_DEPTH - 1);
            finish(this);
            false
        });
        if self.discard(color) {
            self.builder.effect(Op::Return, &[]);
        }
    }

    /// `arm` returns whether it goes on.
    fn branch(&mut self, condition: u32, arm: impl FnOnce(&mut Self) -> bool) {
        let ([taken, merge], known) = ([(); 2].map(|()| self.builder.id()), self.scope.values.len());
        self.builder.effect(Op::SelectionMerge, &[merge, 0]);
        self.builder.effect(Op::BranchConditional, &[condition, taken, merge]);
        self.start(taken);
        if arm(self) {
            self.builder.effect(Op::Branch, &[merge]);
        }
        self.scope.values.truncate(known);
        self.start(merge);
    }

    fn real(&mut self, value: f32) -> u32 {
        self.splat(Numeric::FLOAT, value.to_bits().into())
    }

    /// Unlike [`Self::lane`], it differs within a quad, so that a discard can take a derivative's neighbours away.
    fn pixel_column(&mut self) -> u32 {
        let (ty, count) = (self.builder.ty(COLOR), self.interface.len());
        let variable = self.global(Purpose::FragCoord, StorageClass::Input, |_| (ty, None));
        if self.interface.len() > count {
            self.builder.decorate(variable, Decoration::BuiltIn, &[BuiltIn::FragCoord as u32]);
        }
        let place = self.op(Op::Load, COLOR, &[variable]);
        self.op(Op::CompositeExtract, Numeric::FLOAT, &[place, 0])
    }

    /// It holds in about this share of the lanes.
    fn pixel_test(&mut self, color: u32, share: f32) -> u32 {
        let lane = self.lane();
        let mut subject = if self.chance(40) {
            self.pixel_column()
        } else {
            self.op(Op::ConvertUToF, Numeric::FLOAT, &[lane])
        };
        let other = match self.rng.u32(..8) {
            0..=2 => self.op(Op::Load, COLOR, &[color]),
            3 => self.shade(),
            4 => self.load(COLOR),
            _ => self.constant(COLOR),
        };
        let component = self.pick(&[3, 3, 3, 0]);
        let operands = [subject, self.op(Op::CompositeExtract, Numeric::FLOAT, &[other, component])];
        subject = self.op(Op::FAdd, Numeric::FLOAT, &operands);
        let factor = 0.31 + self.rng.f32();
        let operands = [subject, self.real(factor)];
        subject = self.op(Op::FMul, Numeric::FLOAT, &operands);
        let operands = [self.op(Op::ExtInst, Numeric::FLOAT, &[self.glsl, 10, subject]), self.real(share)];
        self.op(Op::FOrdLessThan, Numeric::BOOL, &operands)
    }

    fn shade(&mut self) -> u32 {
        let (coordinate, level) = (self.load(Numeric::FLOAT.times(2)), self.real(0.0));
        let index = self.builder.uint(self.rng.u32(..2));
        let image = self.texture_at(index);
        let both = self.with_sampler(image, None);
        let sample = match self.scope.is_in_branch || self.chance(70) {
            true => self.op(Op::ImageSampleExplicitLod, COLOR, &[both, coordinate, 2, level]),
            false => self.op(Op::ImageSampleImplicitLod, COLOR, &[both, coordinate]),
        };
        (0..self.rng.u32(..4)).fold(sample, |value, _| self.op(Op::ExtInst, COLOR, &[self.glsl, 13, value]))
    }

    /// Returns whether the block goes on.
    fn discard(&mut self, color: u32) -> bool {
        if self.chance(20) {
            self.material_step(color, MAX_DEPTH);
        }
        let op = self.pick(&[
            Op::Kill,
            Op::TerminateInvocation,
            Op::DemoteToHelperInvocation,
            Op::DemoteToHelperInvocation,
        ]);
        self.builder.effect(op, &[]);
        op == Op::DemoteToHelperInvocation
    }

    fn material_steps(&mut self, color: u32, depth: u32) {
        let (outside, known) = (self.scope.is_in_branch, self.scope.values.len());
        self.scope.is_in_branch |= self.chance(85);
        (0..self.rng.u32(1..4)).for_each(|_| self.material_step(color, depth + 1));
        self.scope.is_in_branch = outside;
        self.scope.values.truncate(known);
    }

    fn material_step(&mut self, color: u32, depth: u32) {
        let step = self.rng.u32(..if depth < MAX_DEPTH { 40 } else { 18 });
        // The rarer steps are the ones that a legality check is about.
        let rare = if depth < 2 { self.pick(&[15, 16, 17, 18, 34, 38]) } else { self.pick(&[15, 16]) };
        match if self.is_terse && self.chance(25) { rare } else { step } {
            0..=10 => {
                let [old, lit] = [self.op(Op::Load, COLOR, &[color]), self.shade()];
                let op = self.pick(&[Op::FAdd, Op::FMul]);
                let mut new = self.op(op, COLOR, &[old, lit]);
                if self.chance(60) {
                    new = self.op(Op::VectorShuffle, COLOR, &[new, old, 0, 1, 2, 7]);
                }
                self.builder.effect(Op::Store, &[color, new]);
            }
            11..=12 => {
                let value = self.op(Op::Load, COLOR, &[color]);
                self.write_color(value);
            }
            13..=14 => {
                let (value, (pointer, operands)) = (self.shade(), self.place(COLOR));
                self.builder.effect(Op::Store, &[vec![pointer, value], operands].concat());
            }
            15 if self.is_terse => self.atomic(),
            15 => self.statement(2),
            16..=17 => self.sense_lanes(color),
            18..=19 if !self.scope.is_in_branch => self.test_after_derivative(color),
            18..=27 => self.discard_some(color),
            28..=33 => {
                let condition = self.pixel_test(color, 0.7);
                self.branch(condition, |this| {
                    this.material_steps(color, depth);
                    let exit = this.scope.exits.map(|exits| this.pick(&exits)).filter(|_| this.chance(40));
                    exit.inspect(|&target| this.builder.effect(Op::Branch, &[target])).is_none()
                });
            }
            34..=35 => self.material_switch(color, depth),
            36..=37 => self.material_loop(color, depth),
            _ => self.guarded_test(color),
        }
    }

    fn discard_some(&mut self, color: u32) {
        let condition = self.pixel_test(color, 0.25);
        self.branch(condition, |this| this.discard(color));
    }

    /// Whole quads take the branch, so the derivative is defined unless a kill moves above it.
    fn test_after_derivative(&mut self, color: u32) {
        let operands = [self.lane(), self.builder.uint(1)];
        let condition = self.op(Op::INotEqual, Numeric::BOOL, &operands);
        self.branch(condition, |this| {
            let column = this.pixel_column();
            let operands =
                [this.op(Op::DPdxFine, Numeric::FLOAT, &[column]), this.op(Op::Load, COLOR, &[color]), 2];
            let new = this.op(Op::CompositeInsert, COLOR, &operands);
            this.builder.effect(Op::Store, &[color, new]);
            this.discard_some(color);
            true
        });
    }

    /// Adds to the colour what a discard that moved above it would change.
    fn sense_lanes(&mut self, color: u32) {
        let (scope, one) = (self.builder.uint(Scope::Subgroup as u32), self.real(1.0));
        let old = self.op(Op::Load, COLOR, &[color]);
        let added = match self.chance(60) {
            true => self.op(Op::GroupNonUniformFAdd, Numeric::FLOAT, &[scope, 0, one]),
            false => {
                let operands = [self.op(Op::IsHelperInvocationEXT, Numeric::BOOL, &[]), one, self.real(2.0)];
                let own = self.op(Op::Select, Numeric::FLOAT, &operands);
                if self.scope.is_in_branch { own } else { self.op(Op::DPdxFine, Numeric::FLOAT, &[own]) }
            }
        };
        let new = self.op(Op::CompositeInsert, COLOR, &[added, old, 1]);
        self.builder.effect(Op::Store, &[color, new]);
    }

    /// The second test is defined only for the lanes that pass the first.
    fn guarded_test(&mut self, color: u32) {
        let (lane, [zero, mask]) = (self.lane(), [0, 3].map(|it| self.builder.uint(it)));
        let divisor = self.op(Op::BitwiseAnd, Numeric::UINT, &[lane, mask]);
        let operands = [self.op(Op::IEqual, Numeric::BOOL, &[divisor, zero]), self.pixel_test(color, 0.1)];
        let first = self.op(Op::LogicalOr, Numeric::BOOL, &operands);
        let kill = self.pick(&[Op::Kill, Op::TerminateInvocation]);
        self.branch(first, |this| {
            this.builder.effect(kill, &[]);
            false
        });
        let quotient = self.op(Op::UDiv, Numeric::UINT, &[mask, divisor]);
        let second = self.op(Op::IEqual, Numeric::BOOL, &[quotient, mask]);
        self.branch(second, |this| this.discard(color));
    }

    fn material_switch(&mut self, color: u32, depth: u32) {
        let (selector, [first, second, merge]) = (self.index(4), [(); 3].map(|()| self.builder.id()));
        self.builder.effect(Op::SelectionMerge, &[merge, 0]);
        self.builder.effect(Op::Switch, &[selector, merge, 0, first, 3, first, 1, second]);
        for (label, next) in [(first, self.pick(&[second, merge])), (second, merge)] {
            self.start(label);
            match self.chance(50) {
                // These leave the colour alone, so that falling into a case needs no phi.
                true if label == first => {
                    let value = self.op(Op::Load, COLOR, &[color]);
                    self.write_color(value);
                }
                true => {
                    let known = self.scope.values.len();
                    let outside = std::mem::replace(&mut self.scope.is_in_branch, true);
                    self.discard_some(color);
                    self.scope.is_in_branch = outside;
                    self.scope.values.truncate(known);
                }
                false => self.material_steps(color, depth),
            }
            self.builder.effect(Op::Branch, &[next]);
        }
        self.start(merge);
    }

    fn material_loop(&mut self, color: u32, depth: u32) {
        let [header, body, continuing, merge, next] = [(); 5].map(|()| self.builder.id());
        let (end, before) = (self.index(4), self.scope.block);
        let [zero, one] = [0, 1].map(|it| self.builder.uint(it));
        self.builder.effect(Op::Branch, &[header]);
        self.start(header);
        let counter = self.op(Op::Phi, Numeric::UINT, &[zero, before, next, continuing]);
        let goes_on = self.op(Op::ULessThanEqual, Numeric::BOOL, &[counter, end]);
        self.builder.effect(Op::LoopMerge, &[merge, continuing, 0]);
        self.builder.effect(Op::BranchConditional, &[goes_on, body, merge]);
        self.start(body);
        let outer = self.scope.exits.replace([merge, continuing]);
        self.material_steps(color, depth);
        self.scope.exits = outer;
        self.builder.effect(Op::Branch, &[continuing]);
        self.start(continuing);
        let uint = self.builder.ty(Numeric::UINT);
        self.builder.effect(Op::IAdd, &[uint, next, counter, one]);
        self.builder.effect(Op::Branch, &[header]);
        self.start(merge);
    }
}
