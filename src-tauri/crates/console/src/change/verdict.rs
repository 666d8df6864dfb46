//! The one sentence that Review and `qdeck plan` lead with, and the notes behind it.

use qd_model::wording::counted;
use qd_model::{Cell, ConnectionId, Finding, Health, Note, NoteLevel, Severity};
use serde::Serialize;
use specta::Type;

/// What applying a change would come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    /// All that was checked passed, and nothing that bears on it went unchecked.
    Safe,
    Unchecked,
    Consequences,
    Refused,
    /// It waits for the user: a clash, or errors that only our own rules find.
    Held,
    NoChange,
}

impl Outcome {
    /// The sentence that says it.
    pub fn headline(self) -> &'static str {
        match self {
            Self::Safe => "Safe to apply",
            Self::Unchecked => "Should apply, but not everything could be checked",
            Self::Consequences => "Applies, with these consequences",
            Self::Refused => "Will be refused",
            Self::Held => "Cannot be applied yet",
            Self::NoChange => "Nothing to apply",
        }
    }
}

/// A note, with the steps that it is about.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct VerdictNote {
    pub note: Note,
    /// Where its links lead.
    pub connection: Option<ConnectionId>,
    /// Their titles. Empty for a note about the whole change.
    pub steps: Vec<String>,
}

/// A change, judged.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Verdict {
    pub outcome: Outcome,
    pub health: Health,
    pub headline: String,
    /// A second sentence: the first refusal, the counts, or what was checked.
    pub summary: String,
    /// The most serious first.
    pub notes: Vec<VerdictNote>,
}

/// All that a verdict is made from.
#[derive(Default)]
pub(super) struct Evidence {
    notes: Vec<VerdictNote>,
    pub has_steps: bool,
    /// Why the change waits for the user.
    pub held: Option<&'static str>,
    /// Whether a server ran every step dry.
    pub dry_run: bool,
}

impl Evidence {
    /// Adds a note. One that several steps have is listed once.
    pub fn add(&mut self, note: &Note, connection: Option<&ConnectionId>, step: Option<&str>) {
        let same = |own: &&mut VerdictNote| own.note == *note && own.connection.as_ref() == connection;
        let steps = step.map(str::to_owned).into_iter();
        match self.notes.iter_mut().rev().find(same) {
            Some(known) => known.steps.extend(steps),
            None => self.notes.push(VerdictNote {
                note: note.clone(),
                connection: connection.cloned(),
                steps: steps.collect(),
            }),
        }
    }

    /// Adds what our own rules find in the text: a note for the errors, and one for the warnings.
    pub fn add_findings(&mut self, findings: &[Finding]) {
        for (severity, noun, level) in
            [(Severity::Error, "error", NoteLevel::Danger), (Severity::Warning, "warning", NoteLevel::Warning)]
        {
            let own: Vec<_> = findings.iter().filter(|finding| finding.severity == severity).collect();
            if !own.is_empty() {
                let rows = own.iter().map(|it| [Cell::text(it.path.to_string()), Cell::text(&*it.message)]);
                let note = Note::new(level, format!("{} in the draft", counted(own.len(), noun))).with_rows(rows);
                self.add(&note, None, None);
            }
        }
    }

    fn count(&self, levels: &[NoteLevel]) -> usize {
        self.notes.iter().filter(|own| levels.contains(&own.note.level)).count()
    }

    pub fn judge(mut self) -> Verdict {
        self.notes.sort_by_key(|own| own.note.level);
        let consequences = self.count(&[NoteLevel::Danger, NoteLevel::Warning]);
        let unchecked = self.count(&[NoteLevel::Unchecked]);
        let not_checked = format!("{} could not be checked.", counted(unchecked, "thing"));
        let (outcome, health, summary) = if self.count(&[NoteLevel::Refusal]) > 0 {
            (Outcome::Refused, Health::Failing, "Nothing is sent while a refusal stands.".into())
        } else if let Some(cause) = self.held {
            (Outcome::Held, Health::Failing, cause.into())
        } else if !self.has_steps {
            (Outcome::NoChange, Health::Neutral, "No object would be written.".into())
        } else if consequences > 0 {
            let dangers = self.count(&[NoteLevel::Danger]);
            let counts =
                [(dangers, "danger"), (consequences - dangers, "warning")].into_iter().filter(|(count, _)| *count > 0);
            let found = counts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ");
            let summary = if unchecked > 0 { format!("{found}. {not_checked}") } else { format!("{found}.") };
            (Outcome::Consequences, if dangers > 0 { Health::Failing } else { Health::Warning }, summary)
        } else if unchecked > 0 {
            let summary = format!("What was checked passed. {not_checked}");
            (Outcome::Unchecked, Health::Neutral, summary)
        } else if self.dry_run {
            let summary = "The server's dry run passed, and nothing else was found to break.";
            (Outcome::Safe, Health::Healthy, summary.into())
        } else {
            let summary = "Nothing in this folder was found to break. No cluster has checked the change.";
            (Outcome::Safe, Health::Healthy, summary.into())
        };
        Verdict { outcome, health, headline: outcome.headline().to_owned(), summary, notes: self.notes }
    }
}

#[cfg(test)]
mod tests {
    use NoteLevel::*;

    use super::*;

    fn judged(levels: &[NoteLevel]) -> Verdict {
        let mut evidence = Evidence { has_steps: true, ..Evidence::default() };
        levels.iter().for_each(|level| evidence.add(&Note::new(*level, "text"), None, Some("Update web")));
        evidence.judge()
    }

    #[test]
    fn the_most_serious_note_decides_and_only_remarks_leave_it_green() {
        for (levels, outcome, health) in [
            (&[][..], Outcome::Safe, Health::Healthy),
            (&[Info], Outcome::Safe, Health::Healthy),
            (&[Info, Unchecked], Outcome::Unchecked, Health::Neutral),
            (&[Unchecked, Warning], Outcome::Consequences, Health::Warning),
            (&[Warning, Danger], Outcome::Consequences, Health::Failing),
            (&[Info, Danger, Refusal], Outcome::Refused, Health::Failing),
        ] {
            let verdict = judged(levels);
            assert_eq!((verdict.outcome, verdict.health), (outcome, health), "{levels:?}");
            assert!(verdict.notes.is_sorted_by_key(|own| own.note.level));
        }
    }

    #[test]
    fn consequences_do_not_hide_what_was_not_checked() {
        assert_eq!(
            judged(&[Unchecked, Warning, Danger]).summary,
            "1 danger and 1 warning. 1 thing could not be checked."
        );
    }

    #[test]
    fn a_note_that_several_steps_have_is_listed_once() {
        let [only] = &judged(&[Warning, Warning]).notes[..] else { panic!("expected one note") };
        assert_eq!(only.steps.len(), 2);
    }
}
