//! Translates spirv-opt's flags into wavewise's. `docs/spirv-opt.md` has the table.

use std::ffi::OsString;

use anyhow::{Context, Result, bail};

use crate::Pass::{self, *};

/// These ask for what wavewise always does: it keeps the interface, and checks no layout.
#[rustfmt::skip]
const ALREADY_SO: &[&str] = &[
    "--skip-validation", "--skip-block-layout", "--relax-block-layout", "--scalar-block-layout",
    "--workgroup-scalar-block-layout", "--uniform-buffer-standard-layout",
];
const PRESERVING: &[&str] = &["--preserve-bindings", "--preserve-interface", "--preserve-spec-constants"];

const SIMPLIFY: &[Pass] = &[Fold, SimplifyInteger, SimplifyLogic, SimplifyFloat, SimplifyComposite];

/// Named passes and their counterparts. Loading alone merges blocks and propagates copies.
#[rustfmt::skip]
const PASSES: &[(&str, &[Pass])] = &[
    ("--ccp", &[Fold, DeadBranches]),
    ("--cfg-cleanup", &[]),
    ("--combine-access-chains", &[SimplifyComposite]),
    ("--compact-ids", &[CompactIds]),
    ("--convert-local-access-chains", &[SplitAggregates, Promote]),
    ("--code-sink", &[Sink]),
    ("--eliminate-dead-branches", &[DeadBranches]),
    ("--eliminate-dead-code-aggressive", &[DeadCode, DeadStores, DeadFunctions, DeadGlobals]),
    ("--eliminate-dead-const", &[DeadGlobals]),
    ("--eliminate-dead-functions", &[DeadFunctions]),
    ("--eliminate-dead-inserts", &[DeadComponents, DeadCode]),
    ("--eliminate-dead-variables", &[DeadGlobals]),
    ("--eliminate-insert-extract", &[SimplifyComposite]),
    ("--eliminate-local-multi-store", &[Promote]),
    ("--eliminate-local-single-block", &[Promote]),
    ("--eliminate-local-single-store", &[Promote]),
    ("--if-conversion", &[DeadBranches, Flatten]),
    ("--inline-entry-points-exhaustive", &[Inline]),
    ("--local-redundancy-elimination", &[ValueNumbering]),
    ("--loop-invariant-code-motion", &[HoistInvariants]),
    ("--loop-unroll", &[Unroll, Fold, DeadBranches]),
    ("--merge-blocks", &[]),
    ("--private-to-local", &[Promote]),
    ("--redundancy-elimination", &[ValueNumbering]),
    ("--scalar-replacement", &[SplitAggregates, Promote]),
    ("--simplify-instructions", SIMPLIFY),
    ("--ssa-rewrite", &[Promote]),
    ("--unify-const", &[]),
    ("--vector-dce", &[DeadComponents, DeadCode]),
];

/// Any flag that neither tool's table has is left for the parser, which refuses it by name.
pub fn translate(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let is_given = |flag: &str| arguments.iter().take_while(|it| *it != "--").any(|it| it == flag);
    let (has_level, trims) =
        (["-O", "-Os", "--size"].into_iter().any(is_given), is_given("--trim-interface"));
    let (mut translated, mut named) = (Vec::<OsString>::new(), None::<Vec<Pass>>);
    let mut rest = arguments.into_iter().peekable();
    while let Some(argument) = rest.next_if(|it| it != "--") {
        let text = argument.to_string_lossy().into_owned();
        let (flag, value) =
            text.split_once('=').map_or((&text[..], None), |(flag, value)| (flag, Some(value)));
        let passes =
            PASSES.iter().find(|row| row.0 == flag && (value.is_none() || flag == "--scalar-replacement"));
        match (flag, passes) {
            // clap would read it as two flags.
            ("-Os", _) => translated.push("--size".into()),
            ("--set-spec-const-default-value", _) => {
                let pairs = value
                    .map(OsString::from)
                    .or_else(|| rest.next())
                    .with_context(|| format!("{flag} needs \"ID:VALUE ...\""))?;
                translated.extend(
                    pairs
                        .to_string_lossy()
                        .split_whitespace()
                        .map(|pair| format!("--set-default={}", pair.replacen(':', "=", 1)).into()),
                );
            }
            _ if PRESERVING.contains(&flag) && trims => bail!("{flag} cannot be used with --trim-interface"),
            _ if PRESERVING.contains(&flag) || ALREADY_SO.contains(&flag) => {}
            (_, Some((_, passes))) => {
                named.get_or_insert_default().extend_from_slice(passes);
                translated
                    .extend((flag == "--inline-entry-points-exhaustive").then(|| "--inline-all".into()));
            }
            _ => translated.push(argument),
        }
    }
    // As in spirv-opt, a list of passes without -O runs no others.
    let others = named
        .iter()
        .filter(|_| !has_level)
        .flat_map(|named| Pass::ALL.iter().filter(|pass| !named.contains(pass)));
    translated.extend(others.map(|pass| format!("--disable={pass}").into()));
    Ok(translated.into_iter().chain(rest).collect())
}

/// The newest SPIR-V version that a target environment takes, as in a module's header.
pub fn parse_target(name: &str) -> Result<u32> {
    let minor = match name {
        "vulkan1.0" | "opengl4.5" => 0,
        "vulkan1.1" => 3,
        "vulkan1.1spv1.4" => 4,
        "vulkan1.2" => 5,
        "vulkan1.3" | "vulkan1.4" => 6,
        _ => name
            .strip_prefix("spv1.")
            .and_then(|it| it.parse().ok())
            .filter(|&it| it <= 6)
            .context("it must be vulkan1.0 to vulkan1.4, spv1.0 to spv1.6, or opengl4.5")?,
    };
    Ok(1 << 16 | minor << 8)
}
