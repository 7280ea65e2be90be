//! A SPIR-V optimizer that keeps a shader's results and its interface unchanged.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let words = wavewise::words_from_bytes(&std::fs::read("shaders/tonemap.frag.spv")?)?;
//! let output = wavewise::optimize(&words, &wavewise::Options::default())?;
//! assert!(output.words.len() < words.len());
//! # Ok(())
//! # }
//! ```
//!
//! The same input and options always give the same words. There is no global state, so any number
//! of threads may optimize at once. Build without default features to leave out the command line.

mod analysis;
mod analyze;
mod binary;
#[cfg(feature = "cli")]
mod cli;
mod emit;
mod error;
mod ir;
mod load;
mod options;
mod passes;
mod pipeline;
mod remark;
mod specialization;
#[cfg(feature = "verify")]
mod verify;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use analyze::{Analysis, AnalysisOptions, Cause, Finding, Lint, LintKind, analyze, draw_divergence};
pub use binary::words_from_bytes;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use error::Error;
pub use options::{Assumption, Goal, Options, Pass, UnknownName};
pub use remark::{Position, Remark};
pub use specialization::{Prepared, Specialization};

/// What [`optimize`] returns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// The module, in the byte order of the input.
    pub words: Vec<u32>,
    /// Set if `words` is the input unchanged, to the [`Error::Unsupported`] that says why.
    pub passed_through: Option<Error>,
    /// How often each pass applied, for those that did.
    pub changes: Vec<(Pass, u32)>,
    /// What the wave-aware passes did and what stopped them, if [`Options::remarks`] is set.
    pub remarks: Vec<Remark>,
    /// The specializations and new defaults that name no constant of this module.
    pub unmatched: Vec<Specialization>,
}

impl Output {
    fn plain(words: Vec<u32>) -> Self {
        Self { words, passed_through: None, changes: Vec::new(), remarks: Vec::new(), unmatched: Vec::new() }
    }

    fn in_order_of(mut self, is_byte_swapped: bool) -> Self {
        if is_byte_swapped {
            self.words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        self
    }
}

/// Optimizes a SPIR-V module.
///
/// The input should pass `spirv-val`. wavewise checks what it relies on, but is not a validator.
///
/// # Errors
///
/// - [`Error::Malformed`] if the input is not SPIR-V, or breaks a rule that wavewise checks.
/// - [`Error::Unsupported`] if it is not understood and [`Options::pass_through`] is off.
/// - [`Error::InvalidOption`] if a specialization does not suit its constant.
/// - [`Error::Internal`] for a fault in wavewise itself.
pub fn optimize(words: &[u32], options: &Options) -> Result<Output, Error> {
    let changes_constants =
        options.freeze_constants || options.specializations.len() + options.constant_defaults.len() > 0;
    match guarded(words, |words| pipeline::run(words, options)?.emit(words.len())) {
        Ok(output) => Ok(output.in_order_of(binary::is_byte_swapped(words))),
        Err(reason @ Error::Unsupported { .. }) if options.pass_through && !changes_constants => {
            Ok(Output { passed_through: Some(reason), ..Output::plain(words.to_vec()) })
        }
        Err(error) => Err(error),
    }
}

/// Optimizes a module and returns its IR as text. The text is for people, and its form may change.
///
/// # Errors
///
/// As for [`optimize`], except that nothing is passed through.
pub fn print_ir(words: &[u32], options: &Options) -> Result<String, Error> {
    guarded(words, |words| Ok(ir::print(&pipeline::run(words, options)?.program)))
}

#[cfg(feature = "verify")]
fn check_readable(words: &[u32]) -> Result<(), Error> {
    guarded(words, |words| load::load(words).map(drop))
}

/// The passes recurse over nested constructs, and no level takes fewer than 6 words of input.
fn stack_for(words: usize) -> usize {
    const BASE: usize = 256 << 10;
    const PER_LEVEL: usize = if cfg!(debug_assertions) { 16 << 10 } else { 3 << 10 };
    BASE + (words / 6).min(load::MAX_NESTING * 2) * PER_LEVEL
}

/// Runs `work` on the words in native order, with enough stack, and turns a panic into an error.
fn guarded<T>(words: &[u32], work: impl FnOnce(&[u32]) -> Result<T, Error>) -> Result<T, Error> {
    let stack = stack_for(words.len());
    let work = || stacker::maybe_grow(stack, stack, || work(&binary::in_native_order(words)));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::internal(message.unwrap_or("a panic")))
    })
}
