//! Matches a rule of the table against an instruction, and builds its replacement.

use smallvec::{SmallVec, smallvec};

use super::index::Entry;
use super::term::{Fact, Group, Kind, Literal, Permission, Rule, SLOTS, Term};
use super::{Outcome, Rewrite, Rewriter};
use crate::ir::{Constant, Id, Ids, Marks, Number, Opcode, Precision, Scalar, Traits, Type, View};

/// The value of each variable.
type Bindings = [Id; SLOTS];

/// An operand of a replacement. Nothing is added to the module until all of them have been worked out.
enum Planned {
    Value(Id),
    Constant(Type, Constant),
    Apply(Opcode, Vec<Planned>),
}

pub(super) fn bits_of(literal: Literal, scalar: Scalar) -> Option<u64> {
    match (literal, scalar.number) {
        (Literal::Truth(truth), number) => (number == Number::Bool).then_some(truth.into()),
        (Literal::Number(number), Number::Float) => Some(scalar.float_bits(number)),
        (Literal::Number(number), _) => scalar.is_integer().then_some(number as u64),
        (Literal::Ones, _) => scalar.is_integer().then_some(scalar.mask()),
        (Literal::Width, _) => Some(scalar.width.into()),
    }
}

impl Rewriter<'_> {
    #[inline(never)]
    pub(super) fn try_rule(&mut self, &Entry { rule, orders, .. }: &Entry) -> Outcome {
        let is_allowed =
            rule.group != Group::Float || !self.facts.flushes_denormals && self.may_open(rule, self.id);
        let Term::Apply(opcode, operands) = rule.pattern else { return None };
        for mut order in (0..orders).filter(|_| is_allowed) {
            let mut bound = [Id::NONE; SLOTS];
            if self.matches_all(rule, (opcode, operands), self.id, &mut order, &mut bound)
                && rule.conditions.iter().all(|condition| self.holds(condition, &bound))
            {
                return self.replace(rule, &bound);
            }
        }
        None
    }

    fn may_open(&self, rule: &Rule, value: Id) -> bool {
        match rule.group {
            Group::Integer => true,
            Group::Logic => !self.edit.is_precise(value),
            Group::Float => !self.edit.is_precise(value) && !self.edit.is_invariant(value),
        }
    }

    /// Each commutative opcode takes a bit off `order`, which says whether to swap its operands.
    fn matches_all(
        &self,
        rule: &Rule,
        (opcode, terms): (Opcode, &[Term]),
        value: Id,
        order: &mut u32,
        bound: &mut Bindings,
    ) -> bool {
        let Some(operands) = self.edit.operands_of(value, opcode).filter(|it| it.len() == terms.len()) else {
            return false;
        };
        let commutes = u32::from(opcode.row().effects.has(Traits::COMMUTATIVE));
        let swap = (*order & commutes) as usize;
        *order >>= commutes;
        terms
            .iter()
            .enumerate()
            .all(|(position, term)| self.matches(rule, term, operands[position ^ swap], order, bound))
    }

    fn matches(&self, rule: &Rule, term: &Term, value: Id, order: &mut u32, bound: &mut Bindings) -> bool {
        let ir = &*self.edit;
        match *term {
            Term::Variable(slot, _) if bound[slot].is_some() => bound[slot] == value,
            Term::Variable(slot, kind) => {
                bound[slot] = value;
                self.is_of_kind(value, kind)
            }
            Term::Literal(literal) => ir.splat_bits(value).is_some_and(|bits| {
                ir.numeric_of(value).and_then(|(scalar, _)| bits_of(literal, scalar)) == Some(bits)
            }),
            Term::Apply(opcode, terms) => {
                self.may_open(rule, value) && self.matches_all(rule, (opcode, terms), value, order, bound)
            }
            Term::Named(slot, inner) => {
                bound[slot] = value;
                match *inner {
                    Term::Apply(opcode, terms) => {
                        self.matches_all(rule, (opcode, terms), value, order, bound)
                    }
                    _ => self.matches(rule, inner, value, order, bound),
                }
            }
            Term::Once(inner) => {
                let fits = self.matches(rule, inner, value, order, bound);
                self.misses_uses.update(|before| before || fits && self.uses.count(value) == u32::MAX);
                fits && self.uses.count(value) == 1
            }
            Term::Splat(inner) => {
                self.splat_source(value).is_some_and(|it| self.matches(rule, inner, it, order, bound))
            }
            Term::Permission(_) | Term::Fact(_) => false,
        }
    }

    fn is_of_kind(&self, value: Id, kind: Kind) -> bool {
        let ir = &*self.edit;
        let with_scalar = |holds: fn(u64, Scalar) -> bool| {
            ir.splat_bits(value)
                .zip(ir.numeric(self.ty))
                .is_some_and(|(bits, (scalar, _))| holds(bits, scalar))
        };
        match kind {
            Kind::Any => true,
            Kind::NotConstant => !ir.is_constant(value),
            Kind::Constant => ir.is_constant(value),
            Kind::Uniform => ir.splat_bits(value).is_some(),
            Kind::Distance => with_scalar(|bits, scalar| bits < scalar.width.into()),
            Kind::Zero => with_scalar(|bits, scalar| bits & !scalar.sign_bit() == 0),
            Kind::Whole => ir.opcode(value).is(Marks::ROUNDS) && !ir.is_opaque(value),
            Kind::Undefined => ir.is_undef(value),
        }
    }

    fn holds(&self, condition: &Term, bound: &Bindings) -> bool {
        let ir = &*self.edit;
        match *condition {
            // The index has seen to that.
            Term::Permission(_) => true,
            Term::Fact(Fact::SameType) => ir.type_of(ir.args(self.id)[0]) == self.ty,
            Term::Fact(Fact::Numbers) => ir.numeric(self.ty).and(ir.numeric_of(bound[0])).is_some(),
            Term::Fact(Fact::Spirv14) => ir.header.at_least(1, 4),
            _ => {
                matches!(self.plan(condition, bound), Some(Planned::Constant(_, it)) if !it.components.contains(&0))
            }
        }
    }

    fn plan(&self, term: &Term, bound: &Bindings) -> Option<Planned> {
        let (ir, form) = (&*self.edit, self.edit.numeric(self.ty));
        let (opcode, terms) = match *term {
            Term::Variable(slot, _) => return Some(Planned::Value(bound[slot])),
            Term::Literal(literal) => {
                let (scalar, count) = form?;
                let components = smallvec![bits_of(literal, scalar)?; count];
                return Some(Planned::Constant(self.ty, Constant { scalar, components }));
            }
            Term::Apply(opcode, terms) => (opcode, terms),
            Term::Named(..) | Term::Once(_) | Term::Splat(_) | Term::Permission(_) | Term::Fact(_) => {
                return None;
            }
        };
        let operands: Vec<Planned> =
            terms.iter().map(|term| self.plan(term, bound)).collect::<Option<_>>()?;
        if !terms.iter().all(is_constant) {
            return Some(Planned::Apply(opcode, operands));
        }
        // Integers may differ from the result in sign and width. Of floats, only a scalar factor can differ.
        let ty = match operands[0] {
            Planned::Value(first) if !form?.0.is_integer() => ir.type_of(first),
            _ => self.ty,
        };
        let form = ir.numeric(ty)?;
        let constant = |operand| match operand {
            Planned::Value(value) => Some(Constant { scalar: form.0, components: ir.components(value)? }),
            Planned::Constant(_, constant) => Some(constant),
            Planned::Apply(..) => None,
        };
        let constants: SmallVec<[Constant; 3]> = operands.into_iter().map(constant).collect::<Option<_>>()?;
        Some(Planned::Constant(ty, opcode.evaluate(form, &constants, Precision::Rounded)?))
    }

    /// A new instruction inside a replacement has the type of the result.
    fn build(&mut self, planned: Planned) -> Id {
        match planned {
            Planned::Value(value) => value,
            Planned::Constant(ty, constant) => self.edit.numeric_constant(ty, &constant.components),
            Planned::Apply(opcode, operands) => {
                let operands: Ids = operands.into_iter().map(|it| self.build(it)).collect();
                self.helper(View::Apply { opcode, ty: self.ty, operands: &operands })
            }
        }
    }

    fn replace(&mut self, rule: &Rule, bound: &Bindings) -> Outcome {
        match self.plan(&rule.replacement, bound)? {
            Planned::Apply(opcode, operands) => {
                let operands: Ids = operands.into_iter().map(|it| self.build(it)).collect();
                let regroups =
                    rule.conditions.iter().any(|it| matches!(it, Term::Permission(Permission::Regroup)));
                // Otherwise the new operands may need more precision than the old ones.
                let keeps_precision = rule.group == Group::Float && !regroups || opcode == Opcode::Select;
                let view = View::Apply { opcode, ty: self.ty, operands: &operands };
                if keeps_precision { self.turn_into(view) } else { self.regroup(view) }
            }
            planned => match self.build(planned) {
                value if self.edit.type_of(value) == self.ty => Some(Rewrite::Value(value)),
                // Integer instructions take operands of either signedness.
                value => {
                    self.regroup(View::Apply { opcode: Opcode::Bitcast, ty: self.ty, operands: &[value] })
                }
            },
        }
    }

    /// The scalar that every component of a constructed vector is.
    fn splat_source(&self, vector: Id) -> Option<Id> {
        let View::Construct { parts: parts @ &[first, ..], .. } = self.edit.view(vector) else { return None };
        let is_splat = self.edit.vector_length(vector) == Some(parts.len() as u32);
        (is_splat && parts.iter().all(|&part| part == first)).then_some(first)
    }
}

fn is_constant(term: &Term) -> bool {
    match *term {
        Term::Variable(_, kind) => {
            matches!(kind, Kind::Constant | Kind::Uniform | Kind::Distance | Kind::Zero)
        }
        Term::Apply(_, operands) => operands.iter().all(is_constant),
        _ => matches!(term, Term::Literal(_)),
    }
}
