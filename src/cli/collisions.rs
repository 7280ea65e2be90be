//! Refuses a command line on which one file that is written would destroy another.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::jobs::{Job, Stream};
use super::{aliases, devices};

/// A job may replace its own input. Nothing else may share a file with an output or the report.
pub fn check(jobs: &[Job], report: Option<&Stream>) -> Result<()> {
    if jobs.len() < 2 && report.is_none() {
        return Ok(());
    }
    let outputs: Vec<Option<&Path>> = jobs.iter().map(|job| file(job.output.as_ref())).collect();
    let report = file(report);
    let identities = aliases::identify(
        outputs.iter().flatten().copied().chain(report),
        jobs.iter().filter_map(|job| job.input.path()),
    );
    let source = |job: &Job| job.input.path().map(|path| identities[path]);
    let readers: FxHashMap<usize, &Job> = jobs.iter().filter_map(|job| Some((source(job)?, job))).collect();
    let mut writers = FxHashMap::default();
    for (job, path) in jobs.iter().zip(outputs).filter_map(|(job, path)| Some((job, path?))) {
        // A module and a link to it give the same bytes, wherever they are written.
        if let Some(other) = writers.insert(identities[path], job)
            && (source(other) != source(job) || other.output == job.output)
        {
            bail!("{other} and {job} would both be written to {}", path.display());
        }
        if let Some(other) = readers.get(&identities[path]).filter(|other| source(other) != source(job)) {
            bail!("the output of {job} would be written over the input {other}");
        }
    }
    if let Some(path) = report {
        if let Some(job) = writers.get(&identities[path]) {
            bail!("{job} and the report would both be written to {}", path.display());
        }
        if let Some(job) = readers.get(&identities[path]) {
            bail!("the report would be written over the input {job}");
        }
    }
    Ok(())
}

/// A linked module suits only its own pipeline, so it may not replace an input that another has too.
pub fn check_linked(jobs: &[Job], report: Option<&Stream>) -> Result<()> {
    let outputs = jobs.iter().filter_map(|job| file(job.output.as_ref()));
    let identities = aliases::identify(outputs.clone(), jobs.iter().filter_map(|job| job.input.path()));
    let (mut readers, mut written) = (FxHashMap::<usize, usize>::default(), FxHashSet::default());
    jobs.iter()
        .filter_map(|job| job.input.path())
        .for_each(|path| *readers.entry(identities[path]).or_default() += 1);
    check(jobs, report)?;
    for path in outputs {
        let is_shared =
            !written.insert(identities[path]) || readers.get(&identities[path]).is_some_and(|&it| it > 1);
        ensure!(
            !is_shared,
            "{} would be written for one pipeline, and belongs to another too",
            path.display()
        );
    }
    Ok(())
}

/// A device takes any number of writes, so it collides with nothing.
fn file(stream: Option<&Stream>) -> Option<&Path> {
    stream?.path().filter(|path| !devices::is_device(path))
}
