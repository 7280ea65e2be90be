//! Optimizes a shader into `OUT_DIR`.

use std::path::PathBuf;
use std::{env, fs};

const SHADER: &str = "../../shaders/tonemap.frag.spv";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SHADER}");
    let mut options = wavewise::Options::default();
    options.strip_debug = true;
    let output = wavewise::optimize(&wavewise::words_from_bytes(&fs::read(SHADER)?)?, &options)?;
    if let Some(reason) = output.passed_through {
        println!("cargo::warning={SHADER} was not optimized: {reason}");
    }
    let bytes: Vec<u8> = output.words.iter().flat_map(|word| word.to_ne_bytes()).collect();
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("tonemap.frag.spv"), bytes)?)
}
