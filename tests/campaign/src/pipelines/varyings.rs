//! The varyings between two stages.

use fastrand::Rng;
use spirv::Decoration::{self, *};
use spirv::ExecutionModel;

use crate::wide::builder::{Kind, Numeric};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// These have two rows.
    Array,
    Matrix,
    Block,
}

#[derive(Clone)]
pub struct Varying {
    pub row: Numeric,
    pub form: Form,
    pub location: u32,
    pub component: u32,
    /// For both sides.
    pub shared: Vec<Decoration>,
    /// For a fragment shader's input.
    pub interpolation: Vec<Decoration>,
}

pub fn choose(rng: &mut Rng, writer: ExecutionModel, reader: Option<ExecutionModel>) -> Vec<Varying> {
    let (mut all, mut location) = (Vec::<Varying>::new(), 0);
    if writer == ExecutionModel::Fragment {
        let (shared, interpolation) = Default::default();
        return vec![Varying {
            row: Numeric::FLOAT.times(4),
            form: Form::Plain,
            location,
            component: 0,
            shared,
            interpolation,
        }];
    }
    for _ in 0..rng.u32(1..7) {
        if let Some(last) =
            all.last().filter(|it| it.form == Form::Plain && it.row.length + it.component < 3 && rng.bool())
        {
            let (row, component) = (last.row.times(1), last.component + last.row.length);
            all.push(Varying { row, component, ..last.clone() });
            continue;
        }
        let kind = [Kind::Float, Kind::Float, Kind::Float, Kind::Float, Kind::Unsigned, Kind::Signed]
            [rng.usize(..6)];
        let bits = if kind == Kind::Float && rng.u32(..10) == 0 { 16 } else { 32 };
        let row = Numeric { kind, bits, length: rng.u32(1..5) };
        let form = match rng.u32(..10) {
            0 | 1 => Form::Array,
            2 if kind == Kind::Float && row.length > 1 => Form::Matrix,
            3 => Form::Block,
            _ => Form::Plain,
        };
        let own = match writer {
            ExecutionModel::TessellationControl => Some(Patch),
            ExecutionModel::MeshEXT => Some(PerPrimitiveEXT),
            _ => None,
        };
        let manners: [&[Decoration]; 8] =
            [&[], &[], &[], &[], &[Flat], &[NoPerspective], &[Centroid], &[Sample]];
        let interpolation = match kind {
            _ if reader != Some(ExecutionModel::Fragment) => Vec::new(),
            Kind::Float => manners[rng.usize(..manners.len())].to_vec(),
            _ => vec![Flat],
        };
        let shared = own.filter(|_| form != Form::Block && rng.u32(..4) == 0).into_iter().collect();
        all.push(Varying { row, form, location, component: 0, shared, interpolation });
        location += if form == Form::Plain { 1 } else { 2 } + rng.u32(..4) / 3;
    }
    all
}
