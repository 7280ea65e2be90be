//! Overlap, against the cells that each pointer can reach, and what an analysis says of an id that it has not seen.

use std::cell::Cell;
use std::ops::Range;

use wavewise_testkit::tools;

use super::{Cached, CallGraph, Divergence, Facts, Purpose, Uses};
use crate::ir::{Id, Memory, Program, View};
use crate::load::load;

fn program(globals: &str, code: &str) -> Program {
    let source = format!(
        "#version 460\nlayout(push_constant) uniform P {{ int i, j; }};\n{globals}\nvoid main() {{ {code} }}"
    );
    load(&tools::compile("comp", &source, &[]).unwrap()).unwrap()
}

/// Stores to each place, and returns whether each pair of those stores may overlap.
fn overlaps(globals: &str, places: &[&str]) -> Vec<Vec<bool>> {
    let Program { module, functions } =
        program(globals, &places.iter().map(|it| format!("{it} = {it};")).collect::<String>());
    let (facts, mut pointers) = (Facts::new(&module), Vec::new());
    functions[0].body().for_each_inst(&mut |id| pointers.extend(module.written_pointer(id)));
    assert_eq!(pointers.len(), places.len());
    pointers.iter().map(|&a| pointers.iter().map(|&b| facts.may_overlap(&module, a, b)).collect()).collect()
}

#[test]
fn two_paths_overlap_just_if_they_can_reach_one_cell() {
    // The cells of `s` are numbered in order, and those of `t` follow.
    let places: [(&str, &[Range<u32>]); 10] = [
        ("s", &[0..2, 2..6]),
        ("s.a", &[0..1, 1..2]),
        ("s.a.x", &[0..1, 0..1]),
        ("s.a.y", &[1..2, 1..2]),
        ("s.b", &[2..4, 4..6]),
        ("s.b[1]", &[4..5, 5..6]),
        ("s.b[i].x", &[2..3, 4..5]),
        ("s.b[j].y", &[3..4, 5..6]),
        ("s.b[0][j]", &[2..3, 3..4]),
        ("t.a.x", &[6..7, 6..7]),
    ];
    for class in ["", "shared"] {
        let found = overlaps(
            &format!("struct S {{ ivec2 a; ivec2 b[2]; }}; {class} S s, t;"),
            &places.map(|it| it.0),
        );
        for ((first, cells), row) in places.iter().zip(found) {
            for ((second, others), found) in places.iter().zip(row) {
                let meet = cells
                    .iter()
                    .flat_map(Range::clone)
                    .any(|cell| others.iter().any(|it| it.contains(&cell)));
                assert_eq!(found, meet, "{first} and {second}");
            }
        }
    }
}

#[test]
fn buffers_overlap_unless_they_are_restrict() {
    let globals =
        "layout(binding = 0) buffer A { int x, y; } a[2]; layout(binding = 1) buffer B { int x, y; } b;
        layout(binding = 2) restrict buffer C { int x; } c;";
    let found = overlaps(globals, &["a[0].x", "a[0].y", "a[1].y", "b.y", "c.x"]);
    assert_eq!(found[0], [true, false, true, true, false]);
}

#[test]
fn a_new_id_gets_the_worst_answer() {
    let mut program = program("int g;", "g = i + 1;");
    let (facts, graph) = (Facts::new(&program.module), CallGraph::new(&program, false).ok().unwrap());
    let uses = Uses::new(&program.module, &program.functions[0]);
    let divergence = Divergence::new(&program, &graph, &facts, &[], Purpose::Optimizing);
    let (_, store) = program.functions[0].body().insts().last().unwrap();
    let View::Store { pointer, value } = program.module.view(store) else {
        panic!("the code ends in a store")
    };
    assert!(
        uses.count(value) == 1
            && divergence.is_uniform(value)
            && !facts.access(&program.module, pointer).is_volatile
    );

    let [variable, sum] = [pointer, value].map(|id| program.module.edit().duplicate(id));
    assert!(uses.count(sum) == u32::MAX && uses.users(sum).is_none() && uses.outlives(sum, store));
    assert!(!divergence.is_uniform(sum));
    let access = facts.access(&program.module, variable);
    assert!(access.is_volatile && access.memory == Memory::all());
}

#[test]
fn an_analysis_is_kept_until_an_edit() {
    let (mut module, cached, runs) = (program("", "").module, Cached::default(), Cell::new(0));
    let analyse = || runs.replace(runs.get() + 1);
    assert_eq!([Id(1), Id(1), Id(2)].map(|subject| *cached.get(&module, subject, analyse)), [0, 0, 1]);
    module.edit().add_unreachable();
    assert_eq!(*cached.get(&module, Id(2), analyse), 2);
}
