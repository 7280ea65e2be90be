//! SPIR-V as words: the header, the instruction stream and the operand grammar.

mod grammar;
pub mod newer;
mod operands;
mod outline;
mod sniff;
mod stream;

#[cfg(test)]
pub use grammar::parameters;
pub use grammar::{Class, FIRST_OF_EXTENSIONS, NEWER, Syntax, glsl_operands, syntax};
pub use operands::{Operands, Splitter};
pub use stream::{
    HEADER_WORDS, Header, RawInst, in_native_order, instructions, is_byte_swapped, string, string_words,
    words_from_bytes,
};

/// The most indices that an access chain, an extract or an insert may have.
pub const MAX_INDICES: usize = 255;
