//! The constant folder agrees with the device.
//!
//! Each expression is compiled twice: with its operands in variables, which wavewise folds, and with
//! them mixed with a zero from a buffer, which only the device can evaluate.

use anyhow::Result;
use wavewise_testkit::tools;

use crate::{bench, compile};

const FLOATS: &[&str] = &["0.25", "-0.75", "1.5", "-2.625", "3.0"];
const POSITIVE: &[&str] = &["0.125", "0.75", "1.0", "2.0", "5.5"];
const UNIT: &[&str] = &["-0.5", "0.25", "0.875"];
const SIGNED: &[&str] = &["0", "1", "-1", "37", "-2147483647 - 1", "2147483647"];
const UNSIGNED: &[&str] = &["0u", "1u", "31u", "0x80000000u", "0xffffffffu"];
const SMALL: &[&str] = &["1", "2", "7", "15"];

/// `a` and `b` take every pair of the values. An expression is a float if it starts with `f:`.
fn check(ty: &str, values: &[&str], expressions: &[&str]) -> Result<()> {
    let (mut known, mut hidden) = (String::new(), String::new());
    let pairs = values.iter().flat_map(|a| values.iter().map(move |b| (a, b)));
    for (row, (a, b)) in pairs.enumerate() {
        known += &format!("a = {a}; b = {b};\n");
        hidden += &format!("a = HIDE({a}); b = HIDE({b});\n");
        for (column, expression) in expressions.iter().enumerate() {
            let index = row * expressions.len() + column;
            let line = match expression.strip_prefix("f:") {
                Some(float) => format!("f[{index}] = {float};\n"),
                None => format!("u[{index}] = uint({expression});\n"),
            };
            known += &line;
            hidden += &line;
        }
    }
    let hide = if ty == "float" {
        "uintBitsToFloat(floatBitsToUint(x) ^ zero >> 16)".into()
    } else {
        format!("{ty}(uint(x) ^ zero >> 16)")
    };
    let buffers = format!(
        "#define HIDE(x) {hide}\nlayout(binding = 0) buffer Out {{ uint zero; uint u[1024]; float f[1024]; }};"
    );
    let [known, hidden] = [known, hidden]
        .map(|code| compile("comp", &format!("{buffers} void main() {{ {ty} a, b; {code} }}")));
    let folded = wavewise::optimize(&known, &Default::default())?.words;
    let listing = tools::disassemble(&folded)?;
    let is_work = |line: &&str| {
        !["OpAccessChain", "OpStore", "OpLabel", "OpReturn", "OpFunction"].iter().any(|op| line.contains(op))
    };
    let left: Vec<&str> =
        listing.lines().skip_while(|line| !line.contains("OpFunction ")).filter(is_work).collect();
    assert!(left.is_empty(), "not folded: {left:#?}");
    let bench = bench();
    bench.add_pair("module", &hidden, &folded)?;
    // The device's own functions are this far from exact.
    bench.expect_same("before after --seeds 1 --tolerance 0.001")
}

#[test]
fn signed_integers() -> Result<()> {
    let arithmetic =
        ["a + b", "a - b", "a * b", "-a", "~a", "a & b", "a | b", "a ^ b", "a >> (b & 31)", "a << (b & 31)"];
    let others = [
        "a < b",
        "a >= b",
        "a == b",
        "abs(a)",
        "sign(a)",
        "min(a, b)",
        "max(a, b)",
        "findMSB(a)",
        "f:float(a >> 8)",
    ];
    check("int", SIGNED, &[&arithmetic[..], &others].concat())
}

#[test]
fn unsigned_integers() -> Result<()> {
    let arithmetic = [
        "a / (b | 1u)",
        "a % (b | 1u)",
        "a >> (b & 31u)",
        "a <= b",
        "a > b",
        "min(a, b)",
        "clamp(a, 5u, max(b, 5u))",
    ];
    let bits = [
        "findLSB(a)",
        "findMSB(a)",
        "bitCount(a)",
        "bitfieldReverse(a)",
        "bitfieldInsert(a, b, 4, 9)",
        "f:unpackUnorm4x8(a).y",
    ];
    check("uint", UNSIGNED, &[&arithmetic[..], &bits].concat())
}

#[test]
fn division_and_bit_fields() -> Result<()> {
    check(
        "int",
        SMALL,
        &[
            "-100 / a",
            "100 % b",
            "bitfieldExtract(-12345, a, b)",
            "bitfieldExtract(0xdeadbeefu, a, b)",
            "f:ldexp(1.5, a & 7)",
        ],
    )
}

#[test]
fn float_arithmetic() -> Result<()> {
    let basic = [
        "f:a + b",
        "f:a - b",
        "f:a * b",
        "f:a / b",
        "f:-a",
        "a < b",
        "a != b",
        "int(a)",
        "floatBitsToUint(a)",
    ];
    let rounding =
        ["f:floor(a)", "f:ceil(a)", "f:trunc(a)", "f:roundEven(a)", "f:fract(a)", "f:abs(a)", "f:sign(a)"];
    let mixing = [
        "f:min(a, b)",
        "f:step(a, b)",
        "f:mix(a, b, 0.25)",
        "f:clamp(a, -1.0, 1.0)",
        "f:fma(a, b, 1.0)",
        "f:smoothstep(-3.0, 4.0, a)",
    ];
    check("float", FLOATS, &[&basic[..], &rounding, &mixing].concat())
}

#[test]
fn float_functions() -> Result<()> {
    check(
        "float",
        POSITIVE,
        &[
            "f:pow(a, b)",
            "f:exp(a)",
            "f:exp2(a)",
            "f:log(a + 1.0)",
            "f:log2(a + 1.0)",
            "f:sqrt(a)",
            "f:inversesqrt(a)",
            "f:mod(a, 2.0)",
        ],
    )?;
    check(
        "float",
        UNIT,
        &[
            "f:sin(a)",
            "f:cos(a)",
            "f:tan(a)",
            "f:acos(a)",
            "f:atan(a)",
            "f:atan(a, b)",
            "f:sinh(a)",
            "f:tanh(a)",
            "f:radians(a)",
        ],
    )
}

#[test]
fn vectors() -> Result<()> {
    let geometry = [
        "f:dot(vec2(a, b), vec2(b, 2.0))",
        "f:length(vec2(a, b))",
        "f:normalize(vec3(a, b, 1.0)).y",
        "f:cross(vec3(a, b, 1.0), vec3(b, 2.0, a)).z",
    ];
    let others = [
        "f:(mat2(a, b, 1.0, 2.0) * vec2(b, a)).y",
        "any(lessThan(vec2(a, b), vec2(1.0)))",
        "packHalf2x16(vec2(a, b))",
    ];
    check("float", FLOATS, &[&geometry[..], &others].concat())
}
