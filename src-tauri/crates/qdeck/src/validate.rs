//! `qdeck validate`: every finding of a set of manifests, offline.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use qd_connect::Result;
use qd_kinds::validate::{self, Context};
use qd_model::{Finding, Object, Severity};
use qd_spec::validate::{place, unreadable};
use serde_json::{Value, json};

use crate::{input, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, folders, or - for standard input. All their documents are checked together
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

struct File<'a> {
    path: &'a Path,
    text: String,
    /// The position of its first document among all.
    first: u32,
    findings: Vec<Finding>,
}

pub fn run(arguments: Arguments, json: bool) -> Result<ExitCode> {
    let paths = input::files(&arguments.paths)?;
    let (mut files, mut objects) = (Vec::new(), Vec::new());
    for path in &paths {
        let mut file = File { path, text: String::new(), first: objects.len() as u32, findings: Vec::new() };
        match qd_manifest::decode(&input::bytes(path)?).and_then(|text| Ok((qd_manifest::read(&text)?, text))) {
            Ok((documents, text)) => {
                if documents.is_empty() {
                    eprintln!("qdeck: {}", output::sanitize(&format!("{} holds no document", path.display())));
                }
                objects.extend(documents.into_iter().map(|document| Object::read(document.value, None)));
                file.text = text;
            }
            Err(error) if error.position.is_none() => return Err(input::unusable(path, error)),
            Err(error) => file.findings.push(unreadable(&error)),
        }
        files.push(file);
    }
    for mut finding in validate::objects(&objects, Context::default()) {
        let owner = files.partition_point(|file| file.first <= finding.document) - 1;
        finding.document -= files[owner].first;
        files[owner].findings.push(finding);
    }
    for file in &mut files {
        place(&file.text, &mut file.findings).map_err(|error| input::unusable(file.path, error))?;
    }

    let all: Vec<_> = files.iter().flat_map(|file| file.findings.iter().map(|finding| (file.path, finding))).collect();
    let errors = all.iter().filter(|(_, finding)| finding.severity == Severity::Error).count();
    if json {
        output::json(&all.iter().map(|(path, finding)| row(path, finding)).collect::<Vec<_>>())?;
    } else {
        let totals = [(objects.len(), "document"), (errors, "error"), (all.len() - errors, "warning")];
        let [documents, errors, warnings] =
            totals.map(|(n, noun)| format!("{n} {noun}{}", if n == 1 { "" } else { "s" }));
        let lines: String = all.iter().map(|(path, finding)| lines(path, finding)).collect();
        output::bytes(format!("{lines}{documents}: {errors}, {warnings}\n").as_bytes())?;
    }
    Ok(ExitCode::from(u8::from(errors > 0)))
}

fn row(file: &Path, finding: &Finding) -> Value {
    let Finding { line, column, path, rule, severity, message, fix, .. } = finding;
    json!({
        "file": file.to_string_lossy(), "line": line, "column": column, "path": path, "rule": rule,
        "severity": severity, "message": message, "fix": fix,
    })
}

/// In the form that editors and CI services link to the file.
fn lines(file: &Path, finding: &Finding) -> String {
    let Finding { line, column, path, rule, message, .. } = finding;
    let severity = if finding.severity == Severity::Error { "error" } else { "warning" };
    let place = format!("{}:{line}:{column}: {severity}: {message}", file.display());
    let fix = finding.fix.as_ref().map_or_else(String::new, |fix| format!("  Fix: {}", fix.label));
    let detail = format!("{path} ({rule}){fix}");
    format!("{}\n    {}\n", output::sanitize(&place), output::sanitize(detail.trim_start()))
}
