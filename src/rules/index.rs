//! Finds the few rules that an instruction could match, without trying the others.
//!
//! An instruction's *signature* has a bit for the opcode of each operand, and bits for a constant operand,
//! for two equal operands, and for fast math. Each rule has the bits that its pattern cannot do without.
//! So `FMul(a, b)` of two loads is done with after one test for each rule about `FMul`.

use super::table::RULES;
use super::term::{Kind, Rule, Term};
use crate::ir::{Id, Module, Opcode, Traits};

const CONSTANT: u64 = 1 << 63;
const TWINS: u64 = 1 << 62;
const FAST_MATH: u64 = 1 << 61;

pub const fn bit(opcode: Opcode) -> u64 {
    1 << (opcode as u32 % 61)
}

#[inline(always)]
pub fn signature(module: &Module, operands: &[Id], has_fast_math: bool) -> u64 {
    let mut signature = if has_fast_math { FAST_MATH } else { 0 };
    for &operand in operands {
        signature |= if module.is_global(operand) { CONSTANT } else { bit(module.opcode(operand)) };
    }
    match *operands {
        [a, b] if a == b => signature | TWINS,
        [a, b, c] if a == b || b == c || a == c => signature | TWINS,
        _ => signature,
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    needs: u64,
    /// In how many orders the operands of the pattern's commutative opcodes can be taken.
    pub orders: u32,
    pub rule: &'static Rule,
}

#[inline(always)]
pub fn candidates(opcode: Opcode, signature: u64) -> impl Iterator<Item = &'static Entry> {
    let (entries, starts) = &INDEX;
    let own = &entries[starts[opcode as usize] as usize..starts[opcode as usize + 1] as usize];
    own.iter().filter(move |entry| entry.needs & !signature == 0)
}

/// The rules sorted by their opcode, and where those of each opcode start.
static INDEX: ([Entry; RULES.len()], [u16; Opcode::COUNT + 1]) = {
    let (mut entries, mut starts) = ([entry(&RULES[0]); RULES.len()], [0; Opcode::COUNT + 1]);
    let (mut opcode, mut count) = (0, 0);
    while opcode < Opcode::COUNT {
        let mut rest = RULES;
        while let [rule, others @ ..] = rest {
            if matches!(rule.pattern, Term::Apply(root, _) if root as usize == opcode) {
                (entries[count], count) = (entry(rule), count + 1);
            }
            rest = others;
        }
        (starts[opcode + 1], opcode) = (count as u16, opcode + 1);
    }
    (entries, starts)
};

const fn entry(rule: &'static Rule) -> Entry {
    let Term::Apply(_, operands) = rule.pattern else { panic!("a pattern starts with an opcode") };
    Entry {
        needs: needs(operands, 0) | needs_permission(rule.conditions),
        orders: orders(&[rule.pattern]),
        rule,
    }
}

/// `slots` has a bit for each variable among the earlier operands.
const fn needs(operands: &[Term], slots: u32) -> u64 {
    let [first, rest @ ..] = operands else { return 0 };
    match *first {
        Term::Variable(slot, Kind::Any | Kind::NotConstant | Kind::Whole) => {
            (if slots >> slot & 1 == 1 { TWINS } else { 0 }) | needs(rest, slots | 1 << slot)
        }
        Term::Variable(..) | Term::Literal(_) => CONSTANT | needs(rest, slots),
        Term::Apply(opcode, _) => bit(opcode) | needs(rest, slots),
        Term::Splat(_) => bit(Opcode::CompositeConstruct) | needs(rest, slots),
        Term::Named(_, inner) | Term::Once(inner) => needs(&[*inner], 0) | needs(rest, slots),
        Term::Permission(_) | Term::Fact(_) => panic!("a condition cannot stand in a pattern"),
    }
}

const fn needs_permission(conditions: &[Term]) -> u64 {
    match conditions {
        [] => 0,
        [Term::Permission(_), ..] => FAST_MATH,
        [_, rest @ ..] => needs_permission(rest),
    }
}

const fn orders(terms: &[Term]) -> u32 {
    let [first, rest @ ..] = terms else { return 1 };
    orders(rest)
        * match *first {
            Term::Apply(opcode, operands) => {
                orders(operands)
                    << Opcode::ROWS[opcode as usize].effects.traits.contains(Traits::COMMUTATIVE) as u32
            }
            Term::Named(_, inner) | Term::Once(inner) | Term::Splat(inner) => orders(&[*inner]),
            Term::Variable(..) | Term::Literal(_) | Term::Permission(_) | Term::Fact(_) => 1,
        }
}
