//! Tells an instruction's ids from its literals.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};

use super::grammar::{parameters, syntax};
use super::outline::string_length;
use super::stream::RawInst;
use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub ids: &'a [u32],
    pub literals: &'a [u32],
    /// Bit `n` is set if operand word `n` is a literal and an id comes after it.
    /// `None` if such a literal lies beyond the mask.
    pub interleave: Option<u32>,
}

/// Reused, so that splitting does not allocate.
#[derive(Default)]
pub struct Splitter {
    ids: Vec<u32>,
    literals: Vec<u32>,
    enumerants: Vec<(OperandKind, u32)>,
    interleave: Option<u32>,
    literal_positions: Option<u32>,
}

enum Fault {
    TooFew,
    TooMany,
    UnterminatedString,
    Unknown(OperandKind, u32),
}

type Step = std::result::Result<(), Fault>;

impl Splitter {
    /// Splits a tail of `inst` by the grammars, one after the other.
    pub fn split(
        &mut self,
        inst: RawInst,
        mut words: &[u32],
        grammars: &[&[LogicalOperand]],
    ) -> Result<Operands<'_>> {
        self.ids.clear();
        self.literals.clear();
        self.enumerants.clear();
        (self.interleave, self.literal_positions) = (Some(0), Some(0));
        grammars
            .iter()
            .try_for_each(|grammar| self.list(grammar, &mut words))
            .and(if words.is_empty() { Ok(()) } else { Err(Fault::TooMany) })
            .map_err(|fault| describe(fault, inst))?;
        Ok(Operands { ids: &self.ids, literals: &self.literals, interleave: self.interleave })
    }

    /// The enumerants, masks and scopes of the last instruction.
    pub fn enumerants(&self) -> &[(OperandKind, u32)] {
        &self.enumerants
    }

    fn list(&mut self, grammar: &[LogicalOperand], words: &mut &[u32]) -> Step {
        for operand in grammar {
            match operand.quantifier {
                OperandQuantifier::One => self.operand(operand.kind, words)?,
                OperandQuantifier::ZeroOrOne if words.is_empty() => {}
                OperandQuantifier::ZeroOrOne => self.operand(operand.kind, words)?,
                OperandQuantifier::ZeroOrMore => {
                    while !words.is_empty() {
                        self.operand(operand.kind, words)?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn operand(&mut self, kind: OperandKind, words: &mut &[u32]) -> Step {
        match kind {
            OperandKind::IdRef | OperandKind::IdMemorySemantics => self.id(words),
            OperandKind::LiteralInteger => self.literal_words(1, words),
            _ => self.compound_operand(kind, words),
        }
    }

    fn compound_operand(&mut self, kind: OperandKind, words: &mut &[u32]) -> Step {
        let &first = words.first().ok_or(Fault::TooFew)?;
        match kind {
            OperandKind::LiteralString => {
                self.literal_words(string_length(words).ok_or(Fault::UnterminatedString)?, words)
            }
            // The width of these numbers depends on a type, so they stay literals until it is known.
            OperandKind::LiteralContextDependentNumber | OperandKind::PairLiteralIntegerIdRef => {
                self.literal_words(words.len(), words)
            }
            OperandKind::IdScope => {
                self.enumerants.push((kind, first));
                self.id(words)
            }
            OperandKind::PairIdRefIdRef => self.id(words).and_then(|()| self.id(words)),
            OperandKind::PairIdRefLiteralInteger => {
                self.id(words).and_then(|()| self.literal_words(1, words))
            }
            OperandKind::LiteralSpecConstantOpInteger => {
                let nested = syntax(first).filter(|nested| nested.op != spirv::Op::SpecConstantOp);
                self.literal_words(1, words)?;
                self.list(nested.ok_or(Fault::Unknown(kind, first))?.operands, words)
            }
            _ => {
                self.enumerants.push((kind, first));
                self.literal_words(1, words)?;
                self.list(&parameters(kind, first).ok_or(Fault::Unknown(kind, first))?, words)
            }
        }
    }

    #[inline]
    fn id(&mut self, words: &mut &[u32]) -> Step {
        self.ids.push(*words.split_off_first().ok_or(Fault::TooFew)?);
        self.interleave = self.literal_positions;
        Ok(())
    }

    #[inline]
    fn literal_words(&mut self, count: usize, words: &mut &[u32]) -> Step {
        let position = self.ids.len() + self.literals.len();
        self.literals.extend(words.split_off(..count).ok_or(Fault::TooFew)?.iter().copied());
        self.literal_positions = self
            .literal_positions
            .filter(|_| position + count < 32)
            .map(|mask| mask | ((1 << count) - 1) << position);
        Ok(())
    }
}

#[cold]
fn describe(fault: Fault, inst: RawInst) -> Error {
    let name = syntax(inst.opcode).map_or_else(String::new, |syntax| format!("Op{}", syntax.name));
    match fault {
        Fault::TooFew => Error::malformed(inst.offset, format!("{name} has too few operands")),
        // Instructions gain optional operands over time.
        Fault::TooMany => Error::unsupported(
            inst.offset,
            format!("{name} has more operands than the SPIR-V grammar we know"),
        ),
        Fault::UnterminatedString => Error::malformed(inst.offset, format!("a string in {name} has no end")),
        Fault::Unknown(kind, word) => Error::unsupported(
            inst.offset,
            format!("{kind:?} {word} in {name} is not in the SPIR-V grammar we know"),
        ),
    }
}
