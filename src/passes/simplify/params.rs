//! Removes the parameters of a label that always have one value, or that equal another parameter.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simplifier;
use crate::ir::{Editor, Id, Ids, Label, Point};

impl Simplifier<'_> {
    pub(super) fn jumps_to(&self, label: Label) -> Ids {
        self.jumps.get(label).filter(|&jump| self.edit.target(jump) == Some(label)).collect()
    }

    /// Starts the code at `label`. Returns false if nothing jumps there.
    pub(super) fn arrive(&mut self, label: Label, head: Point) -> bool {
        self.dominance.arrive(label, head);
        if !label.is_some() {
            return false;
        }
        let jumps = self.jumps_to(label);
        if !jumps.is_empty() && !self.edit.params(label).is_empty() {
            self.prune_params(label, &jumps, self.dominance.here(), Editor::replace_ahead);
        }
        self.define_params(label);
        !jumps.is_empty()
    }

    pub(super) fn define_params(&mut self, label: Label) {
        self.edit.params(label).iter().for_each(|&param| self.defined_at[param] = self.dominance.here());
    }

    /// `start` is the label's own point. Returns whether any parameter went.
    pub(super) fn prune_params(
        &mut self,
        label: Label,
        jumps: &[Id],
        start: Point,
        replace: fn(&mut Editor, Id, Id),
    ) -> bool {
        let params = self.edit.owned_args(label);
        let mut is_kept: SmallVec<[bool; 16]> = SmallVec::new();
        let mut columns = FxHashMap::<Ids, Id>::default();
        for (position, &param) in params.iter().enumerate() {
            let column: Ids =
                jumps.iter().map(|&jump| self.edit.resolve(self.edit.jump_values(jump)[position])).collect();
            let value = self.only_value(param, &column, start).or_else(|| {
                let first = if params.len() == 1 { param } else { *columns.entry(column).or_insert(param) };
                let is_alike = self.edit.is_relaxed(first) == self.edit.is_relaxed(param);
                (first != param && is_alike).then_some(first)
            });
            let value = value.filter(|_| jumps.len() == 1 || !self.edit.is_opaque(param));
            value.inspect(|&value| replace(self.edit, param, value));
            is_kept.push(value.is_none());
        }
        if !is_kept.contains(&false) {
            return false;
        }
        self.edit.retain_params(label, |position| is_kept[position]);
        jumps.iter().for_each(|&jump| self.edit.retain_values(jump, |position| is_kept[position]));
        true
    }

    /// An undefined value may be taken to be the other one, if that exists on its path too.
    fn only_value(&self, param: Id, column: &[Id], start: Point) -> Option<Id> {
        let mut values = column.iter().copied().filter(|&value| value != param);
        let mut defined = values.clone().filter(|&value| !self.edit.is_undef(value));
        let Some(value) = defined.next() else { return values.next() };
        let point = self.defined_at[value];
        let is_there = self.edit.is_global(value) || point < start && self.dominance.dominates(point);
        (defined.all(|other| other == value) && (is_there || values.all(|other| other == value)))
            .then_some(value)
    }
}
