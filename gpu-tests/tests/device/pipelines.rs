//! A vertex and a fragment stage are drawn together, before and after linking.

use anyhow::Result;
use wavewise_testkit::{source, tools};

use crate::{bench, compile};

#[test]
fn the_linked_example_is_the_same() -> Result<()> {
    let bench = bench();
    for name in ["terrain.vert", "terrain.frag"] {
        bench.add(
            name,
            &tools::compile_file(&source::root().join("shaders").join(name), tools::DEFAULT_ENV, &[])?,
        )?;
    }
    bench.expect_same("--pipeline terrain.vert terrain.frag --seeds 1")
}

#[test]
fn varyings_that_move_on_one_side_only_are_a_difference() -> Result<()> {
    let declare = |class, [a, b]: [u32; 2]| {
        format!("layout(location = {a}) {class} vec4 a; layout(location = {b}) {class} vec4 b;")
    };
    let vertex = |places| {
        let code = "layout(location = 0) in vec4 p; void main() { gl_Position = p; a = p; b = p * p + 1.0; }";
        compile("vert", &(declare("out", places) + code))
    };
    let fragment = |places| {
        let code = "layout(location = 0) out vec4 color; void main() { color = a - b; }";
        compile("frag", &(declare("in", places) + code))
    };
    let bench = bench();
    bench.add_pair("v", &vertex([0, 1]), &vertex([1, 0]))?;
    for (places, wanted) in [([1, 0], 0), ([0, 1], 1)] {
        bench.add_pair("f", &fragment([0, 1]), &fragment(places))?;
        let (code, rows) = bench.verify("--pipeline before/v.spv before/f.spv --linked after --seeds 1")?;
        assert_eq!(code, wanted, "{rows:?}");
    }
    Ok(())
}
