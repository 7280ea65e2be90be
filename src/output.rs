//! What optimizing gives.

use crate::error::Error;
use crate::options::Pass;
use crate::remark::Remark;
use crate::specialization::Specialization;

/// What [`optimize`](crate::optimize) returns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// The module, in the byte order of the input.
    pub words: Vec<u32>,
    /// Set if `words` is the input unchanged, to the [`Error::Unsupported`] that says why.
    pub passed_through: Option<Error>,
    /// How often each pass applied, for those that did.
    pub changes: Vec<(Pass, u32)>,
    /// What the wave-aware passes did and what stopped them, if [`Options::remarks`](crate::Options::remarks) is set.
    pub remarks: Vec<Remark>,
    /// The specializations and new defaults that name no constant of this module.
    pub unmatched: Vec<Specialization>,
}

impl Output {
    pub(crate) fn plain(words: Vec<u32>) -> Self {
        Self { words, passed_through: None, changes: Vec::new(), remarks: Vec::new(), unmatched: Vec::new() }
    }

    pub(crate) fn in_order_of(mut self, is_byte_swapped: bool) -> Self {
        if is_byte_swapped {
            self.words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        self
    }
}
