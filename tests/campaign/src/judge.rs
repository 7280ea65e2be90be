//! Optimizes a module in several ways, and compares each result with the original on the executor.

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use wavewise::{Goal, Options, Output, Pass, testing};

/// How many inputs each pair of modules gets.
const RUNS: u32 = 3;
const TOLERANCE: f64 = 1e-5;

/// `-O`, `-Os`, `--discard-to-demote`, and a random subset of the passes.
pub fn configurations(seed: u64) -> [Options; 4] {
    let mut rng = Rng::with_seed(seed ^ 0x5eed);
    let mut all = [(); 4].map(|()| Options::default());
    all[1].goal = Goal::Size;
    all[2].discard_to_demote = true;
    let share = rng.f32() * 0.5;
    all[3].disabled = Pass::ALL.iter().copied().filter(|_| rng.f32() < share).collect();
    all[3].discard_to_demote = rng.bool();
    all.iter_mut().for_each(|options| (options.pass_through, options.check_ir) = (false, true));
    all
}

/// The fields that differ from the defaults.
fn describe(options: &Options) -> String {
    let [given, usual] = [options, &Options::default()].map(|it| format!("{it:?}"));
    given.split(", ").filter(|field| !usual.contains(field)).collect::<Vec<_>>().join(", ")
}

/// What a module's configurations gave.
#[derive(Default)]
pub struct Findings {
    /// The distinct ones, which are still to be validated.
    pub outputs: Vec<Output>,
    /// Why the executor had no verdict on one of them.
    pub doubt: Option<String>,
}

/// Fails on a difference, and returns the reason if there is no verdict.
pub fn compare(modules: [&[u32]; 2], options: &Options, seed: u64) -> Result<Option<String>> {
    compare_stages(&[modules], options, seed)
}

fn compare_stages(stages: &[[&[u32]; 2]], options: &Options, seed: u64) -> Result<Option<String>> {
    let first = seed as u32 % (1 << 20);
    let tolerance = if options.fast_math { 1e-3 } else { TOLERANCE };
    let row = testing::compare_stages(stages, options, first..first + RUNS, tolerance, RUNS);
    match row["reason"].as_str() {
        _ if row["verdict"] == "differs" => bail!("{}", row["difference"]),
        Some(reason) if reason.contains("cannot run") => bail!("{reason}"),
        reason => Ok(reason.map(String::from)),
    }
}

/// The last configuration's output is optimized a second time too.
pub fn check(words: &[u32], seed: u64, configurations: &[Options]) -> Result<Findings> {
    let (mut findings, mut last) = (Findings::default(), Vec::new());
    for (turn, options) in configurations.iter().chain(configurations.last()).enumerate() {
        let is_second = turn == configurations.len();
        let mut attempt = || -> Result<()> {
            let output = wavewise::optimize(if is_second { &last } else { words }, options)?;
            ensure!(output.passed_through.is_none(), "it was copied: {:?}", output.passed_through);
            last.clone_from(&output.words);
            if findings.outputs.iter().all(|earlier| earlier.words != output.words) {
                findings.doubt = compare([words, &output.words], options, seed)?.or(findings.doubt.take());
                findings.outputs.push(output);
            }
            Ok(())
        };
        attempt()
            .with_context(|| format!("{}{}", describe(options), if is_second { ", twice" } else { "" }))?;
    }
    Ok(findings)
}

/// The outputs must still match.
pub fn check_linked(modules: &[Vec<u32>], seed: u64, options: &Options) -> Result<Findings> {
    let inputs: Vec<&[u32]> = modules.iter().map(Vec::as_slice).collect();
    let outputs = wavewise::link(&inputs, options).with_context(|| describe(options))?;
    let linked: Vec<&[u32]> = outputs.iter().map(|it| &it.words[..]).collect();
    let mut only_matching = options.clone();
    only_matching.disabled = Pass::ALL.to_vec();
    wavewise::link(&linked, &only_matching).with_context(|| format!("{}, twice", describe(options)))?;
    let stages: Vec<_> = inputs.into_iter().zip(linked).map(Into::into).collect();
    let doubt = compare_stages(&stages, options, seed).with_context(|| describe(options))?;
    Ok(Findings { outputs, doubt })
}

/// For a program whose results are defined whatever its input.
pub fn check_defined(words: &[u32], seed: u64, configurations: &[Options]) -> Result<Vec<Output>> {
    let findings = check(words, seed, configurations)?;
    findings.doubt.map_or(Ok(findings.outputs), |doubt| Err(anyhow::anyhow!(doubt).context(ORIGINAL_FAILS)))
}

/// The context of an error that is the generator's fault.
pub const ORIGINAL_FAILS: &str = "the original has undefined behaviour";
