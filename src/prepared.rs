//! Specializing one module many times.

use std::fmt;

use crate::error::Error;
use crate::guard::{checked, guarded};
use crate::ir::Program;
use crate::options::Options;
use crate::output::Output;
use crate::passes::specialize;
use crate::specialization::Specialization;
use crate::{binary, load, pipeline};

/// A module that has been optimized as far as it can be without its constants' values.
///
/// ```
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let words = wavewise::words_from_bytes(&std::fs::read("shaders/tonemap.frag.spv")?)?;
/// use wavewise::{Options, Prepared, Specialization};
///
/// let prepared = Prepared::new(&words, &Options::default())?;
/// let variant = prepared.specialize(&[Specialization::new("USE_BLOOM", false)])?;
/// assert!(variant.unmatched.is_empty());
/// # Ok(())
/// # }
/// ```
pub struct Prepared {
    /// What each variant is checked against.
    input: Vec<u32>,
    words: Vec<u32>,
    /// The loaded `words`, or why they are passed through.
    program: Result<Program, Error>,
    /// For each function, whether no constant's value can change it.
    is_final: Vec<bool>,
    options: Options,
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prepared").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Prepared {
    /// Does the work that all variants share. `options` apply to each variant.
    ///
    /// # Errors
    ///
    /// As for [`optimize`](crate::optimize).
    pub fn new(words: &[u32], options: &Options) -> Result<Self, Error> {
        // Every constant must stay open, and keep its name.
        let open = options.unfinished().with_constants_open();
        let input = words.to_vec();
        let Output { words, passed_through, .. } = crate::optimize(words, &open)?;
        let program = match passed_through {
            Some(reason) => Err(reason),
            None => Ok(guarded(&words, load::load)?),
        };
        let is_final = program.as_ref().map(specialize::final_functions).unwrap_or_default();
        Ok(Self {
            input,
            words,
            program,
            is_final,
            options: Options { legalize_hlsl: false, ..options.clone() },
        })
    }

    /// Bakes in these values, leaves the other constants open, and removes the code that dies.
    /// Any number of threads may call it at once.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`] if a value does not suit its constant, and [`Error::Unsupported`] if the
    /// module is not understood and so cannot be specialized. A variant that fails its check is treated
    /// as in [`optimize`](crate::optimize).
    pub fn specialize(&self, values: &[Specialization]) -> Result<Output, Error> {
        let options = Options {
            specializations: [&self.options.specializations, values].concat(),
            ..self.options.clone()
        };
        let outcome = match &self.program {
            Ok(program) => guarded(&self.words, |words| {
                let pipeline = pipeline::run_again(words, &options, program, &self.is_final)?;
                Ok(checked(&binary::in_native_order(&self.input), &options, || pipeline.emit(words.len())))
            })?,
            Err(reason @ Error::Unsupported { .. }) => return Err(reason.clone()),
            Err(reason) => Err(reason.clone()),
        };
        Output::or_copy(outcome, &self.input, &options)
    }
}
