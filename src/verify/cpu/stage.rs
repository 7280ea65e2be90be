//! A whole run: gives each lane its inputs, calls the entry point, and collects the outputs.

use spirv::{BuiltIn, Decoration, ExecutionModel, StorageClass};

use super::code::{Code, Value};
use super::flow::Flow;
use super::machine::{Controls, Fate, Hazard, Lanes, Machine, Manner, Record};
use super::memory::Memory;
use super::number::{Kind, Scalar, fraction, mix};
use super::plan::{Plan, Traits};
use super::steer::Guide;
use super::types::Shape;
use super::variables::{Home, Variable};
use super::word::Word;
use super::world::{Space, World, site_of_word};

const STEPS_OF_EARLIER_STAGE: u64 = 1_500_000;

/// One module, and the registers that it uses again in each run.
pub struct Side<'a> {
    pub code: &'a Code<'a>,
    registers: Vec<Word>,
    /// The stage before it in a pipeline, which runs first, with what both sides' forms of that stage do.
    before: Option<(Box<Self>, Traits)>,
}

impl<'a> Side<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        Self { code, registers: Vec::new(), before: None }
    }

    /// The last of these stages, on one of their two sides.
    pub fn last_of(stages: &'a [[Code<'a>; 2]], side: usize) -> Self {
        let (last, earlier) = stages.split_last().expect("there is a stage");
        let before = earlier.last().map(|codes| (Box::new(Self::last_of(earlier, side)), Traits::of(codes)));
        Self { before, ..Self::new(&last[side]) }
    }

    pub fn run(
        &mut self,
        world: &mut World,
        plan: &Plan,
        manner: Manner,
        max_steps: u64,
        guide: Option<&mut Guide>,
    ) -> Record {
        let (code, width) = (self.code, plan.lanes);
        let received = self.before.as_mut().map_or(Vec::new(), |(before, traits)| {
            let own = Plan::new(before.code, *traits, world.seed, false);
            let own = Plan { fixed_constants: plan.fixed_constants.clone(), ..own };
            before.run(world, &own, manner, STEPS_OF_EARLIER_STAGE, None).handed_over
        });
        self.registers.resize(code.slots as usize * width, Word::default());
        let is_fragment = code.entry.stage == ExecutionModel::Fragment;
        let record = Record {
            fates: plan.is_absent.iter().map(|&it| if it { Fate::Absent } else { Fate::Running }).collect(),
            is_helper: (0..width as u64)
                .map(|lane| is_fragment && lane >= 16 && world.hash(lane).is_multiple_of(5))
                .collect(),
            memory: Memory::new(width),
            events: std::iter::repeat_with(Vec::new).take(width).collect(),
            emitted: vec![Vec::new(); if code.hands_on { width } else { 0 }],
            visitors: vec![0; code.blocks.len()],
            ..Record::default()
        };
        let (flow, controls) = (Flow::new(code, width, max_steps), Controls::new(code));
        let mut machine = Machine {
            code,
            world,
            plan,
            manner,
            registers: &mut self.registers,
            flow,
            record,
            guide,
            controls,
            received: &received,
        };
        machine.run();
        machine.record
    }
}

/// Which lanes have the same value of an input.
#[derive(Clone, Copy)]
enum Sharing {
    All,
    Primitive,
    /// The lanes of a quad have values close together, so that most quads stay whole at a branch.
    Interpolated,
    None,
}

impl Machine<'_> {
    fn run(&mut self) {
        let (code, all): (_, Lanes) = (self.code, (0..self.plan.lanes).collect());
        let mut variables = code.variables.iter().peekable();
        for inst in &code.insts[..code.declarations] {
            match variables.next_if(|it| it.id == inst.id) {
                Some(variable) => self.start_variable(variable, &all),
                None => self.execute(inst, &all),
            }
        }
        let lanes = all.iter().copied().filter(|&lane| self.record.fates[lane] == Fate::Running).collect();
        self.call(code.entry.function, Value::default(), lanes)
            .into_iter()
            .for_each(|lane| self.stop(lane, Fate::Finished));
        self.record.memory.commit(all.iter().copied());
        if code.hands_on {
            self.record.handed_over = self.hand_over();
        }
        let races = self.record.memory.races.iter();
        self.record.hazards.extend(races.map(|(&address, &site)| (Hazard::Race(address), site)));
        let outputs: Vec<_> = code
            .variables
            .iter()
            .filter(|it| it.is_read_out())
            .map(|it| (it.slot + 1, code.types.scalars(it.ty)))
            .collect();
        self.record.outputs = all
            .iter()
            .map(|&lane| {
                let words = outputs.iter().flat_map(|(first, scalars)| (*first..).zip(scalars));
                words.map(|(slot, &scalar)| (self.get(slot, lane), scalar)).collect()
            })
            .collect();
    }

    fn start_variable(&mut self, variable: &Variable, lanes: &[usize]) {
        let (code, inst) = (self.code, &self.code.insts[variable.site as usize]);
        if variable.home == Home::Registers {
            self.declare(variable.slot, variable.ty, variable.initializer, lanes);
            if variable.is_read_in() && variable.is_varying && !self.received.is_empty() {
                self.receive(variable, self.received);
            } else if variable.is_read_in() {
                self.read_in(variable, variable.ty, &mut 0, (variable.id, None));
            }
            return;
        }
        self.fill(variable.slot, 1, lanes, Word::constant(variable.region));
        // A uniform's initializer is only a default.
        if let Some(value) = variable.initializer.filter(|_| Space::of(variable.region).starts_undefined()) {
            self.write(inst, Word::constant(variable.region), variable.ty, 0, |this, word| {
                this.get(code.value(value).slot + word, 0)
            });
            self.record.memory.commit([0]);
            self.record.memory.order_stores();
        }
    }

    /// Fills the part of an input that starts at `word`. `target` has that part's decorations.
    fn read_in(&mut self, variable: &Variable, ty: u32, word: &mut u32, target: (u32, Option<u32>)) {
        let code = self.code;
        match &code.types[ty].shape {
            Shape::Struct(members) => (0..)
                .zip(members)
                .for_each(|(number, member)| self.read_in(variable, member.ty, word, (ty, Some(number)))),
            Shape::List(list) => {
                (0..list.length.unwrap_or(0)).for_each(|_| self.read_in(variable, list.element, word, target))
            }
            _ => {
                let has = |decoration| {
                    [target, (variable.id, None)]
                        .iter()
                        .any(|it| code.module.decoration(it.0, it.1, decoration).is_some())
                };
                let (scalar, built_in) = (code.types[ty].scalar, code.module.built_in(target.0, target.1));
                let sharing = match code.entry.stage {
                    _ if variable.class != Some(StorageClass::Input) => Sharing::None,
                    ExecutionModel::Fragment
                        if scalar == Scalar::F32
                            && ![Decoration::Flat, Decoration::PerVertexKHR, Decoration::PerPrimitiveEXT]
                                .into_iter()
                                .any(has) =>
                    {
                        Sharing::Interpolated
                    }
                    ExecutionModel::Fragment | ExecutionModel::TessellationEvaluation => Sharing::Primitive,
                    ExecutionModel::TessellationControl => Sharing::All,
                    _ => Sharing::None,
                };
                for lane in 0..self.plan.lanes {
                    let known = built_in.and_then(|it| self.built_in(it, variable, *word, scalar, lane));
                    let sharing = built_in.and_then(sharing_of).unwrap_or(sharing);
                    let input = known.unwrap_or_else(|| self.input(variable, *word, scalar, sharing, lane));
                    self.set(variable.slot + 1 + *word, lane, input);
                }
                *word += 1;
            }
        }
    }

    fn input(
        &mut self,
        variable: &Variable,
        word: u32,
        scalar: Scalar,
        sharing: Sharing,
        lane: usize,
    ) -> Word {
        let owner = match sharing {
            Sharing::All => 0,
            Sharing::Primitive if self.plan.has_one_primitive => 0,
            Sharing::Primitive | Sharing::Interpolated => lane / 4,
            Sharing::None => lane,
        };
        let address = variable.region + ((owner as u64) << 19) + u64::from(word) * 8;
        let mut input = self.world.scalar(address, scalar, site_of_word(variable.site, word));
        if let Sharing::Interpolated = sharing {
            // Every fourth quad lies on a steep slope, and the first lane keeps the value that steering chose.
            let spread = if lane / 4 % 4 == 3 { 0.5 } else { 0.01 };
            let slope = |axis: usize| {
                (fraction(self.world.hash(address + 1 + axis as u64)) - 0.3) * (lane >> axis & 1) as f64
            };
            input.bits = scalar
                .nearest(scalar.real(input.bits) + spread * (slope(0) + slope(1) + slope(0) * slope(1)));
        }
        input
    }

    /// The inputs that must agree with each other, or with the lanes.
    fn built_in(
        &mut self,
        built_in: BuiltIn,
        variable: &Variable,
        word: u32,
        scalar: Scalar,
        lane: usize,
    ) -> Option<Word> {
        use BuiltIn::*;
        let Plan { workgroup, subgroup_size, .. } = *self.plan;
        let (size, axis, subgroup) =
            (workgroup.iter().product::<u64>().max(1), word as usize % 3, subgroup_size as u64);
        let is_in_workgroup = self.plan.lanes as u64 <= size
            || workgroup != [1; 3]
            || self.code.entry.stage == ExecutionModel::GLCompute;
        let index = if is_in_workgroup { self.plan.indices[lane] % size } else { lane as u64 };
        let local =
            [index % workgroup[0], index / workgroup[0] % workgroup[1], index / workgroup[0] / workgroup[1]]
                [axis];
        // Every other seed has the first workgroup, which often has more to do.
        let first_group =
            if self.world.seed.is_multiple_of(2) || axis == 2 { 0 } else { self.world.hash(axis as u64) % 4 };
        let group = first_group + if axis == 0 { self.plan.indices[lane] / size } else { 0 };
        let first_ray = first_group * (self.world.hash(mix(axis as u64, 2)) % 64);
        let mask = |bits: u128| ((bits & u128::MAX >> (128 - subgroup)) >> (word % 4 * 32)) as u64;
        let own = 1u128 << (index % subgroup);
        let counted = |this: &mut Self, step: u64| {
            let first = this.input(variable, word, scalar, Sharing::All, lane);
            Some(Word { bits: scalar.encode(scalar.value(first.bits) + step as f64), ..first })
        };
        let bits = match built_in {
            LocalInvocationId => local,
            LocalInvocationIndex => index,
            WorkgroupId => group,
            GlobalInvocationId => group * workgroup[axis] + local,
            NumWorkgroups => 20 + self.world.hash(axis as u64) % 4,
            WorkgroupSize => workgroup[axis],
            SubgroupSize => subgroup,
            SubgroupLocalInvocationId => index % subgroup,
            SubgroupId => index / subgroup,
            NumSubgroups => size.div_ceil(subgroup),
            SubgroupEqMask => mask(own),
            SubgroupLtMask => mask(own - 1),
            SubgroupLeMask => mask(own | (own - 1)),
            SubgroupGtMask => mask(!(own | (own - 1))),
            SubgroupGeMask => mask(!(own - 1)),
            HelperInvocation => self.record.is_helper[lane].into(),
            InvocationId if self.code.entry.stage == ExecutionModel::TessellationControl => lane as u64,
            VertexIndex | VertexId if self.world.seed.is_multiple_of(2) => lane as u64,
            VertexIndex | VertexId => return counted(self, lane as u64),
            LaunchIdKHR => first_ray + [lane % 4, lane / 4, 0][axis] as u64,
            LaunchSizeKHR => return counted(self, 2 * first_ray + 32),
            FragCoord if word < 2 && scalar.kind == Kind::Float => {
                let pixel = [lane / 4 % 4 * 2 + lane % 2, lane / 16 * 2 + lane / 2 % 2][axis] as u64;
                let corner = if self.world.seed.is_multiple_of(2) {
                    0
                } else {
                    self.world.hash(mix(axis as u64, 1)) % 32 * 2
                };
                scalar.nearest((corner + pixel) as f64 + 0.5)
            }
            _ => return None,
        };
        Some(Word::live(bits & scalar.mask()))
    }
}

/// For the built-in inputs that are not shared as others of their stage and type are.
fn sharing_of(built_in: BuiltIn) -> Option<Sharing> {
    use BuiltIn::*;
    match built_in {
        BaseVertex | BaseInstance | DrawIndex | DeviceIndex | PatchVertices | MeshViewCountNV
        | MeshViewIndicesNV => Some(Sharing::All),
        ViewIndex => Some(Sharing::All),
        InstanceIndex => Some(Sharing::Primitive),
        TessCoord | SampleMask => Some(Sharing::None),
        _ => None,
    }
}
