//! Findings as people, programs, code scanners and GitHub Actions read them.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use qd_model::{Finding, Severity};
use serde_json::{Value, json};

use crate::output;

/// A finding, and its file as the user would write it.
pub type Located<'a> = (&'a Path, &'a Finding);

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Error { "error" } else { "warning" }
}

/// One object of `--json`.
pub fn row(&(file, finding): &Located) -> Value {
    let Finding { line, column, path, rule, severity, message, fix, .. } = finding;
    json!({
        "file": file.to_string_lossy(), "line": line, "column": column, "path": path, "rule": rule,
        "severity": severity, "message": message, "fix": fix,
    })
}

/// In the form that editors and CI services link to the file.
pub fn lines(&(file, finding): &Located) -> String {
    let Finding { line, column, path, rule, message, .. } = finding;
    let place = format!("{}:{line}:{column}: {}: {message}", file.display(), level(finding.severity));
    let fix = finding.fix.as_ref().map_or_else(String::new, |fix| format!("  Fix: {}", fix.label));
    let detail = format!("{path} ({rule}){fix}");
    format!("{}\n    {}\n", output::sanitize(&place), output::sanitize(detail.trim_start()))
}

/// A workflow command, which GitHub Actions shows as an annotation on the line.
pub fn annotation(&(file, finding): &Located) -> String {
    let data = |text: &str| output::sanitize(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let Finding { line, column, rule, .. } = finding;
    let file =
        property(&file.strip_prefix(".").unwrap_or(file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
    format!(
        "::{} file={file},line={line},col={column},title={}::{}\n",
        level(finding.severity),
        property(rule),
        data(&with_field(finding))
    )
}

/// A SARIF 2.1.0 log of one run.
pub fn sarif(findings: &[Located]) -> Value {
    let used: BTreeSet<_> = findings.iter().map(|(_, finding)| &*finding.rule).collect();
    let rules: Vec<_> = qd_kinds::rules::all().filter(|rule| used.contains(rule.id)).collect();
    let result = |(file, finding): &Located| {
        let region = json!({"startLine": finding.line.max(1), "startColumn": finding.column.max(1)});
        json!({
            "ruleId": finding.rule,
            "ruleIndex": rules.iter().position(|rule| rule.id == finding.rule).map_or(-1, |index| index as i64),
            "level": level(finding.severity),
            "message": message(&with_field(finding)),
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri(file)}, "region": region}}],
        })
    };
    let described = rules.iter().map(|rule| {
        json!({"id": rule.id, "shortDescription": message(rule.summary), "defaultConfiguration": {"level": level(rule.severity)}})
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "qdeck", "version": env!("CARGO_PKG_VERSION"), "rules": described.collect::<Value>()}},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    })
}

fn with_field(Finding { message, path, .. }: &Finding) -> String {
    if path.segments().is_empty() { message.clone() } else { format!("{message} ({path})") }
}

/// In SARIF, braces mark a placeholder and `[text](target)` is a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({"text": if text.contains("](") { text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { text }})
}

/// A relative reference for a relative path, and a `file:` URI for an absolute one.
fn uri(file: &Path) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let segment = |part: Component| match part {
        Component::CurDir | Component::RootDir => None,
        Component::Prefix(drive) => Some(drive.as_os_str().to_string_lossy().into_owned()),
        _ => Some(percent_encode(part.as_os_str().as_encoded_bytes(), RESERVED).to_string()),
    };
    let path = file.components().filter_map(segment).collect::<Vec<_>>().join("/");
    if file.is_absolute() { format!("file:///{path}") } else { path }
}
