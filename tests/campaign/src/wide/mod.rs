//! Writes a random module that is as wide as SPIR-V: every width and sign, floats, matrices, images, each
//! kind of pointer, specialization constants, several entry points and every stage.
//!
//! Little is guarded, since the executor knows which results are undefined, and leaves out the lanes that
//! have undefined behaviour.

pub(crate) mod builder;
mod constants;
mod copies;
mod images;
mod lanes;
mod materials;
mod notes;
mod parts;
mod places;
mod restricted;
mod stages;
mod statements;
mod values;

use std::collections::HashMap;

use fastrand::Rng;
use spirv::{ExecutionModel, Op, StorageClass};
use wavewise::{Assumption, Goal, Options, Pass, Specialization};

use builder::{Builder, Kind, Numeric};

/// The boolean specialization constant, and the 32-bit unsigned one.
const SPEC_IDS: [u32; 2] = [0, 1];

/// Such a module is as an HLSL compiler leaves it, and so is not valid.
pub fn is_raw(seed: u64) -> bool {
    seed % 8 == 7
}

pub fn module(seed: u64) -> Vec<u32> {
    let mut writer = Writer { rng: Rng::with_seed(seed), is_raw: is_raw(seed), ..Writer::default() };
    writer.has_materials = seed % 4 == 1;
    writer.palette = (0..writer.rng.usize(1..4)).map(|_| writer.any_scalar()).collect();
    writer.write();
    writer.builder.finish()
}

/// A short material with little in it but discards, atomics and what stands in their way.
pub fn wave_module(seed: u64) -> Vec<u32> {
    let mut writer =
        Writer { rng: Rng::with_seed(seed), has_materials: true, is_terse: true, ..Writer::default() };
    writer.palette = vec![Numeric::UINT];
    writer.write();
    writer.builder.finish()
}

/// `-O`, and that with every wave-aware flag.
pub fn wave_configurations() -> [Options; 2] {
    let mut all = [(); 2].map(|()| Options::default());
    all.iter_mut().for_each(|options| (options.pass_through, options.check_ir) = (false, true));
    (all[1].discard_to_demote, all[1].subgroup_atomics) = (true, true);
    all[1].assumptions.push(Assumption::SingleDraw);
    all
}

/// `-O`, and random flags.
pub fn configurations(seed: u64) -> [Options; 2] {
    let mut rng = Rng::with_seed(!seed);
    let mut all = [(); 2].map(|()| Options::default());
    all.iter_mut().for_each(|options| (options.pass_through, options.check_ir) = (false, true));
    all.iter_mut().for_each(|options| options.legalize_hlsl = is_raw(seed));
    let [_, options] = &mut all;
    let share = rng.f32() * rng.f32() * 0.5;
    options.disabled = Pass::ALL.iter().copied().filter(|_| rng.f32() < share).collect();
    let mut sometimes = || rng.u32(..4) == 0;
    options.goal = if sometimes() { Goal::Size } else { options.goal };
    (options.inline_all, options.no_undef, options.strip_debug) = (sometimes(), sometimes(), sometimes());
    (options.trim_interface, options.discard_to_demote) = (sometimes(), sometimes());
    (options.freeze_constants, options.strip_non_semantic) = (sometimes(), sometimes());
    (options.trim_capabilities, options.canonicalize_ids) = (sometimes(), sometimes());
    options.subgroup_atomics = sometimes() || sometimes();
    options.assumptions.extend((options.subgroup_atomics && !sometimes()).then_some(Assumption::SingleDraw));
    options.discard_to_demote |= seed % 8 == 1;
    options.fast_math = sometimes() && sometimes();
    let values = SPEC_IDS.map(|id| (id, rng.u32(..2 + 3 * id)));
    let given = values.iter().filter(|_| rng.u32(..3) == 0);
    options.specializations =
        given.map(|(id, value)| Specialization::new(id.to_string(), value.to_string())).collect();
    options.regroup_matrices = rng.u32(..6) == 0;
    all
}

/// A function that others may call.
#[derive(Clone, Copy)]
struct Helper {
    id: u32,
    /// Of its result, of its first parameter, and of what its second points to.
    numeric: Numeric,
}

/// What holds only inside one function.
#[derive(Default)]
struct Scope {
    /// The values that dominate the current place.
    values: Vec<(Numeric, u32)>,
    locals: HashMap<Numeric, places::Variables>,
    /// The `OpVariable`s, which go to the first block.
    declarations: Vec<u32>,
    result: Option<Numeric>,
    /// `None` in a helper, which any stage may call.
    stage: Option<ExecutionModel>,
    block: u32,
    debug_scope: u32,
    /// Where `break` and `continue` go.
    exits: Option<[u32; 2]>,
    /// Lanes may have parted, so a derivative is likely to be undefined.
    is_in_branch: bool,
}

#[derive(Default)]
struct Writer {
    rng: Rng,
    builder: Builder,
    /// The scalars that this module mostly uses, so that values meet again.
    palette: Vec<Numeric>,
    scope: Scope,
    helpers: Vec<Helper>,
    /// The variables outside functions, by what they are for.
    globals: HashMap<places::Purpose, u32>,
    interface: Vec<u32>,
    next_binding: u32,
    spec_constants: Vec<(Numeric, u32)>,
    glsl: u32,
    notes: notes::Notes,
    has_vulkan_model: bool,
    has_overlaid_blocks: bool,
    /// It is as an HLSL compiler leaves it, and needs legalizing.
    is_raw: bool,
    has_materials: bool,
    /// It has one function, and no random statements in that.
    is_terse: bool,
    constant_arrays: HashMap<Numeric, u32>,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn is_fragment(&self) -> bool {
        self.scope.stage == Some(ExecutionModel::Fragment)
    }

    fn any_scalar(&mut self) -> Numeric {
        let kind = self.pick(&[Kind::Unsigned, Kind::Signed, Kind::Float]);
        let bits = self.pick(&[8, 16, 32, 32, 64][usize::from(kind == Kind::Float)..]);
        Numeric { kind, bits, length: 1 }
    }

    /// Any type but booleans.
    fn numeric(&mut self) -> Numeric {
        let scalar = if self.chance(90) {
            self.palette[self.rng.usize(..self.palette.len())]
        } else {
            self.any_scalar()
        };
        scalar.times(self.pick(&[1, 1, 1, 2, 3, 4]))
    }

    fn op(&mut self, op: Op, numeric: Numeric, operands: &[u32]) -> u32 {
        let ty = self.builder.ty(numeric);
        self.builder.emit(op, ty, operands)
    }

    fn start(&mut self, label: u32) {
        self.builder.effect(Op::Label, &[label]);
        self.scope.block = label;
    }

    /// Without a stage it is a helper.
    fn function(&mut self, stage: Option<ExecutionModel>) -> u32 {
        let result = stage.is_none().then(|| self.numeric());
        self.scope = Scope { stage, result, ..Scope::default() };
        let signature = match result.map(|it| self.builder.ty(it)) {
            Some(ty) => vec![ty, ty, self.builder.pointer(StorageClass::Function, ty)],
            None => vec![self.builder.intern(Op::TypeVoid, 0, &[])],
        };
        let (ty, control) =
            (self.builder.intern(Op::TypeFunction, 0, &signature), self.pick(&[0, 0, 0, 1, 2]));
        let id = self.builder.emit(Op::Function, signature[0], &[control, ty]);
        let parameters: Vec<u32> =
            signature[1..].iter().map(|&ty| self.builder.emit(Op::FunctionParameter, ty, &[])).collect();
        let label = self.builder.id();
        self.start(label);
        let start = self.builder.code.len();
        self.note_function(id);
        if let (Some(numeric), &[value, pointer]) = (result, &parameters[..]) {
            self.scope.values.push((numeric, value));
            self.adopt_parameter(numeric, pointer);
        }
        if self.is_fragment() && self.has_materials {
            self.material();
        } else {
            (0..self.rng.u32(if stage.is_some() { 5..14 } else { 1..5 })).for_each(|_| self.statement(0));
            if self.is_fragment() && self.chance(40) {
                self.guarding_discard();
            }
            self.leave();
        }
        self.builder.effect(Op::FunctionEnd, &[]);
        self.builder.code.splice(start..start, std::mem::take(&mut self.scope.declarations));
        self.helpers.extend(result.map(|numeric| Helper { id, numeric }));
        id
    }
}
