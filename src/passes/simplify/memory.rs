//! Follows what memory holds, and forwards that to loads.
//!
//! Every path between two places runs through code that lies between them in program order, or in a
//! loop around the later one. So a value still holds if its access dominates, and nothing that may
//! overlap was written since; entering a loop counts as writing all that the loop writes.

use spirv::{Op, StorageClass};

use super::Simplifier;
use crate::ir::{Extent, Flags, Id, IdMap, Literals, Memory, Module, Point, Traits};
use crate::options::Pass;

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
    point: Point,
    time: Time,
    /// The store that put it there, if it was not loaded.
    store: Id,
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

fn bits(memory: Memory) -> impl Iterator<Item = usize> {
    let remaining = std::iter::successors(Some(memory.bits()), |bits| Some(bits & bits.wrapping_sub(1)));
    remaining.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
}

fn latest(times: &[Time; 64], memory: Memory) -> Time {
    bits(memory).fold(0, |latest, bit| latest.max(times[bit]))
}

impl History {
    pub fn new(extent: Extent) -> Self {
        let (last_writes, last_reads) = ([0; 64], [0; 64]);
        let (positions, contents) = (IdMap::new(extent), vec![Content::default()]);
        Self {
            now: 0,
            writes: Vec::new(),
            last_writes,
            last_reads,
            region_start: 0,
            last_exit: 0,
            positions,
            contents,
        }
    }

    fn last_content(&self, pointer: Id) -> Content {
        self.contents[self.positions[pointer] as usize]
    }

    pub fn forget(&mut self, pointer: Id) {
        self.positions[pointer] = 0;
    }

    pub fn now(&self) -> Time {
        self.now
    }

    #[inline]
    pub fn last_write(&self, memory: Memory) -> Time {
        latest(&self.last_writes, memory)
    }

    #[inline]
    pub fn record(&mut self, reads: Memory, writes: Memory, pointer: Id) {
        if !(reads | writes).is_empty() {
            self.record_access(reads, writes, pointer);
        }
    }

    fn record_access(&mut self, reads: Memory, writes: Memory, pointer: Id) {
        self.now += 1;
        bits(reads).for_each(|bit| self.last_reads[bit] = self.now);
        bits(writes).for_each(|bit| self.last_writes[bit] = self.now);
        if !writes.is_empty() {
            self.writes.push(Write { time: self.now, memory: writes, pointer });
        }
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
    pub fn unseen_store(&self, pointer: Id, memory: Memory) -> Option<Id> {
        let Content { store, time, .. } = self.last_content(pointer);
        store
            .get()
            .filter(|_| time > self.region_start.max(self.last_exit).max(latest(&self.last_reads, memory)))
    }
}

impl Simplifier<'_> {
    /// The value that `pointer` holds here, if it is known. `part` is what is wanted of it.
    pub(super) fn content(&self, pointer: Id, part: Id, memory: Memory) -> Option<Content> {
        let content = self.history.last_content(pointer);
        if !content.value.is_some() || !self.dominance.dominates(content.point) {
            return None;
        }
        // A helper lane's stores to buffers vanish.
        if content.store.is_some() && self.context.facts.has_helper_lanes && memory.intersects(Memory::DEVICE)
        {
            return None;
        }
        if self.history.last_write(memory) <= content.time {
            return Some(content);
        }
        let later =
            &self.history.writes[self.history.writes.partition_point(|write| write.time <= content.time)..];
        let misses = |write: &Write| {
            !write.memory.intersects(memory)
                || write.pointer.is_some()
                    && !self.context.facts.may_overlap(self.module, write.pointer, part)
        };
        (later.len() <= MAX_WRITES_EXAMINED && later.iter().all(misses)).then_some(content)
    }

    /// What `pointer` holds, which is all or more than `load` reads, if the load may take it from there.
    fn content_for(&self, load: Id, pointer: Id, memory: Memory) -> Option<Content> {
        let is_relaxed = |id: Id| self.module[id].is(Flags::RELAXED_PRECISION);
        // An earlier load with relaxed precision may have read less than is there.
        self.content(pointer, self.module.arg(load, 0), memory)
            .filter(|content| content.store.is_some() || !is_relaxed(content.value) || is_relaxed(load))
    }

    pub(super) fn remember(&mut self, pointer: Id, value: Id, store: Id) {
        self.history.positions[pointer] = self.history.contents.len() as u32;
        self.history.contents.push(Content {
            value,
            point: self.dominance.here(),
            time: self.history.now,
            store,
        });
    }

    pub(super) fn load(&mut self, id: Id) -> Option<Id> {
        let effects = self.context.facts.effects(self.module, id);
        let pointer = self.module.arg(id, 0);
        let may_forward = effects.has(Traits::MERGE) && self.context.runs(Pass::ForwardMemory);
        if may_forward {
            // Through an untyped pointer, each access has a type of its own.
            let is_alike = |content: &Content| self.module[content.value].ty == self.module[id].ty;
            if let Some(content) = self.content_for(id, pointer, effects.reads).filter(is_alike) {
                self.context.count(Pass::ForwardMemory);
                return Some(self.module.resolve(content.value));
            }
            if let Some(part) = self.load_from_whole(id, pointer, effects.reads) {
                return Some(part);
            }
        }
        self.history.record(effects.reads, effects.writes, Id::NONE);
        if may_forward {
            self.remember(pointer, id, Id::NONE);
        }
        None
    }

    /// Takes a member out of a composite whose value is known. An input vector is always loaded whole.
    fn load_from_whole(&mut self, load: Id, pointer: Id, memory: Memory) -> Option<Id> {
        if !self.module[pointer].is_access_chain() {
            return None;
        }
        let (op, args) = (self.module[pointer].op, self.module.owned_args(pointer));
        let mut path = Literals::new();
        for length in (1..args.len()).rev() {
            path.insert(0, self.module.constant_index(args[length])?);
            let outer = if length == 1 {
                Some(args[0])
            } else {
                self.values.find_chain(self.module, op, &args[..length])
            };
            let Some(outer) = outer.filter(|&outer| has_member(self.module, outer, &path)) else { continue };
            let whole = match self.content_for(load, outer, memory) {
                Some(content) => content.value,
                None if length == 1 && self.is_steady_input_vector(outer) => {
                    self.add(load, Op::Load, self.module.pointee(outer), &[outer], &[])
                }
                None => continue,
            };
            return Some(self.add(load, Op::CompositeExtract, self.module[load].ty, &[whole], &path));
        }
        None
    }

    fn is_steady_input_vector(&self, variable: Id) -> bool {
        self.module[variable].op == Op::Variable
            && matches!(self.module.pointer(variable), Some((StorageClass::Input, ty)) if self.module.numeric(ty).is_some())
    }
}

fn has_member(module: &Module, pointer: Id, path: &[u32]) -> bool {
    let ty = module.pointee(pointer);
    module[ty].is(Flags::PLAIN)
        && path.iter().try_fold(ty, |ty, &index| module.member_type(ty, index)).is_some()
}
