//! `stats --device` where no driver can answer.

use std::process::{Command, Output};

use anyhow::Result;
use wavewise_testkit::source;

use crate::{bench, compile};

/// Always on lavapipe, whichever adapter the other tests use.
fn stats(flags: &[&str]) -> Result<Output> {
    let (bench, tools) = (bench(), source::root().join(".tools"));
    let module = compile("comp", "void main() {}");
    bench.add_pair("empty", &module, &module)?;
    Ok(Command::new(env!("CARGO_BIN_EXE_wavewise-under-test"))
        .arg("stats")
        .args(flags)
        .args([bench.path("before"), bench.path("after")])
        .env("VK_DRIVER_FILES", tools.join("share/vulkan/icd.d"))
        .env("LD_LIBRARY_PATH", tools.join("lib"))
        .output()?)
}

fn expect_error(flags: &[&str], code: i32, parts: &[&str]) -> Result<()> {
    let output = stats(flags)?;
    let said = String::from_utf8(output.stderr)?;
    assert_eq!(output.status.code(), Some(code), "{said}");
    assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    assert!(output.stdout.is_empty());
    Ok(())
}

#[test]
fn a_driver_without_statistics_is_named_with_what_it_lacks() -> Result<()> {
    expect_error(&["--device"], 1, &["error: llvmpipe", "it lacks VK_KHR_pipeline_executable_properties"])
}

#[test]
fn an_unknown_adapter_is_an_error() -> Result<()> {
    expect_error(&["--device", "--adapter", "abacus"], 1, &["there is no adapter `abacus`"])
}

#[test]
fn only_the_device_flag_asks_a_driver() -> Result<()> {
    let output = stats(&["--json"])?;
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    assert!(output.status.success() && report.get("device").is_none(), "{report}");
    expect_error(&["--adapter", "0"], 2, &["--device"])
}
