//! Translates spirv-opt's flags into wavewise's. `docs/spirv-opt.md` has the table.

use std::ffi::OsString;

use super::Pass::{self, *};
use crate::error::{Error, Result};
use crate::escape::Escaped;

/// These steer spirv-opt's validator or its reports, and wavewise has neither.
#[rustfmt::skip]
const WITHOUT_EFFECT: &[&str] = &[
    "--skip-validation", "--skip-block-layout", "--relax-block-layout", "--scalar-block-layout",
    "--workgroup-scalar-block-layout", "--uniform-buffer-standard-layout", "--before-hlsl-legalization",
    "--relax-logical-pointer", "--relax-struct-store", "--validate-after-all", "--max-id-bound", "--print-all",
    "--time-report", "--loop-peeling-threshold",
];

/// These ask for what wavewise does unless it is to trim that part.
const PRESERVING: &[(&str, &str)] = &[
    ("--preserve-bindings", "resources"),
    ("--preserve-interface", "inputs"),
    ("--preserve-spec-constants", "constants"),
];

const SIMPLIFY: &[Pass] = &[Fold, SimplifyInteger, SimplifyLogic, SimplifyFloat, SimplifyComposite];

/// Named passes and their counterparts. Those with none are done in loading, or only serve other passes of
/// spirv-opt's, or are left to the driver.
#[rustfmt::skip]
const PASSES: &[(&str, &[Pass])] = &[
    ("--ccp", &[Fold, DeadBranches]),
    ("--cfg-cleanup", &[]),
    ("--combine-access-chains", &[SimplifyComposite]),
    ("--compact-ids", &[CompactIds]),
    ("--convert-local-access-chains", &[SplitAggregates, Promote]),
    ("--code-sink", &[Sink]),
    ("--copy-propagate-arrays", &[IndexInPlace]),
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
    ("--flatten-decorations", &[]),
    ("--fold-spec-const-op-composite", &[]),
    ("--if-conversion", &[DeadBranches, Flatten]),
    ("--inline-entry-points-exhaustive", &[Inline]),
    ("--inline-entry-points-opaque", &[Inline]),
    ("--local-redundancy-elimination", &[ValueNumbering]),
    ("--loop-fission", &[]),
    ("--loop-fusion", &[]),
    ("--loop-invariant-code-motion", &[HoistInvariants]),
    ("--loop-peeling", &[]),
    ("--loop-unroll", &[Unroll, Fold, DeadBranches]),
    ("--loop-unroll-partial", &[]),
    ("--loop-unswitch", &[]),
    ("--merge-blocks", &[]),
    ("--merge-return", &[]),
    ("--private-to-local", &[Promote]),
    ("--reduce-load-size", &[NarrowAggregates, DeadCode]),
    ("--redundancy-elimination", &[ValueNumbering]),
    ("--remove-duplicates", &[]),
    ("--scalar-replacement", &[SplitAggregates, Promote]),
    ("--simplify-instructions", SIMPLIFY),
    ("--ssa-rewrite", &[Promote]),
    ("--strength-reduction", &[SimplifyInteger]),
    ("--unify-const", &[]),
    ("--vector-dce", &[DeadComponents, DeadCode]),
    ("--wrap-opkill", &[]),
];

/// These may have a number after `=`.
#[rustfmt::skip]
const NUMBERED: &[&str] = &[
    "--scalar-replacement", "--reduce-load-size", "--max-id-bound", "--loop-fission", "--loop-fusion",
    "--loop-unroll-partial", "--loop-peeling-threshold",
];

/// The flags that have another name here.
const RENAMED: &[(&str, &str)] = &[
    // clap would read it as two flags.
    ("-Os", "--size"),
    ("--eliminate-dead-members", "--trim-parts=members"),
    ("--fix-func-call-param", "--legalize-hlsl"),
    ("--fix-storage-class", "--legalize-hlsl"),
    ("--interpolate-fixup", "--legalize-hlsl"),
    ("--preserve-numeric-ids", "--disable=compact-ids"),
];

/// What each of these changes, in a way that wavewise does not offer.
#[rustfmt::skip]
const REFUSED: &[(&str, &str)] = &[
    ("--amd-ext-to-khr", "which extensions the device needs"),
    ("--convert-relaxed-to-half", "the precision of results"),
    ("--convert-to-sampled-image", "the types of descriptors"),
    ("--descriptor-array-scalar-replacement", "bindings"),
    ("--descriptor-composite-scalar-replacement", "bindings"),
    ("--descriptor-scalar-replacement", "bindings"),
    ("--eliminate-dead-input-components", "the types of inputs"),
    ("--graphics-robust-access", "what an index out of range does"),
    ("--legalize-multidim-array", "the types of descriptors"),
    ("--modify-maximal-reconvergence", "which lanes run together"),
    ("--relax-float-ops", "the precision of results"),
    ("--replace-desc-array-access-using-var-index", "which indexing the device needs"),
    ("--replace-invalid-opcode", "what an instruction of another stage does"),
    ("--resolve-binding-conflicts", "bindings"),
    ("--split-combined-image-sampler", "the types of descriptors"),
    ("--spread-volatile-semantics", "which built-ins are volatile"),
    ("--struct-packing", "the offsets of members"),
    ("--switch-descriptorset", "descriptor sets"),
    ("--upgrade-memory-model", "the memory model"),
    ("--workaround-1209", "what an OpUnreachable in a loop does"),
];

fn split(argument: &str) -> (&str, Option<&str>) {
    argument.split_once('=').map_or((argument, None), |(flag, value)| (flag, Some(value)))
}

fn refusal(flag: &str) -> Option<String> {
    if flag.strip_prefix("-O").is_some_and(|level| level == "z" || level.parse::<u8>().is_ok()) {
        return Some(format!("{flag} is no level: there are only -O, for speed, and -Os, for size"));
    }
    let (_, subject) = REFUSED.iter().find(|row| row.0 == flag)?;
    Some(format!("{flag} is not offered, since it changes {subject}"))
}

/// Any flag that neither tool's table has is left for the parser, which refuses it by name.
pub fn translate(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let given: Vec<String> =
        arguments.iter().take_while(|it| *it != "--").map(|it| it.to_string_lossy().into_owned()).collect();
    let refusals: Vec<String> = given.iter().filter_map(|it| refusal(split(it).0)).collect();
    if !refusals.is_empty() {
        return Err(Error::invalid_option(refusals.join("; ")));
    }
    let is_given = |flag: &str| given.iter().any(|it| split(it).0 == flag);
    let (mut translated, mut named) = (Vec::<OsString>::new(), None::<Vec<Pass>>);
    let mut rest = arguments.into_iter().peekable();
    while let Some(argument) = rest.next_if(|it| it != "--") {
        let text = argument.to_string_lossy().into_owned();
        let (flag, value) = split(&text);
        let is_number = |value: &str| value.parse::<f64>().is_ok() || value.starts_with("0x");
        let fits = value.is_none_or(|it| NUMBERED.contains(&flag) && is_number(it));
        match (flag, value) {
            ("--set-spec-const-default-value", _) => {
                let pairs = value.map(OsString::from).or_else(|| rest.next());
                let pairs =
                    pairs.ok_or_else(|| Error::invalid_option(format!("{flag} needs \"ID:VALUE ...\"")))?;
                let to_flag = |pair: &str| format!("--set-default={}", pair.replacen(':', "=", 1)).into();
                translated.extend(pairs.to_string_lossy().split_whitespace().map(to_flag));
            }
            ("--trim-interface", Some(parts)) => translated.push(format!("--trim-parts={parts}").into()),
            ("--remove-unused-interface-variables", None) => {
                translated.extend((!is_given("--preserve-interface")).then(|| "--trim-parts=inputs".into()))
            }
            _ if let Some((_, part)) = PRESERVING.iter().find(|row| row.0 == flag) => {
                let trims_it = |(own, parts): (&str, Option<&str>)| {
                    ["--trim-interface", "--trim-parts"].contains(&own)
                        && parts.is_none_or(|it| it.contains(part))
                };
                if let Some(other) = given.iter().find(|it| trims_it(split(it))) {
                    return Err(Error::invalid_option(format!(
                        "{flag} cannot be used with {}",
                        Escaped(other)
                    )));
                }
            }
            _ if fits && WITHOUT_EFFECT.contains(&flag) => {}
            _ if fits && let Some((_, name)) = RENAMED.iter().find(|row| row.0 == flag) => {
                translated.push(name.into())
            }
            _ if fits && let Some((_, passes)) = PASSES.iter().find(|row| row.0 == flag) => {
                named.get_or_insert_default().extend_from_slice(passes);
                translated
                    .extend((flag == "--inline-entry-points-exhaustive").then(|| "--inline-all".into()));
            }
            _ => translated.push(argument),
        }
    }
    // As in spirv-opt, a list of passes without a whole recipe runs no others.
    let has_recipe = ["-O", "-Os", "--size", "--legalize-hlsl"].into_iter().any(is_given);
    let others = named
        .iter()
        .filter(|_| !has_recipe)
        .flat_map(|named| Pass::ALL.iter().filter(|pass| !named.contains(pass)));
    translated.extend(others.map(|pass| format!("--disable={pass}").into()));
    Ok(translated.into_iter().chain(rest).collect())
}
