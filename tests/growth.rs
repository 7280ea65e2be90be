//! What must hold of large shaders, apart from time, which `benches/growth.rs` measures.

use spirv::Op;
use wavewise::{Goal, Options, Output, Pass};
use wavewise_testkit::{growth, tools};

/// SPIR-V's limit, and spirv-val's.
const MAX_ID_BOUND: u32 = 0x3f_ffff;

fn options_for(shape: &str) -> Options {
    let mut options = Options::default();
    options.inline_all = shape.contains("--inline-all");
    options.discard_to_demote = shape.contains("--discard-to-demote");
    options.pass_through = false;
    options.remarks = true;
    options
}

fn optimize(shape: &str, size: u32) -> Output {
    wavewise::optimize(&growth::build(shape, size), &options_for(shape)).unwrap()
}

/// The opcode and the number of words of each instruction.
fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, usize)> {
    let mut rest = &words[5..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        rest = &rest[first as usize >> 16..];
        Some((first & 0xffff, first as usize >> 16))
    })
}

fn count(words: &[u32], op: Op) -> usize {
    instructions(words).filter(|it| it.0 == op as u32).count()
}

fn declined(output: &Output, pass: Pass) -> Vec<&str> {
    output.remarks.iter().filter(|it| it.pass == pass && !it.is_applied).map(|it| &*it.message).collect()
}

#[test]
fn every_shape_gives_a_valid_module() {
    for &(shape, _) in growth::SHAPES {
        let (input, mut options) = (growth::build(shape, 8), options_for(shape));
        options.check_ir = true;
        tools::validate(&input, tools::DEFAULT_ENV).unwrap();
        tools::validate(&wavewise::optimize(&input, &options).unwrap().words, tools::DEFAULT_ENV).unwrap();
    }
}

#[test]
fn nothing_doubles_without_a_hint_or_a_flag() {
    for &(shape, _) in growth::SHAPES.iter().filter(|it| it.0 != "hinted-loops" && !it.0.contains("--")) {
        for (size, goal) in [10, 30, 300].into_iter().flat_map(|it| [(it, Goal::Speed), (it, Goal::Size)]) {
            let (input, mut options) = (growth::build(shape, size), options_for(shape));
            options.goal = goal;
            let words = wavewise::optimize(&input, &options).unwrap().words.len();
            assert!(words <= 2 * input.len(), "{shape} at {size}, {goal:?}: {} to {words}", input.len());
        }
    }
}

#[test]
fn only_the_dear_variables_stay_in_memory() {
    for shape in ["variables-across-breaks", "variables-across-loops"] {
        let output = optimize(shape, 100).words;
        tools::validate(&output, tools::DEFAULT_ENV).unwrap();
        // The running sum has most of the accesses, and each of the others has four, with its first value.
        let accesses = count(&output, Op::Load) + count(&output, Op::Store);
        assert!(accesses <= 4 * 100 + 2, "{shape} has {accesses}");
        assert!(count(&output, Op::Phi) > 0, "{shape}");
    }
}

#[test]
fn a_value_with_more_edges_than_a_phi_holds_does_not_stop_inlining() {
    let output = optimize("returned-values", 33_000).words;
    assert_eq!(count(&output, Op::Function), 1);
    assert_eq!(count(&output, Op::BranchConditional), 33_000);
    assert!(instructions(&output).all(|(_, words)| words < 100));
}

#[test]
fn every_discard_moves_above_all_the_shading() {
    for shape in ["kills", "demotes-past-derivatives"] {
        let output = optimize(shape, 500).words;
        let discards = [Op::Kill as u32, Op::DemoteToHelperInvocation as u32];
        let before_shading = instructions(&output).take_while(|it| it.0 != Op::IMul as u32);
        assert_eq!(before_shading.filter(|it| discards.contains(&it.0)).count(), 500, "{shape}");
    }
}

#[test]
fn inlining_everything_stops_at_the_modules_budget_and_says_so() {
    let shape = "doubling --inline-all";
    assert_eq!(count(&optimize(shape, 10).words, Op::Function), 1);
    let mut options = options_for(shape);
    options.disabled.push(Pass::CompactIds);
    let output = wavewise::optimize(&growth::build(shape, 200), &options).unwrap();
    assert!(output.words[3] <= MAX_ID_BOUND, "the id bound is {}", output.words[3]);
    assert!(output.words.len() < 2_500_000, "{} words", output.words.len());
    let remarks = declined(&output, Pass::Inline);
    assert!(!remarks.is_empty() && remarks.iter().all(|it| it.contains("budget")), "{remarks:?}");
}

#[test]
fn as_many_hinted_loops_are_unrolled_as_fit_and_each_other_has_a_remark() {
    assert_eq!(count(&optimize("hinted-loops", 30).words, Op::LoopMerge), 0);
    let output = optimize("hinted-loops", 300);
    let left = count(&output.words, Op::LoopMerge);
    assert!((1..=270).contains(&left), "{left} loops are left");
    let remarks = declined(&output, Pass::Unroll);
    assert_eq!(remarks.len(), left);
    assert!(remarks.iter().all(|it| it.contains("budget for unrolling is spent")), "{remarks:?}");
}
