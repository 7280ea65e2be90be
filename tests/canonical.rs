//! `--canonicalize-ids`. The file tests see that each output stays valid.

use std::collections::HashSet;

use wavewise::{Options, optimize};
use wavewise_testkit::tools;

/// The share of one permutation's runs of four words that the other has too.
fn shared(flags: &[&str]) -> f64 {
    let [plain, fogged] = ["", "c = mix(c, vec4(0.3), exp(-uv.x * 7));"].map(|fog| {
        let steps: String = (2..30).map(|n| format!("c = c * texture(map, uv * {n}.5) + {n};")).collect();
        let text = format!(
            "#version 460\nlayout(binding = 0) uniform sampler2D map; layout(location = 0) in vec2 uv;
            layout(location = 0) out vec4 c; void main() {{ c = uv.xyxy; {fog} {steps} }}"
        );
        let words = tools::compile("frag", &text, &[]).unwrap();
        let words = optimize(&words, &Options::from_flags(flags).unwrap()).unwrap().words;
        tools::validate(&words, tools::DEFAULT_ENV).unwrap();
        words.array_windows::<4>().copied().collect::<HashSet<_>>()
    });
    plain.intersection(&fogged).count() as f64 / plain.len() as f64
}

#[test]
fn added_code_leaves_the_rest_as_it_was() {
    let [counted, canonical] = [shared(&[]), shared(&["--canonicalize-ids"])];
    assert!(counted < 0.3 && canonical > 0.9, "{counted} {canonical}");
}
