//! Tells the paths of devices and pipes from those of files.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, Prefix};

/// Whether what is written there is meant to be thrown away.
pub fn is_null(path: &Path) -> bool {
    // A script that serves all platforms says `/dev/null`, and does not mean a folder `C:\dev`.
    let is_nul = |name: &OsStr| ["nul", "nul:"].iter().any(|it| name.eq_ignore_ascii_case(it));
    path == Path::new("/dev/null")
        || cfg!(windows)
            && windows_device(path).as_deref().or(path.file_name()).is_some_and(is_nul)
            && !is_reserved(path)
}

/// Whether the path takes any number of writes, and must not be replaced.
pub fn is_device(path: &Path) -> bool {
    is_null(path)
        || windows_device(path).is_some() && !is_reserved(path)
        || !cfg!(windows) && path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Whether the path looks like a file's but leads to a device, as `nul.spv` and `aux.spv` do before Windows 11.
pub fn is_reserved(path: &Path) -> bool {
    path.extension().is_some() && device_name(path).is_none() && windows_device(path).is_some()
}

fn windows_device(path: &Path) -> Option<OsString> {
    device_name(&cfg!(windows).then(|| std::path::absolute(path).ok())??)
}

/// The name after `\\.\`, unless that is a drive with an ordinary path below it.
fn device_name(path: &Path) -> Option<OsString> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    match prefix.kind() {
        Prefix::DeviceNS(name) if path.file_name().is_none() || name.eq_ignore_ascii_case("pipe") => {
            Some(name.to_owned())
        }
        _ => None,
    }
}
