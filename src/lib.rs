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
mod binary;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod emit;
mod error;
mod escape;
mod guard;
mod ir;
mod link;
mod load;
mod options;
mod output;
mod passes;
mod pipeline;
mod prepared;
mod remark;
mod report;
mod rules;
mod specialization;
#[cfg(feature = "executor")]
mod verify;

pub use binary::words_from_bytes;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use error::Error;
use guard::{checked, guarded};
pub use link::{LinkError, link};
pub use options::{Assumption, Environment, Goal, InterfacePart, Options, Pass, UnknownName};
pub use output::Output;
pub use prepared::Prepared;
pub use remark::{Position, Remark};
pub use report::{Analysis, AnalysisOptions, Cause, Finding, Lint, LintKind, analyze, draw_divergence};
pub use specialization::Specialization;
#[cfg(feature = "executor")]
#[doc(hidden)]
pub use verify::testing;

/// Optimizes a SPIR-V module.
///
/// The input should pass `spirv-val`. wavewise checks what it relies on, but is not a validator.
///
/// Every output is checked. If one fails, the input is returned instead, with the reason in
/// [`Output::passed_through`]. That reason is an error if [`Options::pass_through`] is off or constants
/// were to change.
///
/// # Errors
///
/// - [`Error::Malformed`] if the input is not SPIR-V, or breaks a rule that wavewise checks. That includes
///   an HLSL compiler's raw output, unless [`Options::legalize_hlsl`] is on and can make it legal.
/// - [`Error::Unsupported`] if it is not understood and [`Options::pass_through`] is off.
/// - [`Error::InvalidOption`] if a specialization does not suit its constant, or makes the module invalid,
///   or if the module is too new for [`Options::target`].
/// - [`Error::Internal`] for a fault in wavewise itself.
pub fn optimize(words: &[u32], options: &Options) -> Result<Output, Error> {
    let outcome = guarded(words, |words| {
        check_version(words, options)?;
        let pipeline = pipeline::run(words, options, None)?;
        Ok(checked(words, options, || pipeline.emit(words.len())))
    });
    // A copy of such a module would be no better than an error.
    if let Err(Error::Malformed { .. }) | Ok(Err(Error::Malformed { .. })) = outcome
        && !options.legalize_hlsl
        && let Ok(Some(advice)) = guarded(words, |words| Ok(pipeline::advice(words)))
    {
        return Err(advice);
    }
    match outcome {
        Ok(outcome) => Output::or_copy(outcome, words, options),
        Err(reason @ Error::Unsupported { .. }) => Output::or_copy(Err(reason), words, options),
        Err(error) => Err(error),
    }
}

fn check_version(words: &[u32], options: &Options) -> Result<(), Error> {
    match (words, options.target.map(Environment::minor_version)) {
        (&[spirv::MAGIC_NUMBER, version, ..], Some(newest)) if version > 1 << 16 | newest << 8 => {
            let own = version >> 8 & 0xff;
            Err(Error::invalid_option(format!(
                "it is SPIR-V 1.{own}, and the target takes 1.{newest} at most"
            )))
        }
        _ => Ok(()),
    }
}

/// Optimizes a module and returns its IR as text. The text is for people, and its form may change.
///
/// # Errors
///
/// As for [`optimize`], except that nothing is passed through.
pub fn print_ir(words: &[u32], options: &Options) -> Result<String, Error> {
    guarded(words, |words| Ok(ir::print(&pipeline::run(words, options, None)?.program)))
}

#[cfg(feature = "verify")]
fn check_readable(words: &[u32]) -> Result<(), Error> {
    guarded(words, |words| load::load_as(words, true).map(drop))
}
