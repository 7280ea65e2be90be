//! A folder of earlier outputs, which any number of processes and machines may share.
//!
//! An entry is named by a hash of the optimizer's build, the options and the input. It holds a
//! checksum, a count for each pass, and the module. Entries appear by rename, and a damaged one is a miss.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files;
use super::jobs::Stream;
use crate::{Options, Output, Pass};

pub struct Entry {
    path: PathBuf,
    key: blake3::Hash,
}

impl Entry {
    pub fn new(folder: &Path, words: &[u32], options: &Options) -> Self {
        Self::named(folder, "", &[words], options)
    }

    /// For one stage of a pipeline.
    pub fn linked(folder: &Path, modules: &[&[u32]], position: usize, options: &Options) -> Self {
        let lengths: Vec<usize> = modules.iter().map(|it| it.len()).collect();
        Self::named(folder, &format!(" stage {position} of {lengths:?}"), modules, options)
    }

    fn named(folder: &Path, role: &str, modules: &[&[u32]], options: &Options) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{} {options:?}{role}\n", env!("WAVEWISE_BUILD")).as_bytes());
        modules.iter().for_each(|words| _ = hasher.update(bytemuck::cast_slice(words)));
        let key = hasher.finalize();
        Self { path: folder.join(&key.to_hex()[..2]).join(&key.to_hex()[2..]), key }
    }

    /// Keyed, so that an entry under the wrong name is damaged too.
    fn checksum(&self, payload: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.key.as_bytes(), payload)
    }

    pub fn read(&self, options: &Options) -> Option<Output> {
        let bytes = std::fs::read(&self.path).ok()?;
        let (_, payload) =
            bytes.split_first_chunk().filter(|(checksum, payload)| self.checksum(payload) == **checksum)?;
        let (chunks, _) = payload.as_chunks::<4>();
        let (counts, rest) = chunks.split_at_checked(Pass::ALL.len())?;
        let wanted = options.constant_defaults.iter().chain(&options.specializations);
        let (marks, words) = rest.split_at_checked(wanted.clone().count())?;
        let changes = Pass::ALL.iter().zip(counts).map(|(&pass, &count)| (pass, u32::from_le_bytes(count)));
        Some(Output {
            changes: changes.filter(|change| change.1 > 0).collect(),
            unmatched: wanted.zip(marks).filter(|(_, mark)| mark[0] == 1).map(|(it, _)| it.clone()).collect(),
            ..Output::plain(words.iter().map(|&word| u32::from_ne_bytes(word)).collect())
        })
    }

    pub fn write(&self, output: &Output, options: &Options) -> Result<()> {
        let counts = Pass::ALL
            .iter()
            .map(|&pass| output.changes.iter().find(|change| change.0 == pass).map_or(0, |change| change.1));
        let marks = options
            .constant_defaults
            .iter()
            .chain(&options.specializations)
            .map(|it| u32::from(output.unmatched.contains(it)));
        let mut payload: Vec<u8> = counts.chain(marks).flat_map(u32::to_le_bytes).collect();
        payload.extend_from_slice(bytemuck::cast_slice(&output.words));
        files::write(
            &Stream::File(self.path.clone()),
            &[self.checksum(&payload).as_bytes(), &payload[..]].concat(),
        )
    }
}
