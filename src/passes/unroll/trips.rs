//! Counts a loop's trips by running its counter.

use crate::ir::{Construct, Id, Module};
use crate::passes::fold::Trip;

#[derive(Clone, Copy)]
pub struct Trips {
    /// How often the back edge is taken before the test leaves the loop.
    pub repeats: usize,
    /// The head of the `If` that leaves.
    pub test: Id,
}

pub fn count(module: &Module, construct: &Construct, max_repeats: usize) -> Option<Trips> {
    let [body, continuing] = &construct.regions[..] else { return None };
    if module.target(continuing.end) != Some(body.label) || continuing.count_jumps_to(module, body.label) != 1
    {
        return None;
    }
    let jumps_to = |inner: &Construct, label| {
        inner.regions.iter().any(|region| region.count_jumps_to(module, label) > 0)
    };
    // Every trip must pass the test, so it cannot come after a `continue`.
    let may_be_skipped = |test: &Construct| {
        let mut earlier = body.constructs().take_while(|inner| inner.head != test.head);
        body.constructs().any(|inner| inner.head == test.head)
            && earlier.any(|inner| jumps_to(inner, continuing.label))
    };
    body.constructs().chain(continuing.constructs()).find_map(|test| {
        let arm = test.only_arm(module)?;
        let exit = &test.regions[arm];
        if module.target(exit.end) != Some(construct.merge) || exit.constructs().next().is_some() {
            return None;
        }
        let mut trip = Trip::new(module, body.label).after(body.entry);
        for repeats in 0..=max_repeats {
            if trip.condition(module.arg(test.head, 0))? == (arm == 0) {
                return (!may_be_skipped(test)).then_some(Trips { repeats, test: test.head });
            }
            trip = trip.after(continuing.end);
        }
        None
    })
}
