//! Operations in which components meet: geometry, matrices, reductions, bit casts and packing.

use smallvec::{SmallVec, smallvec};
use spirv::Op;

use super::float::Real;
use super::{Constant, Precision, Value};
use crate::ir::{Components, GlslOp, Inst, Number, Scalar};

type Reals = SmallVec<[f64; 4]>;

const HALF: Scalar = Scalar { number: Number::Float, width: 16 };

pub fn evaluate(
    inst: &Inst,
    result: Scalar,
    count: usize,
    operands: &[Constant],
    precision: Precision,
) -> Option<Components> {
    use GlslOp::*;
    let first = operands.first()?;
    let reals = match (inst.op, inst.glsl) {
        (Op::Any, _) => return Some(smallvec![first.components.contains(&1).into()]),
        (Op::All, _) => return Some(smallvec![(!first.components.contains(&0)).into()]),
        (Op::Bitcast, _) | (_, Some(PackDouble2x32 | UnpackDouble2x32)) => return bitcast(first, result),
        (_, Some(PackHalf2x16)) => {
            let halves = reals(first)?
                .iter()
                .map(|&it| Real::Exact(it).round(HALF, Precision::Exact))
                .collect::<Option<_>>()?;
            return bitcast(&Constant { scalar: HALF, components: halves }, result);
        }
        (_, Some(op @ (PackUnorm4x8 | PackUnorm2x16 | PackSnorm4x8 | PackSnorm2x16))) => {
            return pack_normalized(&reals(first)?, matches!(op, PackSnorm4x8 | PackSnorm2x16), result);
        }
        _ if result.number != Number::Float => return None,
        (_, Some(UnpackHalf2x16)) => {
            let halves = Constant { scalar: HALF, components: bitcast(first, HALF)? };
            return reals(&halves)?.iter().map(|&it| Real::Exact(it).round(result, precision)).collect();
        }
        (_, Some(op @ (UnpackUnorm4x8 | UnpackUnorm2x16 | UnpackSnorm4x8 | UnpackSnorm2x16))) => {
            unpack_normalized(first, matches!(op, UnpackSnorm4x8 | UnpackSnorm2x16), count)?
        }
        _ => geometry(inst, count, &operands.iter().map(reals).collect::<Option<Vec<_>>>()?)?,
    };
    reals.iter().map(|&real| Real::Approximate(real).round(result, precision)).collect()
}

fn reals(constant: &Constant) -> Option<Reals> {
    constant.components.iter().map(|&bits| Value { scalar: constant.scalar, bits }.ordinary()).collect()
}

/// Lower components hold lower bits.
fn bitcast(source: &Constant, result: Scalar) -> Option<Components> {
    if source.scalar.number == Number::Bool || result.number == Number::Bool {
        return None;
    }
    let width = source.scalar.width as usize / 8;
    let bytes: Vec<u8> =
        source.components.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width)).collect();
    let join = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    Some(bytes.chunks(result.width as usize / 8).map(join).collect())
}

/// The field that one of `count` components gets of 32 bits, and the integer that stands for 1.0.
fn normalized_field(count: usize, is_signed: bool) -> Option<(Scalar, f64)> {
    let field =
        Scalar { number: Number::Unsigned, width: matches!(count, 2 | 4).then(|| 32 / count as u32)? };
    Some((field, (field.mask() >> u32::from(is_signed)) as f64))
}

fn pack_normalized(values: &[f64], is_signed: bool, result: Scalar) -> Option<Components> {
    let (field, one) = normalized_field(values.len(), is_signed)?;
    let quantize = |value: &f64| {
        let scaled = value.clamp(if is_signed { -1.0 } else { 0.0 }, 1.0) * one;
        // Near a half, the device's rounding decides.
        ((scaled - libm::round(scaled)).abs() < 0.49)
            .then(|| libm::round(scaled) as i64 as u64 & field.mask())
    };
    bitcast(
        &Constant { scalar: field, components: values.iter().map(quantize).collect::<Option<_>>()? },
        result,
    )
}

fn unpack_normalized(packed: &Constant, is_signed: bool, count: usize) -> Option<Reals> {
    let (field, one) = normalized_field(count, is_signed)?;
    let integer = |bits: u64| if is_signed { field.sign_extend(bits) as f64 } else { bits as f64 };
    Some(bitcast(packed, field)?.iter().map(|&bits| (integer(bits) / one).max(-1.0)).collect())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// `a * x + b * y`
fn combine(a: &[f64], x: f64, b: &[f64], y: f64) -> Reals {
    a.iter().zip(b).map(|(a, b)| a * x + b * y).collect()
}

fn geometry(inst: &Inst, count: usize, operands: &[Reals]) -> Option<Reals> {
    use GlslOp::*;
    let length = |a: &[f64]| libm::sqrt(dot(a, a));
    Some(match (inst.op, inst.glsl, operands) {
        (Op::Dot, _, [a, b]) => smallvec![dot(a, b)],
        (Op::VectorTimesMatrix, _, [vector, matrix]) => {
            matrix.chunks(vector.len()).map(|column| dot(vector, column)).collect()
        }
        (Op::MatrixTimesVector, _, [matrix, vector]) => {
            let row = |row| matrix.iter().skip(row).step_by(count).copied().collect::<Reals>();
            (0..count).map(|index| dot(&row(index), vector)).collect()
        }
        (_, Some(Length), [a]) => smallvec![length(a)],
        (_, Some(Distance), [a, b]) => smallvec![length(&combine(a, 1.0, b, -1.0))],
        (_, Some(Normalize), [a]) => a.iter().map(|x| x / length(a)).collect(),
        (_, Some(Cross), [a, b]) if a.len() == 3 && b.len() == 3 => {
            [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| a[i] * b[j] - b[i] * a[j]).collect()
        }
        (_, Some(Reflect), [incident, normal]) => {
            combine(incident, 1.0, normal, -2.0 * dot(normal, incident))
        }
        (_, Some(Refract), [incident, normal, eta]) => {
            let (cosine, eta) = (dot(normal, incident), eta[0]);
            let root = libm::sqrt(1.0 - eta * eta * (1.0 - cosine * cosine));
            combine(incident, eta, normal, -(eta * cosine + root))
        }
        (_, Some(FaceForward), [normal, incident, reference]) if dot(reference, incident).abs() > 1e-3 => {
            normal.iter().map(|x| -x * dot(reference, incident).signum()).collect()
        }
        _ => return None,
    })
}
