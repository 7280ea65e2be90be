//! What each execution mode means to the passes.

use spirv::ExecutionMode;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// It sets up the stage, or promises what every pass keeps anyway.
    Neutral,
    RoundsTowardZero,
    FlushesDenormals,
    /// The module says itself which float rewrites it allows.
    ControlsFloats,
    ReconvergesMaximally,
    /// A derivative needs uniform control flow only within its quad.
    QuadDerivatives,
    /// It may change what floats and lanes do, so neither is reasoned about.
    Unmodelled,
}

/// It only turns undefined behaviour into poison.
const ARITHMETIC_POISON: u32 = 5157;
const OPACITY_MICROMAP: u32 = 6031;

impl Mode {
    #[rustfmt::skip]
    pub fn of(mode: u32) -> Self {
        use ExecutionMode::*;
        let Some(mode) = ExecutionMode::from_u32(mode) else {
            return if matches!(mode, ARITHMETIC_POISON | OPACITY_MICROMAP) { Self::Neutral } else { Self::Unmodelled };
        };
        match mode {
            // Primitives.
            Invocations | SpacingEqual | SpacingFractionalEven | SpacingFractionalOdd | VertexOrderCw
            | VertexOrderCcw | PointMode | Xfb | InputPoints | InputLines | InputLinesAdjacency | Triangles
            | InputTrianglesAdjacency | Quads | Isolines | OutputVertices | OutputPoints | OutputLineStrip
            | OutputTriangleStrip | OutputLinesEXT | OutputTrianglesEXT | OutputPrimitivesEXT
            // Fragments.
            | PixelCenterInteger | OriginUpperLeft | OriginLowerLeft | EarlyFragmentTests | PostDepthCoverage
            | DepthReplacing | DepthGreater | DepthLess | DepthUnchanged | StencilRefReplacingEXT
            | EarlyAndLateFragmentTestsAMD | StencilRefUnchangedFrontAMD | StencilRefGreaterFrontAMD
            | StencilRefLessFrontAMD | StencilRefUnchangedBackAMD | StencilRefGreaterBackAMD | StencilRefLessBackAMD
            | NonCoherentColorAttachmentReadEXT | NonCoherentDepthAttachmentReadEXT
            | NonCoherentStencilAttachmentReadEXT | NonCoherentTileAttachmentReadQCOM | PixelInterlockOrderedEXT
            | PixelInterlockUnorderedEXT | SampleInterlockOrderedEXT | SampleInterlockUnorderedEXT
            | ShadingRateInterlockOrderedEXT | ShadingRateInterlockUnorderedEXT
            // Workgroups.
            | LocalSize | LocalSizeId | TileShadingRateQCOM | CoalescingAMDX | IsApiEntryAMDX | MaxNodeRecursionAMDX
            | StaticNumWorkgroupsAMDX | ShaderIndexAMDX | MaxNumWorkgroupsAMDX | SharesInputWithAMDX
            // Lanes, numbers and indices.
            | SubgroupUniformControlFlowKHR | RequireFullQuadsKHR | DerivativeGroupQuadsKHR
            | DerivativeGroupLinearKHR | DenormPreserve | RoundingModeRTE | Shader64BitIndexingEXT => Self::Neutral,

            RoundingModeRTZ => Self::RoundsTowardZero,
            DenormFlushToZero => Self::FlushesDenormals,
            SignedZeroInfNanPreserve | FPFastMathDefault => Self::ControlsFloats,
            MaximallyReconvergesKHR => Self::ReconvergesMaximally,
            QuadDerivativesKHR => Self::QuadDerivatives,
            _ => Self::Unmodelled,
        }
    }
}
