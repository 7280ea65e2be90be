//! The graph's solution, against a plain fixed point.

use super::graph::Graph;
use super::{Quantity, Varies};
use crate::ir::{Extent, Id};

const VERTICES: usize = 12;

fn quantity(vertex: usize) -> Quantity {
    Quantity::Value(Id(vertex as u32 + 1))
}

/// What an edge passes on.
fn through(from: Varies, is_broadcast: bool) -> Varies {
    match is_broadcast {
        false => from,
        true if from.contains(Varies::GROUP) => Varies::GROUP | Varies::PRIMITIVE,
        true => Varies::empty(),
    }
}

#[test]
fn divergence_reaches_just_what_depends_on_a_source() {
    for (seed, explains) in (0..2000).zip([false, true].into_iter().cycle()) {
        let (mut rng, mut graph) = (fastrand::Rng::with_seed(seed), Graph::new(Extent(0), explains));
        let (mut expected, mut edges) = ([Varies::empty(); VERTICES], Vec::new());
        for _ in 0..16 {
            let [from, to] = [(); 2].map(|()| rng.usize(..VERTICES));
            let (vertices, is_broadcast) =
                ([from, to].map(|it| graph.vertex(quantity(it))), rng.u8(..4) == 0);
            if rng.u8(..6) == 0 {
                let varies = Varies::from_bits_truncate(rng.u8(1..16));
                graph.seed(vertices[0], varies, "a source");
                expected[from] |= varies;
            }
            if is_broadcast {
                graph.link_broadcast(vertices[0], vertices[1])
            } else {
                graph.link(vertices[0], vertices[1])
            }
            edges.push((from, to, is_broadcast));
        }
        for &(from, to, is_broadcast) in edges.iter().cycle().take(4 * VERTICES * edges.len()) {
            expected[to] |= through(expected[from], is_broadcast);
        }
        graph.solve();
        for (vertex, expected) in expected.into_iter().enumerate() {
            let expected = if explains { expected } else { expected & Varies::SUBGROUP };
            assert!(graph.varies(quantity(vertex)) == expected, "seed {seed}, vertex {vertex}");
            for scope in expected.iter().filter(|_| explains) {
                let source = graph.explain(quantity(vertex), scope).last().and_then(|it| it.source);
                assert_eq!(source, Some("a source"), "seed {seed}, vertex {vertex}");
            }
        }
    }
}
