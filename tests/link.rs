//! What `wavewise::link` removes, moves and leaves. Each linked pipeline is validated, and compared on the executor.
#![cfg(feature = "executor")]

use std::collections::BTreeSet;

use serde_json::Value;
use wavewise::{Error, Options, Output, Pass};
use wavewise_testkit::tools;

fn compile(stage: &str, code: &str) -> Vec<u32> {
    tools::compile(stage, &format!("#version 460\n{code}"), &[]).unwrap()
}

/// Each `at(N)` stands for `layout(location = N)`.
fn stage(stage: &str, declarations: &str, body: &str) -> Vec<u32> {
    let scene = "layout(binding = 0) uniform Scene { vec4 lights[4]; int choice; };";
    let declarations = declarations.replace("at(", "layout(location = ");
    compile(stage, &format!("{declarations}\n{scene}\nvoid main() {{ {body} }}"))
}

/// In `varyings`, `VARYING` stands for `out`. The body may read the attribute `p`.
fn vertex(varyings: &str, body: &str) -> Vec<u32> {
    let declarations = format!("{} at(0) in vec4 p;", varyings.replace("VARYING", "out"));
    stage("vert", &declarations, &format!("gl_Position = p; {body}"))
}

fn fragment(varyings: &str, color: &str) -> Vec<u32> {
    let declarations = format!("{} at(0) out vec4 color;", varyings.replace("VARYING", "in"));
    stage("frag", &declarations, &format!("color = {color};"))
}

fn pair(varyings: &str, body: &str, color: &str) -> [Vec<u32>; 2] {
    [vertex(varyings, body), fragment(varyings, color)]
}

fn options() -> Options {
    let mut options = Options::default();
    (options.remarks, options.check_ir, options.pass_through) = (true, true, false);
    options
}

fn slices(modules: &[Vec<u32>]) -> Vec<&[u32]> {
    modules.iter().map(Vec::as_slice).collect()
}

fn compare(before: &[Vec<u32>], after: &[&[u32]]) -> Value {
    let stages: Vec<[&[u32]; 2]> = before.iter().zip(after).map(|(old, &new)| [old, new]).collect();
    wavewise::testing::compare_stages(&stages, &options(), 0..1, 1e-4, 6)
}

struct Linked {
    output: Output,
    text: String,
}

#[track_caller]
fn link(modules: &[Vec<u32>]) -> Vec<Linked> {
    link_with(modules, &options())
}

#[track_caller]
fn link_with(modules: &[Vec<u32>], options: &Options) -> Vec<Linked> {
    let outputs = wavewise::link(&slices(modules), options).unwrap();
    let words: Vec<&[u32]> = outputs.iter().map(|it| &*it.words).collect();
    tools::validate_all(words.iter().copied()).unwrap();
    let row = compare(modules, &words);
    assert_eq!(row["verdict"], "same", "{row}");
    outputs
        .into_iter()
        .map(|output| Linked { text: tools::disassemble(&output.words).unwrap(), output })
        .collect()
}

impl Linked {
    /// The location and the type of each variable of a class that has a location, such as `0 v4float`.
    fn varyings(&self, class: &str) -> Vec<String> {
        let lines: Vec<Vec<&str>> = self.text.lines().map(|it| it.split_whitespace().collect()).collect();
        let prefix = format!("%_ptr_{class}_");
        let describe = |line: &Vec<&str>| {
            let ["OpDecorate", variable, "Location", location] = line[..] else { return None };
            let ty = lines.iter().find(|it| it[0] == variable)?[3].strip_prefix(&prefix)?;
            Some(format!("{location} {ty}"))
        };
        lines.iter().filter_map(describe).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn has(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    #[track_caller]
    fn expect_remark(&self, text: &str) {
        let messages: Vec<&str> = self.output.remarks.iter().map(|it| &*it.message).collect();
        assert!(messages.iter().any(|it| it.contains(text)), "{messages:#?}");
    }
}

#[track_caller]
fn expect_between(linked: &[Linked], varyings: &[&str]) {
    assert_eq!(linked[0].varyings("Output"), varyings, "{}", linked[0].text);
    assert_eq!(linked[1].varyings("Input"), varyings, "{}", linked[1].text);
}

const TWO_VECTORS: &str = "at(0) VARYING vec4 a; at(1) VARYING vec4 b;";

#[test]
fn an_unread_output_goes_with_its_code() {
    let modules = pair(TWO_VECTORS, "a = exp(p); b = p;", "b");
    let linked = link(&modules);
    expect_between(&linked, &["0 v4float"]);
    assert!(!linked[0].has(" Exp "));
    linked[0].expect_remark("output `a` at location 0 loses all components: never read by the next stage");
    linked[0].expect_remark("output `b` at location 1 keeps all components: read by the next stage");

    let mut options = options();
    options.disabled.push(Pass::LinkVaryings);
    expect_between(&link_with(&modules, &options), &["0 v4float", "1 v4float"]);
}

#[test]
fn the_components_that_are_read_share_a_location() {
    let linked = link(&pair(TWO_VECTORS, "a = vec4(p.xy, exp(p.zw)); b = p * p;", "vec4(a.yx, b.z, 1)"));
    expect_between(&linked, &["0 v3float"]);
    assert!(!linked[0].has(" Exp "));
    linked[0].expect_remark("`a` at location 0 loses zw");
}

#[test]
fn matrices_arrays_and_blocks_are_taken_apart() {
    let varyings =
        "at(0) VARYING mat2 m; at(2) VARYING float items[2]; at(4) VARYING Block { vec2 a; vec3 b; };";
    let body = "m = mat2(p); items = float[](p.x * p.y, p.z * p.w); a = p.xy + 1.0; b = p.xyz * 3.0;";
    expect_between(&link(&pair(varyings, body, "vec4(m[1], items[1], b.y)")), &["0 v4float"]);
}

#[test]
fn constants_and_twins_are_propagated() {
    let varyings = format!("{TWO_VECTORS} at(2) VARYING vec4 c;");
    let linked = link(&pair(&varyings, "a = p * 3.0; b = a.wzyx; c = vec4(0.25, 0.5, 1, 2);", "a * c + b"));
    expect_between(&linked, &["0 v4float"]);
    linked[0].expect_remark("`b` at location 1 loses all components: equal to another output");
    linked[0].expect_remark("`c` at location 2 loses all components: constant");
}

#[test]
fn a_constant_can_leave_another_input_unread() {
    let varyings = "at(0) VARYING vec4 a; at(1) flat VARYING int isLit;";
    let linked = link(&pair(varyings, "a = exp(p); isLit = 0;", "isLit != 0 ? a : lights[1]"));
    expect_between(&linked, &[]);
    assert!(!linked[0].has(" Exp "));
}

#[test]
fn outputs_that_are_equal_only_on_some_paths_both_stay() {
    let linked = link(&pair(TWO_VECTORS, "a = p; b = p; if (p.x > 0.5) b = vec4(1);", "a - b.yzwx"));
    expect_between(&linked, &["0 v4float", "1 v4float"]);
}

#[test]
fn an_output_that_is_never_written_becomes_zero() {
    let linked = link(&pair(TWO_VECTORS, "a = p;", "vec4(a.xy, b.zw)"));
    expect_between(&linked, &["0 v2float"]);
    assert!(linked[1].has("OpConstant %float 0\n") && !linked[1].has("OpUndef"), "{}", linked[1].text);
}

#[test]
fn only_what_is_the_same_for_a_primitive_becomes_flat() {
    let is_flat = |index: &str| {
        let linked = link(&pair(TWO_VECTORS, &format!("a = p; b = lights[{index} & 3];"), "a * b"));
        linked[1].has("OpDecorate %b Flat")
    };
    assert!(is_flat("gl_InstanceIndex") && !is_flat("gl_VertexIndex"));
}

#[test]
fn only_what_is_interpolated_alike_shares_a_location() {
    let varyings = "at(0) VARYING vec2 a; at(1) noperspective VARYING vec2 b; at(2) VARYING vec2 c;
        at(3) flat VARYING float d; at(4) noperspective VARYING float e; at(5) centroid VARYING float f;";
    let body = "a = p.xy; b = p.xy; c = p.zw; d = p.x; e = p.z; f = p.x;";
    let linked = link(&pair(varyings, body, "vec4(a + b * 3.0, c + vec2(d, e) * f)"));
    expect_between(&linked, &["0 v4float", "1 v3float", "2 float", "3 float"]);
}

#[test]
fn an_output_that_its_stage_reads_back_keeps_its_value() {
    let body = "a = p * 7.0; if (choice == 2) a.x += 1.0; b = a.wzyx + a * a;";
    expect_between(&link(&pair(TWO_VECTORS, body, "b")), &["0 v4float"]);
}

#[test]
fn what_transform_feedback_captures_stays() {
    let outputs = "at(0) out vec4 a; at(1, xfb_buffer = 0, xfb_offset = 0) out vec4 b;";
    let linked = link(&[vertex(outputs, "a = p; b = exp(p);"), fragment("at(0) in vec4 a;", "a")]);
    assert_eq!(linked[0].varyings("Output"), ["0 v4float", "1 v4float"]);
    assert!(linked[0].has(" Exp ") && linked[0].has("OpDecorate %b Offset 0"));
    linked[0].expect_remark("`b` at location 1 stays whole: transform feedback may capture it");
}

#[test]
fn an_input_that_forces_sample_shading_stays_though_it_is_unread() {
    let linked =
        link(&pair("at(0) VARYING vec4 a; at(3) sample VARYING vec4 b;", "a = p; b = p * p;", "a.xxxx"));
    expect_between(&linked, &["0 float", "3 v4float"]);
    assert!(linked[1].has("OpDecorate %b Sample"));
}

#[test]
fn an_array_that_is_indexed_at_run_time_stays_whole() {
    let varyings = "at(0) VARYING vec4 spare; at(1) VARYING vec2 items[2];";
    let linked = link(&pair(varyings, "spare = p; items = vec2[](p.xy, p.zw);", "items[choice & 1].xxxx"));
    expect_between(&linked, &["1 _arr_v2float_uint_2"]);
    linked[0].expect_remark("stays whole: it is indexed at run time");
}

#[test]
fn an_input_that_is_interpolated_by_hand_stays_whole() {
    let linked = link(&pair(TWO_VECTORS, "a = p; b = p * p;", "interpolateAtOffset(b, vec2(0.25)).xxxx"));
    expect_between(&linked, &["1 v4float"]);
    linked[0].expect_remark("stays whole: an instruction takes its address");
}

#[test]
fn an_invariant_output_stays_whole() {
    let outputs = "at(0) out vec4 a; at(1) invariant out vec4 b;";
    let linked = link(&[vertex(outputs, "a = p; b = p * p;"), fragment(TWO_VECTORS, "b.xxxx")]);
    expect_between(&linked, &["1 v4float"]);
    assert!(linked[0].has("OpDecorate %b Invariant"));
}

#[test]
fn under_float_controls_interpolated_values_are_not_propagated() {
    let mode = "#extension GL_EXT_spirv_intrinsics : require
        spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], capabilities = [4466], 4461, 32);";
    let varyings = "at(0) VARYING vec4 a; at(1) VARYING vec4 b; at(2) flat VARYING vec4 c;";
    let first = vertex(varyings, "a = vec4(-0.0); b = lights[0]; c = vec4(2);");
    let linked = link(&[first, fragment(&format!("{mode} {varyings}"), "a + b * c")]);
    assert!(linked[1].has("SignedZeroInfNanPreserve") && !linked[1].has("Flat"));
    expect_between(&linked, &["0 v4float", "1 v4float"]);
}

#[test]
fn an_interpolated_infinity_is_not_propagated() {
    let body = "a = vec4(uintBitsToFloat(0x7f800000u), 1, 2, 3); b = p;";
    let linked = link(&pair(TWO_VECTORS, body, "vec4(a.xy, b.xy)"));
    linked[0].expect_remark("`a` at location 0 keeps x");
}

#[test]
fn locations_can_be_kept() {
    let varyings = "at(0) VARYING vec4 a; at(2) VARYING vec4 b; at(5) VARYING vec4 c;";
    let mut options = options();
    options.keep_locations = true;
    let linked = link_with(&pair(varyings, "a = p; b = p * p; c = exp(p);", "vec4(b.xy, c.zz)"), &options);
    expect_between(&linked, &["2 v2float", "5 v3float"]);
}

fn tessellated() -> Vec<Vec<u32>> {
    let control = stage(
        "tesc",
        "layout(vertices = 3) out; at(0) in vec4 a[]; at(1) in vec4 b[];
        at(0) out vec4 c[]; at(1) out vec4 d[]; at(2) out vec4 own[]; at(3) patch out vec4 middle;",
        "c[gl_InvocationID] = a[gl_InvocationID];
        d[gl_InvocationID] = b[gl_InvocationID];
        own[gl_InvocationID] = b[gl_InvocationID] * 2.0;
        barrier();
        if (gl_InvocationID == 0) { middle = own[1] + own[2]; gl_TessLevelOuter = float[](2, 2, 2, 2); }",
    );
    let evaluation = stage(
        "tese",
        "layout(triangles) in; at(0) in vec4 c[]; at(1) in vec4 d[]; at(3) patch in vec4 middle;
        at(0) out vec4 e; at(1) out vec4 f;",
        "gl_Position = vec4(gl_TessCoord, middle.w); e = c[0] + c[1]; f = d[0] * gl_TessCoord.x + d[2];",
    );
    let last = fragment("at(0) in vec4 e; at(1) in vec4 f;", "f.xyxy");
    vec![vertex(TWO_VECTORS, "a = exp(p); b = p;"), control, evaluation, last]
}

#[test]
fn what_the_last_stage_does_not_read_goes_from_all_before_it() {
    let linked = link(&tessellated());
    assert!(!linked[0].has(" Exp "));
    assert_eq!(linked[0].varyings("Output").len(), 1);
    linked[1].expect_remark("`d` at location 1 loses zw");
    linked[1].expect_remark("`middle` at location 3 loses xyz");
    // The control stage's lanes read each other's outputs.
    linked[1].expect_remark(": read by its own stage");
    assert!(linked[1].has("Patch") && linked[2].has("Patch"));
    expect_between(&linked[2..], &["0 v2float"]);
}

#[test]
fn the_order_of_the_modules_does_not_matter() {
    let modules = tessellated();
    let link_in = |order: [usize; 4]| wavewise::link(&order.map(|it| &*modules[it]), &options()).unwrap();
    let (sorted, order) = (link_in([0, 1, 2, 3]), [2, 3, 0, 1]);
    assert!(
        link_in(order).iter().zip(order).all(|(output, position)| output.words == sorted[position].words)
    );
}

#[test]
fn a_geometry_stage_hands_on_each_vertex_that_it_emits() {
    let geometry = stage(
        "geom",
        "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        at(0) in vec4 a[]; at(1) in vec4 b[]; at(0) out vec4 c; at(1) out vec4 d;",
        "for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; c = a[i]; d = vec4(b[i].xyz, i); EmitVertex(); }",
    );
    let last = fragment("at(0) in vec4 c; at(1) in vec4 d;", "d.xwxw");
    let linked = link(&[vertex(TWO_VECTORS, "a = exp(p); b = p;"), geometry, last]);
    assert_eq!(linked[0].varyings("Output"), ["0 float"]);
    expect_between(&linked[1..], &["0 v2float"]);
}

#[test]
fn a_mesh_stage_keeps_vertices_and_primitives_apart() {
    let extension = "#extension GL_EXT_mesh_shader : require\n";
    let mesh = stage(
        "mesh",
        &format!(
            "{extension} layout(local_size_x = 3) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;
            at(0) out vec4 a[]; at(1) out vec4 b[]; at(2) perprimitiveEXT out vec4 c[];"
        ),
        "uint i = gl_LocalInvocationIndex;
        SetMeshOutputsEXT(3, 1);
        gl_MeshVerticesEXT[i].gl_Position = lights[i]; a[i] = exp(lights[i]); b[i] = lights[i];
        if (i == 0) { gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); c[0] = lights[3]; }",
    );
    let inputs = format!("{extension} {TWO_VECTORS} at(2) perprimitiveEXT in vec4 c;");
    let linked = link(&[mesh, fragment(&inputs, "vec4(b.xy, c.zz)")]);
    assert_eq!(linked[1].varyings("Input"), ["0 v2float", "1 float"]);
    assert!(!linked[0].has(" Exp ") && linked.iter().all(|it| it.has("PerPrimitive")));
}

#[track_caller]
fn expect_mismatch(modules: &[&[u32]], module: usize, text: &str) {
    let error = wavewise::link(modules, &options()).unwrap_err();
    assert!(matches!(error.error, Error::Mismatch { .. }), "{error:?}");
    assert!(error.module == module && error.to_string().contains(text), "{error}");
}

#[test]
fn varyings_that_do_not_match_are_named() {
    let first = vertex("at(0) out vec2 a;", "a = p.xy;");
    for (input, cause) in [
        ("at(1) in vec2 b;", "input `b` at location 1 needs component 0 of location 1"),
        ("at(0) in vec3 b;", "input `b` at location 0 needs component 2 of location 0"),
        (
            "at(0) flat in ivec2 b;",
            "has 32-bit integers, and the output `a` at location 0 before it has 32-bit floats",
        ),
    ] {
        expect_mismatch(&[&fragment(input, "vec4(b.x)"), &first], 0, cause);
    }
}

#[test]
fn modules_that_are_not_one_pipeline_are_refused() {
    let [first, last] = pair("", "", "vec4(1)");
    expect_mismatch(&[&first, &last, &first], 2, "two Vertex stages");
    expect_mismatch(&[&first, &compile("comp", "void main() {}")], 1, "no stage of a graphics pipeline");
    let control = stage("tesc", "layout(vertices = 3) out;", "");
    expect_mismatch(&[&first, &control, &last], 2, "cannot come right after a TessellationControl stage");
    let entries = "OpEntryPoint Fragment %main \"other\" %color\nOpEntryPoint";
    let twice = tools::disassemble(&last).unwrap().replace("OpEntryPoint", entries);
    expect_mismatch(&[&first, &tools::compile("spvasm", &twice, &[]).unwrap()], 1, "it has 2 entry points");
}

#[test]
fn beside_a_module_that_is_passed_through_no_varying_changes() {
    let [first, mut last] = pair(TWO_VECTORS, "a = exp(p); b = p;", "b");
    last.push(1 << 16 | 60_000);
    let options = Options::default();
    let outputs = wavewise::link(&[&first, &last], &options).unwrap();
    assert_eq!(outputs[0].words, wavewise::optimize(&first, &options).unwrap().words);
    assert!(outputs[1].passed_through.is_some() && outputs[1].words == last);
}

#[test]
fn the_executor_catches_a_module_from_another_pipeline() {
    let [own, other] = ["a", "b"].map(|color| pair(TWO_VECTORS, "a = p; b = p * p;", color));
    let [linked, foreign] = [link(&own), link(&other)];
    let row = compare(&own, &[&foreign[0].output.words, &linked[1].output.words]);
    assert_eq!(row["verdict"], "differs", "{row}");
}

#[test]
fn a_varying_may_move_with_its_writers_but_not_gain_one() {
    let pipeline = |location: u32, writers: &str| {
        let varying = format!("at({location}) patch VARYING float level;");
        let control = format!("layout(vertices = 3) out; {}", varying.replace("VARYING", "out"));
        let evaluation = format!("layout(triangles) in; {}", varying.replace("VARYING", "in"));
        vec![
            vertex("", ""),
            stage("tesc", &control, &format!("if (gl_InvocationID {writers}) level = lights[0].x;")),
            stage("tese", &evaluation, "gl_Position = vec4(level);"),
        ]
    };
    let [one, all, moved] = [pipeline(2, "== 0"), pipeline(2, "< 3"), pipeline(0, "< 3")];
    assert_eq!(compare(&all, &slices(&moved))["verdict"], "same");
    assert_eq!(compare(&one, &slices(&moved))["difference"]["resource"], "a varying");
}
