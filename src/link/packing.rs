//! Puts the components that are left into the fewest locations.
//!
//! Components share a location only within a class. Those of one vector stay together where they can, the longest
//! runs first, and a run that fits nowhere fills the gaps. So runs of 3, 3 and 2 take two locations: `aaac bbbc`.

use std::collections::BTreeMap;

use crate::ir::Scalar;
use crate::passes::varyings::{Manner, Slot};

/// A component that goes from one stage to the next.
#[derive(Clone, Copy)]
pub struct Wire {
    pub slot: Slot,
    /// The first slot of the output's vector.
    pub row: Slot,
    pub scalar: Scalar,
    /// It is relaxed if the input is.
    pub manner: Manner,
    pub is_output_relaxed: bool,
    pub may_be_flat: bool,
}

/// One new variable on each side.
pub struct Bundle {
    pub first: Slot,
    /// Each with its component of the variable, in rising order.
    pub wires: Vec<(u32, Wire)>,
}

/// `is_taken` says which locations other varyings keep.
pub fn pack(wires: &[Wire], is_taken: impl Fn(u32) -> bool) -> Vec<Bundle> {
    let flatten = |wire: &Wire| match wire.may_be_flat {
        true => Wire { manner: wire.manner & Manner::RELAXED | Manner::FLAT, ..*wire },
        false => *wire,
    };
    let flat: Vec<Wire> = wires.iter().map(flatten).collect();
    // Flatness and low precision are kept only where they cost no location.
    let ways = [&flat[..], wires].into_iter().flat_map(|wires| {
        [Manner::all(), Manner::all() - Manner::RELAXED].map(|distinctions| fill(wires, distinctions))
    });
    let bins = ways.min_by_key(Vec::len).unwrap_or_default();
    let bundle = |(location, bin): (u32, Vec<Wire>)| Bundle {
        first: Slot { location, component: 0, ..bin[0].slot },
        wires: (0..).zip(bin).collect(),
    };
    (0..).filter(|&it| !is_taken(it)).zip(bins).map(bundle).collect()
}

fn fill(wires: &[Wire], distinctions: Manner) -> Vec<Vec<Wire>> {
    let mut classes = BTreeMap::<_, Vec<Wire>>::new();
    wires.iter().for_each(|it| classes.entry((it.scalar, it.manner & distinctions)).or_default().push(*it));
    let mut all = Vec::new();
    for class in classes.values() {
        let mut runs: Vec<&[Wire]> = class.chunk_by(|a, b| a.row == b.row).collect();
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        let (mut bins, mut loose) = (vec![Vec::new(); class.len().div_ceil(4)], Vec::new());
        for run in runs {
            bins.iter_mut()
                .find(|bin| bin.len() + run.len() <= 4)
                .unwrap_or(&mut loose)
                .extend_from_slice(run);
        }
        for wire in loose {
            bins.iter_mut().find(|bin| bin.len() < 4).expect("there is room for all").push(wire);
        }
        all.append(&mut bins);
    }
    all.sort_by_key(|bin| bin[0].slot);
    all
}

/// Each vector keeps its start, and loses only its dead end.
pub fn keep(wires: &[Wire]) -> Vec<Bundle> {
    let mut last_row = None;
    let bundle = |run: &[Wire]| {
        // The next stage may have split the vector into inputs of two kinds.
        let first = if last_row.replace(run[0].row) == Some(run[0].row) { run[0].slot } else { run[0].row };
        Bundle { first, wires: run.iter().map(|it| (it.slot.component - first.component, *it)).collect() }
    };
    wires.chunk_by(|a, b| (a.row, a.scalar, a.manner) == (b.row, b.scalar, b.manner)).map(bundle).collect()
}
