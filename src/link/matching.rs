//! Checks that each input has its output, and finds what must stay whole on both sides.

use rustc_hash::FxHashMap;

use crate::ir::{Number, Scalar};
use crate::passes::varyings::{Hold, Interface, Leaf, Manner, Slot, Varying};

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
pub fn check([outputs, inputs]: &mut [Interface; 2]) -> Result<(), String> {
    let written: FxHashMap<Slot, (usize, Leaf)> = (outputs.varyings.iter().enumerate())
        .flat_map(|(position, it)| it.leaves.iter().map(move |&leaf| (leaf.slot, (position, leaf))))
        .collect();
    for input in &mut inputs.varyings {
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
        }
    }
    Ok(())
}

/// Gives a mark to every varying that shares a location with one that has a mark, directly or through others.
pub fn spread<T: Copy>(sides: &[Interface; 2], marks: &mut [Vec<Option<T>>; 2]) {
    let place = |leaf: &Leaf| (leaf.slot.is_patch, leaf.slot.location);
    let (mut marked, mut known) = (FxHashMap::default(), None);
    while known.replace(marked.len()) != Some(marked.len()) {
        for (varying, mark) in sides.iter().flat_map(|it| &it.varyings).zip(marks.iter_mut().flatten()) {
            *mark = mark.or_else(|| varying.leaves.iter().find_map(|leaf| marked.get(&place(leaf)).copied()));
            for (leaf, mark) in varying.leaves.iter().filter_map(|leaf| Some((leaf, (*mark)?))) {
                marked.entry(place(leaf)).or_insert(mark);
            }
        }
    }
}
