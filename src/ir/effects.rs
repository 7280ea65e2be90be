//! The effects table: what each opcode touches, and what may be done with it.
//!
//! The table is an allow-list. An opcode that it does not name reads and writes everything and
//! depends on every lane. `analysis::Facts` refines a row by the operands of one instruction.

use std::sync::LazyLock;

use spirv::Op;

use super::{GlslOp, Inst};

bitflags::bitflags! {
    /// A set of memory. Each storage class has a range of bits, over which its variables are spread.
    /// Memory that nothing can write has none.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Memory: u64 {
        /// Buffers and images that may overlap each other.
        const ALIASED_DEVICE = 1;
        const RESTRICT_DEVICE = 0x7f << 1;
        const WORKGROUP = 0xfff << 8;
        const OUTPUT = 0xfff << 20;
        const PRIVATE = 0xfff << 32;
        /// The function's own variables.
        const FUNCTION = 0x3ffff << 44;
        /// The variables of its callers.
        const PARAMETER = 1 << 62;
        /// Payloads and hit attributes.
        const OTHER = 1 << 63;

        const DEVICE = Self::ALIASED_DEVICE.bits() | Self::RESTRICT_DEVICE.bits();
        /// What only this invocation can see.
        const LOCAL = Self::PRIVATE.bits() | Self::FUNCTION.bits() | Self::PARAMETER.bits();
        /// What other invocations may see: outputs too, in tessellation control and mesh shaders.
        const SHARED = !Self::LOCAL.bits();
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// May be removed if its result is unused.
        const DELETE = 1;
        /// May be replaced by a dominating twin, if nothing between them writes what it reads.
        const MERGE = 1 << 1;
        /// May run where it did not: no operand value makes it undefined behaviour.
        const SPECULATE = 1 << 2;
        /// Component `n` of the result depends only on component `n` of each vector operand.
        const COMPONENTWISE = 1 << 3;
        const COMMUTATIVE = 1 << 4;
        /// Does nothing but write the memory in `writes`, so it is dead if that is never read.
        const ONLY_WRITES = 1 << 5;
        /// Lanes may stop, become helpers or be regrouped here.
        const CHANGES_LANES = 1 << 6;
        /// Has no effect but its result and ordinary writes to the memory in `writes`.
        const UNOBSERVED = 1 << 7;
    }
}

/// Which other lanes the result depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lanes {
    #[default]
    None,
    /// Its quad, as implicit-LOD samples do too. Any dominating twin gives the same.
    Derivative,
    Quad,
    /// The subgroup or more.
    Group,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Effects {
    pub traits: Traits,
    pub reads: Memory,
    pub writes: Memory,
    pub lanes: Lanes,
}

const fn row(traits: Traits) -> Effects {
    Effects { traits, reads: Memory::empty(), writes: Memory::empty(), lanes: Lanes::None }
}

const fn with(effects: Effects, traits: Traits) -> Effects {
    Effects { traits: effects.traits.union(traits), ..effects }
}

const INERT: Effects = row(Traits::DELETE.union(Traits::UNOBSERVED));
/// Pure, but undefined behaviour for some operands, or an access to a descriptor that may be unbound.
const GUARDED: Effects = with(INERT, Traits::MERGE);
const PURE: Effects = with(GUARDED, Traits::SPECULATE);
const PER_COMPONENT: Effects = with(PURE, Traits::COMPONENTWISE);
const COMMUTATIVE: Effects = with(PER_COMPONENT, Traits::COMMUTATIVE);
const GUARDED_PER_COMPONENT: Effects = with(GUARDED, Traits::COMPONENTWISE);
const DERIVATIVE: Effects = Effects { lanes: Lanes::Derivative, ..INERT };
const QUAD: Effects = Effects { lanes: Lanes::Quad, ..INERT };
const SUBGROUP: Effects = Effects { lanes: Lanes::Group, ..INERT };
const SYNCHRONIZES: Effects =
    Effects { reads: Memory::SHARED, writes: Memory::SHARED, ..row(Traits::empty()) };

impl Effects {
    pub const GUARDED: Self = GUARDED;
    pub const WORST: Self = Self {
        traits: Traits::CHANGES_LANES,
        reads: Memory::all(),
        writes: Memory::all(),
        lanes: Lanes::Group,
    };

    /// Whether all of `traits` hold.
    pub fn has(self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    /// The effects of running both.
    pub fn and(self, other: Self) -> Self {
        Self {
            traits: self.traits & other.traits | (self.traits | other.traits) & Traits::CHANGES_LANES,
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            lanes: self.lanes.max(other.lanes),
        }
    }

    #[inline(always)]
    pub fn of(inst: &Inst) -> Self {
        match inst.glsl {
            Some(op) => ROWS.glsl[op as usize],
            None => ROWS.core.get(inst.op as usize).copied().unwrap_or_else(|| core_row(inst.op)),
        }
    }
}

/// The rows of the common opcodes, by number.
struct Rows {
    core: [Effects; 512],
    glsl: [Effects; 128],
}

static ROWS: LazyLock<Rows> = LazyLock::new(|| Rows {
    core: std::array::from_fn(|number| Op::from_u32(number as u32).map_or(Effects::WORST, core_row)),
    glsl: std::array::from_fn(|number| GlslOp::from_u32(number as u32).map_or(Effects::WORST, glsl_row)),
});

#[rustfmt::skip]
fn core_row(op: Op) -> Effects {
    use Op::*;
    match op {
        IAdd | IMul | FAdd | FMul | BitwiseOr | BitwiseXor | BitwiseAnd | LogicalOr | LogicalAnd
        | LogicalEqual | LogicalNotEqual | IEqual | INotEqual
        | FOrdEqual | FUnordEqual | FOrdNotEqual | FUnordNotEqual => COMMUTATIVE,

        SNegate | FNegate | ISub | FSub | FDiv | FRem | FMod | VectorTimesScalar | FmaKHR | Not | LogicalNot
        | Select | IsNan | IsInf | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert | QuantizeToF16
        | UGreaterThan | SGreaterThan | UGreaterThanEqual | SGreaterThanEqual
        | ULessThan | SLessThan | ULessThanEqual | SLessThanEqual
        | FOrdLessThan | FUnordLessThan | FOrdGreaterThan | FUnordGreaterThan
        | FOrdLessThanEqual | FUnordLessThanEqual | FOrdGreaterThanEqual | FUnordGreaterThanEqual
        | ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical
        | BitFieldInsert | BitFieldSExtract | BitFieldUExtract | BitReverse | BitCount => PER_COMPONENT,

        UDiv | SDiv | UMod | SRem | SMod | ConvertFToU | ConvertFToS => GUARDED_PER_COMPONENT,

        CopyObject | CopyLogical | Bitcast | VectorShuffle | CompositeConstruct | CompositeExtract
        | CompositeInsert | CompositeConstructReplicateEXT | Transpose | MatrixTimesScalar | VectorTimesMatrix
        | MatrixTimesVector | MatrixTimesMatrix | OuterProduct | Dot | SDot | UDot | SUDot | Any | All
        | IAddCarry | ISubBorrow | UMulExtended | SMulExtended | ConvertPtrToU | ConvertUToPtr
        | ImageSparseTexelsResident => PURE,

        AccessChain | InBoundsAccessChain | PtrAccessChain | ArrayLength | ImageTexelPointer
        | UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR
        | VectorExtractDynamic | VectorInsertDynamic | SDotAccSat | UDotAccSat | SUDotAccSat
        | SampledImage | Image | ImageQuerySizeLod | ImageQuerySize | ImageQueryLevels | ImageQuerySamples
        | ImageSampleExplicitLod | ImageSampleDrefExplicitLod | ImageSampleProjExplicitLod
        | ImageSampleProjDrefExplicitLod | ImageFetch | ImageGather | ImageDrefGather
        | ImageSparseSampleExplicitLod | ImageSparseSampleDrefExplicitLod | ImageSparseFetch
        | ImageSparseGather | ImageSparseDrefGather => GUARDED,

        Variable | Undef | Nop => INERT,

        Load => Effects { reads: Memory::all(), ..GUARDED },
        Store => Effects { writes: Memory::all(), ..row(Traits::ONLY_WRITES | Traits::UNOBSERVED) },
        ImageRead | ImageSparseRead => Effects { reads: Memory::ALIASED_DEVICE, ..GUARDED },
        ImageWrite => Effects { writes: Memory::ALIASED_DEVICE, ..row(Traits::empty()) },

        DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse
        | ImageSampleImplicitLod | ImageSampleDrefImplicitLod | ImageSampleProjImplicitLod
        | ImageSampleProjDrefImplicitLod | ImageSparseSampleImplicitLod | ImageSparseSampleDrefImplicitLod
        | ImageQueryLod => DERIVATIVE,

        GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap
        | GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR => QUAD,

        GroupNonUniformElect | GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformAllEqual
        | GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst | GroupNonUniformBallot
        | GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract | GroupNonUniformBallotBitCount
        | GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB | GroupNonUniformShuffle
        | GroupNonUniformShuffleXor | GroupNonUniformShuffleUp | GroupNonUniformShuffleDown
        | GroupNonUniformIAdd | GroupNonUniformFAdd | GroupNonUniformIMul | GroupNonUniformFMul
        | GroupNonUniformSMin | GroupNonUniformUMin | GroupNonUniformFMin | GroupNonUniformSMax
        | GroupNonUniformUMax | GroupNonUniformFMax | GroupNonUniformBitwiseAnd | GroupNonUniformBitwiseOr
        | GroupNonUniformBitwiseXor | GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr
        | GroupNonUniformLogicalXor | GroupNonUniformRotateKHR | SubgroupBallotKHR | SubgroupFirstInvocationKHR
        | SubgroupAllKHR | SubgroupAnyKHR | SubgroupAllEqualKHR | SubgroupReadInvocationKHR
        | IsHelperInvocationEXT => SUBGROUP,

        AtomicLoad | AtomicStore | AtomicExchange | AtomicCompareExchange | AtomicIIncrement | AtomicIDecrement
        | AtomicIAdd | AtomicISub | AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax | AtomicAnd | AtomicOr
        | AtomicXor | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT | MemoryBarrier
        | EmitVertex | EmitStreamVertex | EndPrimitive | EndStreamPrimitive => SYNCHRONIZES,

        ControlBarrier | BeginInvocationInterlockEXT | EndInvocationInterlockEXT
        | SetMeshOutputsEXT => Effects { lanes: Lanes::Group, ..SYNCHRONIZES },

        // A helper's stores vanish, so stores before and after this are not alike.
        DemoteToHelperInvocation => with(SYNCHRONIZES, Traits::CHANGES_LANES),

        Kill | TerminateInvocation => Effects { reads: Memory::all(), ..row(Traits::CHANGES_LANES) },

        RayQueryGetIntersectionTypeKHR | RayQueryGetRayTMinKHR | RayQueryGetRayFlagsKHR
        | RayQueryGetIntersectionTKHR | RayQueryGetIntersectionInstanceCustomIndexKHR
        | RayQueryGetIntersectionInstanceIdKHR | RayQueryGetIntersectionGeometryIndexKHR
        | RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | RayQueryGetIntersectionPrimitiveIndexKHR | RayQueryGetIntersectionBarycentricsKHR
        | RayQueryGetIntersectionFrontFaceKHR | RayQueryGetIntersectionCandidateAABBOpaqueKHR
        | RayQueryGetIntersectionObjectRayDirectionKHR | RayQueryGetIntersectionObjectRayOriginKHR
        | RayQueryGetWorldRayDirectionKHR | RayQueryGetWorldRayOriginKHR
        | RayQueryGetIntersectionObjectToWorldKHR
        | RayQueryGetIntersectionWorldToObjectKHR => Effects { reads: Memory::LOCAL, ..GUARDED },

        // Jumps, heads and returns: what they do is in the region tree.
        Branch | BranchConditional | Switch | SelectionMerge | LoopMerge | Return | ReturnValue
        | Unreachable => GUARDED,

        _ => Effects::WORST,
    }
}

#[rustfmt::skip]
fn glsl_row(op: GlslOp) -> Effects {
    use GlslOp::*;
    match op {
        UMin | SMin | UMax | SMax => COMMUTATIVE,

        Round | RoundEven | Trunc | FAbs | SAbs | FSign | SSign | Floor | Ceil | Fract | Radians | Degrees
        | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Atan2 | Pow
        | Exp | Log | Exp2 | Log2 | Sqrt | InverseSqrt | FMin | FMax | FClamp | UClamp | SClamp | FMix | Step
        | SmoothStep | Fma | Ldexp | FindILsb | FindSMsb | FindUMsb | NMin | NMax | NClamp => PER_COMPONENT,

        Determinant | MatrixInverse | ModfStruct | FrexpStruct | PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16
        | PackUnorm2x16 | PackHalf2x16 | PackDouble2x32 | UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16
        | UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackDouble2x32 | Length | Distance | Cross | Normalize
        | FaceForward | Reflect | Refract => PURE,

        InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => DERIVATIVE,

        Modf | Frexp | IMix => Effects::WORST,
    }
}
