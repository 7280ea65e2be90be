//! Keeps one module's faults from harming the caller.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::Error;
use crate::options::Options;
use crate::output::Output;
use crate::pipeline::Pipeline;
use crate::{binary, check, load};

/// The passes recurse over nested constructs, and no level takes fewer than 6 words of input.
fn stack_for(words: usize) -> usize {
    const BASE: usize = 256 << 10;
    const PER_LEVEL: usize = if cfg!(debug_assertions) { 16 << 10 } else { 3 << 10 };
    BASE + (words / 6).min(load::MAX_NESTING * 2) * PER_LEVEL
}

/// Runs `work` on the words in native order, with enough stack, and turns a panic into an error.
pub fn guarded<T>(words: &[u32], work: impl FnOnce(&[u32]) -> Result<T, Error>) -> Result<T, Error> {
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

/// Emits the module, and checks it against `input`, which is in native order.
pub fn checked(input: &[u32], options: &Options, pipeline: &Pipeline) -> Result<Output, Error> {
    let output = pipeline.emit(input.len()).map_err(|error| match error {
        Error::Internal { .. } => check::blame(input, error),
        _ => error,
    })?;
    check::output(input, &output.words, options)?;
    Ok(output)
}
