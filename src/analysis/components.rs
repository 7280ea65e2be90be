//! Where a component of a vector comes from. A scalar counts as its own component 0.

use crate::ir::{Id, Module, View};

/// One step back, if the instruction only hands the component on.
pub fn component_source(module: &Module, value: Id, index: u32) -> Option<(Id, u32)> {
    let within = |parts: &[Id], mut index: u32| {
        parts.iter().find_map(|&part| {
            let length = module.numeric_of(part).map_or(0, |it| it.1 as u32);
            if index < length {
                return Some((part, index));
            }
            index -= length;
            None
        })
    };
    let are_numeric = |parts: &[Id]| parts.iter().all(|&part| module.numeric_of(part).is_some());
    module.numeric_of(value).filter(|_| module.is_plain(value))?;
    match module.view(value) {
        View::Extract { composite, path: &[at] } if module.vector_length(composite).is_some() => {
            Some((composite, at))
        }
        View::Insert { value, path: &[at], .. } if at == index => Some((value, 0)),
        View::Insert { composite, .. } => Some((composite, index)),
        View::Shuffle { vectors, picks, .. } if are_numeric(&vectors) => {
            within(&vectors, picks[index as usize])
        }
        View::Construct { parts, .. } if are_numeric(parts) => within(parts, index),
        _ => None,
    }
}

/// As far back as that goes, within a bound that keeps the work linear.
pub fn component_origin(module: &Module, value: Id, index: u32) -> (Id, u32) {
    const MAX_STEPS: usize = 32;
    let steps =
        std::iter::successors(Some((value, index)), |&(value, index)| component_source(module, value, index));
    steps.take(MAX_STEPS).last().unwrap_or((value, index))
}
