//! The slots, against a plain copy of every value at every jump.

use wavewise_testkit::tools;

use super::slots::Slots;
use super::survey::{Part, Survey, Time, Variable};
use crate::ir::{Editor, Id, Label};

const PARTS: usize = 4;
type Values = [Id; PARTS];

struct Walk<'a> {
    edit: &'a mut Editor,
    slots: Slots<'a>,
    rng: fastrand::Rng,
    /// The labels around the current place, each with its jumps and the values that they saw.
    open: Vec<(Label, Vec<(Id, Values)>)>,
}

impl Walk<'_> {
    fn values(&mut self) -> Values {
        std::array::from_fn(|part| self.slots.get(self.edit, part))
    }

    /// A construct with two regions. The last goes to its merge, and the first to any label around it.
    fn construct(&mut self) {
        let (merge, before) = (self.edit.add_label(&[]), self.values());
        self.slots.open(merge, 0);
        self.open.push((merge, Vec::new()));
        for target in [self.rng.usize(..self.open.len()), self.open.len() - 1] {
            let outside = self.slots.enter_region();
            assert!(self.values() == before);
            for _ in 0..self.rng.u8(..4) {
                if self.open.len() < 4 && self.rng.bool() {
                    self.construct();
                } else {
                    self.slots.set(self.rng.usize(..PARTS), self.edit.u32_constant(self.rng.u32(..3)));
                }
            }
            let (jump, values) = (self.edit.add_jump(Id::NONE, self.open[target].0, &[]), self.values());
            self.slots.jump(self.edit, jump);
            self.open[target].1.push((jump, values));
            self.slots.leave_region(outside);
        }
        self.slots.leave_construct();
        self.slots.arrive(self.edit, merge);
        let (jumps, after) = (self.open.pop().unwrap().1, self.values());
        for (jump, seen) in &jumps {
            let passed = |value| self.edit.bindings(*jump).find(|it| it.0 == value).map_or(value, |it| it.1);
            assert!(after.map(passed) == *seen);
        }
        let disputed = (0..PARTS).filter(|&part| jumps.iter().any(|it| it.1[part] != jumps[0].1[part]));
        assert_eq!(self.edit.params(merge).len(), disputed.count());
    }
}

#[test]
fn a_label_gets_a_parameter_just_where_its_jumps_disagree() {
    let words = tools::compile("comp", "#version 460\nvoid main() {}", &[]).unwrap();
    for seed in 0..500 {
        let (mut module, mut survey) = (crate::load::load(&words).unwrap().module, Survey::default());
        let ty = module.edit().u32_type();
        survey.variables.push(Variable::default());
        survey.variables[0].last_read = Time::MAX;
        survey.parts.extend((0..PARTS).map(|_| Part {
            ty,
            variable: 0,
            members: 0..0,
            stays_in_memory: false,
        }));
        let (slots, rng) = (Slots::new(&survey), fastrand::Rng::with_seed(seed));
        Walk { edit: module.edit(), slots, rng, open: Vec::new() }.construct();
    }
}
