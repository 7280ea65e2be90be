//! Handles, and side tables keyed by them.

use std::fmt;
use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

/// Names one instruction of a module.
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

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

const PAGE: usize = 256;

/// A dense table in which every id starts with the default value.
///
/// Pages are allocated on first write, so a table costs what one function touches, not what the
/// whole module holds.
#[derive(Clone, Default)]
pub struct IdMap<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
    default: T,
}

impl<T> Index<Id> for IdMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id) -> &T {
        match self.pages.get(id.index() / PAGE) {
            Some(Some(page)) => &page[id.index() % PAGE],
            _ => &self.default,
        }
    }
}

impl<T: Copy> IndexMut<Id> for IdMap<T> {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut T {
        let page = id.index() / PAGE;
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, || None);
        }
        &mut self.pages[page].get_or_insert_with(|| new_page(self.default))[id.index() % PAGE]
    }
}

#[cold]
fn new_page<T: Copy>(default: T) -> Box<[T; PAGE]> {
    Box::new([default; PAGE])
}

/// A list of ids for each id, all in one allocation.
#[derive(Default)]
pub struct IdLists {
    /// One more than the position of each list's newest link.
    heads: IdMap<u32>,
    links: Vec<(Id, u32)>,
}

impl IdLists {
    #[inline]
    pub fn push(&mut self, key: Id, value: Id) {
        self.links.push((value, self.heads[key]));
        self.heads[key] = self.links.len() as u32;
    }

    /// The newest comes first.
    pub fn get(&self, key: Id) -> impl Iterator<Item = Id> {
        let mut link = self.heads[key];
        std::iter::from_fn(move || {
            let value;
            (value, link) = self.links[link.checked_sub(1)? as usize];
            Some(value)
        })
    }
}
