//! The types that arithmetic, comparisons, conversions and GLSL.std.450 take and give.

use spirv::{GlslStd450Op as Glsl, Op};

use super::composites::same_components;
use super::definition::{Definition, Kind, Marks, Shape};
use super::rule::Rule;
use super::walk::{Inst, Walk};

impl Walk<'_> {
    /// Hands on each opcode that is not named here.
    #[inline(always)]
    pub fn computes_soundly(&self, inst: &Inst, ids: &[u32]) -> bool {
        use Kind::{Bool, Float, Int};
        use Op::*;
        let ty = self.get(inst.ty);
        let result = ty.shape;
        let operand = |position: usize| self.get(inst.operands.get(position).copied().unwrap_or(0));
        let is_like_result = |position| operand(position).ty == inst.ty;
        let all_are_like_result = || inst.operands.iter().all(|&id| self.get(id).ty == inst.ty);
        let is_as_long = |position, kind| {
            operand(position).shape.kind == kind && operand(position).shape.count == result.count
        };
        let converts = |from, to| result.kind == to && is_as_long(0, from);
        let resizes = |kind| converts(kind, kind) && operand(0).shape.width != result.width;
        let is_index = |position| operand(position).shape.is_scalar(Int);
        match inst.op {
            FNegate | FAdd | FSub | FMul | FDiv | FRem | FMod | QuantizeToF16 | DPdx | DPdy | Fwidth
            | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse => {
                result.kind == Float && all_are_like_result()
            }
            SNegate | IAdd | ISub | IMul | SDiv | SRem | SMod | Not | BitwiseAnd | BitwiseOr | BitwiseXor => {
                result.kind == Int && inst.operands.iter().all(|&id| self.get(id).shape == result)
            }
            UDiv | UMod => result.kind == Int && !ty.is(Marks::SIGNED) && all_are_like_result(),
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => {
                result.kind == Int && operand(0).shape == result && is_as_long(1, Int)
            }
            BitFieldInsert => {
                result.kind == Int && is_like_result(0) && is_like_result(1) && is_index(2) && is_index(3)
            }
            BitFieldSExtract | BitFieldUExtract => {
                result.kind == Int && is_like_result(0) && is_index(1) && is_index(2)
            }
            BitReverse => result.kind == Int && is_like_result(0),
            BitCount => converts(Int, Int),
            LogicalNot | LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual => {
                result.kind == Bool && all_are_like_result()
            }
            Any | All => result == Shape::BOOL && operand(0).shape.kind == Bool && operand(0).shape.count > 1,
            IEqual | INotEqual | ULessThan | ULessThanEqual | UGreaterThan | UGreaterThanEqual
            | SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => {
                converts(Int, Bool) && operand(0).shape == operand(1).shape
            }
            FOrdEqual
            | FOrdNotEqual
            | FOrdLessThan
            | FOrdLessThanEqual
            | FOrdGreaterThan
            | FOrdGreaterThanEqual
            | FUnordEqual
            | FUnordNotEqual
            | FUnordLessThan
            | FUnordLessThanEqual
            | FUnordGreaterThan
            | FUnordGreaterThanEqual => converts(Float, Bool) && operand(0).ty == operand(1).ty,
            IsNan | IsInf => converts(Float, Bool),
            ConvertFToS => converts(Float, Int),
            ConvertFToU => converts(Float, Int) && !ty.is(Marks::SIGNED),
            ConvertSToF | ConvertUToF => converts(Int, Float),
            UConvert => resizes(Int) && !ty.is(Marks::SIGNED),
            SConvert => resizes(Int),
            FConvert => resizes(Float),
            Bitcast => self.casts_soundly(operand(0).shape, result),
            VectorTimesScalar => {
                result.kind == Float
                    && result.count > 1
                    && is_like_result(0)
                    && operand(1).shape == result.component()
            }
            Dot => {
                let vector = operand(0).shape;
                result.is_scalar(Float)
                    && vector.count > 1
                    && vector.component() == result
                    && operand(1).shape == vector
            }
            VectorExtractDynamic => {
                result.count == 1
                    && operand(0).shape.count > 1
                    && same_components(operand(0), ty)
                    && is_index(1)
            }
            VectorInsertDynamic => {
                is_like_result(0)
                    && operand(1).shape.count == 1
                    && same_components(operand(1), ty)
                    && is_index(2)
            }
            MatrixTimesScalar | MatrixTimesVector | VectorTimesMatrix | MatrixTimesMatrix | Transpose => {
                self.multiplies_soundly(inst, ty, [operand(0), operand(1)]).unwrap_or(true)
            }
            _ => self.uses_hardware_soundly(inst, ids),
        }
    }

    fn casts_soundly(&self, from: Shape, to: Shape) -> bool {
        let is_number = |shape: Shape| matches!(shape.kind, Kind::Int | Kind::Float);
        let holds_address = |shape: Shape| {
            shape.kind == Kind::Int
                && (shape.count == 1 || shape.width == 32 && self.index.features.casts_vectors_to_pointers)
        };
        match (from.kind, to.kind) {
            (Kind::Pointer, Kind::Pointer) => true,
            (Kind::Pointer, _) => holds_address(to),
            (_, Kind::Pointer) => holds_address(from),
            _ => is_number(from) && is_number(to) && from.bits() == to.bits(),
        }
    }

    /// `None` for a matrix of exotic numbers.
    fn multiplies_soundly(
        &self,
        inst: &Inst,
        ty: &Definition,
        [left, right]: [&Definition; 2],
    ) -> Option<bool> {
        // The shape of a column and the number of columns. Anything but a matrix has none.
        let matrix = |ty: &Definition| match (ty.op, self.index.operands(ty)) {
            (Op::TypeMatrix, &[column, count]) => {
                Some((self.get(column).shape, count)).filter(|it| it.0.kind != Kind::Exotic)
            }
            _ => Some((Shape::default(), 0)),
        };
        let vector = |like: Shape, count: u32| Shape { count: count as u16, ..like };
        let (result, a, b) = (matrix(ty)?, matrix(self.get(left.ty))?, matrix(self.get(right.ty))?);
        Some(match inst.op {
            Op::MatrixTimesScalar => left.ty == inst.ty && right.shape == result.0.component(),
            Op::MatrixTimesVector => ty.shape == a.0 && right.shape == vector(a.0, a.1),
            Op::VectorTimesMatrix => left.shape == b.0 && ty.shape == vector(b.0, b.1),
            Op::MatrixTimesMatrix => result == (a.0, b.1) && b.0 == vector(a.0, a.1),
            _ => result == (vector(a.0, a.1), a.0.count.into()),
        })
    }

    pub fn glsl(&self, inst: &Inst, number: u32, arguments: &[u32]) {
        use Glsl::*;
        use Kind::{Float, Int};
        let (Some(op), result) = (Glsl::from_u32(number), self.get(inst.ty).shape) else { return };
        let argument = |position: usize| self.get(arguments.get(position).copied().unwrap_or(0));
        let are_like_result =
            |count| result.kind == Float && (0..count).all(|position| argument(position).ty == inst.ty);
        let are_integers =
            |count| result.kind == Int && (0..count).all(|position| argument(position).shape == result);
        let (word, floats) = (Shape::scalar(Int, 32), |count| Shape { count, ..Shape::scalar(Float, 32) });
        let fits = match op {
            Round | RoundEven | Trunc | FAbs | FSign | Floor | Ceil | Fract | Radians | Degrees | Sin
            | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Exp | Log
            | Exp2 | Log2 | Sqrt | InverseSqrt | Normalize | Ldexp | Modf | Frexp => are_like_result(1),
            Atan2 | Pow | FMin | FMax | NMin | NMax | Step | Cross | Reflect | Refract => are_like_result(2),
            FClamp | NClamp | FMix | SmoothStep | Fma | FaceForward => are_like_result(3),
            SAbs | SSign | FindILsb | FindSMsb | FindUMsb => are_integers(1),
            UMin | UMax | SMin | SMax => are_integers(2),
            UClamp | SClamp => are_integers(3),
            Length => result.is_scalar(Float) && argument(0).shape.component() == result,
            Distance => {
                result.is_scalar(Float)
                    && argument(0).shape.component() == result
                    && argument(1).shape == argument(0).shape
            }
            PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => result == word && argument(0).shape == floats(2),
            PackSnorm4x8 | PackUnorm4x8 => result == word && argument(0).shape == floats(4),
            UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => {
                result == floats(2) && argument(0).shape == word
            }
            UnpackSnorm4x8 | UnpackUnorm4x8 => result == floats(4) && argument(0).shape == word,
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => self
                .index
                .pointer(argument(0).ty)
                .is_some_and(|(class, _)| class == spirv::StorageClass::Input as u32),
            _ => true,
        };
        self.require(fits || self.is_exotic(inst, arguments), Rule::Types, inst);
    }
}
