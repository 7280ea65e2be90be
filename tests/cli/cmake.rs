//! `cmake/Wavewise.cmake`.

use std::fs;
use std::process::Command;
use std::time::SystemTime;

use wavewise_testkit::{source, tools};

use crate::scratch::Scratch;

fn cmake(scratch: &Scratch, arguments: &[&str]) -> String {
    let output = Command::new("cmake").args(arguments).current_dir(scratch.path(".")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The example, with more lines.
fn configured(generator: &str, more: &str, settings: &[&str]) -> Scratch {
    let scratch = Scratch::with(&[]);
    let example = ["CMakeLists.txt", "triangle.vert", "gradient.frag", "palette.glsl"]
        .map(|it| format!("examples/cmake/{it}"));
    for name in example.iter().map(String::as_str).chain(["cmake/Wavewise.cmake"]) {
        scratch.write(name, &fs::read(source::root().join(name)).unwrap());
    }
    scratch.write(&example[0], &[&scratch.read(&example[0]), more.as_bytes()].concat());
    let program = concat!("-DWAVEWISE_EXECUTABLE=", env!("CARGO_BIN_EXE_wavewise"));
    cmake(&scratch, &[&["-G", generator, "-Sexamples/cmake", "-Bbuild", program], settings].concat());
    scratch
}

fn listing(scratch: &Scratch, name: &str) -> String {
    let words = tools::read_words(&scratch.path(&format!("build/shaders/{name}.spv"))).unwrap();
    tools::validate(&words, "vulkan1.2").unwrap();
    tools::disassemble(&words).unwrap()
}

#[test]
fn only_what_changed_is_rebuilt_and_only_once() {
    for generator in ["Ninja", "Unix Makefiles"].into_iter().take(if cfg!(unix) { 2 } else { 1 }) {
        let scratch = configured(generator, "", &[]);
        let build = || cmake(&scratch, &["--build", "build"]);
        assert_eq!(build().matches("Optimizing").count(), 2);
        assert!(!listing(&scratch, "gradient.frag").contains("OpName") && !build().contains("Optimizing"));
        // The output stays the same.
        let include = fs::File::options().append(true).open(scratch.path("examples/cmake/palette.glsl"));
        include.unwrap().set_modified(SystemTime::now()).unwrap();
        let said = build();
        assert!(said.contains("Optimizing gradient.frag") && !said.contains("triangle.vert"), "{said}");
        assert!(!build().contains("Optimizing"), "{generator}");
    }
}

#[test]
fn each_variant_gets_its_defines() {
    let more = r##"file(WRITE "${CMAKE_CURRENT_SOURCE_DIR}/a.frag" "#version 460\nlayout(location = 0) out float c; void main() { c = A + B; }")
        wavewise_add_shaders(more SOURCES a.frag VARIANTS low:A=1,B=2 high:A=30,B=40 OPTIMIZE_OPTIONS $<$<BOOL:0>:-Os>)"##;
    let scratch = configured("Ninja", more, &[]);
    cmake(&scratch, &["--build", "build"]);
    assert!(
        listing(&scratch, "a.frag.low").contains("%float_3")
            && listing(&scratch, "a.frag.high").contains("%float_70")
    );
}

/// Neither compiler can be installed with the other tools, so the commands are only read.
#[test]
fn other_compilers_get_their_own_flags() {
    let more =
        "wavewise_add_shaders(a COMPILER DXC SOURCES triangle.vert VARIANTS x:A=1 COMPILE_OPTIONS -T vs_6_0)
        wavewise_add_shaders(b COMPILER SLANG SOURCES gradient.frag OUTPUT_DIRECTORY b)";
    let scratch = configured("Ninja", more, &["-DWAVEWISE_DXC=/dxc", "-DWAVEWISE_SLANG=/slangc"]);
    let rules = String::from_utf8(scratch.read("build/build.ninja")).unwrap();
    for command in [
        "/dxc -spirv -fcgl -Vd -DA=1 -T vs_6_0 -Fo",
        "--legalize-hlsl --trim-capabilities",
        "-target spirv -O0 -depfile",
    ] {
        assert!(rules.contains(command), "{command}");
    }
}
