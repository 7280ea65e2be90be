//! The accesses to memory that the walk has passed, in program order.

use crate::ir::{Extent, Id, IdMap, Memory, Point};

/// Counts the accesses so far.
pub type Time = u32;

/// How many writes are examined one by one before a value is given up.
const MAX_WRITES_EXAMINED: usize = 48;

#[derive(Clone, Copy)]
struct Write {
    time: Time,
    memory: Memory,
    /// [`Id::NONE`] if any of `memory` may have been written.
    pointer: Id,
}

/// What a pointer was last seen to hold.
#[derive(Clone, Copy, Default)]
pub struct Content {
    pub value: Id,
    pub point: Point,
    /// The store that put it there, if it was not loaded.
    pub store: Id,
    time: Time,
}

pub struct History {
    now: Time,
    writes: Vec<Write>,
    /// By bit of [`Memory`].
    last_writes: [Time; 64],
    last_reads: [Time; 64],
    region_start: Time,
    /// When control last could leave a region other than through its end.
    last_exit: Time,
    /// Where each pointer's latest entry is in `contents`.
    positions: IdMap<u32>,
    contents: Vec<Content>,
}

fn latest(times: &[Time; 64], memory: Memory) -> Time {
    memory.positions().fold(0, |latest, bit| latest.max(times[bit]))
}

impl History {
    pub fn new(extent: Extent) -> Self {
        Self {
            now: 0,
            writes: Vec::new(),
            last_writes: [0; 64],
            last_reads: [0; 64],
            region_start: 0,
            last_exit: 0,
            positions: IdMap::new(extent),
            contents: vec![Content::default()],
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    #[inline]
    pub fn last_write(&self, memory: Memory) -> Time {
        latest(&self.last_writes, memory)
    }

    /// `pointer` is what is written through, or [`Id::NONE`] if any of `writes` may change.
    #[inline]
    pub fn record(&mut self, reads: Memory, writes: Memory, pointer: Id) {
        if !(reads | writes).is_empty() {
            self.record_access(reads, writes, pointer);
        }
    }

    fn record_access(&mut self, reads: Memory, writes: Memory, pointer: Id) {
        self.now += 1;
        reads.positions().for_each(|bit| self.last_reads[bit] = self.now);
        writes.positions().for_each(|bit| self.last_writes[bit] = self.now);
        if !writes.is_empty() {
            self.writes.push(Write { time: self.now, memory: writes, pointer });
        }
    }

    /// Notes what `pointer` holds after the access that was recorded last.
    pub fn remember(&mut self, pointer: Id, value: Id, store: Id, point: Point) {
        self.positions[pointer] = self.contents.len() as u32;
        self.contents.push(Content { value, point, store, time: self.now });
    }

    pub fn forget(&mut self, pointer: Id) -> Content {
        self.contents[std::mem::take(&mut self.positions[pointer]) as usize]
    }

    /// It may have been overwritten since; see [`Self::is_intact`].
    #[inline]
    pub fn last_content(&self, pointer: Id) -> Option<Content> {
        Some(self.contents[self.positions[pointer] as usize]).filter(|content| content.value.is_some())
    }

    /// Whether each later write is to other memory, or through a pointer that `misses` it.
    #[inline]
    pub fn is_intact(&self, content: Content, memory: Memory, misses: impl Fn(Id) -> bool) -> bool {
        if self.last_write(memory) <= content.time {
            return true;
        }
        let later = &self.writes[self.writes.partition_point(|write| write.time <= content.time)..];
        let is_harmless =
            |write: &Write| !write.memory.intersects(memory) || write.pointer.get().is_some_and(&misses);
        later.len() <= MAX_WRITES_EXAMINED && later.iter().all(is_harmless)
    }

    pub fn enter_region(&mut self) -> Time {
        std::mem::replace(&mut self.region_start, self.now)
    }

    pub fn leave_region(&mut self, outer_start: Time, is_exit: bool) {
        self.region_start = outer_start;
        if is_exit {
            self.last_exit = self.now;
        }
    }

    /// The last store to `pointer`, if every path from it comes here and none reads `memory` on the way.
    pub fn unseen_store(&self, pointer: Id, memory: Memory) -> Option<Content> {
        let seen_up_to = || self.region_start.max(self.last_exit).max(latest(&self.last_reads, memory));
        self.last_content(pointer).filter(|content| content.store.is_some() && content.time > seen_up_to())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pointers 1 and 2 lead to different cells of one kind of memory, and pointer 3 to another kind.
    fn memory_of(pointer: Id) -> Memory {
        if pointer == Id(3) { Memory::OTHER } else { Memory::PARAMETER }
    }

    #[test]
    fn a_content_is_intact_just_while_its_cell_holds_it() {
        for seed in 0..300 {
            let (mut rng, mut history) = (fastrand::Rng::with_seed(seed), History::new(Extent(0)));
            let (mut cells, mut is_read) = ([Id::NONE; 4], [false; 4]);
            for value in (10..40).map(Id) {
                let (pointer, nothing) = (Id(rng.u32(1..4)), Memory::empty());
                let alike = (1..4).filter(|&it| memory_of(Id(it as u32)) == memory_of(pointer));
                match rng.u8(..4) {
                    0 => {
                        history.record(nothing, memory_of(pointer), Id::NONE);
                        alike.for_each(|cell| cells[cell] = Id::NONE);
                    }
                    1 => {
                        history.record(memory_of(pointer), nothing, Id::NONE);
                        alike.for_each(|cell| is_read[cell] = true);
                    }
                    _ => {
                        history.record(nothing, memory_of(pointer), pointer);
                        history.remember(pointer, value, value, Point::default());
                        (cells[pointer.index()], is_read[pointer.index()]) = (value, false);
                    }
                }
                for pointer in (1..4).map(Id) {
                    let (memory, content) = (memory_of(pointer), history.last_content(pointer));
                    let known = content.filter(|&it| history.is_intact(it, memory, |other| other != pointer));
                    assert!(known.map(|it| it.value) == cells[pointer.index()].get(), "seed {seed}");
                    let is_unseen = content.is_some() && !is_read[pointer.index()];
                    assert_eq!(history.unseen_store(pointer, memory).is_some(), is_unseen, "seed {seed}");
                }
            }
        }
    }

    #[test]
    fn a_store_may_be_seen_from_another_region_or_after_an_exit() {
        let (mut history, pointer) = (History::new(Extent(0)), Id(1));
        history.record(Memory::empty(), memory_of(pointer), pointer);
        history.remember(pointer, Id(9), Id(9), Point::default());
        for is_exit in [false, true] {
            let outer = history.enter_region();
            assert!(history.unseen_store(pointer, memory_of(pointer)).is_none());
            history.leave_region(outer, is_exit);
            assert_eq!(history.unseen_store(pointer, memory_of(pointer)).is_none(), is_exit);
        }
    }
}
