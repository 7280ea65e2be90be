//! Which built-in inputs keep their value while an invocation runs. Older modules need not mark the
//! others Volatile.

use spirv::BuiltIn;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Steadiness {
    Steady,
    /// Steady, and merely declaring it may make a fragment shader run for each sample.
    PerSample,
    /// It says where the invocation runs, which tracing a ray may change.
    Placement,
    /// Reporting an intersection changes it.
    RayEnd,
    /// Demotion changes it.
    Helper,
    /// It may change at any time, and declaring it may have an effect.
    Unmodelled,
}

impl Steadiness {
    #[rustfmt::skip]
    pub fn of(built_in: u32) -> Self {
        use BuiltIn::*;
        let Some(built_in) = BuiltIn::from_u32(built_in) else { return Self::Unmodelled };
        match built_in {
            // Vertices and primitives.
            Position | PointSize | ClipDistance | CullDistance | VertexId | InstanceId | VertexIndex | InstanceIndex
            | BaseVertex | BaseInstance | DrawIndex | DeviceIndex | ViewIndex | PrimitiveId | InvocationId | Layer
            | ViewportIndex | TessLevelOuter | TessLevelInner | TessCoord | PatchVertices | SecondaryPositionNV
            | PositionPerViewNV | MeshViewCountNV | MeshViewIndicesNV
            // Fragments.
            | FragCoord | PointCoord | FrontFacing | ShadingRateKHR | FullyCoveredEXT | FragSizeEXT
            | FragInvocationCountEXT | BaryCoordKHR | BaryCoordNoPerspKHR | BaryCoordNoPerspAMD
            | BaryCoordNoPerspCentroidAMD | BaryCoordSmoothAMD | BaryCoordSmoothCentroidAMD | BaryCoordPullModelAMD
            | TileOffsetQCOM | TileDimensionQCOM | TileApronSizeQCOM
            // Workgroups and the device.
            | NumWorkgroups | WorkgroupSize | WorkgroupId | LocalInvocationId | GlobalInvocationId
            | LocalInvocationIndex | NumSubgroups | SubgroupId | CoreCountARM | CoreMaxIDARM | WarpMaxIDARM
            | WarpsPerSMNV | SMCountNV | RemainingRecursionLevelsAMDX | ShaderIndexAMDX
            // Rays.
            | LaunchIdKHR | LaunchSizeKHR | WorldRayOriginKHR | WorldRayDirectionKHR | ObjectRayOriginKHR
            | ObjectRayDirectionKHR | RayTminKHR | InstanceCustomIndexKHR | ObjectToWorldKHR | WorldToObjectKHR
            | HitKindKHR | CurrentRayTimeNV | HitTriangleVertexPositionsKHR | HitMicroTriangleVertexPositionsNV
            | HitMicroTriangleVertexBarycentricsNV | IncomingRayFlagsKHR | RayGeometryIndexKHR | HitIsSphereNV
            | HitIsLSSNV | HitSpherePositionNV | HitLSSPositionsNV | HitKindFrontFacingMicroTriangleNV
            | HitKindBackFacingMicroTriangleNV | HitSphereRadiusNV | HitLSSRadiiNV | ClusterIDNV
            | CullMaskKHR => Self::Steady,

            SampleId | SamplePosition | SampleMask | BaryCoordNoPerspSampleAMD
            | BaryCoordSmoothSampleAMD => Self::PerSample,

            SubgroupSize | SubgroupLocalInvocationId | SubgroupEqMask | SubgroupGeMask | SubgroupGtMask
            | SubgroupLeMask | SubgroupLtMask | SMIDNV | WarpIDNV | CoreIDARM | WarpIDARM => Self::Placement,

            RayTmaxKHR | HitTNV => Self::RayEnd,
            HelperInvocation => Self::Helper,
            _ => Self::Unmodelled,
        }
    }
}
