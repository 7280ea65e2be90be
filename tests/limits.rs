//! Rewrites that would join two instructions into one beyond SPIR-V's limits.

use wavewise::{Options, Pass};
use wavewise_testkit::tools;

/// Each half of the way into an array that is nested twice as deep.
const HALF: usize = 150;

/// `%deep` is a variable of `class`, and `%word` one that the code must write.
fn optimize_deep(class: &str, code: &str) -> String {
    let types: String =
        (1..=2 * HALF).map(|it| format!("%t{it} = OpTypeArray %t{} %one\n", it - 1)).collect();
    let code = code.replace("INDICES", &" %zero".repeat(HALF)).replace("LITERALS", &" 0".repeat(HALF));
    let text = format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %deep %buffer
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %Block Block
        OpMemberDecorate %Block 0 Offset 0
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        %void = OpTypeVoid
        %action = OpTypeFunction %void
        %t0 = OpTypeInt 32 0
        %zero = OpConstant %t0 0
        %one = OpConstant %t0 1
        {types}
        %Block = OpTypeStruct %t0
        %toBlock = OpTypePointer StorageBuffer %Block
        %toWord = OpTypePointer StorageBuffer %t0
        %buffer = OpVariable %toBlock StorageBuffer
        %toWhole = OpTypePointer {class} %t300
        %toHalf = OpTypePointer {class} %t150
        %toLeaf = OpTypePointer {class} %t0
        %deep = OpVariable %toWhole {class}
        %main = OpFunction %void None %action
        %start = OpLabel
        %word = OpAccessChain %toWord %buffer %zero
        {code}
        OpReturn
        OpFunctionEnd"#
    );
    let input = tools::compile("spvasm", &text, &[]).unwrap();
    tools::validate(&input, tools::DEFAULT_ENV).unwrap();
    let mut options = Options::default();
    options.pass_through = false;
    // It would turn the first extract into an access chain.
    options.disabled.push(Pass::NarrowAggregates);
    let output = wavewise::optimize(&input, &options).unwrap().words;
    tools::validate(&output, tools::DEFAULT_ENV).unwrap();
    tools::disassemble(&output).unwrap()
}

#[test]
fn two_access_chains_stay_apart() {
    let code = "%half = OpAccessChain %toHalf %deep INDICES
        %leaf = OpAccessChain %toLeaf %half INDICES
        %old = OpAtomicIIncrement %t0 %word %one %zero
        OpStore %leaf %old
        %whole = OpLoad %t300 %deep
        %part = OpCompositeExtract %t150 %whole LITERALS
        %value = OpCompositeExtract %t0 %part LITERALS
        OpStore %word %value";
    for class in ["Workgroup", "Private"] {
        let listing = optimize_deep(class, code);
        assert!(listing.matches("OpAccessChain").count() >= 3, "{listing}");
    }
}

#[test]
fn two_extracts_stay_apart() {
    let code = "%whole = OpLoad %t300 %deep
        %part = OpCompositeExtract %t150 %whole LITERALS
        %value = OpCompositeExtract %t0 %part LITERALS
        OpStore %word %value";
    assert_eq!(optimize_deep("Workgroup", code).matches("OpCompositeExtract").count(), 2);
}
