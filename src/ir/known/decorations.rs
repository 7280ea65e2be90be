//! What each decoration means to the passes.

use spirv::Decoration;

use crate::ir::Flags;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// It is stored as one of [`Flags::DECORATIONS`], and each pass that it concerns reads that.
    Flag,
    FastMath,
    /// Every access must happen, once and in place.
    Volatile,
    /// A promise about a variable or a parameter, which means nothing once that is gone.
    Promise,
    /// It says what its target is or where it lies. The target stays as it is, and the code around it is free.
    Description,
    /// A description that changes what the stage does, even if no code names the variable.
    Request,
    /// It may mean anything: the target stays, and nothing moves past it or past an access to it.
    Unmodelled,
}

const UTF_ENCODED: u32 = 5145;
const COOPERATIVE_MATRIX_TRANSPOSE: u32 = 5440;

impl Role {
    #[rustfmt::skip]
    #[inline]
    pub fn of(decoration: u32) -> Self {
        use Decoration::*;
        let Some(decoration) = Decoration::from_u32(decoration) else {
            let is_known = matches!(decoration, UTF_ENCODED | COOPERATIVE_MATRIX_TRANSPOSE);
            return if is_known { Self::Description } else { Self::Unmodelled };
        };
        match decoration {
            RelaxedPrecision | NoContraction | NonUniform | NoSignedWrap | NoUnsignedWrap => Self::Flag,
            FPFastMathMode => Self::FastMath,
            Volatile | Coherent => Self::Volatile,
            Restrict | Aliased | RestrictPointer | AliasedPointer | NonWritable | NonReadable => Self::Promise,

            // Layout.
            Block | BufferBlock | RowMajor | ColMajor | ArrayStride | MatrixStride | GLSLShared | GLSLPacked
            | Offset | ArrayStrideIdEXT | OffsetIdEXT | MemberOffsetNV | BankNV
            | HitObjectShaderRecordBufferNV | HitObjectShaderRecordBufferEXT
            // The interface between stages.
            | BuiltIn | Location | Component | Index | NoPerspective | Flat | Patch | Centroid | Invariant
            | ExplicitInterpAMD | PerPrimitiveEXT | PerViewNV | PerTaskNV | PerVertexKHR
            // The interface to the application.
            | SpecId | Binding | DescriptorSet | InputAttachmentIndex | CounterBuffer | UserSemantic | UserTypeGOOGLE
            | BindlessSamplerNV | BindlessImageNV | BoundSamplerNV | BoundImageNV
            | WeightTextureQCOM | BlockMatchTextureQCOM | BlockMatchSamplerQCOM
            // Single results.
            | Uniform | UniformId | FPRoundingMode | SaturatedToLargestFloat8NormalConversionEXT
            | Alignment | AlignmentId => Self::Description,

            Sample | PassthroughNV | Stream | XfbBuffer | XfbStride | OverrideCoverageNV | ViewportRelativeNV
            | SecondaryViewportRelativeNV => Self::Request,

            _ => Self::Unmodelled,
        }
    }

    /// What the target of such a decoration is flagged with.
    #[inline]
    pub fn flags(self) -> Flags {
        match self {
            Self::Flag | Self::Promise => Flags::empty(),
            Self::FastMath => Flags::FAST_MATH_MODE,
            Self::Description | Self::Request => Flags::PINNED,
            Self::Volatile => Flags::PINNED | Flags::VOLATILE,
            Self::Unmodelled => Flags::PINNED | Flags::VOLATILE | Flags::UNMODELLED,
        }
    }
}
