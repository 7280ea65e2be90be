//! No input may panic, hang, exhaust memory or end in an internal error.
#![no_main]

use wavewise::{AnalysisOptions, Error, Goal, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(words) = wavewise::words_from_bytes(bytes) else { return };
    // The generator's number means nothing to the optimizer, so it chooses the options.
    let is_set = |bit: u32| words.get(2).is_some_and(|word| word >> bit & 1 == 1);
    let mut options = Options::default();
    options.goal = if is_set(0) { Goal::Size } else { Goal::Speed };
    (options.strip_debug, options.trim_interface, options.fast_math) = (is_set(1), is_set(2), is_set(3));
    (options.discard_to_demote, options.remarks) = (is_set(4), is_set(5));
    let error = match is_set(6) {
        true => wavewise::analyze(&words, &AnalysisOptions::default()).err(),
        false => wavewise::optimize(&words, &options).err(),
    };
    assert!(!matches!(error, Some(Error::Internal { .. })), "{error:?}");
});
