//! SSA construction: the current value of each promoted part, and the parameters where values meet.
//!
//! A region's assignments go to an undo log. A jump takes along what has changed since its target's
//! construct began, and a label gets a parameter for each part on which its jumps disagree. The work
//! is in proportion to the assignments, not to the number of variables.

use rustc_hash::FxHashMap;

use super::cost;
use super::survey::{Survey, Time};
use crate::ir::{Editor, Id, Ids, Label, Region};

#[derive(Clone, Copy, Default)]
struct Slot {
    /// [`Id::NONE`] while undefined.
    value: Id,
    /// The region whose stretch of the log already holds the slot.
    logged_in: Time,
}

/// An entry of the undo log.
struct Undo {
    part: usize,
    slot: Slot,
    /// How many entries had ever been logged before it.
    serial: usize,
}

#[derive(Clone, Copy)]
struct Change {
    part: usize,
    value: Id,
    log_position: u32,
}

#[derive(Default)]
struct Target {
    /// The label is reached no earlier, so a part that is last read before then is of no interest.
    arrival: Time,
    /// How many entries had ever been logged at the last jump, or else when the label was opened.
    logged: usize,
    /// Each jump so far, with the end of its stretch of `changes`.
    jumps: Vec<(Id, usize)>,
    changes: Vec<Change>,
    /// For a loop body, the parts that were given a parameter in advance.
    carried: Option<Vec<usize>>,
}

pub struct Slots<'a> {
    survey: &'a Survey,
    slots: Vec<Slot>,
    log: Vec<Undo>,
    logged: usize,
    /// What the new parameters cost.
    pub phi_words: usize,
    targets: FxHashMap<Label, Target>,
    /// For each part, one more than its row in the table of the label being reached.
    rows: Vec<usize>,
    time: Time,
    region: Time,
}

/// What [`Slots::leave_region`] restores.
pub struct Outside {
    log_length: usize,
    region: Time,
}

impl<'a> Slots<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        let count = survey.parts.len();
        let (slots, rows) = (vec![Slot::default(); count], vec![0; count]);
        Self {
            survey,
            slots,
            log: Vec::new(),
            logged: 0,
            phi_words: 0,
            targets: FxHashMap::default(),
            rows,
            time: 0,
            region: 0,
        }
    }

    #[inline]
    pub fn get(&self, edit: &mut Editor, part: usize) -> Id {
        self.defined(edit, part, self.slots[part].value)
    }

    pub fn is_defined(&self, part: usize) -> bool {
        self.slots[part].value.is_some()
    }

    fn defined(&self, edit: &mut Editor, part: usize, value: Id) -> Id {
        value.get().unwrap_or_else(|| edit.undef(self.survey.parts[part].ty))
    }

    #[inline]
    pub fn set(&mut self, part: usize, value: Id) {
        if self.slots[part].logged_in != self.region {
            self.log.push(Undo { part, slot: self.slots[part], serial: self.logged });
            self.logged += 1;
        }
        self.slots[part] = Slot { value, logged_in: self.region };
    }

    fn is_read_from(&self, part: usize, time: Time) -> bool {
        self.survey.variables[self.survey.parts[part].variable].last_read >= time
    }

    pub fn enter_region(&mut self) -> Outside {
        self.time += 1;
        Outside { log_length: self.log.len(), region: std::mem::replace(&mut self.region, self.time) }
    }

    pub fn leave_region(&mut self, outside: Outside) {
        for Undo { part, slot, .. } in self.log.drain(outside.log_length..).rev() {
            self.slots[part] = slot;
        }
        self.region = outside.region;
    }

    pub fn leave_construct(&mut self) {
        self.time += 1;
    }

    /// Gives a loop's body a parameter for each part that the loop may assign.
    pub fn carry(&mut self, edit: &mut Editor, body: &Region, assigned: Vec<usize>) {
        self.phi_words += assigned.len() * cost::phi_words(2);
        let values: Ids = assigned.iter().map(|&part| self.get(edit, part)).collect();
        edit.push_values(body.entry, &values);
        let params: Ids = assigned.iter().map(|&part| self.assign_param(edit, part)).collect();
        edit.push_params(body.label, &params);
        self.targets.insert(body.label, Target { carried: Some(assigned), ..Target::default() });
    }

    /// Prepares for forward jumps to a label of the construct that begins here.
    pub fn open(&mut self, label: Label, arrival: Time) {
        self.targets.insert(label, Target { arrival, logged: self.logged, ..Target::default() });
    }

    /// Does nothing for an end that is no jump.
    pub fn jump(&mut self, edit: &mut Editor, jump: Id) {
        let Some(label) = edit.target(jump) else { return };
        let Some(mut target) = self.targets.get_mut(&label).map(std::mem::take) else { return };
        if let Some(carried) = &target.carried {
            let values: Ids = carried.iter().map(|&part| self.get(edit, part)).collect();
            edit.push_values(jump, &values);
            return;
        }
        // The entries that the last jump saw, and that are still there, have been sifted already.
        let first_new = self.log.partition_point(|entry| entry.serial < target.logged);
        let last_start =
            target.jumps.len().checked_sub(2).map_or(0, |before_last| target.jumps[before_last].1);
        for position in last_start..target.changes.len() {
            let change = target.changes[position];
            if (change.log_position as usize) < first_new {
                target.changes.push(Change { value: self.slots[change.part].value, ..change });
            }
        }
        for (log_position, &Undo { part, .. }) in (first_new as u32..).zip(&self.log[first_new..]) {
            if self.is_read_from(part, target.arrival) {
                target.changes.push(Change { part, value: self.slots[part].value, log_position });
            }
        }
        target.logged = self.logged;
        target.jumps.push((jump, target.changes.len()));
        self.targets.insert(label, target);
    }

    /// Joins the jumps to `label`. The slots must be as they were when it was opened.
    pub fn arrive(&mut self, edit: &mut Editor, label: Label) {
        let Some(Target { jumps, changes, .. }) = self.targets.remove(&label) else { return };
        // A row for each part that some jump changed, and a column for each jump.
        let (mut parts, mut table, mut start) = (Vec::new(), Vec::new(), 0);
        for (column, &(_, end)) in jumps.iter().enumerate() {
            for &Change { part, value, .. } in &changes[start..end] {
                if !self.is_read_from(part, self.time) {
                    continue;
                }
                if self.rows[part] == 0 {
                    parts.push(part);
                    self.rows[part] = parts.len();
                    table.extend(std::iter::repeat_n(self.slots[part].value, jumps.len()));
                }
                table[(self.rows[part] - 1) * jumps.len() + column] = value;
            }
            start = end;
        }
        let (mut params, mut disputed) = (Ids::new(), Vec::new());
        // Drivers allocate registers in the order of the phis. This is the one that they would have found themselves.
        parts.sort_unstable();
        for part in parts {
            let values = &table[(std::mem::take(&mut self.rows[part]) - 1) * jumps.len()..][..jumps.len()];
            if values.iter().all(|&value| value == values[0]) {
                self.set(part, values[0]);
            } else {
                params.push(self.assign_param(edit, part));
                disputed.push((part, values));
            }
        }
        if params.is_empty() {
            return;
        }
        self.phi_words += params.len() * cost::phi_words(jumps.len() as u32);
        edit.push_params(label, &params);
        for (column, &(jump, _)) in jumps.iter().enumerate() {
            let values: Ids =
                disputed.iter().map(|&(part, values)| self.defined(edit, part, values[column])).collect();
            edit.push_values(jump, &values);
        }
    }

    fn assign_param(&mut self, edit: &mut Editor, part: usize) -> Id {
        let (ty, variable) =
            (self.survey.parts[part].ty, self.survey.variables[self.survey.parts[part].variable].id);
        let param = edit.add_param(ty, variable);
        self.set(part, param);
        param
    }
}
