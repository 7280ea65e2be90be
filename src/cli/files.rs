//! Reads inputs, and writes outputs so that a file is always either the old one or the whole new one.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::devices;
use super::jobs::Stream;

pub fn read_words(input: &Stream) -> Result<Vec<u32>> {
    Ok(crate::words_from_bytes(&read(input)?)?)
}

pub fn print(text: &str) -> Result<()> {
    write(&Stream::Standard, text.as_bytes())
}

fn read(input: &Stream) -> Result<Vec<u8>> {
    match input {
        Stream::File(path) => fs::read(path),
        Stream::Standard => {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).map(|_| bytes)
        }
    }
    .context("cannot read it")
}

#[derive(PartialEq, Eq)]
pub enum Written {
    AsUsual,
    /// Version control marks a file so when it is not checked out.
    OverReadOnly,
}

pub fn write(output: &Stream, bytes: &[u8]) -> Result<()> {
    write_output(output, bytes).map(drop)
}

pub fn write_output(output: &Stream, bytes: &[u8]) -> Result<Written> {
    match output {
        Stream::File(path) => {
            replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))
        }
        Stream::Standard => {
            let mut stdout = io::stdout().lock();
            stdout
                .write_all(bytes)
                .and_then(|()| stdout.flush())
                .context("cannot write to standard output")?;
            Ok(Written::AsUsual)
        }
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<Written> {
    if devices::is_null(path) {
        return Ok(Written::AsUsual);
    }
    if devices::is_reserved(path) {
        return Err(io::Error::other("Windows reserves that name for a device"));
    }
    // Renaming over a device or a pipe would destroy it.
    let write_through =
        || fs::File::options().write(true).open(path)?.write_all(bytes).map(|()| Written::AsUsual);
    // On Windows, even asking about a pipe would open it.
    if cfg!(windows) && devices::is_device(path) {
        return write_through();
    }
    let existing = fs::symlink_metadata(path).ok();
    match &existing {
        Some(other) if !other.is_file() && devices::is_device(path) => return write_through(),
        Some(link) if link.is_symlink() && path.is_file() => return replace(&path.canonicalize()?, bytes),
        // A link to a file that does not exist yet stays a link.
        Some(other) if !other.is_file() => return fs::write(path, bytes).map(|()| Written::AsUsual),
        // A new time stamp would make a build redo everything after this file.
        Some(old) if old.len() == bytes.len() as u64 && fs::read(path).is_ok_and(|old| old == bytes) => {
            return Ok(Written::AsUsual);
        }
        _ => {}
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made like any new file, so that it gets the usual permissions and not a temporary file's.
    let create =
        || tempfile::Builder::new().prefix(".wavewise").make_in(folder, |path| fs::File::create_new(path));
    let mut file = create().or_else(|_| fs::create_dir_all(folder).and_then(|()| create()))?;
    file.as_file_mut().write_all(bytes)?;
    let permissions = existing.map(|old| old.permissions());
    if let Some(permissions) = &permissions {
        file.as_file().set_permissions(permissions.clone())?;
    }
    file.persist(path)?;
    Ok(if permissions.is_some_and(|it| it.readonly()) { Written::OverReadOnly } else { Written::AsUsual })
}
