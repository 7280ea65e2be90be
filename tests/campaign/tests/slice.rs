//! A quick part of the campaign, and failures that it has shrunk.

use anyhow::{Context, Result};
use spirv::Op;
use wavewise::Pass;
use wavewise_campaign::campaign::{self, Generator};
use wavewise_campaign::program::{Exit, Expr, Place, Program, Sort, Step, Stmt, Term};
use wavewise_campaign::{generate, judge, lower, shrink, wide};
use wavewise_testkit::{source, tools};

const ONLY_WIDE: &[Pass] = &[
    Pass::SimplifyFloat,
    Pass::IndexInPlace,
    Pass::SubgroupAtomics,
    Pass::Vectorize,
    Pass::MergeLoads,
    Pass::NarrowAggregates,
    Pass::RegroupMatrices,
];

#[test]
fn wide_programs_survive_random_flags() -> Result<()> {
    let tally = campaign::run(Generator::Wide, 0..600)?;
    assert!(tally.failures.is_empty(), "{:#?}", tally.failures);
    assert!(tally.without_verdict * 10 < tally.programs);
    assert_eq!(ONLY_WIDE.iter().find(|pass| !tally.passes.contains_key(pass.name())), None);
    Ok(())
}

#[test]
fn discards_and_atomics_survive_the_wave_passes() -> Result<()> {
    let tally = campaign::run(Generator::Waves, 0..150)?;
    assert!(tally.failures.is_empty(), "{:#?}", tally.failures);
    assert!(tally.without_verdict * 5 < tally.programs);
    for pass in [Pass::HoistDiscards, Pass::DiscardToDemote, Pass::SubgroupAtomics] {
        assert!(tally.passes.contains_key(pass.name()), "{pass}");
    }
    Ok(())
}

#[test]
fn pipelines_survive_linking() -> Result<()> {
    let tally = campaign::run(Generator::Pipelines, 0..200)?;
    assert!(tally.failures.is_empty(), "{:#?}", tally.failures);
    assert!(
        tally.without_verdict * 5 < tally.programs
            && tally.passes[Pass::LinkVaryings.name()] > tally.programs
    );
    Ok(())
}

#[test]
fn deep_programs_survive_every_pass() -> Result<()> {
    let tally = campaign::run(Generator::Deep, 0..500)?;
    assert!(tally.failures.is_empty(), "{:#?}", tally.failures);
    // Compacting is not counted.
    let is_idle = |pass: &&Pass| {
        !tally.passes.contains_key(pass.name())
            && !ONLY_WIDE.contains(pass)
            && ![Pass::CompactIds, Pass::LinkVaryings].contains(pass)
    };
    assert_eq!(Pass::ALL.iter().find(is_idle), None);
    Ok(())
}

#[test]
fn the_generators_write_valid_modules() -> Result<()> {
    let wide = (0..300).filter(|&seed| !wide::is_raw(seed)).map(wide::module);
    let others = (0..300).flat_map(|seed| [Generator::Deep, Generator::Pipelines].map(|it| it.modules(seed)));
    let modules: Vec<_> = others.flatten().chain(wide).collect();
    tools::validate_all(modules.iter().map(|words| &words[..]))
}

#[test]
fn shrunk_failures_stay_fixed() -> Result<()> {
    let sources = source::find("tests/campaign/regressions")?;
    assert!(!sources.is_empty());
    for source in sources {
        let words = source.compile()?;
        campaign::check_fully(&words, source.words("seed")[0].parse()?).context(source.name)?;
    }
    Ok(())
}

#[test]
fn a_terminate_above_a_derivative_is_undefined_behaviour() {
    let lane = Expr::new(Sort::Uint, Term::Lane, vec![]);
    let derivative = Expr::new(Sort::Uint, Term::Derivative(Op::DPdxFine), vec![lane.clone()]);
    let shade =
        Stmt { kind: Step::Assign(Place::Color), args: vec![derivative, lane.clone()], bodies: vec![] };
    let is_first = Expr::apply(Sort::Bool, Op::IEqual, vec![lane, Expr::constant(Sort::Uint, 0)]);
    let build = |exit, position| {
        let mut body = vec![shade.clone()];
        body.insert(
            position,
            Stmt {
                kind: Step::Leave { exit, has_merge: true },
                args: vec![is_first.clone()],
                bodies: vec![vec![]],
            },
        );
        lower::lower(&Program { is_fragment: true, functions: vec![body], ..Program::default() })
    };
    let compare =
        |exit| judge::compare([&build(Exit::Terminate, 1), &build(exit, 0)], &Default::default(), 0);
    assert_eq!(compare(Exit::Demote).unwrap(), None);
    assert!(compare(Exit::Terminate).unwrap_err().to_string().contains("undefined"));
}

#[test]
fn shrinking_keeps_only_what_fails() {
    let has_loop = |program: &Program| format!("{program:?}").contains("Loop {");
    let program =
        (0..).map(generate::program).find(|it| has_loop(it) && format!("{it:?}").len() > 20_000).unwrap();
    let small = shrink::shrink(program, has_loop);
    assert!(has_loop(&small) && format!("{small:?}").len() < 1000, "{small:#?}");
}
