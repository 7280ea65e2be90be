//! Awkward names of files, entry points and resources, in what `verify` prints and saves.

use anyhow::Result;
use wavewise_testkit::tools;

use crate::bench;

/// Writes `value` to a buffer from each of the entry points.
fn storing(value: u32, entry_points: &[&str]) -> Result<Vec<u32>> {
    let entries: String =
        entry_points.iter().map(|name| format!("OpEntryPoint GLCompute %main \"{name}\" %data\n")).collect();
    let text = format!(
        "OpCapability Shader
        OpMemoryModel Logical GLSL450
        {entries}
        OpExecutionMode %main LocalSize 1 1 1
        OpName %data \"da\u{1b}ta\"
        OpMemberName %Data 0 \"val\rue\"
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %value = OpConstant %uint {value}
        %Data = OpTypeStruct %uint
        %to_Data = OpTypePointer StorageBuffer %Data
        %to_uint = OpTypePointer StorageBuffer %uint
        %data = OpVariable %to_Data StorageBuffer
        %main = OpFunction %void None %signature
        %start = OpLabel
        %member = OpAccessChain %to_uint %data %zero
        OpStore %member %value
        OpReturn
        OpFunctionEnd"
    );
    tools::compile("spvasm", &text, &[])
}

#[test]
fn a_difference_is_printed_as_text() -> Result<()> {
    let (bench, name) = (bench(), "ma\u{1b}[m\nin");
    bench.add_pair("a\u{9b}", &storing(1000, &[name])?, &storing(2000, &[name])?)?;
    let output = bench.command("verify before after")?.output()?;
    let said = String::from_utf8([output.stdout, output.stderr].concat())?;
    assert!(!said.contains(|it: char| it != '\n' && it.is_control()), "{said:?}");
    for shown in [r"da\u{1b}ta", r"val\rue", r"ma\u{1b}[m\nin", r"a\u{9b}.spv", "\n  repeat with: "] {
        assert!(said.contains(shown), "{said}");
    }
    assert_eq!(bench.verify("before after")?.1[0]["difference"]["entry_point"], name);
    Ok(())
}

#[test]
fn pictures_get_plain_names_of_their_own() -> Result<()> {
    let bench = bench();
    bench.add("a.spv", &storing(1000, &["x\u{1b}y", "x/y"])?)?;
    bench.expect_same("a.spv --save pictures")?;
    for title in ["x-y.da-ta-set-0-binding-0", "x-y.da-ta-set-0-binding-0.2"] {
        assert!(bench.path(&format!("pictures/a.spv.{title}.after.png")).exists(), "{title}");
    }
    assert_eq!(std::fs::read_dir(bench.path("pictures"))?.count(), 6);
    Ok(())
}

#[test]
fn the_repeat_command_is_quoted_for_this_platform() -> Result<()> {
    let bench = bench();
    bench.add("-a.spv", &storing(1000, &["main"])?)?;
    bench.add("my b.spv", &storing(2000, &["main"])?)?;
    let output = bench.command("verify")?.args(["--", "-a.spv", "my b.spv"]).output()?;
    let operands = if cfg!(windows) { r#".\-a.spv "my b.spv""# } else { "./-a.spv 'my b.spv'" };
    let said = String::from_utf8(output.stdout)?;
    assert!(said.contains(&format!("repeat with: wavewise verify {operands} --seed 0")), "{said}");
    Ok(())
}
