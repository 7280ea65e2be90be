//! One row for each opcode that the passes know, of the core and of GLSL.std.450.
//!
//! A meaning gives `None` wherever SPIR-V leaves the result undefined, or devices differ.

use std::f64::consts::TAU;

use smallvec::smallvec;
use spirv::{GlslStd450Op as GlslOp, Op};

use super::meaning::Meaning::{self, *};
use super::reals::Real::{Approximate, Exact};
use super::row::Collective::*;
use super::row::{Cost, Marks, Row};
use super::{bits, reals, vectors};
use crate::ir::{Effects, Lanes, Memory, Traits};

macro_rules! opcodes {
    (core { $($($core:ident)|+ => $core_row:expr,)* } glsl { $($($glsl:ident)|+ => $glsl_row:expr,)* }) => {
        /// What an instruction does, as far as the passes know.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(clippy::upper_case_acronyms, reason = "the names are SPIR-V's")]
        pub enum Opcode { Unknown, $($($core,)+)* $($($glsl,)+)* }

        pub(super) static ROWS: [Row; Opcode::COUNT] = Opcode::ROWS;

        impl Opcode {
            pub const COUNT: usize = 1 + Self::CORE.len() + Self::GLSL.len();
            /// For constant expressions. At run time, [`Self::row`] has one copy.
            pub const ROWS: [Row; Self::COUNT] = [
                WORST,
                $($({ let _ = Self::$core; $core_row },)+)*
                $($({ let _ = Self::$glsl; $glsl_row },)+)*
            ];
            pub(super) const CORE: &[(Op, Self)] = &[$($((Op::$core, Self::$core),)+)*];
            const GLSL: &[GlslOp] = &[$($(GlslOp::$glsl,)+)*];

            pub(super) fn search(op: Op) -> Self {
                match op { $($(Op::$core => Self::$core,)+)* _ => Self::Unknown }
            }

            pub fn from_glsl(op: GlslOp) -> Self {
                match op { $($(GlslOp::$glsl => Self::$glsl,)+)* }
            }

            #[inline(always)]
            pub fn glsl(self) -> Option<GlslOp> {
                Self::GLSL.get((self as usize).wrapping_sub(1 + Self::CORE.len())).copied()
            }

            /// The opcode that is written. It cannot be asked of [`Self::Unknown`].
            pub fn op(self) -> Op {
                Self::CORE.get(self as usize - 1).map_or(Op::ExtInst, |it| it.0)
            }
        }
    };
}

const WORST: Row = Row::new(Effects::WORST);
const KEPT: Row = Row::new(Effects::NONE);
const INERT: Row = KEPT.with(Traits::DELETE).with(Traits::UNOBSERVED);
/// Pure, but undefined behaviour for some operands, or an access to a descriptor that may be unbound.
const GUARDED: Row = INERT.with(Traits::MERGE);
const PURE: Row = GUARDED.with(Traits::SPECULATE);
const EACH: Row = PURE.with(Traits::COMPONENTWISE);
const COMMUTES: Row = EACH.with(Traits::COMMUTATIVE);
const TOTAL: Row = EACH.marked(Marks::TOTAL);
const TOTAL_COMMUTES: Row = COMMUTES.marked(Marks::TOTAL);
const DECIDES: Row = TOTAL.marked(Marks::DECIDES);
const DIVIDES: Row = GUARDED.with(Traits::COMPONENTWISE).marked(Marks::DIVIDES).costs(DEAR);
const MOVES: Row = PURE.marked(Marks::REARRANGES).costs(FREE);
const ADDRESSES: Row = GUARDED.marked(Marks::ADDRESSES);
const SAMPLES: Row = GUARDED.marked(Marks::IMAGE_OPERANDS);
const DERIVATIVE: Row = INERT.across(Lanes::Derivative);
const QUAD: Row = INERT.across(Lanes::Quad);
const SUBGROUP: Row = INERT.across(Lanes::Group);
const SCOPED: Row = SUBGROUP.marked(Marks::SCOPED);
const IDEMPOTENT: Row = SCOPED.marked(Marks::ANY_OPERAND).does(Combine { is_idempotent: true });
const SYNCHRONIZES: Row = KEPT.reading(Memory::SHARED).writing(Memory::SHARED);
const ATOMIC: Row = SYNCHRONIZES.marked(Marks::ATOMIC);
const STOPS: Row = KEPT.with(Traits::CHANGES_LANES).reading(Memory::all()).marked(Marks::TERMINATES);

const FREE: Cost = Cost::PerResult(0);
const DEAR: Cost = Cost::PerResult(4);

const fn function(meaning: Meaning) -> Row {
    EACH.costs(DEAR).means(meaning)
}

const fn geometry(meaning: Meaning) -> Row {
    PURE.costs(DEAR).means(meaning)
}

opcodes! {
    core {
        IAdd => TOTAL_COMMUTES.means(Bits2(|a, b| Some(a.bits.wrapping_add(b.bits)))),
        ISub => TOTAL.means(Bits2(|a, b| Some(a.bits.wrapping_sub(b.bits)))),
        IMul => TOTAL_COMMUTES.means(Bits2(|a, b| Some(a.bits.wrapping_mul(b.bits)))),
        SNegate => EACH.means(Bits1(|a| Some(a.bits.wrapping_neg()))),
        UDiv => DIVIDES.means(Bits2(|a, b| a.bits.checked_div(b.bits))),
        UMod => DIVIDES.means(Bits2(|a, b| a.bits.checked_rem(b.bits))),
        SDiv => DIVIDES.means(Bits2(bits::signed_quotient)),
        // Vulkan leaves the remainder of negative operands undefined.
        SRem | SMod => DIVIDES.means(Bits2(|a, b| (a.signed() >= 0 && b.signed() > 0).then(|| a.bits % b.bits))),
        UConvert => EACH.means(Bits1(|a| Some(a.bits))),
        SConvert => EACH.means(Bits1(|a| Some(a.signed() as u64))),
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended | SDot | UDot | SUDot => PURE,
        SDotAccSat | UDotAccSat | SUDotAccSat => GUARDED,

        Not => TOTAL.means(Bits1(|a| Some(!a.bits))),
        BitwiseAnd => TOTAL_COMMUTES.means(Bits2(|a, b| Some(a.bits & b.bits))),
        BitwiseOr => TOTAL_COMMUTES.means(Bits2(|a, b| Some(a.bits | b.bits))),
        BitwiseXor => TOTAL_COMMUTES.means(Bits2(|a, b| Some(a.bits ^ b.bits))),
        ShiftLeftLogical => EACH.means(Bits2(|a, b| Some(a.bits << b.distance_in(a)?))),
        ShiftRightLogical => EACH.means(Bits2(|a, b| Some(a.bits >> b.distance_in(a)?))),
        ShiftRightArithmetic => EACH.means(Bits2(|a, b| Some((a.signed() >> b.distance_in(a)?) as u64))),
        BitCount => EACH.means(Bits1(|a| Some(a.bits.count_ones().into()))),
        BitReverse => EACH.means(Bits1(|a| Some(a.bits.reverse_bits() >> (64 - a.scalar.width)))),
        BitFieldUExtract => EACH.marked(Marks::MIXES_SHAPES).means(Bits3(bits::extract_field)),
        BitFieldSExtract => EACH.marked(Marks::MIXES_SHAPES).means(Bits3(bits::extract_signed_field)),
        BitFieldInsert => EACH.marked(Marks::MIXES_SHAPES).means(Bits4(bits::insert_field)),

        LogicalNot => DECIDES.means(Bits1(|a| Some(!a.bits))),
        LogicalAnd => DECIDES.with(Traits::COMMUTATIVE).means(Bits2(|a, b| Some(a.bits & b.bits))),
        LogicalOr => DECIDES.with(Traits::COMMUTATIVE).means(Bits2(|a, b| Some(a.bits | b.bits))),
        Select => DECIDES.means(Bits3(|condition, yes, no| Some(if condition.bits == 1 { yes.bits } else { no.bits }))),
        Any => PURE.means(Whole(|a, _| Some(smallvec![a.components.contains(&1).into()]))),
        All => PURE.means(Whole(|a, _| Some(smallvec![(!a.components.contains(&0)).into()]))),
        IEqual | LogicalEqual => TOTAL_COMMUTES.means(Test(|a, b| a.bits == b.bits)),
        INotEqual | LogicalNotEqual => TOTAL_COMMUTES.means(Test(|a, b| a.bits != b.bits)),
        ULessThan => TOTAL.means(Test(|a, b| a.bits < b.bits)),
        ULessThanEqual => TOTAL.means(Test(|a, b| a.bits <= b.bits)),
        UGreaterThan => TOTAL.means(Test(|a, b| a.bits > b.bits)),
        UGreaterThanEqual => TOTAL.means(Test(|a, b| a.bits >= b.bits)),
        SLessThan => TOTAL.means(Test(|a, b| a.signed() < b.signed())),
        SLessThanEqual => TOTAL.means(Test(|a, b| a.signed() <= b.signed())),
        SGreaterThan => TOTAL.means(Test(|a, b| a.signed() > b.signed())),
        SGreaterThanEqual => TOTAL.means(Test(|a, b| a.signed() >= b.signed())),

        IsNan => EACH.means(Classify(f64::is_nan)),
        IsInf => EACH.means(Classify(f64::is_infinite)),
        FOrdEqual => COMMUTES.means(Ordered(|it| it.is_eq())),
        FOrdNotEqual => COMMUTES.means(Ordered(|it| it.is_ne())),
        FOrdLessThan => TOTAL.means(Ordered(|it| it.is_lt())),
        FOrdLessThanEqual => TOTAL.means(Ordered(|it| it.is_le())),
        FOrdGreaterThan => TOTAL.means(Ordered(|it| it.is_gt())),
        FOrdGreaterThanEqual => TOTAL.means(Ordered(|it| it.is_ge())),
        FUnordEqual => COMMUTES.means(Unordered(|it| it.is_eq())),
        FUnordNotEqual => COMMUTES.means(Unordered(|it| it.is_ne())),
        FUnordLessThan => EACH.means(Unordered(|it| it.is_lt())),
        FUnordLessThanEqual => EACH.means(Unordered(|it| it.is_le())),
        FUnordGreaterThan => EACH.means(Unordered(|it| it.is_gt())),
        FUnordGreaterThanEqual => EACH.means(Unordered(|it| it.is_ge())),

        FNegate => EACH.costs(FREE).means(Real1(|a| Some(Exact(-a)))),
        FAdd => COMMUTES.means(Real2(|a, b| Some(reals::sum(a, b)))),
        FSub => EACH.means(Real2(|a, b| Some(reals::sum(a, -b)))),
        FMul => COMMUTES.means(Real2(reals::product)),
        VectorTimesScalar => EACH.marked(Marks::MIXES_SHAPES).means(Real2(reals::product)),
        // Division may be off by 2.5 units in the last place, even where the quotient is representable.
        FDiv => function(Real2(|a, b| (a == 0.0 || a / b != 0.0).then(|| Approximate(a / b)))),
        FRem | FMod => function(Real2(reals::remainder)),
        FmaKHR => EACH,
        ConvertUToF => EACH.means(Convert(|a, result| reals::from_integer(a.bits.into(), result))),
        ConvertSToF => EACH.means(Convert(|a, result| reals::from_integer(a.signed().into(), result))),
        ConvertFToU => GUARDED.with(Traits::COMPONENTWISE).means(Convert(|a, result| reals::truncate(a, false, result))),
        ConvertFToS => GUARDED.with(Traits::COMPONENTWISE).means(Convert(|a, result| reals::truncate(a, true, result))),
        FConvert => EACH.means(Convert(|a, result| reals::narrow(a, result.scalar.width, result))),
        QuantizeToF16 => EACH.means(Convert(|a, result| reals::narrow(a, 16, result))),

        Dot => PURE.costs(Cost::PerOperand).means(Vectors2(|a, b| Some(smallvec![vectors::dot(a, b)]))),
        VectorTimesMatrix => geometry(Vectors2(vectors::vector_times_matrix)).marked(Marks::TRANSFORMS),
        MatrixTimesVector => geometry(Vectors2(vectors::matrix_times_vector)).marked(Marks::TRANSFORMS),
        Transpose | MatrixTimesScalar | MatrixTimesMatrix | OuterProduct => PURE,

        Bitcast => PURE.costs(FREE).means(Whole(vectors::bitcast)),
        CompositeExtract => MOVES.marked(Marks::TOTAL).marked(Marks::BOUND_TO_BLOCK),
        CompositeConstruct | CompositeInsert | VectorShuffle => MOVES,
        CopyLogical => PURE.marked(Marks::REARRANGES),
        CopyObject | CompositeConstructReplicateEXT | ConvertPtrToU | ConvertUToPtr | ImageSparseTexelsResident => PURE,
        VectorExtractDynamic | VectorInsertDynamic => GUARDED,

        Variable | Undef | Nop => INERT.marked(Marks::IDLE),
        AccessChain | InBoundsAccessChain => ADDRESSES.costs(FREE),
        PtrAccessChain | UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR
        | ImageTexelPointer => ADDRESSES,
        InBoundsPtrAccessChain | UntypedInBoundsPtrAccessChainKHR => WORST.marked(Marks::ADDRESSES),
        ArrayLength => GUARDED,
        Load => GUARDED.reading(Memory::all()).costs(Cost::Flat),
        Store => KEPT.with(Traits::ONLY_WRITES).with(Traits::UNOBSERVED).writing(Memory::all()).marked(Marks::STORES),
        CopyMemory => WORST.marked(Marks::STORES),

        SampledImage | Image => GUARDED.marked(Marks::BOUND_TO_BLOCK),
        ImageQuerySizeLod | ImageQuerySize | ImageQueryLevels | ImageQuerySamples => GUARDED,
        ImageSampleExplicitLod | ImageSampleDrefExplicitLod | ImageSampleProjExplicitLod
        | ImageSampleProjDrefExplicitLod | ImageFetch | ImageGather | ImageDrefGather => SAMPLES.marked(Marks::SLOW),
        ImageSparseSampleExplicitLod | ImageSparseSampleDrefExplicitLod | ImageSparseFetch | ImageSparseGather
        | ImageSparseDrefGather => SAMPLES,
        ImageRead => SAMPLES.reading(Memory::ALIASED_DEVICE).marked(Marks::SLOW),
        ImageSparseRead => SAMPLES.reading(Memory::ALIASED_DEVICE),
        ImageWrite => KEPT.writing(Memory::ALIASED_DEVICE).marked(Marks::IMAGE_OPERANDS),

        DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse
        | FwidthCoarse => DERIVATIVE.marked(Marks::SLOPE),
        ImageSampleImplicitLod | ImageSampleDrefImplicitLod | ImageSampleProjImplicitLod | ImageSampleProjDrefImplicitLod
        | ImageSparseSampleImplicitLod | ImageSparseSampleDrefImplicitLod => DERIVATIVE.marked(Marks::IMAGE_OPERANDS),
        ImageQueryLod => DERIVATIVE,

        GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap => QUAD.marked(Marks::SCOPED).does(Exchange),
        GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR => QUAD.does(QuadVote),
        GroupNonUniformElect => SCOPED.marked(Marks::ANY_OPERAND).does(Own),
        GroupNonUniformAll | GroupNonUniformAny => SCOPED.marked(Marks::ANY_OPERAND).does(Vote),
        GroupNonUniformAllEqual => SCOPED.marked(Marks::ANY_OPERAND).does(Agreement),
        GroupNonUniformBroadcastFirst => SCOPED.marked(Marks::ANY_OPERAND).does(Pick),
        GroupNonUniformBroadcast | GroupNonUniformShuffle => SCOPED.does(Pick),
        GroupNonUniformShuffleXor | GroupNonUniformShuffleUp | GroupNonUniformShuffleDown
        | GroupNonUniformRotateKHR => SCOPED.does(Exchange),
        GroupNonUniformBallot => SCOPED.marked(Marks::ANY_OPERAND).does(Ballot),
        GroupNonUniformInverseBallot => SCOPED.does(Own),
        GroupNonUniformBallotBitExtract => SCOPED.does(ReadBallot),
        GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => SCOPED.marked(Marks::ANY_OPERAND).does(ReadBallot),
        GroupNonUniformBallotBitCount => SCOPED.marked(Marks::ANY_OPERAND).does(CountBallot),
        GroupNonUniformSMin | GroupNonUniformSMax | GroupNonUniformBitwiseAnd | GroupNonUniformBitwiseOr
        | GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr => IDEMPOTENT,
        GroupNonUniformUMin | GroupNonUniformUMax => IDEMPOTENT.marked(Marks::UNSIGNED),
        GroupNonUniformIAdd | GroupNonUniformFAdd | GroupNonUniformIMul | GroupNonUniformFMul | GroupNonUniformFMin
        | GroupNonUniformFMax | GroupNonUniformBitwiseXor
        | GroupNonUniformLogicalXor => SCOPED.marked(Marks::ANY_OPERAND).does(Combine { is_idempotent: false }),
        SubgroupAllKHR | SubgroupAnyKHR => SUBGROUP.marked(Marks::ANY_OPERAND).does(Vote),
        SubgroupAllEqualKHR => SUBGROUP.marked(Marks::ANY_OPERAND).does(Agreement),
        SubgroupBallotKHR => SUBGROUP.marked(Marks::ANY_OPERAND).does(Ballot),
        SubgroupFirstInvocationKHR => SUBGROUP.marked(Marks::ANY_OPERAND).does(Pick),
        SubgroupReadInvocationKHR => SUBGROUP.does(Pick),
        IsHelperInvocationEXT => SUBGROUP.marked(Marks::ANY_OPERAND).marked(Marks::SEES_HELPERS).does(Own),

        AtomicLoad | AtomicStore | AtomicExchange | AtomicCompareExchange | AtomicFAddEXT | AtomicFMinEXT
        | AtomicFMaxEXT => ATOMIC,
        AtomicIAdd | AtomicIIncrement => ATOMIC.pools(Opcode::GroupNonUniformIAdd, Opcode::AtomicIAdd, Opcode::IAdd),
        AtomicISub | AtomicIDecrement => ATOMIC.pools(Opcode::GroupNonUniformIAdd, Opcode::AtomicISub, Opcode::ISub),
        AtomicSMin => ATOMIC.pools(Opcode::GroupNonUniformSMin, Opcode::AtomicSMin, Opcode::SMin),
        AtomicSMax => ATOMIC.pools(Opcode::GroupNonUniformSMax, Opcode::AtomicSMax, Opcode::SMax),
        AtomicUMin => ATOMIC.pools(Opcode::GroupNonUniformUMin, Opcode::AtomicUMin, Opcode::UMin),
        AtomicUMax => ATOMIC.pools(Opcode::GroupNonUniformUMax, Opcode::AtomicUMax, Opcode::UMax),
        AtomicAnd => ATOMIC.pools(Opcode::GroupNonUniformBitwiseAnd, Opcode::AtomicAnd, Opcode::BitwiseAnd),
        AtomicOr => ATOMIC.pools(Opcode::GroupNonUniformBitwiseOr, Opcode::AtomicOr, Opcode::BitwiseOr),
        AtomicXor => ATOMIC.pools(Opcode::GroupNonUniformBitwiseXor, Opcode::AtomicXor, Opcode::BitwiseXor),
        MemoryBarrier => SYNCHRONIZES.marked(Marks::FENCE),
        EmitVertex | EmitStreamVertex => SYNCHRONIZES.marked(Marks::EMITS),
        EndPrimitive | EndStreamPrimitive => SYNCHRONIZES,
        ControlBarrier | BeginInvocationInterlockEXT | EndInvocationInterlockEXT
        | SetMeshOutputsEXT => SYNCHRONIZES.across(Lanes::Group),

        // A helper's stores vanish, so stores before and after this are not alike.
        DemoteToHelperInvocation => SYNCHRONIZES.with(Traits::CHANGES_LANES).marked(Marks::DEMOTES),
        TerminateInvocation => STOPS,
        // Drivers implement it as either.
        Kill => STOPS.marked(Marks::DEMOTES),

        RayQueryGetIntersectionTypeKHR | RayQueryGetRayTMinKHR | RayQueryGetRayFlagsKHR | RayQueryGetIntersectionTKHR
        | RayQueryGetIntersectionInstanceCustomIndexKHR | RayQueryGetIntersectionInstanceIdKHR
        | RayQueryGetIntersectionGeometryIndexKHR | RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | RayQueryGetIntersectionPrimitiveIndexKHR | RayQueryGetIntersectionBarycentricsKHR
        | RayQueryGetIntersectionFrontFaceKHR | RayQueryGetIntersectionCandidateAABBOpaqueKHR
        | RayQueryGetIntersectionObjectRayDirectionKHR | RayQueryGetIntersectionObjectRayOriginKHR
        | RayQueryGetWorldRayDirectionKHR | RayQueryGetWorldRayOriginKHR | RayQueryGetIntersectionObjectToWorldKHR
        | RayQueryGetIntersectionWorldToObjectKHR => GUARDED.reading(Memory::LOCAL),

        // Jumps, heads and returns: what they do is in the region tree.
        Branch | BranchConditional | Switch | SelectionMerge | LoopMerge | Return | ReturnValue | Unreachable => GUARDED,
        FunctionCall => WORST.marked(Marks::SLOW),
        Phi | FunctionParameter => WORST,
    }
    glsl {
        SAbs => function(Bits1(|a| Some(a.signed().unsigned_abs()))),
        SSign => function(Bits1(|a| Some(a.signed().signum() as u64))),
        UMin => COMMUTES.means(Bits2(|a, b| Some(a.bits.min(b.bits)))),
        UMax => COMMUTES.means(Bits2(|a, b| Some(a.bits.max(b.bits)))),
        SMin => COMMUTES.means(Bits2(|a, b| Some(a.signed().min(b.signed()) as u64))),
        SMax => COMMUTES.means(Bits2(|a, b| Some(a.signed().max(b.signed()) as u64))),
        UClamp => function(Bits3(|a, low, high| bits::clamp(a.bits, low.bits, high.bits))),
        SClamp => function(Bits3(|a, low, high| Some(bits::clamp(a.signed(), low.signed(), high.signed())? as u64))),
        FindILsb => function(Bits1(|a| bits::highest(a.bits & a.bits.wrapping_neg()))),
        FindUMsb => function(Bits1(|a| bits::highest(a.bits))),
        FindSMsb => function(Bits1(|a| bits::highest(a.signed().max(!a.signed()) as u64))),

        FAbs => EACH.costs(FREE).means(Real1(|a| Some(Exact(a.abs())))),
        FSign => function(Real1(|a| (a != 0.0).then(|| Exact(a.signum())))),
        Floor => EACH.marked(Marks::ROUNDS).means(Real1(|a| Some(Exact(libm::floor(a))))),
        Ceil => function(Real1(|a| Some(Exact(libm::ceil(a))))).marked(Marks::ROUNDS),
        Trunc => function(Real1(|a| Some(Exact(libm::trunc(a))))).marked(Marks::ROUNDS),
        RoundEven => function(Real1(|a| Some(Exact(libm::roundeven(a))))).marked(Marks::ROUNDS),
        // The device chooses which way a half goes.
        Round => function(Real1(|a| ((a - libm::trunc(a)).abs() != 0.5).then(|| Exact(libm::round(a))))).marked(Marks::ROUNDS),
        Fract => EACH.means(Real1(|a| Some(reals::sum(a, -libm::floor(a))))),
        FMin | NMin => EACH.means(Real2(|a, b| Some(Exact(reals::ordered(a, b)?.0)))),
        FMax | NMax => EACH.means(Real2(|a, b| Some(Exact(reals::ordered(a, b)?.1)))),
        FClamp | NClamp => EACH.means(Real3(reals::clamp)),
        Step => function(Real2(|edge, a| Some(Exact(if a < edge { 0.0 } else { 1.0 })))),
        SmoothStep => function(Real3(reals::smooth_step)),
        FMix => function(Real3(|a, b, t| Some(Approximate(a * (1.0 - t) + b * t)))),
        Fma => EACH.means(Real3(|a, b, c| Some(Approximate(libm::fma(a, b, c))))),
        Ldexp => function(Scale),

        // Outside its domain a function gives NaN or an infinity, which is then not folded.
        Radians => function(Smooth(|a| a * (TAU / 360.0))),
        Degrees => function(Smooth(|a| a * (360.0 / TAU))),
        Sin => function(Real1(|a| reals::of_angle(a, libm::sin))),
        Cos => function(Real1(|a| reals::of_angle(a, libm::cos))),
        Tan => function(Real1(|a| reals::of_angle(a, libm::tan).filter(|_| libm::cos(a).abs() > 0.01))),
        Asin => function(Smooth(libm::asin)),
        Acos => function(Smooth(libm::acos)),
        Atan => function(Smooth(libm::atan)),
        Atan2 => function(Real2(|y, x| (y != 0.0 || x > 0.0).then(|| Approximate(libm::atan2(y, x))))),
        Sinh => function(Smooth(libm::sinh)),
        Cosh => function(Smooth(libm::cosh)),
        Tanh => function(Smooth(libm::tanh)),
        Asinh => function(Smooth(libm::asinh)),
        Acosh => function(Smooth(libm::acosh)),
        Atanh => function(Smooth(libm::atanh)),
        Pow => function(Real2(|a, b| (a > 0.0 || a == 0.0 && b > 0.0).then(|| Approximate(libm::pow(a.abs(), b))))),
        Exp => function(Smooth(libm::exp)),
        Exp2 => function(Smooth(libm::exp2)),
        Log => function(Smooth(libm::log)),
        Log2 => function(Smooth(libm::log2)),
        Sqrt => function(Smooth(libm::sqrt)),
        InverseSqrt => function(Smooth(|a| 1.0 / libm::sqrt(a))),

        Length => geometry(Vectors1(|a| Some(smallvec![vectors::length(a)]))),
        Distance => geometry(Vectors2(|a, b| Some(smallvec![vectors::length(&vectors::combine(a, 1.0, b, -1.0))]))),
        Normalize => geometry(Vectors1(|a| Some(a.iter().map(|x| x / vectors::length(a)).collect()))),
        Cross => geometry(Vectors2(vectors::cross)),
        Reflect => geometry(Vectors2(|ray, normal| Some(vectors::combine(ray, 1.0, normal, -2.0 * vectors::dot(normal, ray))))),
        Refract => geometry(Vectors3(vectors::refract)),
        FaceForward => geometry(Vectors3(vectors::face_forward)),
        Determinant | MatrixInverse | ModfStruct | FrexpStruct => PURE.costs(DEAR),

        PackDouble2x32 | UnpackDouble2x32 => geometry(Whole(vectors::bitcast)),
        PackHalf2x16 => geometry(Whole(vectors::pack_halves)),
        UnpackHalf2x16 => geometry(Whole(vectors::unpack_halves)),
        PackUnorm4x8 | PackUnorm2x16 => geometry(Whole(|a, result| vectors::pack_normalized(a, false, result))),
        PackSnorm4x8 | PackSnorm2x16 => geometry(Whole(|a, result| vectors::pack_normalized(a, true, result))),
        UnpackUnorm4x8 | UnpackUnorm2x16 => geometry(Whole(|a, result| vectors::unpack_normalized(a, false, result))),
        UnpackSnorm4x8 | UnpackSnorm2x16 => geometry(Whole(|a, result| vectors::unpack_normalized(a, true, result))),

        InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => DERIVATIVE.costs(DEAR),
        Modf => WORST.or_as_pair(Opcode::ModfStruct),
        Frexp => WORST.or_as_pair(Opcode::FrexpStruct),
        IMix => WORST,
    }
}
