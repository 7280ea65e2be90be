//! Decides the fate of each component between two stages, and rewrites both.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use spirv::{Decoration, ExecutionModel, StorageClass};

use super::packing::{self, Bundle, Wire};
use super::probe::{self, Finding};
use super::stage::Stage;
use super::{LinkError, matching, remarks};
use crate::analysis::Facts;
use crate::ir::{Editor, Id, Number, Program};
use crate::options::{Options, Pass};
use crate::passes::varyings::{Hold, Interface, Leaf, Manner, Place, Slot, Varying, rewire};

const CLASSES: [StorageClass; 2] = [StorageClass::Output, StorageClass::Input];

/// Of a component that nothing holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Unread,
    Constant(u64),
    TwinOf(Slot),
    Stays,
}

/// Arrays of two have the earlier stage first.
pub struct Plan {
    pub sides: [Interface; 2],
    /// Why each varying stays as it is, if it does.
    pub kept: [Vec<Option<&'static str>>; 2],
    pub fates: BTreeMap<Slot, Fate>,
    pub bundles: Vec<Bundle>,
    pub reads: FxHashMap<Slot, Finding>,
}

/// Returns whether another round may gain more.
pub fn link(
    mut stages: [&mut Stage; 2],
    options: &Options,
    (wants_remarks, is_first_round): (bool, bool),
) -> Result<bool, LinkError> {
    if matches!(stages[0].model, ExecutionModel::TaskEXT | ExecutionModel::TaskNV) {
        return Ok(false);
    }
    let programs = [stages[0].load()?, stages[1].load()?];
    let survey = |side: usize| {
        stages[side].attempt(|_| Ok(Interface::new(&programs[side], stages[side].model, CLASSES[side])))
    };
    let mut sides = match (survey(0)?, survey(1)?) {
        (Ok(outputs), Ok(inputs)) => [outputs, inputs],
        (Err(why), _) | (_, Err(why)) => {
            stages[0]
                .output
                .remarks
                .extend((wants_remarks && is_first_round).then(|| remarks::not_linked(why)));
            return Ok(false);
        }
    };
    matching::check(&mut sides).map_err(|cause| stages[1].mismatch(cause))?;
    if options.disabled.contains(&Pass::LinkVaryings) {
        return Ok(false);
    }
    let reads =
        stages[1].attempt(|words| probe::run(words, programs[1].clone(), &sides[1], options, |_| true))?;
    let mut plan =
        Plan { sides, kept: Default::default(), fates: BTreeMap::new(), bundles: Vec::new(), reads };
    plan.hold();
    let is_wanted = |slot| !plan.sides[0].is_gathered || plan.is_read(slot);
    let writes = stages[0]
        .attempt(|words| probe::run(words, programs[0].clone(), &plan.sides[0], options, is_wanted))?;
    let keeps_special_values = programs.iter().any(|it| Facts::new(&it.module).controls_floats);
    let wires = plan.decide(&writes, stages[1].model == ExecutionModel::Fragment, keeps_special_values);
    let taken = plan.locations(|side, position| plan.kept[side][position].is_some());
    let packed = packing::pack(&wires, |it| taken.contains(&it));
    // The input may share locations in ways that packing does not.
    let is_worse = packed.len() + taken.len() > plan.locations(|_, _| true).len();
    plan.bundles = if options.keep_locations || is_worse { packing::keep(&wires) } else { packed };
    let has_gain = plan.has_gain(&wires, taken.len());
    if wants_remarks {
        stages[0].output.remarks.extend(remarks::of(&plan, has_gain, is_first_round));
    }
    if !has_gain {
        return Ok(false);
    }
    for (side, (stage, program)) in stages.iter_mut().zip(programs).enumerate() {
        stage.rewrite(program, CLASSES[side], options, |program| plan.apply(side, program))?;
        stage.count(Pass::LinkVaryings, 1);
    }
    Ok(plan.fates.values().any(|it| matches!(it, Fate::Constant(_) | Fate::TwinOf(_))))
}

impl Plan {
    fn is_read(&self, slot: Slot) -> bool {
        self.reads.get(&slot).is_some_and(|it| it.load.is_some())
    }

    /// What shares a location with a varying that is held keeps its type and its decorations too. Such a group stays if any of it is needed.
    fn hold(&mut self) {
        let mut holds = self.sides.each_ref().map(|side| side.varyings.iter().map(|it| it.hold).collect());
        matching::spread(&self.sides, &mut holds);
        self.kept = [0, 1].map(|side| {
            let reason = |(varying, hold): (&Varying, &Option<Hold>)| match (varying.hold, (*hold)?) {
                (Some(Hold::Always(why)), _) => Some(why),
                (own, Hold::Whole(why) | Hold::Always(why)) => {
                    let is_read = varying.leaves.iter().any(|it| self.is_read(it.slot));
                    (varying.is_loaded && (side == 0 || own.is_some() || is_read)).then_some(why)
                }
            };
            self.sides[side].varyings.iter().zip(&holds[side]).map(reason).collect()
        });
        matching::spread(&self.sides, &mut self.kept);
        for (side, kept) in self.sides.iter_mut().zip(&self.kept) {
            side.varyings
                .iter_mut()
                .zip(kept)
                .for_each(|(it, why)| it.hold = it.hold.or(why.map(Hold::Whole)));
        }
    }

    fn loose_leaves(&self, side: usize) -> impl Iterator<Item = (&Varying, &Leaf)> {
        let loose = self.sides[side].varyings.iter().filter(|it| it.hold.is_none());
        loose.flat_map(|varying| varying.leaves.iter().map(move |leaf| (varying, leaf)))
    }

    /// Fills `fates`, and returns the components that stay.
    fn decide(
        &mut self,
        writes: &FxHashMap<Slot, Finding>,
        is_rasterized: bool,
        keeps_special_values: bool,
    ) -> Vec<Wire> {
        let inputs: FxHashMap<Slot, Leaf> =
            self.loose_leaves(1).map(|(_, leaf)| (leaf.slot, *leaf)).collect();
        let (mut wires, mut fates, mut firsts) = (Vec::new(), BTreeMap::new(), FxHashMap::default());
        for (_, output) in self.loose_leaves(0) {
            let (slot, input) = (output.slot, inputs.get(&output.slot).unwrap_or(output));
            let Some(finding) = writes.get(&slot).filter(|it| it.load.is_some() || self.is_read(slot)) else {
                fates.insert(slot, Fate::Unread);
                continue;
            };
            let manner = match input.manner {
                own if !is_rasterized => own & (Manner::PATCH | Manner::RELAXED),
                own if own.contains(Manner::FLAT) => own - Manner::NO_PERSPECTIVE - Manner::CENTROID,
                own => own,
            };
            // Interpolating equal values gives that value only within rounding, and turns infinity into NaN.
            let is_interpolated = is_rasterized
                && input.scalar.number == Number::Float
                && !manner.intersects(Manner::FLAT | Manner::PER_PRIMITIVE);
            let is_free = finding.load.is_none() && !(is_interpolated && keeps_special_values);
            let is_exact = |&bits: &u64| !is_interpolated || input.scalar.float_value(bits).is_finite();
            let is_output_relaxed = output.manner.contains(Manner::RELAXED);
            let key = (input.scalar, manner, is_output_relaxed, &finding.stores);
            let fate = match finding.constant.filter(is_exact) {
                _ if !is_free => Fate::Stays,
                Some(bits) => Fate::Constant(bits),
                None => Some(*firsts.entry(key).or_insert(slot))
                    .filter(|&it| it != slot)
                    .map_or(Fate::Stays, Fate::TwinOf),
            };
            fates.insert(slot, fate);
            let row = Slot { component: slot.component - output.index, ..slot };
            let may_be_flat = is_free && is_interpolated && finding.is_same_in_primitive;
            let wire = Wire { slot, row, scalar: input.scalar, manner, is_output_relaxed, may_be_flat };
            wires.extend((fate == Fate::Stays).then_some(wire));
        }
        self.fates = fates;
        wires.sort_by_key(|it| it.slot);
        wires
    }

    fn locations(&self, is_wanted: impl Fn(usize, usize) -> bool) -> BTreeSet<u32> {
        let varyings = |side: usize| self.sides[side].varyings.iter().enumerate().map(move |it| (side, it));
        let wanted =
            varyings(0).chain(varyings(1)).filter(|&(side, (position, _))| is_wanted(side, position));
        wanted.flat_map(|(_, (_, varying))| &varying.leaves).map(|it| it.slot.location).collect()
    }

    fn has_gain(&self, wires: &[Wire], taken: usize) -> bool {
        let mut held =
            self.sides.iter().zip(&self.kept).flat_map(|(side, kept)| side.varyings.iter().zip(kept));
        let mut packed = self.bundles.iter().flat_map(|it| &it.wires);
        wires.len() < self.fates.len()
            || held.any(|(varying, kept)| varying.hold.is_some() && kept.is_none())
            || packed.any(|(_, wire)| wire.may_be_flat && wire.manner.contains(Manner::FLAT))
            || self.bundles.len() + taken < self.locations(|_, _| true).len()
    }

    fn apply(&self, side: usize, Program { module, functions }: &mut Program) {
        let (edit, mut homes) = (module.edit(), FxHashMap::default());
        let owners: [FxHashMap<Slot, &Varying>; 2] =
            [0, 1].map(|side| self.loose_leaves(side).map(|(varying, leaf)| (leaf.slot, varying)).collect());
        for bundle in &self.bundles {
            let owned = || bundle.wires.iter().filter_map(|(_, wire)| owners[side].get(&wire.slot));
            // Only its own stage reads such an output.
            if side == 1 && !bundle.wires.iter().any(|(_, wire)| self.is_read(wire.slot)) {
                continue;
            }
            let variable = declare(edit, side, bundle, &owners, owned().filter_map(|it| it.outer).max());
            homes.extend(
                bundle.wires.iter().map(|&(component, wire)| (wire.slot, Place::In { variable, component })),
            );
        }
        let place = |leaf: &Leaf| match self.fates.get(&leaf.slot) {
            Some(&Fate::Constant(bits)) => Place::Constant(bits),
            Some(Fate::TwinOf(first)) if side == 1 => homes[first],
            _ => homes.get(&leaf.slot).copied().unwrap_or(Place::NOWHERE),
        };
        let places = |(varying, kept): (&Varying, &Option<_>)| {
            kept.is_none()
                .then(|| varying.leaves.iter().filter(|_| varying.hold.is_none()).map(place).collect())
        };
        let places: Vec<_> = self.sides[side].varyings.iter().zip(&self.kept[side]).map(places).collect();
        rewire(edit, functions, &self.sides[side], &places);
    }
}

fn declare(
    edit: &mut Editor,
    side: usize,
    Bundle { first, wires }: &Bundle,
    owners: &[FxHashMap<Slot, &Varying>; 2],
    outer: Option<u32>,
) -> Id {
    let &(last, Wire { scalar, mut manner, .. }) = wires.last().expect("no bundle is empty");
    let variable = edit.add_varying(CLASSES[side], (scalar, last + 1), outer);
    let mut sources: Vec<&Varying> = wires.iter().map(|(_, wire)| owners[0][&wire.slot]).collect();
    sources.dedup_by_key(|it| it.variable);
    let is_one_row = |varying: &Varying| varying.leaves.iter().filter(|it| it.index == 0).count() == 1;
    let is_alone =
        |own: &&&Varying| sources.len() == 1 && is_one_row(own) && own.leaves[0].slot == wires[0].1.slot;
    match owners[side].get(&wires[0].1.slot).filter(is_alone) {
        Some(own) => edit.name_like(variable, own.variable),
        // Old dialects of GLSL link by name, so both sides get the same one, and no other varying has it.
        None if sources.iter().any(|it| it.name.is_some()) => {
            let names: Vec<&str> = sources.iter().filter_map(|it| it.name.as_deref()).collect();
            edit.set_name(variable, &format!("{}_{}", names.join("_"), first.location));
        }
        None => {}
    }
    let is_relaxed =
        |wire: &Wire| if side == 0 { wire.is_output_relaxed } else { wire.manner.contains(Manner::RELAXED) };
    manner.set(Manner::RELAXED, wires.iter().all(|it| is_relaxed(&it.1)));
    manner.decorations().for_each(|it| edit.decorate(variable, it, &[]));
    if first.component > 0 {
        edit.decorate(variable, Decoration::Component, &[first.component]);
    }
    edit.decorate(variable, Decoration::Location, &[first.location]);
    variable
}
