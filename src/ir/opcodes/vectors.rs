//! The meanings of opcodes in which components meet: geometry, matrices, bit casts and packing.

use smallvec::SmallVec;

use super::bits::Component;
use super::meaning::{Constant, Wanted};
use super::reals::{Real, exactly};
use crate::ir::{Components, Number, Scalar};

pub type Reals = SmallVec<[f64; 4]>;

const HALF: Scalar = Scalar { number: Number::Float, width: 16 };

pub fn reals(constant: &Constant) -> Option<Reals> {
    constant.components.iter().map(|&bits| Component { scalar: constant.scalar, bits }.ordinary()).collect()
}

/// Lower components hold lower bits.
pub fn bitcast(source: &Constant, Wanted { scalar, .. }: Wanted) -> Option<Components> {
    if source.scalar.number == Number::Bool || scalar.number == Number::Bool {
        return None;
    }
    let width = source.scalar.width as usize / 8;
    let bytes: Vec<u8> =
        source.components.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width)).collect();
    let join = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    Some(bytes.chunks(scalar.width as usize / 8).map(join).collect())
}

pub fn pack_halves(values: &Constant, wanted: Wanted) -> Option<Components> {
    let components = reals(values)?.iter().map(|&it| exactly(it, 16)).collect::<Option<_>>()?;
    bitcast(&Constant { scalar: HALF, components }, wanted)
}

pub fn unpack_halves(packed: &Constant, wanted: Wanted) -> Option<Components> {
    let halves = Constant { scalar: HALF, components: bitcast(packed, Wanted { scalar: HALF, ..wanted })? };
    reals(&halves)?.iter().map(|&it| Real::Exact(it).round(wanted)).collect()
}

/// The field that one of `count` components gets of 32 bits, and the integer that stands for 1.0.
fn normalized_field(count: usize, is_signed: bool) -> Option<(Scalar, f64)> {
    let field =
        Scalar { number: Number::Unsigned, width: matches!(count, 2 | 4).then(|| 32 / count as u32)? };
    Some((field, (field.mask() >> u32::from(is_signed)) as f64))
}

pub fn pack_normalized(values: &Constant, is_signed: bool, wanted: Wanted) -> Option<Components> {
    let (scalar, one) = normalized_field(values.components.len(), is_signed)?;
    let quantize = |value: &f64| {
        let scaled = value.clamp(if is_signed { -1.0 } else { 0.0 }, 1.0) * one;
        // Near a half, the device's rounding decides.
        ((scaled - libm::round(scaled)).abs() < 0.49)
            .then(|| libm::round(scaled) as i64 as u64 & scalar.mask())
    };
    bitcast(
        &Constant { scalar, components: reals(values)?.iter().map(quantize).collect::<Option<_>>()? },
        wanted,
    )
}

pub fn unpack_normalized(packed: &Constant, is_signed: bool, wanted: Wanted) -> Option<Components> {
    let (scalar, one) = normalized_field(wanted.count, is_signed)?;
    let integer = |bits: u64| if is_signed { scalar.sign_extend(bits) as f64 } else { bits as f64 };
    let fields = bitcast(packed, Wanted { scalar, ..wanted })?;
    fields.iter().map(|&bits| Real::Approximate((integer(bits) / one).max(-1.0)).round(wanted)).collect()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

pub fn length(a: &[f64]) -> f64 {
    libm::sqrt(dot(a, a))
}

/// `a * x + b * y`
pub fn combine(a: &[f64], x: f64, b: &[f64], y: f64) -> Reals {
    a.iter().zip(b).map(|(a, b)| a * x + b * y).collect()
}

pub fn vector_times_matrix(vector: &[f64], matrix: &[f64]) -> Option<Reals> {
    Some(matrix.chunks(vector.len()).map(|column| dot(vector, column)).collect())
}

pub fn matrix_times_vector(matrix: &[f64], vector: &[f64]) -> Option<Reals> {
    let rows = matrix.len() / vector.len();
    let row = |row| matrix.iter().skip(row).step_by(rows).copied().collect::<Reals>();
    Some((0..rows).map(|index| dot(&row(index), vector)).collect())
}

pub fn cross(a: &[f64], b: &[f64]) -> Option<Reals> {
    (a.len() == 3 && b.len() == 3)
        .then(|| [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| a[i] * b[j] - b[i] * a[j]).collect())
}

pub fn refract(ray: &[f64], normal: &[f64], eta: &[f64]) -> Option<Reals> {
    let (cosine, eta) = (dot(normal, ray), eta[0]);
    let root = libm::sqrt(1.0 - eta * eta * (1.0 - cosine * cosine));
    Some(combine(ray, eta, normal, -(eta * cosine + root)))
}

/// Near a right angle, the device's rounding decides.
pub fn face_forward(normal: &[f64], ray: &[f64], reference: &[f64]) -> Option<Reals> {
    let facing = dot(reference, ray);
    (facing.abs() > 1e-3).then(|| normal.iter().map(|x| -x * facing.signum()).collect())
}
