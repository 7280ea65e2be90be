//! Spreads files over threads.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Enough that the library need not make a stack of its own for each module.
const THREAD_STACK: usize = 32 << 20;

/// glibc gives memory back to the system after each large module, and the next one faults it in again.
/// It stops that for amounts up to twice the largest block that has been freed.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}

/// Returns the results in the order of the items. Each thread has a state of its own, from `start`.
pub fn map<T: Sync, S, R: Send>(
    items: &[T],
    threads: Option<NonZeroUsize>,
    start: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
    let drain = || {
        let mut state = start();
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let own: Vec<_> = positions
            .map_while(|position| Some((position, work(&mut state, items.get(position)?))))
            .collect();
        results.lock().expect("extending cannot panic").extend(own);
    };
    if items.len() > 1 {
        keep_freed_memory();
        let threads =
            threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        std::thread::scope(|scope| {
            // What a thread that cannot start would have done is left to the others.
            (0..threads.min(items.len())).for_each(|_| {
                _ = std::thread::Builder::new().stack_size(THREAD_STACK).spawn_scoped(scope, drain)
            });
        });
    }
    if next.load(Ordering::Relaxed) < items.len() {
        drain();
    }
    let mut results = results.into_inner().expect("extending cannot panic");
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
