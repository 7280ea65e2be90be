//! An input and an output that are both valid, and differ in what the application sees.

use super::twins;
use crate::check;
use crate::{Error, Options, Specialization};

const RESOURCE: &str = "@notes OpDecorate %buffer DescriptorSet 0; OpDecorate %Block Block
    OpMemberDecorate %Block 0 Offset 0
    @globals %Block = OpTypeStruct %float; %toBlock = OpTypePointer Uniform %Block
    %buffer = OpVariable %toBlock Uniform";
const CONSTANT: &str = r#"@notes OpName %gain "GAIN"; <OpDecorate %gain SpecId 7|>
    @globals %gain = <OpSpecConstant|OpConstant> %float 2"#;

/// The change is named under the default options, and under no others if `allow` is given.
fn changes(text: &str, part: &str, allow: Option<fn(&mut Options)>) {
    let ([input, output], mut options) = (twins(text), Options::default());
    assert_eq!(check::output(&input, &input, &options), Ok(()));
    match check::output(&input, &output, &options) {
        Err(Error::Internal { cause }) if cause.contains(part) => {}
        other => panic!("{text}\n{other:?}"),
    }
    if let Some(allow) = allow {
        allow(&mut options);
        assert_eq!(check::output(&input, &output, &options), Ok(()), "{text}");
    }
}

#[test]
fn a_change_that_no_option_allows_is_named() {
    let entry = |name, size| {
        format!("@entry OpEntryPoint GLCompute %main \"{name}\"; OpExecutionMode %main LocalSize {size} 1 1")
    };
    changes(&entry("<main|other>", "1"), "an entry point", None);
    changes(&entry("main", "<1|2>"), "an execution mode", None);
    changes("@head <|OpCapability Int64>", "capability 11", None);
    changes(&format!("{RESOURCE} @notes OpDecorate %buffer Binding <0|1>"), "class Uniform", None);
    changes(&RESOURCE.replace("Offset 0", "Offset <0|4>"), "class Uniform", None);
    changes(&RESOURCE.replace("Struct %float", "Struct <%float|%int>"), "class Uniform", None);
}

#[test]
fn each_option_allows_its_own_change() {
    let named = format!("@notes <OpName %buffer \"sky\"|> {RESOURCE}");
    changes(&named, "class Uniform", Some(|it| it.strip_debug = true));
    changes(&format!("<{RESOURCE}|>"), "class Uniform", Some(|it| it.trim_interface = true));
    let shorter = RESOURCE.replace("Struct %float", "Struct %float <%int|>");
    let shorter = format!("{shorter} @notes <OpMemberDecorate %Block 1 Offset 4|>");
    changes(&shorter, "class Uniform", Some(|it| it.trim_interface = true));
    let semantic = format!("{RESOURCE} @notes <OpDecorateString %buffer UserSemantic \"SKY\"|>");
    changes(&semantic, "class Uniform", Some(|it| it.strip_non_semantic = true));
    let demote = "@head <|OpCapability DemoteToHelperInvocation>";
    changes(demote, "capability 5379", Some(|it| it.discard_to_demote = true));
    changes(CONSTANT, "constant 7", Some(|it| it.freeze_constants = true));
    changes(CONSTANT, "constant 7", Some(|it| it.specializations.push(Specialization::new(7, 2))));
    changes(CONSTANT, "constant 7", Some(|it| it.specializations.push(Specialization::new("GAIN", 2))));
    let default = "@notes OpDecorate %gain SpecId 7 @globals %gain = OpSpecConstant %float <2|3>";
    changes(default, "constant 7", Some(|it| it.constant_defaults.push(Specialization::new(7, 3))));
}

#[test]
fn an_option_allows_no_more_than_it_says() {
    let fails = |text: &str, options: &Options| {
        let [input, output] = twins(text);
        matches!(check::output(&input, &output, options), Err(Error::Internal { .. }))
    };
    let other = Options { specializations: vec![Specialization::new(8, 2)], ..Options::default() };
    assert!(fails(CONSTANT, &other));
    let trim = Options { trim_interface: true, ..Options::default() };
    assert!(fails(&RESOURCE.replace("Offset 0", "Offset <0|4>"), &trim));
    assert!(fails(
        "@globals %toColor = OpTypePointer Output %float; <%color = OpVariable %toColor Output|>",
        &trim
    ));
}

#[test]
fn the_ids_in_a_type_do_not_count() {
    let [input, output] = twins(
        "@head OpCapability TensorsARM; OpExtension \"SPV_ARM_tensors\"
        @globals <%unused = OpConstant %uint 9; %rank = OpConstant %uint 3|%rank = OpConstant %uint 3>
        %Tensor = OpTypeTensorARM %float %rank; %toTensor = OpTypePointer UniformConstant %Tensor
        %tensor = OpVariable %toTensor UniformConstant",
    );
    assert_eq!(check::output(&input, &output, &Options::default()), Ok(()));
}

#[test]
fn order_and_decoration_groups_do_not_count() {
    let [input, output] = twins(&format!(
        "@notes <OpDecorate %group Binding 3; %group = OpDecorationGroup; OpGroupDecorate %group %buffer|>
        {RESOURCE} @notes <|OpDecorate %buffer Binding 3>"
    ));
    assert_eq!(check::output(&input, &output, &Options::default()), Ok(()));
}
