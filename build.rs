//! Names this build of the optimizer by its sources, so that `--cache` never serves another's output.

use std::path::Path;
use std::{fs, io};

fn add(hasher: &mut blake3::Hasher, path: &Path) -> io::Result<()> {
    if !path.is_dir() {
        // A Windows checkout of the same sources may share the cache.
        hasher.update(fs::read_to_string(path)?.replace("\r\n", "\n").as_bytes());
        return Ok(());
    }
    let mut children = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.retain(|child| child.is_dir() || child.extension().is_some_and(|extension| extension == "rs"));
    children.sort();
    children.iter().try_for_each(|child| add(hasher, child))
}

fn main() -> io::Result<()> {
    let mut hasher = blake3::Hasher::new();
    for path in ["src", "Cargo.lock"].map(Path::new).into_iter().filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        add(&mut hasher, path)?;
    }
    println!("cargo::rustc-env=WAVEWISE_BUILD={}", hasher.finalize());
    Ok(())
}
