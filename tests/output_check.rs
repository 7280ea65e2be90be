//! Every way to get a module checks it. The rules have their own tests, in `src/check/tests`.

use wavewise::{Error, Options, Prepared, Specialization, optimize};
use wavewise_testkit::tools;

/// The entry point does not list the buffer that it uses. No pass minds, so the output has the fault too.
fn faulty() -> Vec<u32> {
    let text = "OpCapability Shader; OpMemoryModel Logical GLSL450; OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1; OpDecorate %Block Block; OpMemberDecorate %Block 0 Offset 0
        OpDecorate %buffer DescriptorSet 0; OpDecorate %buffer Binding 0; OpDecorate %value SpecId 0
        %void = OpTypeVoid; %action = OpTypeFunction %void; %uint = OpTypeInt 32 0; %zero = OpConstant %uint 0
        %value = OpSpecConstant %uint 1; %Block = OpTypeStruct %uint; %toWord = OpTypePointer StorageBuffer %uint
        %toBlock = OpTypePointer StorageBuffer %Block; %buffer = OpVariable %toBlock StorageBuffer
        %main = OpFunction %void None %action; %start = OpLabel
        %word = OpAccessChain %toWord %buffer %zero; OpStore %word %value; OpReturn; OpFunctionEnd";
    tools::compile("spvasm", &text.replace(';', "\n"), &[]).unwrap()
}

fn is_the_fault(error: Option<Error>) -> bool {
    matches!(error, Some(Error::Malformed { cause, .. }) if cause.contains("an entry point lists"))
}

#[test]
fn the_library_returns_the_input_in_its_own_byte_order() {
    for input in [faulty(), faulty().iter().map(|word| word.swap_bytes()).collect()] {
        let output = optimize(&input, &Options::default()).unwrap();
        assert!(output.words == input && output.changes.is_empty() && is_the_fault(output.passed_through));
    }
}

#[test]
fn a_prepared_module_is_copied_only_while_no_constant_changes() {
    let prepared = Prepared::new(&faulty(), &Options::default()).unwrap();
    let output = prepared.specialize(&[]).unwrap();
    assert!(output.words == faulty() && is_the_fault(output.passed_through));
    assert!(is_the_fault(prepared.specialize(&[Specialization::new(0, 2)]).err()));
}

#[test]
fn each_variant_is_checked() {
    let source = "#version 450\n#extension GL_EXT_long_vector : require\n\
        layout(constant_id = 0) const int COUNT = 5; layout(binding = 0) buffer B { float a; };\
        shared vector<float, COUNT> all; void main() { a = all[0]; }";
    let prepared = Prepared::new(&tools::compile("comp", source, &[]).unwrap(), &Options::default()).unwrap();
    assert_eq!(prepared.specialize(&[Specialization::new(0, 6)]).unwrap().passed_through, None);
    match prepared.specialize(&[Specialization::new(0, 0)]) {
        Err(Error::InvalidOption { cause, .. }) => assert!(cause.contains("is positive"), "{cause}"),
        other => panic!("{other:?}"),
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_command_copies_with_a_warning_or_fails() {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.spv", "out.spv"].map(|name| folder.path().join(name));
    tools::write_words(&input, &faulty()).unwrap();
    let run = |flags: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_wavewise"));
        let done = command.args(flags).arg(&input).arg("-o").arg(&output).output().unwrap();
        let said = String::from_utf8(done.stderr).unwrap();
        assert!(said.contains("an entry point lists"), "{said}");
        (done.status.success(), said.contains("copied unchanged"), tools::read_words(&output).ok())
    };
    assert_eq!(run(&["--no-pass-through"]), (false, false, None));
    assert_eq!(run(&["--freeze-spec-const"]), (false, false, None));
    assert_eq!(run(&[]), (true, true, Some(faulty())));
}
