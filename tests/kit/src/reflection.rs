//! What an application can find out about a module. It is read from `spirv-dis`, and shares no code with wavewise.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use crate::tools;

/// A device address can point to a struct that holds one.
const MAX_DEPTH: usize = 8;

pub fn compare(before: &[u32], after: &[u32]) -> Result<()> {
    let (before, after) = (reflect(before)?, reflect(after)?);
    let [lost, gained] =
        [(&before, &after), (&after, &before)].map(|(a, b)| a.difference(b).collect::<Vec<_>>());
    ensure!(lost.is_empty() && gained.is_empty(), "reflection has lost {lost:#?}\nand gained {gained:#?}");
    Ok(())
}

#[derive(Default)]
struct Module<'a> {
    definitions: BTreeMap<&'a str, &'a [&'a str]>,
    /// The names and decorations of each id, without their target.
    notes: BTreeMap<&'a str, Vec<Vec<&'a str>>>,
}

/// One line for each entry point, mode, specialization constant and variable that the application sees.
fn reflect(words: &[u32]) -> Result<BTreeSet<String>> {
    let text = tools::disassemble_with_numbers(words)?;
    let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    let mut module = Module::default();
    for line in &lines {
        match line[..] {
            [id, "=", ref rest @ ..] => _ = module.definitions.insert(id, rest),
            ["OpGroupDecorate", group, ref targets @ ..] => {
                let notes = module.notes.get(group).cloned().unwrap_or_default();
                targets
                    .iter()
                    .for_each(|target| module.notes.entry(target).or_default().extend(notes.clone()));
            }
            [op, target, ref rest @ ..] if op.ends_with("Name") || op.contains("Decorate") => {
                module.notes.entry(target).or_default().push([&[op], rest].concat())
            }
            _ => {}
        }
    }
    let mut seen = BTreeSet::new();
    for line in &lines {
        match line[..] {
            ["OpEntryPoint", model, _, name, ref interface @ ..] => {
                let is_varying = |id: &&&str| {
                    module.definitions.get(**id).is_some_and(|it| matches!(it[2], "Input" | "Output"))
                };
                let listed: BTreeSet<_> =
                    interface.iter().filter(is_varying).map(|id| module.expand(id, 0)).collect();
                seen.insert(format!("{model} {name} {listed:?}"));
            }
            ["OpExecutionMode" | "OpExecutionModeId", _, ref mode @ ..] => {
                _ = seen.insert(module.expand_all(mode, 0))
            }
            [_, "=", "OpVariable" | "OpUntypedVariableKHR", _, "Function" | "Private" | "Workgroup", ..] => {}
            [id, "=", "OpVariable" | "OpUntypedVariableKHR", ..] => _ = seen.insert(module.expand(id, 0)),
            ["OpDecorate", id, "SpecId", _] | ["OpDecorate", id, "BuiltIn", "WorkgroupSize"] => {
                _ = seen.insert(module.expand(id, 0))
            }
            _ => {}
        }
    }
    ensure!(!seen.is_empty(), "the module shows nothing");
    Ok(seen)
}

impl Module<'_> {
    /// The word itself, or for an id its notes and its definition, with the same for each id in those.
    fn expand(&self, word: &str, depth: usize) -> String {
        let Some(definition) = self.definitions.get(word) else { return word.to_owned() };
        if depth == MAX_DEPTH {
            return "...".to_owned();
        }
        let notes = self.notes.get(word).into_iter().flatten();
        let notes: BTreeSet<String> = notes.map(|note| self.expand_all(note, depth + 1)).collect();
        format!("({} {notes:?})", self.expand_all(definition, depth + 1)).replace(['"', '\\'], "")
    }

    fn expand_all(&self, words: &[&str], depth: usize) -> String {
        words.iter().map(|word| self.expand(word, depth)).collect::<Vec<_>>().join(" ")
    }
}
