//! `wavewise link`, and `verify` on pipelines.

use std::sync::LazyLock;

use serde_json::Value;
use wavewise_testkit::tools;

use crate::scratch::Scratch;

/// `a.frag` and `b.frag` each read one of the outputs of `v.vert`, and `bad.frag` one that it lacks.
static MODULES: LazyLock<[(&str, Vec<u8>); 4]> = LazyLock::new(|| {
    let compile = |stage, code: &str| {
        bytemuck::pod_collect_to_vec(&tools::compile(stage, &format!("#version 460\n{code}"), &[]).unwrap())
    };
    let vertex =
        "layout(location = 0) in vec4 p; layout(location = 0) out vec4 a; layout(location = 1) out vec4 b;
        void main() { gl_Position = p; a = p * 2.0; b = p * p; }";
    let reading = |location| {
        let input = format!("layout(location = {location}) in vec4 wanted;");
        compile(
            "frag",
            &format!("{input} layout(location = 0) out vec4 color; void main() {{ color = wanted; }}"),
        )
    };
    [
        ("v.vert", compile("vert", vertex)),
        ("a.frag", reading(0)),
        ("b.frag", reading(1)),
        ("bad.frag", reading(2)),
    ]
});

fn scratch(list: &str) -> Scratch {
    let scratch = Scratch::with(&[("list", list.as_bytes())]);
    MODULES.iter().for_each(|(name, bytes)| scratch.write(name, bytes));
    scratch
}

/// One field of each module in the report.
fn column(scratch: &Scratch, field: &str) -> Vec<Value> {
    let report: Value = serde_json::from_slice(&scratch.read("report")).unwrap();
    report["modules"].as_array().unwrap().iter().map(|module| module[field].clone()).collect()
}

#[test]
fn outputs_keep_their_names_and_are_those_of_the_library() {
    let scratch = scratch("");
    scratch.run("link b.frag v.vert -o out --strip-debug").expect_code(0);
    assert_eq!(scratch.list("out"), ["b.frag", "v.vert"]);
    let words = |name: &str| wavewise::words_from_bytes(&scratch.read(name)).unwrap();
    let mut options = wavewise::Options::default();
    options.strip_debug = true;
    let outputs = wavewise::link(&[&words("v.vert"), &words("b.frag")], &options).unwrap();
    assert!(outputs[0].words == words("out/v.vert") && outputs[1].words == words("out/b.frag"));
}

#[test]
fn a_list_may_have_comments_quotes_and_any_encoding_of_a_response_file() {
    let list = "\u{feff}# Materials\r\n\r\n\"wet stone\" v.vert 'with space.frag' # a remark\r\nui/text v.vert b.frag";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| list.encode_utf16().flat_map(to_bytes).collect();
    for bytes in [list.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let scratch = scratch("");
        scratch.write("list", &bytes);
        scratch.write("with space.frag", &scratch.read("a.frag"));
        scratch.run("link --pipelines list -o out").expect_code(0);
        let wanted = ["ui/text/b.frag", "ui/text/v.vert", "wet stone/v.vert", "wet stone/with space.frag"];
        assert_eq!(scratch.list("out"), wanted);
    }
}

#[test]
fn a_wrong_list_is_wrong_usage_and_nothing_is_written() {
    let scratch = scratch("");
    let outside = scratch.path("outside").display().to_string();
    let names = ["..", "x/../../y", "..\\y", ".. ", "C:y", "", &outside];
    let leading_out =
        names.map(|name| (format!("\"{name}\" v.vert a.frag"), "would lead out of the output folder"));
    let others = [
        ("good v.vert b.frag", "is used twice"),
        ("bare", "has no modules"),
        ("\"open v.vert", "never closed"),
    ];
    for (line, cause) in leading_out.into_iter().chain(others.map(|(line, cause)| (line.into(), cause))) {
        scratch.write("list", format!("good v.vert a.frag\n{line}\n").as_bytes());
        let said = scratch.run("link --pipelines list -o deep/out").expect_code(2).stderr;
        assert!(said.contains("line 2") && said.contains(cause), "{line}: {said}");
        assert!(!scratch.path("deep").exists() && !scratch.path("outside").exists());
    }
}

#[test]
fn two_modules_of_a_pipeline_cannot_share_a_file_name() {
    let scratch = scratch("");
    scratch.write("other/v.vert", &scratch.read("a.frag"));
    scratch.run("link v.vert other/v.vert -o out").expect_code(2);
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_pipeline_that_fails_gets_no_output_and_the_others_go_on() {
    let scratch = scratch("wrong v.vert bad.frag\nmissing v.vert none.frag\ngood v.vert a.frag");
    let said = scratch.run("link --pipelines list -o out --report report").expect_code(1).stderr;
    assert!(said.contains("wrong: bad.frag: its input `wanted` at location 2"), "{said}");
    assert!(said.contains("missing: none.frag"), "{said}");
    assert_eq!(scratch.list("out"), ["good/a.frag", "good/v.vert"]);
    assert_eq!(column(&scratch, "pipeline"), ["wrong", "wrong", "missing", "missing", "good", "good"]);
    assert_eq!(
        column(&scratch, "status"),
        ["failed", "failed", "failed", "failed", "optimized", "optimized"]
    );
    assert_eq!(column(&scratch, "passes")[4]["link-varyings"], 1);
}

#[test]
fn the_cache_keeps_a_module_for_each_pipeline_that_it_is_in() {
    let scratch = scratch("first v.vert a.frag");
    let link = |flags: &str| {
        scratch.run(&format!("link --pipelines list --cache cache --report report {flags}")).expect_code(0);
        column(&scratch, "status")
    };
    assert_eq!(link("-o cold"), ["optimized"; 2]);
    scratch.write("list", b"first v.vert a.frag\nsecond v.vert b.frag");
    assert_eq!(link("-o warm"), ["cached", "cached", "optimized", "optimized"]);
    assert_eq!(scratch.read("warm/first/v.vert"), scratch.read("cold/first/v.vert"));
    assert_ne!(scratch.read("warm/first/v.vert"), scratch.read("warm/second/v.vert"));
    assert_eq!(link("-o kept --keep-locations"), ["optimized"; 4]);
}

#[test]
fn remarks_say_what_went_and_what_stays() {
    let said =
        scratch("lit v.vert b.frag").run("link --pipelines list -o out --remarks").expect_code(0).stderr;
    for part in
        ["lit: v.vert", "`a` at location 0 loses all components", "`b` at location 1 keeps all components"]
    {
        assert!(said.contains(part), "{said}");
    }
}

#[test]
#[cfg(feature = "verify")]
fn verify_compares_what_link_has_written() {
    let scratch = scratch("first v.vert a.frag\nsecond v.vert b.frag");
    let run = |arguments: &str| scratch.run(&format!("{arguments} --backend cpu --seeds 1"));
    run("link --pipelines list -o out --verify").expect_code(0);
    run("verify --pipeline v.vert b.frag").expect_code(0);
    run("verify --pipeline v.vert b.frag --linked out/second").expect_code(0);
    run("verify --pipelines list --linked out").expect_code(0);
    run("verify --pipelines list --linked nowhere").expect_code(2);

    scratch.write("out/second/v.vert", &scratch.read("out/first/v.vert"));
    let said = run("verify --pipelines list --linked out").expect_code(1).text();
    assert!(said.contains("second: differs") && !said.contains("first: differs"), "{said}");
}
