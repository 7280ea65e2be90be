//! A short cut through the grammar, for the usual instruction: ids first, and then literals.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};

use super::grammar::decoration_parameters;

/// The operands that every instruction of an opcode starts with, and what may follow them.
#[derive(Clone, Copy)]
pub struct Outline {
    ids: usize,
    integers: usize,
    tail: Tail,
}

#[derive(Clone, Copy)]
enum Tail {
    /// Nothing, or operands that are usually left out.
    Optional,
    Ids,
    IdPairs,
    Integers,
    Number,
    Text,
    Decoration,
    StorageClass,
    Other,
}

impl Outline {
    pub fn of(grammar: &[LogicalOperand]) -> Self {
        use OperandKind::*;
        use OperandQuantifier::*;
        let run = |grammar: &[LogicalOperand], kinds: &[OperandKind]| {
            grammar.iter().take_while(|it| it.quantifier == One && kinds.contains(&it.kind)).count()
        };
        let ids = run(grammar, &[IdRef, IdScope, IdMemorySemantics]);
        let integers = run(&grammar[ids..], &[LiteralInteger]);
        let tail = match &grammar[ids + integers..] {
            [] => Tail::Optional,
            [first, rest @ ..] => match (first.kind, first.quantifier, rest) {
                (IdRef, ZeroOrMore, []) if integers == 0 => Tail::Ids,
                (PairIdRefIdRef, ZeroOrMore, []) if integers == 0 => Tail::IdPairs,
                (LiteralInteger, ZeroOrMore, []) => Tail::Integers,
                (LiteralContextDependentNumber, One, []) => Tail::Number,
                (LiteralString, One, []) => Tail::Text,
                (Decoration, One, []) => Tail::Decoration,
                _ if rest.iter().any(|it| it.quantifier == One) => Tail::Other,
                (StorageClass, One, _) => Tail::StorageClass,
                (_, One, _) => Tail::Other,
                _ => Tail::Optional,
            },
        };
        Self { ids, integers, tail }
    }

    /// How many of the words are ids, if the rest are literals. `None` calls for the whole grammar.
    #[inline(always)]
    pub fn count_ids(self, words: &[u32]) -> Option<usize> {
        let rest = words.get(self.ids + self.integers..)?;
        let fits = match self.tail {
            Tail::Optional => rest.is_empty(),
            Tail::Ids => return Some(words.len()),
            Tail::IdPairs => return (rest.len() % 2 == 0).then_some(words.len()),
            Tail::Integers => true,
            Tail::Number => !rest.is_empty(),
            Tail::Text => string_length(rest) == Some(rest.len()),
            Tail::Decoration => match decoration_parameters(*rest.first()?)? {
                [] => rest.len() == 1,
                [only] => rest.len() == 2 && only.kind == OperandKind::LiteralInteger,
                _ => false,
            },
            Tail::StorageClass => matches!(*rest, [class] if spirv::StorageClass::from_u32(class).is_some()),
            Tail::Other => false,
        };
        fits.then_some(self.ids)
    }
}

/// The words up to and including the first with a zero byte.
pub fn string_length(words: &[u32]) -> Option<usize> {
    let has_zero_byte = |&word: &u32| word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0;
    Some(words.iter().position(has_zero_byte)? + 1)
}
