//! Each test writes two modules as one text, in which `<this|that>` is a place where they differ.

mod interface;
mod outcomes;
mod rules;

use wavewise_testkit::tools;

/// Each `@slot` is filled with what a text has after that word. Semicolons part instructions.
const TEMPLATE: &str = "
    OpCapability Shader; @head; @model; @entry; @notes
    %void = OpTypeVoid; %action = OpTypeFunction %void; %bool = OpTypeBool; %yes = OpConstantTrue %bool
    %int = OpTypeInt 32 1; %uint = OpTypeInt 32 0; %float = OpTypeFloat 32; %pair = OpTypeVector %float 2
    %minus = OpConstant %int -1; %zero = OpConstant %uint 0; %one = OpConstant %uint 1
    %two = OpConstant %uint 2; %four = OpConstant %uint 4; %real = OpConstant %float 1.5
    %reals = OpConstantComposite %pair %real %real; %array = OpTypeArray %float %two
    %local = OpTypePointer Function %float; %localArray = OpTypePointer Function %array
    @globals
    %main = OpFunction %void None %action; %start = OpLabel; @code; OpReturn; OpFunctionEnd
    @after";

const DEFAULTS: &str = r#"
    @model OpMemoryModel Logical GLSL450
    @entry OpEntryPoint GLCompute %main "main"; OpExecutionMode %main LocalSize 1 1 1"#;

fn twins(text: &str) -> [Vec<u32>; 2] {
    [0, 1].map(|side| {
        let pieces = text.split(['<', '>']).enumerate();
        let choose = |(position, piece): (usize, &'_ str)| match position % 2 {
            0 => piece.to_owned(),
            _ => piece.split('|').nth(side).unwrap().to_owned(),
        };
        assemble(&pieces.map(choose).collect::<String>())
    })
}

fn assemble(text: &str) -> Vec<u32> {
    let mut source = TEMPLATE.to_owned();
    for slot in ["head", "model", "entry", "notes", "globals", "code", "after"] {
        let filling = |text: &str| -> Vec<String> {
            text.split('@').filter_map(|part| part.strip_prefix(slot)).map(str::to_owned).collect()
        };
        let parts = Some(filling(text)).filter(|it| !it.is_empty()).unwrap_or_else(|| filling(DEFAULTS));
        source = source.replace(&format!("@{slot}"), &parts.join(";"));
    }
    tools::compile("spvasm", &source.replace(';', "\n"), &[])
        .unwrap_or_else(|error| panic!("{text}\n{error}"))
}
