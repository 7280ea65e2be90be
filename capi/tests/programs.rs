//! Builds C and C++ programs against the library in each way that is offered, and runs them under AddressSanitizer.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use wavewise::Options;
use wavewise_testkit::{source, tools};

const CAPI: &str = env!("CARGO_MANIFEST_DIR");

#[track_caller]
fn run(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    // CMake compiles the library once more, and it then optimizes one small shader.
    command.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
    let output = command.args(arguments).current_dir(folder).output().expect(program);
    let [said, complaint] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{program} {arguments:?}:\n{said}{complaint}");
    said
}

#[track_caller]
fn expect_output(folder: &Path, program: &str, flags: &[&str]) -> String {
    let input = source::root().join("shaders/tonemap.frag.spv");
    let said = run(folder, folder.join(program).to_str().unwrap(), &[input.to_str().unwrap(), "out.spv"]);
    let wanted =
        wavewise::optimize(&tools::read_words(&input).unwrap(), &Options::from_flags(flags).unwrap());
    assert!(tools::read_words(&folder.join("out.spv")).unwrap() == wanted.unwrap().words, "{program}");
    said
}

fn build_and_run(folder: &Path, name: &str, settings: &[&str]) {
    run(
        folder,
        "cmake",
        &[&["-GNinja", "-S", &format!("{CAPI}/tests/project"), "-B", name], settings].concat(),
    );
    run(folder, "cmake", &["--build", name]);
    assert_eq!(expect_output(folder, &format!("{name}/in_c"), &[]).trim(), env!("CARGO_PKG_VERSION"));
    for program in ["in_cpp", "beside_spirv_tools"] {
        expect_output(folder, &format!("{name}/{program}"), &["--legalize-hlsl", "-Os", "--strip-debug"]);
    }
}

#[test]
fn programs_build_from_the_source_and_from_an_install() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let cargo = concat!("-DWAVEWISE_CARGO_TARGET_DIR=", env!("CARGO_TARGET_TMPDIR"), "/capi");
    let source = format!("-DWAVEWISE_SOURCE={CAPI}");
    build_and_run(
        folder,
        "source",
        &[&source, cargo, "-DWAVEWISE_CARGO_PROFILE=dev", "-DCMAKE_INSTALL_LIBDIR=lib"],
    );

    // An install must work wherever it is moved.
    run(folder, "cmake", &["--install", "source", "--prefix", "first"]);
    std::fs::rename(folder.join("first"), folder.join("moved")).unwrap();
    let prefix = format!("-DCMAKE_PREFIX_PATH={}/moved", folder.display());
    build_and_run(folder, "static", &[&prefix]);
    build_and_run(folder, "shared", &[&prefix, "-DBUILD_SHARED_LIBS=ON"]);

    let flags = run(folder, "pkg-config", &["--cflags", "--libs", "moved/lib/pkgconfig/wavewise.pc"]);
    let program = format!("{CAPI}/tests/project/in_c.c");
    let arguments = [&program, "-oby_pkg_config", "-Wl,-rpath,$ORIGIN/moved/lib"];
    run(folder, "cc", &arguments.into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>());
    expect_output(folder, "by_pkg_config", &[]);
}
