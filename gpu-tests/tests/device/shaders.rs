//! Every example and every file test gives the same result before and after.

use std::collections::BTreeMap;

use anyhow::Result;
use wavewise_testkit::source::{self, Source};

use crate::bench;

fn check(folder: &str, subgroup_size: u32, stages: &[&str]) -> Result<()> {
    let mut bench = bench();
    bench.subgroup_size = subgroup_size;
    let is_runnable = |source: &Source| {
        source.words("run").is_empty() && stages.iter().any(|stage| source.name.ends_with(stage))
    };
    let mut folders = BTreeMap::new();
    for source in source::find(folder)?.into_iter().filter(is_runnable) {
        // Only a shader that uses subgroups can tell their sizes apart, so the others run once.
        let text = std::fs::read_to_string(&source.path)?.to_lowercase();
        if subgroup_size > 4 && !["subgroup", "groupnonuniform"].iter().any(|it| text.contains(it)) {
            continue;
        }
        let next = folders.len();
        let folder = *folders.entry(source.words("flags").join(" ")).or_insert(next);
        bench.add(&format!("{folder}/{}.spv", source.name), &source.compile()?)?;
    }
    assert!(!folders.is_empty());
    // The file tests index by local invocation, so two workgroups would race.
    let dispatch = if folder == "shaders" { "" } else { "--one-workgroup" };
    let faults = folders
        .iter()
        .filter_map(|(flags, folder)| bench.expect_same(&format!("{folder} {flags} {dispatch}")).err());
    let faults: Vec<String> = faults.map(|fault| fault.to_string()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

#[test]
fn with_subgroups_of_4() -> Result<()> {
    ["shaders", "tests/files"]
        .into_iter()
        .try_for_each(|folder| check(folder, 4, &["comp", "frag", "vert", "spvasm"]))
}

#[test]
fn with_subgroups_of_8() -> Result<()> {
    ["shaders", "tests/files"]
        .into_iter()
        .try_for_each(|folder| check(folder, 8, &["comp", "frag", "vert", "spvasm"]))
}

/// lavapipe cannot shade fragments at this size.
#[test]
fn compute_with_subgroups_of_16() -> Result<()> {
    ["shaders", "tests/files"].into_iter().try_for_each(|folder| check(folder, 16, &["comp"]))
}
