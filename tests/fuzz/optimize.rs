//! No input may panic, hang, exhaust memory or end in an internal error.
#![no_main]

use wavewise::{AnalysisOptions, Error, Goal, Options, Prepared, Specialization};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(words) = wavewise::words_from_bytes(bytes) else { return };
    // The generator's number means nothing to the optimizer, so it chooses the options.
    let is_set = |bit: u32| words.get(2).is_some_and(|word| word >> bit & 1 == 1);
    let mut options = Options::default();
    options.goal = if is_set(0) { Goal::Size } else { Goal::Speed };
    (options.strip_debug, options.trim_interface, options.fast_math) = (is_set(1), is_set(2), is_set(3));
    (options.discard_to_demote, options.remarks) = (is_set(4), is_set(5));
    (options.no_undef, options.strip_non_semantic, options.inline_all) = (is_set(8), is_set(9), is_set(10));
    options.freeze_constants = is_set(11);
    // An output that fails its check must be an error here, not a copy.
    (options.pass_through, options.check_ir) = (false, true);
    let values = [0, 1, 2].map(|id| Specialization::new(id, u32::from(is_set(12 + id))));
    let error = match (is_set(6), is_set(7)) {
        (true, true) => wavewise::analyze(&words, &AnalysisOptions::default()).err(),
        (true, false) => Prepared::new(&words, &options).and_then(|it| it.specialize(&values)).err(),
        (false, _) => wavewise::optimize(&words, &options).err(),
    };
    assert!(!matches!(error, Some(Error::Internal { .. })), "{error:?}");
});

// Changed bytes rarely get past the decoder. Changed ids, opcodes and instruction order do.
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let (words, _) = bytes[..size].as_chunks_mut::<4>();
    let length = |start: usize| {
        Some(u32::from_le_bytes(*words.get(start)?) as usize >> 16)
            .filter(|it| (1..=words.len() - start).contains(it))
    };
    let first = length(5).map(|it| 5..5 + it);
    let insts: Vec<_> =
        std::iter::successors(first, |inst| Some(inst.end..inst.end + length(inst.end)?)).collect();
    if insts.len() < 2 || rng.u32(..5) == 0 {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, max_size);
    }
    let [a, b] = [(); 2].map(|()| insts[rng.usize(..insts.len())].clone());
    match rng.u32(..8) {
        0 => words[a.start] = [words[b.start][0], words[b.start][1], words[a.start][2], words[a.start][3]],
        1 => words[a.start][0] = rng.u8(..),
        2 if a.start < b.start => words[a.start..b.end].rotate_left(a.len()),
        3 => words[2][rng.usize(..2)] = rng.u8(..),
        _ if a.len() > 1 => words[rng.usize(a.start + 1..a.end)] = words[rng.usize(b)],
        _ => {}
    }
    size
});
