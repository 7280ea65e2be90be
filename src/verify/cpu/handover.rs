//! What one stage of a pipeline hands to the next, by location and component.
//!
//! So two pipelines can be compared though their varyings differ. Lanes are grouped into primitives in a fixed way
//! that need not be the real one, and a fragment gets a weighted mean of its primitive's vertices.

use rustc_hash::FxHashMap;
use spirv::{Decoration, ExecutionModel, StorageClass};

use super::code::Code;
use super::machine::{Fate, Hazard, Machine};
use super::memory::Access;
use super::number::{Scalar, fraction, mix};
use super::types::{Form, Shape};
use super::variables::{Home, Variable};
use super::word::{Marks, MatrixLayout, Origin, Source, Word};
use super::world::region_of;

/// The lanes of a primitive in a stage that has one lane for each vertex.
const GROUP: usize = 4;

/// By location and component.
pub type Vertex = FxHashMap<(u32, u32), Word>;

#[derive(Clone, Default)]
pub struct Primitive {
    vertices: Vec<Vertex>,
    /// What is per patch or per primitive.
    own: Vertex,
}

/// One word of a varying.
#[derive(Clone, Copy, Default)]
struct Spot {
    /// The index into the array over vertices or primitives.
    outer: usize,
    place: (u32, u32),
    scalar: Scalar,
    /// A bit for each of [`MANNERS`].
    manner: u32,
}

const MANNERS: [Decoration; 7] = {
    use Decoration::*;
    [Patch, PerPrimitiveEXT, Flat, PerVertexKHR, NoPerspective, Centroid, Sample]
};
const IS_OWN: u32 = 0b11;
const IS_EXACT: u32 = 0b1111;

/// In the order of the variable's words.
fn spots(code: &Code, variable: &Variable) -> Vec<Spot> {
    use ExecutionModel::*;
    let mut spots = Vec::new();
    walk(code, variable.ty, Some((variable.id, None)), Spot::default(), &mut 0, &mut spots);
    let is_input = variable.class == Some(StorageClass::Input);
    let has = |decoration| {
        spots.iter().any(|it| {
            MANNERS.iter().position(|&own| own == decoration).is_some_and(|bit| it.manner >> bit & 1 == 1)
        })
    };
    let is_arrayed = match code.entry.stage {
        TessellationControl => true,
        TessellationEvaluation | Geometry => is_input,
        MeshEXT | MeshNV => !is_input,
        _ => has(Decoration::PerVertexKHR),
    };
    if let (Shape::List(list), true) = (&code.types[variable.ty].shape, is_arrayed && !has(Decoration::Patch))
    {
        spots.clear();
        for outer in 0..list.length.unwrap_or(0) as usize {
            walk(
                code,
                list.element,
                Some((variable.id, None)),
                Spot { outer, ..Spot::default() },
                &mut 0,
                &mut spots,
            );
        }
    }
    spots
}

fn walk(
    code: &Code,
    ty: u32,
    target: Option<(u32, Option<u32>)>,
    mut spot: Spot,
    location: &mut u32,
    spots: &mut Vec<Spot>,
) {
    if let Some((id, member)) = target {
        let find = |decoration| code.module.decoration(id, member, decoration);
        (*location, spot.place.1) =
            (find(Decoration::Location).unwrap_or(*location), find(Decoration::Component).unwrap_or(0));
        spot.manner |= (0..).zip(MANNERS).map(|(bit, it)| u32::from(find(it).is_some()) << bit).sum::<u32>();
    }
    match &code.types[ty].shape {
        Shape::Struct(members) => (0..)
            .zip(members)
            .for_each(|(at, it)| walk(code, it.ty, Some((ty, Some(at))), spot, location, spots)),
        Shape::List(list) if list.form != Form::Vector => {
            (0..list.length.unwrap_or(0)).for_each(|_| walk(code, list.element, None, spot, location, spots))
        }
        _ => {
            let (scalar, first) = (code.types[ty].scalar, *location);
            for word in (0..code.types[ty].count).map(|it| spot.place.1 + it * scalar.bytes().div_ceil(4)) {
                spots.push(Spot { place: (first + word / 4, word % 4), scalar, ..spot });
                *location = first + word / 4 + 1;
            }
        }
    }
}

/// Steering knows only its own stage's instructions, but the cells are those of all stages.
fn for_next_stage(word: Word) -> Word {
    if let Origin::Slot(_) = word.source.origin() { Word { source: Source::FIXED, ..word } } else { word }
}

impl Machine<'_> {
    fn varying_outputs(&self) -> impl Iterator<Item = &Variable> {
        self.code.variables.iter().filter(|it| it.is_varying && it.class == Some(StorageClass::Output))
    }

    /// What a lane's own outputs hold now.
    pub fn vertex_of(&self, lane: usize) -> Vertex {
        let spots = self.varying_outputs().flat_map(|it| spots(self.code, it).into_iter().zip(it.slot + 1..));
        spots.map(|(spot, slot)| (spot.place, for_next_stage(self.get(slot, lane)))).collect()
    }

    /// After a run. It takes the varyings out of the record, where nothing is to compare them.
    pub fn hand_over(&mut self) -> Vec<Primitive> {
        let primitive = |vertices| Primitive { vertices, own: Vertex::default() };
        match self.code.entry.stage {
            ExecutionModel::Geometry => {
                let strips = std::mem::take(&mut self.record.emitted).into_iter().zip(&self.record.fates);
                strips
                    .map(|(strip, &fate)| primitive(if fate == Fate::Finished { strip } else { Vec::new() }))
                    .collect()
            }
            ExecutionModel::Vertex | ExecutionModel::TessellationEvaluation => {
                let vertex = |lane: usize| match self.record.fates[lane] {
                    Fate::Finished => self.vertex_of(lane),
                    _ => Vertex::default(),
                };
                let vertices: Vec<Vertex> = (0..self.plan.lanes).map(vertex).collect();
                vertices.chunks(GROUP).map(|it| primitive(it.to_vec())).collect()
            }
            _ => self.hand_over_shared(),
        }
    }

    fn hand_over_shared(&mut self) -> Vec<Primitive> {
        let (code, mut lists) = (self.code, [Vec::<Vertex>::new(), Vec::new()]);
        let is_whole = self.record.fates.iter().all(|&it| it == Fate::Finished);
        let outputs = code.variables.iter().filter(|it| it.is_varying && it.home != Home::Registers);
        for variable in outputs {
            let mut spots = spots(code, variable).into_iter();
            code.types.for_each_scalar(
                variable.ty,
                variable.region,
                MatrixLayout::default(),
                &mut |address, scalar| {
                    let Some(spot) = spots.next().filter(|_| is_whole) else { return };
                    let list = &mut lists[usize::from(spot.manner & IS_OWN != 0)];
                    list.resize(list.len().max(spot.outer + 1), Vertex::default());
                    let word = self.record.memory.read(self.world, Access::afterwards(address, scalar));
                    list[spot.outer].insert(spot.place, for_next_stage(word));
                },
            );
            self.record.memory.committed.retain(|&address, _| region_of(address) != variable.region);
            let races =
                self.record.memory.races.extract_if(|&address, _| region_of(address) == variable.region);
            self.record.hazards.extend(races.map(|it| (Hazard::VaryingRace, it.1)));
        }
        let [vertices, own] = lists;
        if code.entry.stage == ExecutionModel::TessellationControl {
            return vec![Primitive { vertices, own: own.into_iter().next().unwrap_or_default() }];
        }
        let at =
            |list: &[Vertex], index: usize| list.get(index % list.len().max(1)).cloned().unwrap_or_default();
        let triangle = |first| Primitive {
            vertices: (first..first + 3).map(|it| at(&vertices, it)).collect(),
            own: at(&own, first),
        };
        (0..GROUP).map(triangle).collect()
    }

    /// Fills an input from the stage before.
    pub fn receive(&mut self, variable: &Variable, primitives: &[Primitive]) {
        let stage = self.code.entry.stage;
        for (spot, slot) in spots(self.code, variable).into_iter().zip(variable.slot + 1..) {
            for lane in 0..self.plan.lanes {
                let number = match stage {
                    _ if self.plan.has_one_primitive => 0,
                    ExecutionModel::TessellationControl => 0,
                    ExecutionModel::Geometry => lane,
                    _ => lane / GROUP,
                };
                let Primitive { vertices, own } = &primitives[number % primitives.len()];
                let find = |vertex: Option<&Vertex>| {
                    vertex.and_then(|it| it.get(&spot.place)).copied().unwrap_or(Word::UNDEFINED)
                };
                let at = |index: usize| find(vertices.get(index % vertices.len().max(1)));
                let word = match spot.manner {
                    manner if manner & IS_OWN != 0 && !own.is_empty() => find(Some(own)),
                    manner
                        if stage == ExecutionModel::Fragment
                            && manner & IS_EXACT == 0
                            && spot.scalar.is_float() =>
                    {
                        self.interpolate(spot, lane, [0, 1, 2].map(at))
                    }
                    _ => at(spot.outer),
                };
                self.set(slot, lane, word);
            }
        }
    }

    /// Each manner has other weights. Equal values give just that value.
    fn interpolate(&self, Spot { scalar, manner, .. }: Spot, lane: usize, corners: [Word; 3]) -> Word {
        let weight = |axis: usize| {
            let name = mix(manner.into(), (lane / GROUP * 2 + axis) as u64);
            fraction(self.world.hash(name)) * 0.45 + (lane >> axis & 1) as f64 * 0.02
        };
        let [a, b, c] = corners.map(|it| scalar.real(it.bits));
        let are_equal = corners.iter().all(|it| it.bits == corners[0].bits);
        let bits = if are_equal {
            corners[0].bits
        } else {
            scalar.nearest(a + weight(0) * (b - a) + weight(1) * (c - a))
        };
        let marks = corners.iter().fold(Marks::empty(), |all, it| all | it.marks);
        Word { bits, marks, ..corners[0] }
    }
}
