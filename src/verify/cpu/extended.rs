//! GLSL.std.450. Outside a function's domain the result is a NaN, as on most devices.

use smallvec::smallvec;
use spirv::GlslStd450Op::{self as Glsl, *};

use super::arithmetic::{greatest, least};
use super::calculate::{Reals, defined, dot};
use super::code::{Inst, Value};
use super::machine::Machine;
use super::number::{Kind, Scalar};
use super::word::{Marks, Word};
use super::world::Hint;

impl Machine<'_> {
    /// Returns false for what is left to a stand-in.
    pub fn extended(&mut self, inst: &Inst, lanes: &[usize]) -> bool {
        let Some(op) = Glsl::from_u32(inst.literals[0]) else { return false };
        let (ids, result) = (&inst.ids[1..], inst.result);
        let (from, to) = (self.code.value(ids[0]).scalar, result.scalar);
        match op {
            _ if real(op, [1.0; 3]).is_some() => {
                self.componentwise(result, ids, lanes, |this, lane, operands: &mut [Word; 3]| {
                    let reals = operands.map(|it| this.real(from, it));
                    let value = real(op, reals).unwrap_or(f64::NAN);
                    if !value.is_finite() && reals[0].is_finite() {
                        this.wish_to_avoid(
                            inst,
                            lane,
                            operands[0],
                            from,
                            from.nearest(if op == Acosh { 1.5 } else { 0.5 }),
                        );
                    }
                    this.approximate(to, value, operands.iter().any(|it| it.is(Marks::LIVE)))
                })
            }
            _ if integer(op, Scalar::U32, [0; 3]).is_some() => {
                self.componentwise(result, ids, lanes, |_, _, operands: &mut [Word; 3]| {
                    defined(integer(op, from, operands.map(|it| it.bits)))
                })
            }
            Length | Distance | Cross | Normalize | FaceForward | Reflect | Refract | Determinant
            | MatrixInverse => self.reals(inst, ids, lanes, |operands| geometric(op, operands)),
            Ldexp => {
                let exponent = self.code.value(ids[1]).scalar;
                self.componentwise(result, ids, lanes, |this, _, &mut [a, b]| {
                    this.round(
                        to,
                        libm::ldexp(this.real(from, a), exponent.signed(b.bits).clamp(-9999, 9999) as i32),
                    )
                })
            }
            Modf | ModfStruct | Frexp | FrexpStruct => self.split(inst, op, lanes),
            PackDouble2x32 | UnpackDouble2x32 => self.bitcast(inst, ids[0], lanes),
            PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => {
                self.pack(inst, op, lanes)
            }
            UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => {
                self.learn(ids[0], lanes, if op == UnpackHalf2x16 { Hint::Halves } else { Hint::Packed });
                let part = Scalar::new(Kind::Signed, 32 / result.count as u8);
                for component in 0..result.count {
                    let result = Value { slot: result.slot + component, count: 1, ..result };
                    self.componentwise(result, ids, lanes, |this, _, &mut [a]| {
                        let bits = a.bits >> (component * u32::from(part.bits)) & part.mask();
                        let value = match op {
                            UnpackHalf2x16 => Scalar::F16.real(bits),
                            UnpackUnorm4x8 | UnpackUnorm2x16 => bits as f64 / part.mask() as f64,
                            _ => (part.signed(bits) as f64 / (part.mask() / 2) as f64).max(-1.0),
                        };
                        this.approximate(to, value, a.is(Marks::LIVE))
                    });
                }
            }
            _ => return false,
        }
        if (FMin as u32..=SClamp as u32).contains(&(op as u32)) || matches!(op, NMin | NMax | NClamp) {
            self.wish_for_other_side(inst, lanes);
        }
        true
    }

    /// The second result is in the struct, or goes through a pointer.
    fn split(&mut self, inst: &Inst, op: Glsl, lanes: &[usize]) {
        let (code, operand) = (self.code, self.code.value(inst.ids[1]));
        let (scalar, is_modf) = (operand.scalar, matches!(op, Modf | ModfStruct));
        let parts = |value: f64| match is_modf {
            true => libm::modf(value),
            false => (libm::frexp(value).0, libm::frexp(value).1.into()),
        };
        let first = Value { slot: inst.result.slot, ..operand };
        let mut second = Value {
            slot: inst.result.slot + operand.count,
            scalar: code.types.scalars(inst.result.ty).pop().unwrap_or(scalar),
            ..operand
        };
        if let Some(&pointer) = inst.ids.get(2) {
            // The result's own slots hold it until it is stored.
            let ty = code.types.pointee(code.value(pointer).ty);
            second = if ty == 0 { first } else { Value { ty, scalar: code.types[ty].scalar, ..first } };
        }
        self.componentwise(second, &inst.ids[1..2], lanes, |this, _, &mut [a]| match this.real(scalar, a) {
            value if is_modf => this.round(scalar, parts(value).1),
            value => defined(value.is_finite().then(|| parts(value).1 as i64 as u64)),
        });
        inst.ids.get(2).inspect(|&&pointer| self.store(inst, pointer, second, lanes));
        self.componentwise(first, &inst.ids[1..2], lanes, |this, _, &mut [a]| {
            this.round(scalar, parts(this.real(scalar, a)).0)
        });
    }

    fn pack(&mut self, inst: &Inst, op: Glsl, lanes: &[usize]) {
        let vector = self.code.value(inst.ids[1]);
        let part = Scalar::new(Kind::Signed, 32 / vector.count as u8);
        for &lane in lanes {
            let mut packed = Word::default();
            for (component, word) in (0..).zip(self.words(vector, lane)) {
                let value = self.real(vector.scalar, word);
                let scaled = |low: f64, steps: u64| {
                    f64::from((value.clamp(low, 1.0) * steps as f64) as f32).round_ties_even()
                };
                let bits = match op {
                    PackHalf2x16 => Scalar::F16.nearest(value),
                    PackUnorm4x8 | PackUnorm2x16 => part.encode(scaled(0.0, part.mask())),
                    _ => part.encode(scaled(-1.0, part.mask() / 2)),
                };
                packed = Word::derived(
                    packed.bits | bits << (component * part.bits),
                    inst.result.slot,
                    &[packed, word.as_bits()],
                );
            }
            self.set(inst.result.slot, lane, packed);
        }
    }
}

/// The functions that work on one float of each operand.
#[inline]
pub fn real(op: Glsl, [x, y, z]: [f64; 3]) -> Option<f64> {
    Some(match op {
        // Either way is right for Round.
        Round | RoundEven => x.round_ties_even(),
        Trunc => x.trunc(),
        FAbs => x.abs(),
        FSign if x == 0.0 => 0.0,
        FSign => x.signum(),
        Floor => x.floor(),
        Ceil => x.ceil(),
        Fract => x - x.floor(),
        Radians => x.to_radians(),
        Degrees => x.to_degrees(),
        Sin => libm::sin(x),
        Cos => libm::cos(x),
        Tan => libm::tan(x),
        Asin => libm::asin(x),
        Acos => libm::acos(x),
        Atan => libm::atan(x),
        Sinh => libm::sinh(x),
        Cosh => libm::cosh(x),
        Tanh => libm::tanh(x),
        Asinh => libm::asinh(x),
        Acosh => libm::acosh(x),
        Atanh => libm::atanh(x),
        Atan2 => libm::atan2(x, y),
        Pow if x < 0.0 => f64::NAN,
        // Vulkan takes it as exp2(y * log2(x)), which forgets the sign of a zero.
        Pow => libm::pow(x.abs(), y),
        Exp => libm::exp(x),
        Log => libm::log(x),
        Exp2 => libm::exp2(x),
        Log2 => libm::log2(x),
        Sqrt => x.sqrt(),
        InverseSqrt => 1.0 / x.sqrt(),
        FMin | NMin => least(x, y),
        FMax | NMax => greatest(x, y),
        FClamp | NClamp => least(greatest(x, y), z),
        FMix => x * (1.0 - z) + y * z,
        Step => f64::from(y >= x || x.is_nan() || y.is_nan()),
        SmoothStep => {
            let t = least(greatest((z - x) / (y - x), 0.0), 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        Fma => libm::fma(x, y, z),
        _ => return None,
    })
}

fn integer(op: Glsl, scalar: Scalar, [a, b, c]: [u64; 3]) -> Option<u64> {
    let [x, y, z] = [a, b, c].map(|it| scalar.signed(it));
    let highest = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match op {
        SAbs => x.unsigned_abs(),
        SSign => x.signum() as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        SMin => x.min(y) as u64,
        SMax => x.max(y) as u64,
        UClamp => a.max(b).min(c),
        SClamp => x.max(y).min(z) as u64,
        FindILsb => highest(a & a.wrapping_neg()),
        FindUMsb => highest(a),
        FindSMsb => highest((if x < 0 { !x } else { x }) as u64),
        _ => return None,
    })
}

fn geometric(op: Glsl, operands: &[Reals]) -> Reals {
    let (a, b, c) = (&operands[0], &operands[1 % operands.len()], &operands[operands.len() - 1]);
    let blend =
        |of_a: f64, of_b: f64| -> Reals { a.iter().zip(b).map(|(a, b)| of_a * a + of_b * b).collect() };
    let length = |vector: &[f64]| dot(vector, vector).sqrt();
    let size = a.len().isqrt();
    match op {
        Length => smallvec![length(a)],
        Distance => smallvec![length(&blend(1.0, -1.0))],
        Normalize => a.iter().map(|it| it / length(a)).collect(),
        Cross => [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| a[i] * b[j] - b[i] * a[j]).collect(),
        FaceForward => a.iter().map(|&it| if dot(c, b) < 0.0 { it } else { -it }).collect(),
        Reflect => blend(1.0, -2.0 * dot(a, b)),
        Refract => match 1.0 - c[0] * c[0] * (1.0 - dot(a, b) * dot(a, b)) {
            ..0.0 => smallvec![0.0; a.len()],
            k => blend(c[0], -(c[0] * dot(a, b) + k.sqrt())),
        },
        Determinant => smallvec![determinant(a, size)],
        _ => {
            let whole = determinant(a, size);
            (0..a.len()).map(|cell| cofactor(a, size, cell % size, cell / size) / whole).collect()
        }
    }
}

fn determinant(matrix: &[f64], size: usize) -> f64 {
    if size == 1 {
        matrix[0]
    } else {
        (0..size).map(|row| matrix[row] * cofactor(matrix, size, 0, row)).sum()
    }
}

fn cofactor(matrix: &[f64], size: usize, column: usize, row: usize) -> f64 {
    let minor: Reals = (0..matrix.len())
        .filter(|cell| cell / size != column && cell % size != row)
        .map(|cell| matrix[cell])
        .collect();
    determinant(&minor, size - 1) * if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 }
}
