//! Findings: what is wrong, where, and how to put it right.

use qd_manifest::{Edit, FieldPath};
use serde::{Deserialize, Serialize};
use specta::Type;

/// An error stops a change; a warning does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
}

/// A rule as the manual lists it. Declare rules with [`rules!`](crate::rules).
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    pub summary: &'static str,
}

/// Declares a constant per rule, and `ALL`: `NAME: Error "system.id" "When it fires.";`
#[macro_export]
macro_rules! rules {
    ($($name:ident: $severity:ident $id:literal $summary:literal;)+) => {
        $(pub const $name: &$crate::Rule =
            &$crate::Rule { id: $id, severity: $crate::Severity::$severity, summary: $summary };)+
        pub const ALL: &[&$crate::Rule] = &[$($name),+];
    };
}

/// A correction that the user can make with one click.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Fix {
    pub label: String,
    /// Edits to the finding's own document.
    pub edits: Vec<Edit>,
}

/// Something wrong with a document, at a field. Local rules and a server's refusals both give these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    /// Which document of the input, from 0.
    pub document: u32,
    pub path: FieldPath,
    /// From 1; 0 until the finding is placed in a text.
    pub line: u32,
    pub column: u32,
    pub message: String,
    pub fix: Option<Fix>,
}

impl Finding {
    /// Offers these edits as the correction.
    pub fn with_fix(&mut self, label: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> &mut Self {
        self.fix = Some(Fix { label: label.into(), edits: edits.into_iter().collect() });
        self
    }
}

/// Collects the findings of one input.
#[derive(Debug, Default)]
pub struct Report {
    /// The document that new findings belong to.
    pub document: u32,
    pub findings: Vec<Finding>,
}

impl Report {
    /// Adds a finding, and returns it so that a fix can be attached.
    pub fn add(&mut self, rule: &Rule, path: FieldPath, message: impl Into<String>) -> &mut Finding {
        self.findings.push_mut(Finding {
            rule: rule.id.to_owned(),
            severity: rule.severity,
            document: self.document,
            path,
            line: 0,
            column: 0,
            message: message.into(),
            fix: None,
        })
    }
}
