//! For each rule, modules that break it, each with a mended twin. `spirv-val` confirms both verdicts.

use wavewise_testkit::{growth, tools};

use super::{assemble, twins};
use crate::check::rule::Rule;
use crate::check::{MAX_BOUND, faults_of};

fn judge(rule: Rule, [broken, mended]: [Vec<u32>; 2], text: &str) {
    let broken_rules = |words: &[u32]| faults_of(words).iter().map(|fault| fault.rule).collect::<Vec<_>>();
    tools::validate(&mended, tools::DEFAULT_ENV).unwrap_or_else(|error| panic!("{text}\n{error}"));
    assert_eq!(broken_rules(&mended), [], "{text}");
    assert!(broken_rules(&broken).contains(&rule), "{text}\n{:?}", broken_rules(&broken));
    assert!(rule.is_often_ignored() || tools::validate(&broken, tools::DEFAULT_ENV).is_err(), "{text}");
}

/// The match does not compile while a rule has no test.
macro_rules! cases {
    (built: $($built:ident)*; $($test:ident $rule:ident: $([$($part:expr),*])+)*) => {
        const _: fn(Rule) = |rule| match rule { $(Rule::$built)|* $(| Rule::$rule)* => {} };
        $(#[test]
        fn $test() {
            $(let text = [$($part),*].join("\n");
            judge(Rule::$rule, twins(&text), &text);)+
        })*
    };
}

const IF: &str = "@code OpSelectionMerge %merge None; OpBranchConditional %yes %then %merge; %then = OpLabel";
const END_IF: &str = "@code OpBranch %merge; %merge = OpLabel";
const LOOP: &str = "@code OpBranch %loop; %loop = OpLabel; OpLoopMerge %exit %next None; OpBranch %body
    %body = OpLabel";
const NOTES: &str = r#"@head %notes = OpExtInstImport "NonSemantic.Notes""#;
const RELAXED: &str = r#"@head OpExtension "SPV_KHR_relaxed_extended_instruction""#;
const DEBUG: &str = r#"@head %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    @notes %name = OpString "x"
    @globals %bits = OpConstant %uint 32; %source = OpExtInst %void %debug DebugSource %name
    %unit = OpExtInst %void %debug DebugCompilationUnit %one %four %source %two
    %basic = OpExtInst %void %debug DebugTypeBasic %name %bits %four %zero
    %plain = OpExtInst %void %debug DebugExpression
    %variable = OpExtInst %void %debug DebugLocalVariable %name %basic %source %one %one %unit %zero"#;
const TEXTURE: &str = r#"@entry OpEntryPoint Fragment %main "main" %images %samplers
    OpExecutionMode %main OriginUpperLeft
    @notes OpDecorate %images DescriptorSet 0; OpDecorate %images Binding 0
    OpDecorate %samplers DescriptorSet 0; OpDecorate %samplers Binding 1
    @globals %Image = OpTypeImage %float 2D 0 0 0 1 Unknown; %Sampler = OpTypeSampler
    %Both = OpTypeSampledImage %Image; %quad = OpTypeVector %float 4
    %toImage = OpTypePointer UniformConstant %Image; %images = OpVariable %toImage UniformConstant
    %toSampler = OpTypePointer UniformConstant %Sampler; %samplers = OpVariable %toSampler UniformConstant
    @code %image = OpLoad %Image %images; %sampler = OpLoad %Sampler %samplers
    %both = OpSampledImage %Both %image %sampler"#;
const BUFFER: &str = r#"@entry OpEntryPoint GLCompute %main "main" %buffer; OpExecutionMode %main LocalSize 1 1 1
    @notes OpDecorate %buffer DescriptorSet 0; OpDecorate %buffer Binding 0; OpDecorate %Block Block
    OpMemberDecorate %Block 0 Offset 0"#;
const TYPED: &str = "@globals %Block = OpTypeStruct %uint; %toBlock = OpTypePointer StorageBuffer %Block
    %toWord = OpTypePointer StorageBuffer %uint; %buffer = OpVariable %toBlock StorageBuffer
    @code %word = OpAccessChain %toWord %buffer %zero";
const UNTYPED: &str = r#"@head OpCapability UntypedPointersKHR; OpExtension "SPV_KHR_untyped_pointers"
    @notes OpDecorate %Words ArrayStride 4; OpDecorate %Any ArrayStride 16
    @globals %Words = OpTypeArray %uint %four; %Block = OpTypeStruct %Words
    %Any = OpTypeUntypedPointerKHR StorageBuffer; %buffer = OpUntypedVariableKHR %Any StorageBuffer %Block"#;
const HALF: &str = "@head OpCapability StorageBuffer16BitAccess
    @globals %half = OpTypeFloat 16; %Block = OpTypeStruct %half; %toBlock = OpTypePointer StorageBuffer %Block
    %toHalf = OpTypePointer StorageBuffer %half; %buffer = OpVariable %toBlock StorageBuffer
    @code %slot = OpAccessChain %toHalf %buffer %zero; %short = OpFConvert %half %real";
const ADDRESS: &str = "@head OpCapability PhysicalStorageBufferAddresses
    @model OpMemoryModel PhysicalStorageBuffer64 GLSL450
    @globals %Address = OpTypePointer PhysicalStorageBuffer %float; %address = OpUndef %Address";
const MESH: &str = r#"@head OpCapability MeshShadingEXT; OpExtension "SPV_EXT_mesh_shader"
    @entry OpEntryPoint MeshEXT %main "main"; OpExecutionMode %main LocalSize 1 1 1
    OpExecutionMode %main OutputVertices 2; OpExecutionMode %main OutputPrimitivesEXT 1
    OpExecutionMode %main OutputPoints"#;
const SCENES: &str = r#"@head OpCapability RayQueryKHR; OpExtension "SPV_KHR_ray_query"
    @entry OpEntryPoint GLCompute %main "main" %scenes; OpExecutionMode %main LocalSize 1 1 1
    @notes OpDecorate %scenes DescriptorSet 0; OpDecorate %scenes Binding 0
    @globals %Scene = OpTypeAccelerationStructureKHR; %Scenes = OpTypeArray %Scene %two
    %toScenes = OpTypePointer UniformConstant %Scenes; %toScene = OpTypePointer UniformConstant %Scene
    %scenes = OpVariable %toScenes UniformConstant; %Query = OpTypeRayQueryKHR
    %toQuery = OpTypePointer Function %Query; %triple = OpTypeVector %float 3; %ray = OpConstantNull %triple
    @code %query = OpVariable %toQuery Function; %element = OpAccessChain %toScene %scenes %one
    %early = OpLoad %Scene %element"#;
const TENSORS: &str = r#"@head OpCapability TensorsARM; OpExtension "SPV_ARM_tensors""#;
const HEAP: &str = r#"@head OpCapability DescriptorHeapEXT; OpExtension "SPV_EXT_descriptor_heap"
    @globals %Sampler = OpTypeSampler; %Samplers = OpTypeRuntimeArray %Sampler; %Record = OpTypeStruct %Sampler
    %late = OpConstant %uint 8"#;
const CALLEE: &str = "@globals %takesLocal = OpTypeFunction %void %local
    @after %callee = OpFunction %void None %takesLocal; %parameter = OpFunctionParameter %local
    %inside = OpLabel; OpReturn; OpFunctionEnd";

cases! {
    built: Indices Encoding BoundLimit Nesting;
    bound Bound: ["@code %a = OpFNegate %float %real; <%a|%b> = OpFNegate %float %real"]
    layout Layout:
        ["@notes <OpDecorate %main RelaxedPrecision;|> OpName %main \"main\""]
        ["<@code|@globals> %late = OpConstant %float 2"]
        ["<@after|@globals> %late = OpConstant %float 2"]
        ["<@globals|@code> %a = OpFNegate %float %real"]
    declared Declared:
        ["@code %a = OpFNegate %float <%nothing|%real>"]
        ["@code %a = OpFNegate %float <%b|%real>; %b = OpFNegate %float %real"]
        ["@globals %c = OpConstantComposite %pair <%d|%real> %real; %d = OpConstant %float 2"]
        ["@notes OpName <%gone|%main> \"x\""]
        [NOTES, "<@globals|@after> %note = OpExtInst %void %notes 1 %main"]
    forward_reference ForwardReference:
        [RELAXED, NOTES, "<@after|@globals> %note = OpExtInstWithForwardRefsKHR %void %notes 1 %main"]
    decoration_order DecorationOrder:
        [HEAP, "@notes OpDecorateId %Samplers ArrayStrideIdEXT <%late|%four>"]
        [HEAP, "@notes OpMemberDecorateIdEXT %Record 0 OffsetIdEXT <%late|%four>"]
    same_function SameFunction:
        ["@code %a = OpFNegate %float %real
        @after %other = OpFunction %void None %action; %first = OpLabel; %b = OpFNegate %float <%a|%real>
        OpReturn; OpFunctionEnd"]
    dominance Dominance:
        [IF, "%a = OpFNegate %float %real", END_IF, "%b = OpFNegate %float <%a|%real>"]
        [IF, "%a = OpFNegate %float %real", END_IF, "%b = OpPhi %float %a %then <%a|%real> %start"]
    non_semantic_use NonSemanticUse:
        [NOTES, "@code %note = OpExtInst %void %notes 1; <%copy = OpCopyObject %void|%more = OpExtInst %void %notes 1> %note"]
    debug_place DebugPlace:
        [DEBUG, "<@globals|@code> %scope = OpExtInst %void %debug DebugScope %unit"]
        [DEBUG, "<@code|@globals> %none = OpExtInst %void %debug DebugInfoNone"]
        [DEBUG, "<@after|@globals> %none = OpExtInst %void %debug DebugInfoNone"]
    debug_operand DebugOperand:
        [DEBUG, "@code %a = OpVariable %local Function
        %said = OpExtInst %void %debug DebugDeclare %variable <%real|%a> %plain"]
        [DEBUG, "@globals %gone = OpUndef %float
        %said = OpExtInst %void %debug DebugGlobalVariable %name %basic %source %one %one %unit %name <%gone|%real> %zero"]
    blocks Blocks:
        ["@code <|OpBranch %next;> %next = OpLabel"]
        ["@code OpSelectionMerge %merge None; <%a = OpFNegate %float %real;|> OpBranchConditional %yes %then %merge
        %then = OpLabel", END_IF]
    block_order BlockOrder:
        ["@code OpBranch %a; <%b = OpLabel; OpBranch %c;|> %a = OpLabel; OpBranch %b
        <|%b = OpLabel; OpBranch %c;> %c = OpLabel"]
    structure Structure:
        ["@code <|OpSelectionMerge %merge None;> OpBranchConditional %yes %then %else
        %then = OpLabel; OpBranch %merge; %else = OpLabel", END_IF]
        [LOOP, "OpBranch <%loop|%next>; %next = OpLabel; OpBranchConditional %yes %loop %exit; %exit = OpLabel"]
        [LOOP, "OpBranch %inner; %inner = OpLabel; OpLoopMerge %done %inner None
        OpBranchConditional %yes %inner <%exit|%done>; %done = OpLabel; OpBranch %next
        %next = OpLabel; OpBranch %loop; %exit = OpLabel"]
    fallthrough Fallthrough:
        ["@code OpSelectionMerge %merge None; OpSwitch %one %merge 1 %a 2 %b 3 %c
        %a = OpLabel; OpBranch <%c|%b>; %b = OpLabel; OpBranch %merge; %c = OpLabel", END_IF]
    phi Phi:
        [IF, END_IF, "%a = OpPhi %float %real %then <|%real %start>"]
        [IF, END_IF, "%a = OpPhi %float %real %then %real <%then|%start>"]
        [IF, END_IF, "<%b = OpFNegate %float %real;|> %a = OpPhi %float %real %then %real %start"]
    variable_place VariablePlace: ["@code <%a = OpFNegate %float %real;|> %b = OpVariable %local Function"]
    sampled_image_place SampledImagePlace:
        [TEXTURE, "<OpBranch %next; %next = OpLabel;|> %texel = OpImageSampleImplicitLod %quad %both %reals"]
    acceleration_structure_place AccelerationStructurePlace:
        [SCENES, IF, "%late = OpLoad %Scene %element
        OpRayQueryInitializeKHR %query <%early|%late> %zero %one %ray %real %ray %real", END_IF]
    unique_type UniqueType:
        ["@globals %again = OpTypeVector %float <2|3>"]
        ["@globals %again = OpTypeFunction <%void|%float>"]
    capability Capability:
        ["@head <|OpCapability Int64> @globals %long = OpTypeInt 64 0"]
        ["@head <|OpCapability DemoteToHelperInvocation>", TEXTURE, "OpDemoteToHelperInvocation"]
    types Types:
        ["@code %a = OpFAdd %float %real <%one|%real>"]
        ["@code %a = OpIAdd <%float|%int> %one %minus"]
        ["@code %a = OpFOrdLessThan %bool %real <%reals|%real>"]
        ["@code %a = OpBitcast <%pair|%float> %one"]
        ["@code %a = OpSelect %float <%one|%yes> %real %real"]
        ["@code %a = OpCompositeExtract <%uint|%float> %reals 1"]
        ["@code %a = OpCompositeConstruct %pair %real <%one|%real>"]
        ["@code %a = OpVectorShuffle %pair %reals %reals 0 <4|3>"]
        ["@globals %Matrix = OpTypeMatrix %pair 2; %matrix = OpUndef %Matrix
        @code %a = OpMatrixTimesVector %pair %matrix <%real|%reals>"]
        ["@code %a = OpVariable %local Function; OpStore %a <%one|%real>"]
        ["@code %a = OpVariable %local Function; %b = OpLoad <%uint|%float> %a"]
        ["@code %a = OpVariable %localArray Function; %b = OpAccessChain <%localArray|%local> %a %one"]
        ["@code %a = OpVariable %local Function; %b = OpVariable <%localArray|%local> Function; OpCopyMemory %a %b"]
        [r#"@head %glsl = OpExtInstImport "GLSL.std.450" @code %a = OpExtInst %float %glsl FMin %real <%one|%real>"#]
        [IF, END_IF, "%a = OpPhi %float %real %then <%one|%real> %start"]
        [CALLEE, "@code %a = OpVariable %local Function; %b = OpFunctionCall %void %callee <%real|%a>"]
        [BUFFER, UNTYPED, "@code %a = OpLoad <%uint|%float> %buffer; %b = OpFNegate %float %a"]
        [BUFFER, UNTYPED, "@code OpStore %buffer <%uint|%one>"]
        [BUFFER, TYPED, "%a = OpAtomicIAdd %uint %word %one %zero <%minus|%one>"]
        [TEXTURE, "%texel = OpImageSampleImplicitLod %quad <%image|%both> %reals"]
        ["@head OpCapability GroupNonUniformBallot @globals %three = OpConstant %uint 3
        @code %a = OpGroupNonUniformBroadcastFirst %float %three <%one|%real>"]
    size Size:
        ["@globals %empty = OpTypeArray %float <%zero|%one>"]
        [TENSORS, "@globals %Tensor = OpTypeTensorARM %float <%zero|%one>"]
        [TENSORS, "@globals %Shape = OpTypeArray %uint %two; %shape = OpConstantComposite %Shape %one <%zero|%one>
        %Tensor = OpTypeTensorARM %float %two %shape"]
        [HEAP, "@notes OpDecorateId %Samplers ArrayStrideIdEXT <%zero|%four>"]
        [r#"@head OpCapability CooperativeMatrixKHR; OpCapability VulkanMemoryModel
        OpExtension "SPV_KHR_cooperative_matrix" @model OpMemoryModel Logical Vulkan
        @entry OpEntryPoint GLCompute %main "main"; OpExecutionMode %main LocalSize 32 1 1
        @globals %three = OpConstant %uint 3; %A = OpTypeCooperativeMatrixKHR %float %three %four %two %zero
        %B = OpTypeCooperativeMatrixKHR %float %three <%four|%two> %four %one
        %C = OpTypeCooperativeMatrixKHR %float %three %four %four %two
        %a = OpUndef %A; %b = OpUndef %B; %c = OpUndef %C @code %d = OpCooperativeMatrixMulAddKHR %C %a %b %c"#]
    extent Extent:
        ["@code %a = OpCompositeExtract %float %reals <2|1>"]
        ["@code %a = OpCompositeConstruct %array %real <|%real>"]
    opaque_choice OpaqueChoice:
        [TEXTURE, "%a = <OpSelect %Image %yes %image %image|OpCopyObject %Image %image>"]
        [TEXTURE, IF, END_IF, "%a = <OpPhi %Sampler %sampler %then %sampler %start|OpCopyObject %Sampler %sampler>"]
        [SCENES, "%a = <OpSelect %Scene %yes %early %early|OpCopyObject %Scene %early>"]
    opaque_store OpaqueStore:
        ["@code %a = OpVariable <%kept|%local> Function", TEXTURE, "OpStore %a <%image|%real>
        @globals %kept = OpTypePointer Function %Image"]
    opaque_member OpaqueMember:
        [TEXTURE, "@globals %Bundle = OpTypeStruct <%Image|%float> %float"]
    logical_pointer LogicalPointer:
        ["@head OpCapability VariablePointersStorageBuffer", BUFFER, TYPED,
        "%none = OpUndef %toWord; %a = OpCopyObject %toWord %none; OpStore <%none|%a> %one"]
        ["@globals %nothing = OpConstantNull <%local|%float>"]
        ["@head <|OpCapability VariablePointersStorageBuffer>", BUFFER, TYPED, "%a = OpSelect %toWord %yes %word %word"]
        [CALLEE, "@code %a = OpVariable %local Function; %b = OpVariable %localArray Function
        %c = OpAccessChain %local %b %one; %d = OpFunctionCall %void %callee <%c|%a>"]
    storage_only StorageOnly:
        ["@head <|OpCapability Float16>", BUFFER, HALF, "%a = OpFNegate %half %short"]
        [BUFFER, HALF, "@head <|OpCapability Float16> @entry OpName %short \"short\""]
        ["@head <|OpCapability Float16>", BUFFER, HALF, "@globals %folded = OpConstant %half 1.5"]
    constant_parts ConstantParts:
        ["@code %a = OpVariable %local Function <%gone|%real> @globals %gone = OpUndef %float"]
        ["@globals %open = OpSpecConstant %float 1; %a = <OpConstantComposite|OpSpecConstantComposite> %pair %open %real"]
    constant_operand ConstantOperand:
        ["@code %a = OpCopyObject %uint %two; OpControlBarrier <%a|%two> %two %zero"]
        [TEXTURE, "@globals %Step = OpTypeVector %int 2; %step = OpConstantNull %Step
        @code %a = OpCopyObject %Step %step
        %texel = OpImageSampleExplicitLod %quad %both %reals !0xc %reals %reals <%a|%step>"]
    null Null:
        [TEXTURE, "@globals %nothing = OpConstantNull <%Sampler|%quad>"]
        [ADDRESS, "%Holder = OpTypeStruct %Address; %nothing = <OpConstantNull|OpUndef> %Holder"]
    opaque_undef OpaqueUndef: [TEXTURE, "%a = OpUndef <%Sampler|%quad>"]
    negative_index NegativeIndex:
        ["@code %a = OpVariable %localArray Function; %b = OpAccessChain %local %a <%minus|%one>"]
        ["@code %a = OpVariable %localArray Function; %b = OpInBoundsAccessChain %local %a <%minus|%one>"]
        [BUFFER, UNTYPED, "@code %a = OpUntypedAccessChainKHR %Any %Block %buffer %zero <%minus|%one>"]
        ["@head OpCapability VariablePointersStorageBuffer", BUFFER, UNTYPED,
        "@code %a = OpUntypedPtrAccessChainKHR %Any %Words %buffer %minus <%minus|%one>"]
    block_element BlockElement:
        ["@head OpCapability VariablePointersStorageBuffer", BUFFER, "OpDecorate %toBlock ArrayStride 4", TYPED,
        "%a = OpPtrAccessChain %toWord %buffer <%one|%zero> %zero"]
    copy_size CopySize:
        [BUFFER, UNTYPED, "@code OpCopyMemorySized %buffer %buffer <%zero|%four>"]
        [BUFFER, UNTYPED, "@code OpCopyMemorySized %buffer %buffer <%minus|%four>"]
        ["@head <|OpCapability StorageBuffer16BitAccess>", BUFFER, UNTYPED, "@code OpCopyMemorySized %buffer %buffer %two"]
    aligned Aligned: [ADDRESS, "@code OpStore %address %real <|Aligned 4>"]
    mesh_count MeshCount:
        [MESH, "@code OpSetMeshOutputsEXT <%four|%two> %one"]
        [MESH, "@code OpSetMeshOutputsEXT %two <%two|%one>"]
    read_only ReadOnly:
        [r#"@entry OpEntryPoint Vertex %main "main" %a @notes OpDecorate %a Location 0
        @globals %toA = OpTypePointer <Input|Output> %float; %a = OpVariable %toA <Input|Output>
        @code OpStore %a %real"#]
    non_writable NonWritable:
        ["@notes <OpDecorate %a NonWritable|>
        @code %a = OpVariable %localArray Function; %b = OpAccessChain %local %a %one; OpStore %b %real"]
    decoration_target DecorationTarget:
        ["@notes OpDecorate %a NoSignedWrap @code %a = <OpBitwiseOr|OpIAdd> %int %minus %minus"]
        ["@notes OpDecorate %a NonWritable @code %a = <OpCopyObject %float %real|OpVariable %local Function %real>"]
        ["@notes OpDecorate %a SpecId 0 @globals %a = <OpConstant|OpSpecConstant> %float 2"]
        ["@notes OpMemberName %Record <1|0> \"x\" @globals %Record = OpTypeStruct %float"]
        [BUFFER, HALF, "%copy = OpCopyObject %half %short @notes OpDecorate <%copy|%last> FPRoundingMode RTZ
        @code %last = OpFConvert %half %real"]
    fast_math_target FastMathTarget:
        [r#"@head OpCapability FloatControls2; OpExtension "SPV_KHR_float_controls2"
        @notes OpDecorate %a FPFastMathMode NotNaN @code %a = <OpIEqual %bool %one %two|OpFOrdEqual %bool %real %real>"#]
    rounded_use RoundedUse:
        [BUFFER, HALF, "<%copy = OpCopyObject %half|OpStore %slot> %short @notes OpDecorate %short FPRoundingMode RTZ"]
    listed Listed:
        [r#"@entry OpEntryPoint GLCompute %main "main" <|%a>; OpExecutionMode %main LocalSize 1 1 1
        @globals %toA = OpTypePointer Private %float; %a = OpVariable %toA Private
        @code %b = OpFunctionCall %void %other
        @after %other = OpFunction %void None %action; %first = OpLabel; OpStore %a %real; OpReturn; OpFunctionEnd"#]
}

#[test]
fn encoding() {
    let mended = assemble("");
    let cut = [&mended[..], &[3 << 16 | spirv::Op::Name as u32]].concat();
    judge(Rule::Encoding, [cut, mended], "an instruction is cut short");
}

#[test]
fn an_id_at_the_bound() {
    let mended = assemble("");
    let broken = [&mended[..3], &[mended[3] - 1], &mended[4..]].concat();
    judge(Rule::Bound, [broken, mended], "the bound is one too low");
}

#[test]
fn ids_far_apart() {
    // Two of OpFNegate, written as words so that the assembler keeps their ids.
    let text = "@code !0x4007f %float !4000000 %real; !0x4007f %float <!4000000|!4000001> !4000000";
    let with_bound = |words: Vec<u32>| [&words[..3], &[MAX_BOUND], &words[4..]].concat();
    judge(Rule::Bound, twins(text).map(with_bound), text);
}

#[test]
fn bound_limit() {
    let words = assemble("");
    let with_bound = |bound| [&words[..3], &[bound], &words[4..]].concat();
    judge(Rule::BoundLimit, [MAX_BOUND + 1, MAX_BOUND].map(with_bound), "the bound is one too high");
}

#[test]
fn nesting() {
    let has_fault =
        |depth| faults_of(&growth::build("nesting", depth)).iter().any(|it| it.rule == Rule::Nesting);
    assert!(has_fault(1024) && !has_fault(1023));
}

#[test]
fn indices() {
    let reaching = |depth: usize| {
        let types = (1..=depth).map(|it| format!("%t{it} = OpTypeArray %t{} %one;", it - 1));
        let (types, path) = (types.collect::<String>(), " 0".repeat(depth));
        assemble(&format!(
            "@globals %t0 = OpTypeStruct %float; {types} %whole = OpUndef %t{depth}
            @code %a = OpCompositeExtract %t0 %whole{path}"
        ))
    };
    judge(Rule::Indices, [256, 255].map(reaching), "an extract has one index too many");
}
