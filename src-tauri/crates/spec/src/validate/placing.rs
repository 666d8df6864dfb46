//! Findings and the text that they are about.

use qd_manifest::Location;

use qd_manifest::{Edit, FieldPath};
use qd_model::{Finding, Report};

use super::fixes;
use crate::validate::ids::SYNTAX;

/// Gives findings their lines in the text that their objects came from, and puts them in that order.
pub fn place(text: &str, findings: &mut [Finding]) -> qd_manifest::Result<()> {
    let fields: Vec<_> = findings.iter().map(|finding| (finding.document as usize, &finding.path)).collect();
    let locations = qd_manifest::locate_all(text, &fields)?;
    for (finding, location) in findings.iter_mut().zip(locations) {
        let Some(Location { position, word }) = location else { continue };
        (finding.line, finding.column) = (position.line, position.column);
        // `1.10` and `on` are quoted as they were typed, not as they were read.
        if let (Some(fix), Some(word)) = (finding.fix.as_mut().filter(|fix| fix.label == fixes::QUOTE), word) {
            fix.edits = vec![Edit::set(finding.path.clone(), word)];
        }
    }
    findings.sort_by_key(|finding| (finding.line, finding.column));
    Ok(())
}

/// The finding for a text that cannot be read.
pub fn unreadable(error: &qd_manifest::Error) -> Finding {
    let message = error.kind.to_string();
    let mut letters = message.chars();
    let sentence: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let (line, column) = error.position.map_or((1, 1), |at| (at.line, at.column));
    Finding { line, column, ..Report::default().add(SYNTAX, FieldPath::root(), sentence + ".").clone() }
}
