//! The lints in SARIF 2.1.0, which code hosts and editors show beside the source.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{Lint, LintKind, Position};

/// What a path in a URI may not hold.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Each lint comes with its module's path.
pub fn log(lints: &[(String, Lint)], errors: &[String]) -> Value {
    let rule = |kind: &LintKind| json!({ "id": kind, "shortDescription": { "text": kind.description() } });
    let driver = json!({
        "name": "wavewise",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": LintKind::ALL.iter().map(rule).collect::<Vec<_>>(),
    });
    let failures: Vec<_> =
        errors.iter().map(|it| json!({ "level": "error", "message": message(it) })).collect();
    let run = json!({
        "tool": { "driver": driver },
        "invocations": [{ "executionSuccessful": errors.is_empty(), "toolExecutionNotifications": failures }],
        "results": lints.iter().map(|(module, lint)| result(module, lint)).collect::<Vec<_>>(),
    });
    json!({ "version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run] })
}

fn result(module: &str, lint: &Lint) -> Value {
    let causes = lint.why.iter().enumerate().map(|(id, cause)| {
        let place = place(module, cause.position.as_ref());
        json!({ "id": id, "physicalLocation": place, "message": message(&format!("because of {}", cause.description)) })
    });
    json!({
        "ruleId": lint.kind,
        "level": if lint.is_warning { "warning" } else { "note" },
        "message": message(&lint.message),
        "analysisTarget": { "uri": uri(module) },
        "locations": [{ "physicalLocation": place(module, lint.position.as_ref()) }],
        "relatedLocations": causes.collect::<Vec<_>>(),
    })
}

/// Square brackets would make a link of a name, and braces a placeholder.
fn message(text: &str) -> Value {
    let escaped = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({ "text": escaped.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to)) })
}

fn place(module: &str, position: Option<&Position>) -> Value {
    match position.filter(|it| it.line > 0 && !it.file.is_empty()) {
        Some(it) => {
            json!({ "artifactLocation": { "uri": uri(&it.file) }, "region": { "startLine": it.line } })
        }
        None => json!({ "artifactLocation": { "uri": uri(module) } }),
    }
}

/// The module may have been compiled on another system than this one.
fn uri(path: &str) -> String {
    let path = path.replace('\\', "/");
    let (scheme, rest) = match path.as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            (format!("file:///{}", &path[..2]), &path[2..])
        }
        [b'/', b'/', ..] => ("file:".into(), &path[..]),
        [b'/', ..] => ("file://".into(), &path[..]),
        _ => (String::new(), &path[..]),
    };
    format!("{scheme}{}", utf8_percent_encode(rest, ESCAPED))
}
