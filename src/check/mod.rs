//! Checks each output for what a pass or the emitter could have broken.
//!
//! It reads only words, so that a mistake in the IR cannot hide here too. It is no validator: whatever
//! it does not know, it accepts.
//!
//! `index` finds the definitions and the blocks, `graph` and `structure` relate the blocks, and `walk`
//! puts each instruction to the rules. `interface` compares the output with the input.

mod composites;
mod declarations;
mod definition;
mod dominators;
mod entry_points;
mod extended;
mod features;
mod fingerprint;
mod graph;
mod hardware;
mod index;
mod interface;
mod layout;
mod linked;
mod memory;
mod notes;
mod numbers;
mod operations;
mod rule;
mod sizes;
mod structure;
#[cfg(test)]
mod tests;
mod uses;
mod walk;

use crate::binary::Header;
use crate::error::{Error, Result};
use crate::options::Options;
pub use linked::relinked_output;
use rule::{Fault, Faults, Rule};

/// The largest id bound that every consumer must accept.
const MAX_BOUND: u32 = 0x3f_ffff;

/// Checks the output that these options made of the input. Both are in native byte order.
///
/// The error says whose fault it is: the input's, that of the constants' values, or ours.
pub fn output(input: &[u32], output: &[u32], options: &Options) -> Result<()> {
    validity(input, output, options)?;
    same_interface(input, output, options)
}

fn validity(input: &[u32], output: &[u32], options: &Options) -> Result<()> {
    let mut faults = faults_of(output);
    if !faults.is_empty() {
        let old = faults_of(input);
        let in_input = |fault: &Fault| old.iter().find(|it| it.rule == fault.rule);
        faults.retain(|fault| !fault.rule.is_often_ignored() || in_input(fault).is_none());
        if let Some(fault) = faults.first() {
            // Optimizing can turn a fault against one rule into a fault against another.
            return Err(match faults.iter().find_map(in_input).or_else(|| first_serious(&old)) {
                Some(old) => malformed(old),
                None if options.changes_constants()
                    && faults.iter().all(|it| it.rule.depends_on_values()) =>
                {
                    Error::invalid_option(format!("with these values, {fault}"))
                }
                None => ours(format_args!("at word {} of it, {fault}", fault.offset)),
            });
        }
    }
    Ok(())
}

fn same_interface(input: &[u32], output: &[u32], options: &Options) -> Result<()> {
    match interface::change(input, output, options) {
        Some(part) => Err(blame(input, ours(format_args!("{part} has changed")))),
        None => Ok(()),
    }
}

/// For an internal fault in writing the output: a fault of the input's, if there is one to explain it.
pub fn blame(input: &[u32], internal: Error) -> Error {
    first_serious(&faults_of(input)).map_or(internal, malformed)
}

fn first_serious(faults: &[Fault]) -> Option<&Fault> {
    faults.iter().find(|fault| !fault.rule.is_often_ignored())
}

fn malformed(fault: &Fault) -> Error {
    Error::malformed(fault.offset, fault.to_string())
}

fn ours(detail: std::fmt::Arguments) -> Error {
    Error::internal(format!("by a fault of wavewise's own, the optimized module failed its check: {detail}"))
}

/// The first fault against each rule that the module breaks.
fn faults_of(words: &[u32]) -> Vec<Fault> {
    let faults = Faults::default();
    let Ok(header) = Header::read(words) else {
        faults.add(Rule::Encoding, 0, None);
        return faults.into_vec();
    };
    if header.bound > MAX_BOUND {
        faults.add(Rule::BoundLimit, 3, None);
    }
    if let Some(index) = index::Index::new(words, header, &faults) {
        let graph = graph::Graph::new(&index, &faults);
        walk::check(&index, &graph, &faults);
        structure::check(&index, &graph, &faults);
    }
    faults.into_vec()
}
