//! Keeps docs/reference/rules.md equal to the tables of rules.

use qd_model::{Rule, Severity};

use crate::rules::SYSTEMS;

const REWRITE: &str = "QD_WRITE_DOCS=1 cargo test -p qd-kinds --lib manual";

fn page() -> String {
    let row = |rule: &&Rule| {
        let severity = if rule.severity == Severity::Error { "error" } else { "warning" };
        format!("| `{}` | {severity} | {} |\n", rule.id, rule.summary.replace('|', "\\|"))
    };
    let section = |(title, rules): &(&str, &[&Rule])| {
        format!(
            "\n## {title}\n\n| Rule | Severity | When |\n|---|---|---|\n{}",
            rules.iter().map(row).collect::<String>()
        )
    };
    format!(
        "# Rules\n\nEvery finding of the editor and of `qdeck validate` names its rule. [Manifests](manifests.md) says which \
         kinds are\nchecked, and how. This page is generated from the code:\n`{REWRITE}`.\n{}",
        SYSTEMS.iter().map(section).collect::<String>()
    )
}

#[test]
fn the_page_of_rules_is_current() {
    let path =
        std::path::Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("../../../docs/reference/rules.md");
    if std::env::var_os("QD_WRITE_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let written = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(written == page(), "docs/reference/rules.md is out of date. Run: {REWRITE}");
}

#[test]
fn no_two_rules_share_an_id() {
    let mut seen = std::collections::HashSet::new();
    SYSTEMS.iter().flat_map(|(_, rules)| *rules).for_each(|rule| assert!(seen.insert(rule.id), "{}", rule.id));
}
