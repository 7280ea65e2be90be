//! Whatever the input, the library returns a module or an error that says what is wrong.

use wavewise::{Error, Options, optimize, words_from_bytes};
use wavewise_testkit::{growth, tools};

const EXAMPLE: &[u8] = include_bytes!("../shaders/tonemap.frag.spv");

fn example() -> Vec<u32> {
    words_from_bytes(EXAMPLE).unwrap()
}

fn error_for(bytes: &[u8]) -> String {
    words_from_bytes(bytes).and_then(|words| optimize(&words, &Options::default())).unwrap_err().to_string()
}

#[test]
fn other_kinds_of_file_are_named() {
    let utf16: Vec<u8> = "\u{feff}#version 450\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&[u8], &str); 9] = [
        (b"// Sky\n#version 450\nvoid main() {}", "GLSL source"),
        (&utf16, "GLSL source"),
        (b"float4 main() : SV_Target { return 1; }", "HLSL source"),
        (b"@compute @workgroup_size(1) fn main() {}", "WGSL source"),
        (b"; SPIR-V\nOpCapability Shader", "SPIR-V assembly"),
        (b"DXBC\x01\x02\x03\x04\0\0\0\0DXIL", "DXIL"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12", "Git LFS pointer"),
        (b"{0x07230203,0x00010000}", "C array"),
        (b"\x01\x02\x03\x04\x05\x06", "not SPIR-V"),
    ];
    for (bytes, kind) in files {
        // The length need not be a multiple of four.
        for padding in 0..4 {
            let said = error_for(&[bytes, &b"   "[..padding]].concat());
            assert!(said.contains(kind), "{kind}: {said}");
        }
    }
    assert!(error_for(b"").contains("empty"));
}

#[test]
fn a_module_cut_anywhere_is_malformed() {
    let words = example();
    for length in 0..words.len() {
        let result = optimize(&words[..length], &Options::default());
        assert!(
            matches!(result, Err(Error::Malformed { offset, .. }) if offset <= length),
            "{length}: {result:?}"
        );
    }
}

#[test]
fn no_single_changed_word_causes_an_internal_error() {
    let words = example();
    for position in 0..words.len() {
        for changed in [
            0,
            1,
            u32::MAX,
            words[position].wrapping_add(1),
            words[position].wrapping_sub(1),
            words[position] ^ 1 << 16,
        ] {
            let mut damaged = words.clone();
            damaged[position] = changed;
            let result = optimize(&damaged, &Options::default());
            assert!(
                !matches!(result, Err(Error::Internal { .. })),
                "word {position} as {changed}: {result:?}"
            );
        }
    }
}

#[test]
fn big_endian_comes_back_big_endian() {
    let swap = |words: &[u32]| words.iter().map(|word| word.swap_bytes()).collect::<Vec<_>>();
    let run = |words: &[u32]| optimize(words, &Options::default()).unwrap().words;
    assert_eq!(run(&swap(&example())), swap(&run(&example())));
}

#[test]
fn a_name_that_is_not_utf8_survives() {
    let mut bytes = EXAMPLE.to_vec();
    let start = bytes.windows(6).position(|window| window == b"bloom\0").unwrap();
    bytes[start..start + 5].copy_from_slice(b"bl\xf6\xf6m");
    let output = optimize(&words_from_bytes(&bytes).unwrap(), &Options::default()).unwrap().words;
    assert!(
        output
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect::<Vec<_>>()
            .windows(5)
            .any(|window| window == b"bl\xf6\xf6m")
    );
}

#[test]
fn the_limits_lie_above_the_validators() {
    let with_bound =
        |bound| optimize(&[&example()[..3], &[bound], &example()[4..]].concat(), &Options::default());
    assert!(with_bound(0x3f_ffff).is_ok());
    assert!(with_bound(u32::MAX).unwrap_err().to_string().contains("id bound"));
    let deepest = optimize(&growth::build("nesting", 1023), &Options::default()).unwrap();
    tools::validate(&deepest.words, tools::DEFAULT_ENV).unwrap();
    assert!(
        optimize(&growth::build("nesting", 50_000), &Options::default())
            .unwrap_err()
            .to_string()
            .contains("nested more than")
    );
}

#[test]
fn a_layout_that_only_vulkan_forbids_is_optimized() {
    let source = "#version 450\n#extension GL_EXT_scalar_block_layout : require\n\
        layout(binding = 0, scalar) buffer B { float a; vec3 b[2]; }; void main() { float one = 1.0; a = b[1].x * one; }";
    let words = tools::compile("comp", source, &[]).unwrap();
    let output = optimize(&words, &Options::default()).unwrap();
    assert!(
        output.passed_through.is_none() && !tools::disassemble(&output.words).unwrap().contains("OpFMul")
    );
}

#[test]
fn a_kernel_is_passed_through_with_its_reason() {
    let words = tools::compile(
        "spvasm",
        "OpCapability Kernel\nOpCapability Addresses\nOpMemoryModel Physical64 OpenCL",
        &[],
    )
    .unwrap();
    let output = optimize(&words, &Options::default()).unwrap();
    assert!(output.words == words && output.passed_through.unwrap().to_string().contains("OpenCL kernel"));
}

#[test]
fn what_fuzzing_found_is_malformed() {
    let cases = [
        ("OpDecorateId %main AlignmentId %sum", "%sum = OpFAdd %float %one %one"),
        ("OpExecutionMode %one OriginUpperLeft", ""),
        ("", "%local = OpVariable %longPointer Function\n%part = OpAccessChain %pointer %local %local"),
        ("", "%sum = OpFAdd %float %one %main"),
        ("", "%note = OpExtInst %float %notes 1\n%sum = OpFAdd %float %one %note"),
        ("", "%none = OpVectorShuffle %pair %odd %odd"),
        ("", "%sum = OpFAdd %float %one %one\n%local = OpVariable %pointer Function %sum"),
        ("", "%local = OpVariable %pointer Function\n%minus = OpFNegate %float %local"),
        ("", "%local = OpVariable %pointer Function\n%minus = OpFNegate %long %local"),
        ("", "%local = OpVariable %pointer Function\n%chosen = OpSelect %pointer %local %local %local"),
        ("", "%minus = OpFNegate %pointer %one"),
    ];
    for (decoration, code) in cases {
        let text = format!(
            "OpCapability Shader\n%notes = OpExtInstImport \"NonSemantic.Notes\"
            OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n{decoration}
            %void = OpTypeVoid\n%signature = OpTypeFunction %void\n%float = OpTypeFloat 32\n%one = OpConstant %float 1
            %pair = OpTypeVector %float 2\n%long = OpTypeVector %float 99\n%odd = OpUndef %long
            %pointer = OpTypePointer Function %float\n%longPointer = OpTypePointer Function %long
            %main = OpFunction %void None %signature\n%entry = OpLabel\n{code}\nOpReturn\nOpFunctionEnd"
        );
        let result = optimize(&tools::compile("spvasm", &text, &[]).unwrap(), &Options::default());
        assert!(matches!(result, Err(Error::Malformed { .. })), "{code}: {result:?}");
    }
}
