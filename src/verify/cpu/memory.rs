//! What a run has written outside its registers.
//!
//! A lane sees its own writes at once, and those of others only after a barrier. So lanes that race get
//! the same result however an optimizer has ordered their accesses. Atomics see each other at once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::number::Scalar;
use super::word::{Marks, Source, Word};
use super::world::{Site, Space, World, region_of};

/// Four bytes, of which some have been written.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    bits: u32,
    /// These three have all eight bits set for each such byte.
    pub written: u32,
    undefined: u32,
    own_nan: u32,
    marks: Marks,
    source: Source,
    /// What was written last, and where in the code.
    pub scalar: Scalar,
    pub site: Site,
    /// It repeats the result of an atomic for the lane that made it, and is not to be committed.
    is_echo: bool,
}

impl Patch {
    fn over(self, under: Self) -> Self {
        if self.written == 0 {
            return under;
        }
        let blend = |top: u32, bottom: u32| top & self.written | bottom & !self.written;
        Self {
            bits: blend(self.bits, under.bits),
            undefined: blend(self.undefined, under.undefined),
            own_nan: blend(self.own_nan, under.own_nan),
            written: self.written | under.written,
            marks: if self.written == u32::MAX { self.marks } else { self.marks | under.marks },
            is_echo: self.is_echo && (under.is_echo || under.written & !self.written == 0),
            ..self
        }
    }
}

type Layer = FxHashMap<u64, Patch>;

#[derive(Default)]
pub struct Memory {
    pub committed: Layer,
    atomic: Layer,
    /// By lane.
    pending: Vec<Layer>,
    written_regions: FxHashSet<u64>,
    /// For each byte, the last lane that has written it without an atomic.
    writers: FxHashMap<u64, [Option<u16>; 4]>,
    /// Where a second lane has done so with no barrier in between.
    pub races: FxHashMap<u64, Site>,
}

/// Who reads or writes what.
#[derive(Clone, Copy)]
pub struct Access {
    pub lane: usize,
    pub address: u64,
    pub scalar: Scalar,
    pub site: Site,
    pub is_atomic: bool,
}

impl Access {
    /// A look at what a run has left, by none of its lanes.
    pub fn afterwards(address: u64, scalar: Scalar) -> Self {
        Self { lane: usize::MAX, address, scalar, site: Site::MAX, is_atomic: false }
    }

    /// For each four bytes that it touches: their address, the mask of its part, and how far that is shifted left.
    fn pieces(self) -> impl Iterator<Item = (u64, u32, i32)> {
        let bytes = u64::from(self.scalar.bytes().next_power_of_two());
        let address = self.address & !(bytes - 1);
        let (shift, mask) = ((address % 4 * 8) as i32, u32::MAX >> (32 - bytes.min(4) * 8));
        [(address & !3, mask << shift, shift), (address.wrapping_add(4), mask, -32)]
            .into_iter()
            .take(1 + usize::from(bytes == 8))
    }
}

impl Memory {
    pub fn new(lanes: usize) -> Self {
        Self { pending: vec![Layer::default(); lanes], ..Self::default() }
    }

    /// Whether all lanes read the same there.
    pub fn is_untouched(&self, address: u64) -> bool {
        !self.written_regions.contains(&region_of(address))
    }

    pub fn read(&self, world: &mut World, access: Access) -> Word {
        let mut word = Word::default();
        for (address, mask, shift) in access.pieces() {
            let find = |layer: &Layer| layer.get(&address).copied().unwrap_or_default();
            let mut patch = Patch::default();
            if !self.is_untouched(address) {
                let own =
                    self.pending.get(access.lane).map(find).filter(|it| !(access.is_atomic && it.is_echo));
                let atomic = if access.is_atomic { find(&self.atomic) } else { patch };
                patch = own.unwrap_or(patch).over(atomic.over(find(&self.committed)));
            }
            if patch.written & mask != mask {
                let first = match Space::of(address).starts_undefined() {
                    true => Word::UNDEFINED,
                    false => world.cell(address, access.scalar, access.site),
                };
                let undefined = if first.is_undefined() { u32::MAX } else { 0 };
                let (bits, marks, source) = (first.bits as u32, Marks::LIVE, first.source);
                patch = patch.over(Patch {
                    bits,
                    written: u32::MAX,
                    undefined,
                    own_nan: 0,
                    marks,
                    source,
                    ..patch
                });
                patch.source = source;
            }
            word.bits |= u64::from(patch.bits & mask).rotate_right(shift as u32 % 64);
            word.marks |= patch.marks;
            word.marks.set(Marks::UNDEFINED, word.is_undefined() || patch.undefined & mask != 0);
            word.marks.set(Marks::OWN_NAN, word.is(Marks::OWN_NAN) || patch.own_nan & mask != 0);
            word.source = if shift == 0 { patch.source } else { Source::FIXED };
        }
        word.bits &= access.scalar.mask();
        if access.scalar.is_float() { word } else { word.as_bits() }
    }

    pub fn write(&mut self, access: Access, word: Word) {
        self.written_regions.insert(region_of(access.address));
        for (address, mask, shift) in access.pieces() {
            let patch = Patch {
                bits: word.bits.rotate_left(shift as u32 % 64) as u32,
                written: mask,
                undefined: if word.is_undefined() { mask } else { 0 },
                own_nan: if word.is(Marks::OWN_NAN) { mask } else { 0 },
                marks: word.marks - Marks::UNDEFINED - Marks::OWN_NAN,
                source: word.source,
                scalar: access.scalar,
                site: access.site,
                is_echo: access.is_atomic,
            };
            cover(&mut self.pending[access.lane], address, patch);
            if access.is_atomic {
                cover(&mut self.atomic, address, patch);
            } else if Space::of(address) != Space::Scratch {
                self.note_store(address, mask, access);
            }
        }
    }

    fn note_store(&mut self, address: u64, mask: u32, access: Access) {
        let (writers, lane) = (self.writers.entry(address).or_default(), access.lane as u16);
        for (writer, _) in writers.iter_mut().zip(mask.to_le_bytes()).filter(|it| it.1 != 0) {
            if writer.replace(lane).is_some_and(|other| other != lane) {
                self.races.insert(address, access.site);
            }
        }
    }

    /// The stores so far come before all later ones, so they race with none of those.
    pub fn order_stores(&mut self) {
        self.writers.clear();
    }

    /// Shows the writes of these lanes to all. Where they race, the last lane wins.
    pub fn commit(&mut self, lanes: impl IntoIterator<Item = usize>) {
        let atomic = std::mem::take(&mut self.atomic);
        let pending = lanes.into_iter().flat_map(|lane| std::mem::take(&mut self.pending[lane]));
        for (address, patch) in atomic.into_iter().chain(pending.filter(|it| !it.1.is_echo)) {
            cover(&mut self.committed, address, patch);
        }
    }
}

fn cover(layer: &mut Layer, address: u64, patch: Patch) {
    let under = layer.entry(address).or_default();
    *under = patch.over(*under);
}
