//! Removes the parameters of a label that always have one value, or that equal another parameter.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simplifier;
use crate::ir::{Flags, Id, Ids, Point};

impl Simplifier<'_> {
    pub(super) fn jumps_to(&self, label: Id) -> Ids {
        self.jumps.get(label).filter(|&jump| self.module.target(jump) == Some(label)).collect()
    }

    /// Starts the code at `label`. Returns false if nothing jumps there.
    pub(super) fn arrive(&mut self, label: Id, head: Point) -> bool {
        self.dominance.arrive(label, head);
        if !label.is_some() {
            return false;
        }
        let jumps = self.jumps_to(label);
        if !jumps.is_empty() && !self.module.args(label).is_empty() {
            self.prune_params(label, &jumps, self.dominance.here());
        }
        self.define_params(label);
        !jumps.is_empty()
    }

    pub(super) fn define_params(&mut self, label: Id) {
        self.module.args(label).iter().for_each(|&param| self.defined_at[param] = self.dominance.here());
    }

    /// `start` is the label's own point. Returns whether any parameter went.
    pub(super) fn prune_params(&mut self, label: Id, jumps: &[Id], start: Point) -> bool {
        let params = self.module.owned_args(label);
        let mut is_kept: SmallVec<[bool; 16]> = SmallVec::new();
        let mut columns = FxHashMap::<Ids, Id>::default();
        for (position, &param) in params.iter().enumerate() {
            let column: Ids =
                jumps.iter().map(|&jump| self.module.resolve(self.module.arg(jump, position + 1))).collect();
            let value = self.only_value(param, &column, start).or_else(|| {
                let first = if params.len() == 1 { param } else { *columns.entry(column).or_insert(param) };
                let is_alike = !(self.module[first].flags ^ self.module[param].flags)
                    .intersects(Flags::RELAXED_PRECISION);
                (first != param && is_alike).then_some(first)
            });
            let value = value.filter(|_| jumps.len() == 1 || !self.module[param].is(Flags::PINNED));
            value.inspect(|&value| self.module.replace(param, value));
            is_kept.push(value.is_none());
        }
        if !is_kept.contains(&false) {
            return false;
        }
        self.module.retain_args(label, |position| is_kept[position]);
        for &jump in jumps {
            self.module.retain_args(jump, |position| position == 0 || is_kept[position - 1]);
        }
        true
    }

    /// An undefined value may be taken to be the other one, if that exists on its path too.
    fn only_value(&self, param: Id, column: &[Id], start: Point) -> Option<Id> {
        let mut values = column.iter().copied().filter(|&value| value != param);
        let mut defined = values.clone().filter(|&value| !self.module.is_undef(value));
        let Some(value) = defined.next() else { return values.next() };
        let point = self.defined_at[value];
        let is_there =
            self.module[value].is(Flags::GLOBAL) || point < start && self.dominance.dominates(point);
        (defined.all(|other| other == value) && (is_there || values.all(|other| other == value)))
            .then_some(value)
    }
}
