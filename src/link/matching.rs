//! Checks that each input has its output, and finds what must stay whole on both sides.

use rustc_hash::FxHashMap;

use crate::ir::{Number, Scalar};
use crate::passes::varyings::{Hold, Interface, Leaf, Manner, Slot, Varying};

/// Pairs of varyings that share a slot, by their positions: the output's, then the input's.
pub type Overlaps = Vec<[usize; 2]>;

pub fn name(varying: &Varying) -> String {
    let location = varying.leaves.first().map_or(0, |it| it.slot.location);
    match &varying.name {
        Some(name) => format!("`{name}` at location {location}"),
        None => format!("at location {location}"),
    }
}

fn kind(Scalar { number, width }: Scalar) -> String {
    format!("{width}-bit {}", if number == Number::Float { "floats" } else { "integers" })
}

/// The error is about the later stage.
pub fn find([outputs, inputs]: &mut [Interface; 2]) -> Result<Overlaps, String> {
    let written: FxHashMap<Slot, (usize, Leaf)> = (outputs.varyings.iter().enumerate())
        .flat_map(|(position, it)| it.leaves.iter().map(move |&leaf| (leaf.slot, (position, leaf))))
        .collect();
    let mut overlaps = Overlaps::new();
    for (position, input) in inputs.varyings.iter_mut().enumerate() {
        for leaf in &input.leaves {
            let Slot { location, component, .. } = leaf.slot;
            let Some(&(other, output)) = written.get(&leaf.slot) else {
                return Err(format!(
                    "its input {} needs component {component} of location {location}, which the stage before lacks",
                    name(input)
                ));
            };
            if kind(output.scalar) != kind(leaf.scalar) {
                let (own, theirs, other) =
                    (kind(leaf.scalar), kind(output.scalar), name(&outputs.varyings[other]));
                return Err(format!(
                    "its input {} has {own}, and the output {other} before it has {theirs}",
                    name(input)
                ));
            }
            if (output.manner ^ leaf.manner).contains(Manner::PER_PRIMITIVE) {
                input.hold = input.hold.max(Some(Hold::Whole("only one side is per primitive")));
            }
            overlaps.push([other, position]);
        }
    }
    overlaps.dedup();
    Ok(overlaps)
}

/// Gives a mark to every varying that overlaps one with a mark, directly or through others.
pub fn spread<T: Copy>(overlaps: &Overlaps, marks: &mut [Vec<Option<T>>; 2]) {
    while let Some(&[output, input]) =
        overlaps.iter().find(|it| marks[0][it[0]].is_some() != marks[1][it[1]].is_some())
    {
        let mark = marks[0][output].or(marks[1][input]);
        (marks[0][output], marks[1][input]) = (mark, mark);
    }
}
