//! Finds the paths that lead to one file, whether or not it exists yet.
//!
//! Which names are equal is up to each file system, and even to each folder. So names that any
//! system might confuse are tried out, in a temporary folder beside the place that they point to.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

/// More links in a row than this are a loop.
const MAX_LINKS: usize = 40;

/// For each path, a number that it shares with those that lead to the same file.
///
/// Tables here go by a path's bytes, which are much quicker to hash than its components.
pub struct Identities<'a>(FxHashMap<&'a OsStr, usize>);

impl std::ops::Index<&Path> for Identities<'_> {
    type Output = usize;

    fn index(&self, path: &Path) -> &usize {
        &self.0[path.as_os_str()]
    }
}

/// Nothing is tried out among paths that are only read, so two spellings of an input may stay apart.
pub fn identify<'a>(
    written: impl Iterator<Item = &'a Path>,
    read: impl Iterator<Item = &'a Path>,
) -> Identities<'a> {
    let (mut resolver, mut numbers, mut places) = (Resolver::default(), FxHashMap::default(), Vec::new());
    let mut number = |path: &'a Path| {
        let place = resolver.file(path);
        let number = numbers.entry(place.path().into_os_string()).or_insert_with(|| {
            places.push(place);
            places.len() - 1
        });
        (path, *number)
    };
    let mut numbered: Vec<(&Path, usize)> = written.map(&mut number).collect();
    let last_written = numbered.iter().map(|&(_, number)| number).max();
    numbered.extend(read.map(number));
    let mut identities: Vec<usize> = (0..places.len()).collect();
    for members in suspects(&places).flat_map(|group| by_real_folder(group, &places)) {
        if members.iter().any(|&number| Some(number) <= last_written) {
            // Where no folder can be made, no file can be replaced either, and the write will say so.
            _ = try_out(&members, &places, &mut identities);
        }
    }
    Identities(numbered.into_iter().map(|(path, number)| (path.as_os_str(), identities[number])).collect())
}

/// A path without links.
#[derive(Clone)]
struct Place {
    /// The nearest folder that exists.
    folder: PathBuf,
    rest: PathBuf,
}

impl Place {
    fn path(&self) -> PathBuf {
        self.folder.join(&self.rest)
    }

    /// Windows gives a new file a second name such as `LONGNA~1.SPV`.
    fn may_be_short_name(&self) -> bool {
        let rest = self.rest.as_os_str().as_encoded_bytes();
        cfg!(windows) && rest.windows(2).any(|pair| pair[0] == b'~' && pair[1].is_ascii_digit())
    }
}

/// Thousands of files share a few folders, which are looked up once.
#[derive(Default)]
struct Resolver {
    folders: FxHashMap<OsString, Place>,
}

impl Resolver {
    fn file(&mut self, path: &Path) -> Place {
        // On Windows this also drops trailing dots and spaces, as opening the file would.
        let mut path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let mut place = self.entry(&path);
        for _ in 0..MAX_LINKS {
            // `new/../link` can be followed only once the batch has made `new`, but its place shows the link now.
            let Ok(target) = fs::read_link(place.path()) else { break };
            path = place.path();
            path.pop();
            path.push(target);
            place = self.entry(&path);
        }
        match place.may_be_short_name().then(|| path.canonicalize()) {
            Some(Ok(long)) => self.entry(&long),
            _ => place,
        }
    }

    fn entry(&mut self, path: &Path) -> Place {
        let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
            return Place { folder: path.to_owned(), rest: PathBuf::new() };
        };
        let mut place = self.folder(parent);
        match last {
            Component::ParentDir => _ = place.rest.pop() || place.folder.pop(),
            _ => place.rest.push(last),
        }
        place
    }

    fn folder(&mut self, path: &Path) -> Place {
        if let Some(place) = self.folders.get(path.as_os_str()) {
            return place.clone();
        }
        let existing = |path: &Path| Some(Place { folder: path.canonicalize().ok()?, rest: PathBuf::new() });
        let place = existing(path).unwrap_or_else(|| {
            // This entry ends a loop of links.
            self.folders.insert(path.into(), Place { folder: path.to_owned(), rest: PathBuf::new() });
            // A link may point to a folder that the batch is going to make, and `new/../old` exists by then.
            let place = self.file(path);
            existing(&place.path()).unwrap_or(place)
        });
        self.folders.insert(path.into(), place.clone());
        place
    }
}

/// Groups of places that might be one.
fn suspects(places: &[Place]) -> impl Iterator<Item = Vec<usize>> {
    let with_short_names: Vec<&Path> =
        places.iter().filter(|place| place.may_be_short_name()).map(|place| &*place.folder).collect();
    let (mut folders, mut spellings) = (FxHashMap::default(), FxHashMap::default());
    let mut groups = FxHashMap::<(usize, String), SmallVec<[usize; 2]>>::default();
    for (number, Place { folder, rest }) in places.iter().enumerate() {
        let spelling = || *spellings.entry(loosely(folder)).or_insert(number);
        let rest = if with_short_names.contains(&&**folder) { String::new() } else { loosely(rest) };
        let folder = *folders.entry(folder.as_os_str()).or_insert_with(spelling);
        groups.entry((folder, rest)).or_default().push(number);
    }
    groups.into_values().filter(|group| group.len() > 1).map(SmallVec::into_vec)
}

/// A path without all that some file system overlooks: case, the way an accent is encoded, invisible
/// characters, trailing dots and spaces, and the name of an NTFS stream.
fn loosely(path: &Path) -> String {
    let is_invisible =
        |&it: &char| matches!(it as u32, 0x200c..=0x200f | 0x202a..=0x202e | 0x206a..=0x206f | 0xfeff);
    let mut text = String::new();
    for part in path {
        let mut name = part.to_string_lossy().to_lowercase().to_uppercase();
        if !name.is_ascii() {
            name = name.nfd().filter(|it| !is_invisible(it)).collect();
        }
        text.extend([name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']), "/"]);
    }
    text
}

/// Not every system gives an existing folder only one canonical spelling.
fn by_real_folder(group: Vec<usize>, places: &[Place]) -> Vec<Vec<usize>> {
    let mut parts = FxHashMap::<_, Vec<usize>>::default();
    for number in group {
        let folder = &places[number].folder;
        parts.entry(same_file::Handle::from_path(folder).map_err(|_| folder)).or_default().push(number);
    }
    parts.into_values().filter(|part| part.len() > 1).collect()
}

/// Writes each member's number under its name, and then sees which number each name has kept.
fn try_out(members: &[usize], places: &[Place], identities: &mut [usize]) -> io::Result<()> {
    let trial = tempfile::Builder::new().prefix(".wavewise").tempdir_in(&places[members[0]].folder)?;
    let path = |number: usize| trial.path().join(&places[number].rest);
    let mut members = members.to_vec();
    // A short name is taken only once the long one exists.
    members.sort_by_key(|&number| places[number].may_be_short_name());
    members.retain(|&number| {
        let path = path(number);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, number.to_string()))
            .is_ok()
    });
    for number in members {
        identities[number] = fs::read_to_string(path(number))?.parse().map_err(io::Error::other)?;
    }
    Ok(())
}
