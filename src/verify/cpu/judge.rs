//! Compares the records of two runs. Whatever the first defines, the second must match.

use super::machine::{Fate, Hazard, Record};
use super::memory::Access;
use super::number::{Kind, Scalar};
use super::word::{Marks, Word};
use super::world::{Site, Space, World};

/// Smaller numbers are allowed the error of this one.
const LEAST_SIZE: f64 = 1e-3;

/// Something that a run can be seen to do, in the order in which differences are reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Fate { lane: usize },
    Hazard(Hazard),
    EventCount { lane: usize },
    Event { lane: usize, number: usize, word: usize },
    Output { lane: usize, word: usize },
    Memory(u64),
}

pub struct Mismatch {
    pub place: Place,
    pub scalar: Scalar,
    pub words: [Word; 2],
    /// Where the original wrote it, if it did.
    pub site: Option<Site>,
}

/// How much of what the original did was there to compare.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub constants: usize,
    /// Numbers that depend on the input.
    pub results: usize,
    pub nans: usize,
}

#[derive(Default)]
pub struct Judgement {
    pub mismatches: Vec<Mismatch>,
    pub evidence: Evidence,
    tolerance: f64,
}

/// What can be seen of a lane's end. A helper that goes on leaves as little as a lane that has terminated.
pub fn fate(record: &Record, lane: usize) -> Fate {
    match record.fates[lane] {
        Fate::Finished if record.is_helper[lane] => Fate::Terminated,
        fate => fate,
    }
}

pub fn compare(world: &mut World, records: [&Record; 2], tolerance: f64) -> Judgement {
    let mut judgement = Judgement { tolerance, ..Judgement::default() };
    let [before, after] = records;
    for lane in (0..before.fates.len()).filter(|&lane| before.fates[lane] != Fate::Absent) {
        if fate(before, lane) != fate(after, lane) {
            judgement.mismatch(Place::Fate { lane });
            continue;
        }
        judgement.evidence.constants +=
            usize::from(before.fates[lane] == Fate::Terminated || before.is_helper[lane] && lane < 16);
        if before.events[lane].len() != after.events[lane].len() {
            judgement.mismatch(Place::EventCount { lane });
        }
        for (number, (a, b)) in before.events[lane].iter().zip(&after.events[lane]).enumerate() {
            for (word, (&(x, scalar), &(y, _))) in a.words.iter().zip(&b.words).enumerate() {
                judgement.check(Place::Event { lane, number, word }, scalar, [x, y], Some(a.site));
            }
        }
        if fate(before, lane) == Fate::Finished {
            for (word, (&(x, scalar), &(y, _))) in
                before.outputs[lane].iter().zip(&after.outputs[lane]).enumerate()
            {
                judgement.check(Place::Output { lane, word }, scalar, [x, y], None);
            }
        }
    }
    after
        .hazards
        .keys()
        .filter(|it| !before.hazards.contains_key(it))
        .for_each(|&it| judgement.mismatch(Place::Hazard(it)));
    judgement.compare_memory(world, records);
    // A wrong value says more than the race that may come with it.
    judgement.mismatches.sort_by_key(|it| (matches!(it.place, Place::Hazard(Hazard::Race(_))), it.place));
    judgement
}

impl Judgement {
    fn mismatch(&mut self, place: Place) {
        self.mismatches.push(Mismatch {
            place,
            scalar: Scalar::U32,
            words: [Word::default(); 2],
            site: None,
        });
    }

    /// Each place that either has written is read from both, as the type that was written there.
    fn compare_memory(&mut self, world: &mut World, records: [&Record; 2]) {
        let [before, after] = records.map(|it| &it.memory.committed);
        let only_after = after.iter().filter(|it| !before.contains_key(it.0));
        for (&start, patch) in before.iter().chain(only_after).filter(|it| Space::of(*it.0) != Space::Scratch)
        {
            let (scalar, own) = (patch.scalar, before.get(&start));
            let written = patch.written | after.get(&start).map_or(0, |it| it.written);
            let step = scalar.bytes().next_power_of_two();
            for offset in (0u32..4)
                .step_by(step as usize)
                .filter(|it| written >> (it * 8) << (32 - step.min(4) * 8) != 0)
            {
                let address = start + u64::from(offset);
                let words = records.map(|it| it.memory.read(world, Access::afterwards(address, scalar)));
                self.check(Place::Memory(address), scalar, words, own.map(|it| it.site));
            }
        }
    }

    fn check(&mut self, place: Place, scalar: Scalar, words: [Word; 2], site: Option<Site>) {
        let [before, after] = words;
        if before.is_undefined() {
            return;
        }
        let is_real = matches!(scalar.kind, Kind::Float | Kind::Opaque);
        let [a, b] = words.map(|it| if is_real { scalar.real(it.bits) } else { 0.0 });
        *match before.is(Marks::LIVE) {
            _ if a.is_nan() => &mut self.evidence.nans,
            true => &mut self.evidence.results,
            false => &mut self.evidence.constants,
        } += 1;
        let is_close = || (a - b).abs() < self.tolerance * a.abs().min(b.abs()).max(LEAST_SIZE);
        if after.is_undefined()
            || before.bits != after.bits && !(is_real && (a.is_nan() && b.is_nan() || is_close()))
        {
            self.mismatches.push(Mismatch { place, scalar, words, site });
        }
    }
}
