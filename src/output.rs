//! What optimizing gives.

use crate::binary;
use crate::error::Error;
use crate::options::{Options, Pass};
use crate::remark::Remark;
use crate::specialization::Specialization;

/// What [`optimize`](crate::optimize) returns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// The module, in the byte order of the input.
    pub words: Vec<u32>,
    /// Set if `words` is the input unchanged, to the reason: [`Error::Unsupported`] if it was not understood.
    /// If the optimized module failed its check, it is [`Error::Malformed`] where the input is at fault,
    /// and otherwise [`Error::Internal`].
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

    /// The output in the byte order of `input`. If there is none, the input itself where the options allow.
    pub(crate) fn or_copy(
        outcome: Result<Self, Error>,
        input: &[u32],
        options: &Options,
    ) -> Result<Self, Error> {
        match outcome {
            Ok(mut output) => {
                if binary::is_byte_swapped(input) {
                    output.words.iter_mut().for_each(|word| *word = word.swap_bytes());
                }
                Ok(output)
            }
            Err(reason) if options.pass_through && !options.changes_constants() && !options.legalize_hlsl => {
                Ok(Self { passed_through: Some(reason), ..Self::plain(input.to_vec()) })
            }
            Err(error) => Err(error),
        }
    }
}
