//! Handles, and side tables keyed by them.

use std::fmt;
use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

/// Names one instruction of a module, and the value that it computes.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Id(pub u32);

pub type Ids = SmallVec<[Id; 8]>;
pub type Literals = SmallVec<[u32; 4]>;

impl Id {
    pub const NONE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_some(self) -> bool {
        self != Self::NONE
    }

    pub fn get(self) -> Option<Self> {
        self.is_some().then_some(self)
    }
}

/// A handle that can only name one kind of instruction.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub Id);

        impl $name {
            pub const NONE: Self = Self(Id::NONE);

            pub fn is_some(self) -> bool {
                self != Self::NONE
            }

            pub fn get(self) -> Option<Self> {
                self.is_some().then_some(self)
            }
        }

        impl From<$name> for Id {
            #[inline(always)]
            fn from(handle: $name) -> Self {
                handle.0
            }
        }
    };
}

handle! {
    /// Names a type.
    Type
}

handle! {
    /// Names a place that jumps go to.
    Label
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// How many of the lowest ids a table holds from the start, where they are quickest to reach.
#[derive(Clone, Copy)]
pub struct Extent(pub usize);

const PAGE: usize = 128;
const NO_PAGE: u32 = u32::MAX;

/// A dense table in which every id starts with the default value.
///
/// Beyond its [`Extent`], pages are added on first write. So a table costs what one function touches,
/// not what the whole module holds.
#[derive(Clone, Default)]
pub struct IdMap<T> {
    front: Vec<T>,
    /// Where each page of `starts` starts. One level alone would grow with the module, for every function.
    directory: SmallVec<[u32; 4]>,
    /// Where each page starts in `slots`.
    starts: Vec<u32>,
    slots: Vec<T>,
    default: T,
}

impl<T> IdMap<T> {
    #[inline(never)]
    fn paged(&self, id: Id) -> &T {
        self.slots.get(self.position(id)).unwrap_or(&self.default)
    }

    /// Beyond the slots if the id has no page.
    #[inline(always)]
    fn position(&self, id: Id) -> usize {
        find(&self.starts, find(&self.directory, id.index() / PAGE / PAGE, id.index() / PAGE), id.index())
    }
}

/// The place of `index` in the page that `starts[page]` names.
#[inline(always)]
fn find(starts: &[u32], page: usize, index: usize) -> usize {
    *starts.get(page).unwrap_or(&NO_PAGE) as usize | (index % PAGE)
}

impl<T: Copy + Default> IdMap<T> {
    pub fn new(extent: Extent) -> Self {
        Self { front: vec![T::default(); extent.0], ..Self::default() }
    }
}

impl<T: Copy> IdMap<T> {
    #[inline(never)]
    fn paged_mut(&mut self, id: Id) -> &mut T {
        let position = self.position(id);
        if position < self.slots.len() { &mut self.slots[position] } else { self.add_page(id) }
    }

    #[cold]
    fn add_page(&mut self, id: Id) -> &mut T {
        let (page, start) = (id.index() / PAGE, self.slots.len());
        self.directory.resize(self.directory.len().max(page / PAGE + 1), NO_PAGE);
        if self.directory[page / PAGE] == NO_PAGE {
            self.directory[page / PAGE] = self.starts.len() as u32;
            self.starts.extend_from_slice(&[NO_PAGE; PAGE]);
        }
        self.starts[find(&self.directory, page / PAGE, page)] = start as u32;
        if self.slots.capacity() == start {
            self.slots.reserve_exact((start * 2).max(4 * PAGE));
        }
        self.slots.extend_from_slice(&[self.default; PAGE]);
        &mut self.slots[start + id.index() % PAGE]
    }
}

impl<T, Key: Into<Id>> Index<Key> for IdMap<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, key: Key) -> &T {
        let id = key.into();
        self.front.get(id.index()).unwrap_or_else(|| self.paged(id))
    }
}

impl<T: Copy, Key: Into<Id>> IndexMut<Key> for IdMap<T> {
    #[inline(always)]
    fn index_mut(&mut self, key: Key) -> &mut T {
        let id = key.into();
        if id.index() < self.front.len() { &mut self.front[id.index()] } else { self.paged_mut(id) }
    }
}

/// A list of ids for each id, all in one allocation.
#[derive(Default)]
pub struct IdLists {
    /// One more than the position of each list's newest link.
    heads: IdMap<u32>,
    links: Vec<(Id, u32)>,
}

impl IdLists {
    pub fn new(extent: Extent) -> Self {
        Self { heads: IdMap::new(extent), links: Vec::with_capacity(extent.0 / 8) }
    }

    #[inline]
    pub fn push(&mut self, key: impl Into<Id>, value: Id) {
        let next = std::mem::replace(&mut self.heads[key], self.links.len() as u32 + 1);
        self.links.push((value, next));
    }

    /// The newest comes first.
    pub fn get<Key: Into<Id>>(&self, key: Key) -> impl Iterator<Item = Id> + use<'_, Key> {
        let mut link = self.heads[key];
        std::iter::from_fn(move || {
            let value;
            (value, link) = self.links[link.checked_sub(1)? as usize];
            Some(value)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_ids_keep_their_values_in_little_memory() {
        let ids = [1 << 26, 3, 200, 16_383, 16_384, 5_000_001, 201];
        let mut map = IdMap::<u32>::new(Extent(100));
        ids.iter().for_each(|&id| map[Id(id)] = id);
        for id in ids.iter().flat_map(|&id| [id, id + 1, id + 128, id + 16_384]) {
            assert_eq!(map[Id(id)], if ids.contains(&id) { id } else { 0 });
        }
        assert!(map.directory.len() + map.starts.len() + map.slots.len() < 8192);
    }
}
