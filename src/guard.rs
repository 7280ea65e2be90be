//! Keeps one module's faults from harming the caller.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::Error;
use crate::options::Options;
use crate::output::Output;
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
    without_panic(|| stacker::maybe_grow(stack, stack, || work(&binary::in_native_order(words))))
}

/// Checks what `emit` writes against `input`, which is in native order. A panic in either is an error.
pub fn checked(
    input: &[u32],
    options: &Options,
    emit: impl FnOnce() -> Result<Output, Error>,
) -> Result<Output, Error> {
    without_panic(|| {
        let output = without_panic(emit).map_err(|error| check::blame(input, error))?;
        check::output(input, &output.words, options)?;
        Ok(output)
    })
}

fn without_panic<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::internal(message.unwrap_or("a panic")))
    })
}
