//! Counts a loop's trips by running its counter.

use std::cell::LazyCell;

use crate::analysis::Trip;
use crate::ir::{Construct, Id, Module};

#[derive(Clone, Copy)]
pub struct Trips {
    /// How often the back edge is taken before the test leaves the loop.
    pub repeats: usize,
    /// The head of the `If` that leaves.
    pub test: Id,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Uncounted {
    Unknown,
    /// The counter could be run, but did not end the loop in time.
    TooMany,
}

pub fn count(module: &Module, construct: &Construct, max_repeats: usize) -> Result<Trips, Uncounted> {
    let mut failure = Uncounted::Unknown;
    let (body, continuing) = (construct.body(), construct.continuing());
    if module.target(continuing.end) != Some(body.label) || continuing.count_jumps_to(module, body.label) != 1
    {
        return Err(failure);
    }
    // Every trip must pass the test, so it cannot come after a `continue`.
    let may_be_skipped = LazyCell::new(|| {
        let continues = |inner: &Construct| {
            inner.regions.iter().any(|region| region.count_jumps_to(module, continuing.label) > 0)
        };
        body.constructs().position(continues).map_or(0..0, |first| first + 1..body.constructs().count())
    });
    // A loop can have many tests and many parameters, so each trip is worked out once.
    let mut trips: Vec<Trip> = Vec::new();
    'tests: for (position, test) in body.constructs().chain(continuing.constructs()).enumerate() {
        let Some(arm) = test.only_arm(module) else { continue };
        let exit = &test.regions[arm];
        if module.target(exit.end) != Some(construct.merge) || exit.constructs().next().is_some() {
            continue;
        }
        for repeats in 0..=max_repeats {
            if repeats == trips.len() {
                trips.push(match trips.last() {
                    Some(last) => last.after(continuing.end),
                    None => Trip::new(module).after(body.entry),
                });
            }
            match trips[repeats].condition(test.condition(module)) {
                Some(value) if value != (arm == 0) => {}
                Some(_) if !may_be_skipped.contains(&position) => {
                    return Ok(Trips { repeats, test: test.head });
                }
                _ => continue 'tests,
            }
        }
        failure = Uncounted::TooMany;
    }
    Err(failure)
}
