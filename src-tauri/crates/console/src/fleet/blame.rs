//! An object's lines as a difference from an earlier version, each changed line with what changed it.

use qd_model::{CellView, masked};
use serde::Serialize;
use serde_json::Value;
use similar::{Algorithm, ChangeTag, capture_diff_slices};
use specta::Type;

/// How many unchanged lines are shown on either side of a changed one.
const CONTEXT: usize = 2;

/// What became of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum LineFate {
    Added,
    Removed,
    /// Unchanged, and close to a change.
    Near,
    Far,
}

/// One line of YAML in a difference.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct BlamedLine {
    pub text: String,
    pub fate: LineFate,
    /// The rule that added or removed it.
    pub by: Option<CellView>,
}

impl BlamedLine {
    fn is_changed(&self) -> bool {
        matches!(self.fate, LineFate::Added | LineFate::Removed)
    }
}

/// Follows the lines of `first` through later versions, each given with its author. Secret values are masked.
pub(super) fn blame(
    kind: &str,
    first: &Value,
    versions: impl IntoIterator<Item = (Option<CellView>, Value)>,
) -> Vec<BlamedLine> {
    let lines_of = |object: &Value| -> Vec<String> {
        qd_manifest::write(&masked(kind, object, Some(first))).lines().map(str::to_owned).collect()
    };
    let mut current = lines_of(first);
    let kept = |text: &String| BlamedLine { text: text.clone(), fate: LineFate::Far, by: None };
    let mut lines: Vec<_> = current.iter().map(kept).collect();
    for (by, version) in versions {
        let next = lines_of(&version);
        let mut earlier = std::mem::take(&mut lines).into_iter().peekable();
        let is_gone = |line: &BlamedLine| line.fate == LineFate::Removed;
        for operation in capture_diff_slices(Algorithm::Patience, &current, &next) {
            for (tag, texts) in operation.iter_slices(&current[..], &next[..]) {
                for text in texts {
                    lines.extend(std::iter::from_fn(|| earlier.next_if(is_gone)));
                    let changed = |fate| BlamedLine { text: text.clone(), fate, by: by.clone() };
                    lines.extend(match tag {
                        ChangeTag::Equal => earlier.next(),
                        ChangeTag::Insert => Some(changed(LineFate::Added)),
                        // A line that one step adds and another takes away was never in the first version.
                        ChangeTag::Delete => {
                            earlier.next().filter(|line| !line.is_changed()).map(|_| changed(LineFate::Removed))
                        }
                    });
                }
            }
        }
        lines.extend(earlier);
        current = next;
    }
    let changed: Vec<_> = (0..lines.len()).filter(|position| lines[*position].is_changed()).collect();
    for position in changed {
        let around = lines.iter_mut().take(position + CONTEXT + 1).skip(position.saturating_sub(CONTEXT));
        around.filter(|line| !line.is_changed()).for_each(|line| line.fate = LineFate::Near);
    }
    lines
}
