//! Whatever the analysis calls uniform is so on the device.

use anyhow::Result;
use wavewise_gpu_tests::votes;
use wavewise_testkit::source;

use crate::{bench, compile};

#[test]
fn no_uniform_value_loses_a_vote() -> Result<()> {
    let (mut bench, mut count) = (bench(), 0);
    let sources = ["shaders", "tests/files/divergence", "tests/files/subgroups"].map(source::find);
    for source in sources.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        if source.words("run").is_empty()
            && [".comp", ".frag"].iter().any(|stage| source.name.ends_with(stage))
        {
            let words = source.compile()?;
            let ([plain, voting], votes) = votes::instrument(&words, &votes::uniform_values(&words)?)?;
            bench.add_pair(&source.name, &plain, &voting)?;
            count += votes;
        }
    }
    assert!(count > 200, "only {count} votes");
    [4, 8].into_iter().try_for_each(|size| {
        bench.subgroup_size = size;
        bench.expect_same("before after")
    })
}

#[test]
fn a_divergent_value_loses_it() -> Result<()> {
    let words =
        compile("comp", "layout(local_size_x = 8) in; void main() { uint lane = gl_LocalInvocationIndex; }");
    let every_value = (0..words[3]).collect();
    let ([plain, voting], _) = votes::instrument(&words, &every_value)?;
    let bench = bench();
    bench.add_pair("a", &plain, &voting)?;
    assert_eq!(bench.verify("before after")?.0, 1);
    Ok(())
}
