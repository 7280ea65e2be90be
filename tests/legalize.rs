//! What `--legalize-hlsl` refuses, and what is said without it. The file tests have what it does.

use wavewise::{Error, Options, Prepared, optimize};
use wavewise_testkit::tools;

fn raw(code: &str) -> Vec<u32> {
    let text = format!(
        "Texture2D albedo; Texture2D normals; SamplerState nearest;
        float4 main(float2 uv : UV) : SV_Target {{
        {code}
        }}"
    );
    tools::compile("hlsl", &text, &["-D", "-Od", "-g", "-S", "frag", "-e", "main", "--auto-map-bindings"])
        .unwrap()
}

fn cause(outcome: Result<impl Sized, Error>) -> String {
    match outcome {
        Err(Error::Malformed { cause, .. }) => cause,
        other => panic!("{:?}", other.err()),
    }
}

#[test]
fn what_cannot_be_made_legal_is_named_with_its_line() {
    let options = Options::from_flags(&["--legalize-hlsl"]).unwrap();
    let chosen = raw("Texture2D map = albedo; if (uv.x > 0) map = normals;\nreturn map.Sample(nearest, uv);");
    let said = cause(optimize(&chosen, &options));
    assert!(["`map`", "`albedo`", "`normals`", "line 4"].iter().all(|it| said.contains(it)), "{said}");
    let indexed = raw(
        "Texture2D both[2]; both[0] = albedo; both[1] = normals;\n\nreturn both[int(uv.x)].Sample(nearest, uv);",
    );
    let said = cause(optimize(&indexed, &options));
    assert!(said.contains("`both`") && said.contains("line 5"), "{said}");
}

#[test]
fn without_the_flag_the_error_points_to_it() {
    let words = raw("Texture2D map = albedo; return map.Sample(nearest, uv);");
    for said in
        [cause(optimize(&words, &Options::default())), cause(Prepared::new(&words, &Options::default()))]
    {
        assert!(said.contains("`map`") && said.contains("--legalize-hlsl"), "{said}");
    }
    let prepared = Prepared::new(&words, &Options::from_flags(&["--legalize-hlsl"]).unwrap()).unwrap();
    tools::validate(&prepared.specialize(&[]).unwrap().words, tools::DEFAULT_ENV).unwrap();
}
