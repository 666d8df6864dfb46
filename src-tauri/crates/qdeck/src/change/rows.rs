//! A review as rows: one for each object, with its verdict and, once applied, its outcome.

use std::process::ExitCode;

use qd_connect::Result;
use qd_console::Console;
use qd_console::change::{CHECKED_ON_APPLY, Outcome, Review, ReviewOffer, ReviewStep, ServerCheck};
use qd_console::history::{ChangeId, ChangeSummary, StepDiff, StepVerb};
use qd_model::{CellView, Note, NoteLevel, Severity};
use qd_spec::plan::{CONFLICT, ORPHAN, RESTART, StepState, Untouched};
use serde::Serialize;
use similar::TextDiff;

use crate::output;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    #[default]
    Ok,
    Warning,
    Refused,
}

#[derive(Default, Serialize)]
struct Row {
    action: String,
    kind: String,
    namespace: String,
    name: String,
    file: Option<String>,
    verdict: Verdict,
    notes: Vec<String>,
    /// Those of the notes that say what could not be checked.
    unchecked: Vec<String>,
    diff: String,
    /// Absent from a plain plan.
    #[serde(flatten)]
    ending: Option<StepOutcome>,
    /// Its position among the review's steps.
    #[serde(skip)]
    step: Option<usize>,
    #[serde(skip)]
    document: Option<u32>,
}

#[derive(Default, Serialize)]
struct StepOutcome {
    change: Option<ChangeId>,
    outcome: Option<StepState>,
    /// What the connection said.
    message: Option<String>,
}

pub struct Plan {
    rows: Vec<Row>,
    /// About the change as a whole. In JSON each row repeats them.
    general: Row,
    outcome: Outcome,
}

/// The name of an enum variant in JSON.
pub fn word(variant: &impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

impl Row {
    fn of_step(position: usize, step: &ReviewStep, is_undo: bool) -> Self {
        let (kind, namespace, name) = (step.kind.name().to_owned(), step.namespace.clone(), step.name.clone());
        let (action, file, diff) = (word(&step.verb), step.file.clone(), unified(&step.diff));
        let mut row = Self {
            action,
            kind,
            namespace,
            name,
            file,
            diff,
            step: Some(position),
            document: step.document,
            ..Self::default()
        };
        step.notes.iter().for_each(|note| row.add_note(note));

        // Every new namespace defers its contents, and programs that wait for `ok` must still get past that.
        if step.check == ServerCheck::Deferred {
            row.add(Verdict::Ok, CHECKED_ON_APPLY);
            row.unchecked.push(CHECKED_ON_APPLY.to_owned());
        }
        for clash in &step.clashes {
            let verdict = if clash.choice.is_some() { Verdict::Warning } else { Verdict::Refused };
            row.add(verdict, format!("Someone else has changed {} since.", clash.path));
        }
        let is_offered = |topic| {
            step.offers
                .iter()
                .any(|offer| matches!(offer, ReviewOffer::Instead(offer) if offer.question.starts_with(topic)))
        };
        if is_offered(CONFLICT) || step.clashes.iter().any(|clash| clash.choice.is_none()) {
            let skip = if is_undo { ", or --skip-conflicts to leave that as it is" } else { "" };
            row.add(Verdict::Ok, format!("Pass --force-conflicts to go on regardless{skip}."));
        }
        if is_offered(RESTART) && !is_undo {
            row.add(Verdict::Ok, "Pass --restart to restart in the same change.");
        }
        if is_offered(ORPHAN) && !is_undo {
            row.add(Verdict::Ok, "`qdeck delete --orphan` keeps what it owns.");
        }
        row
    }

    fn untouched(Untouched { kind, namespace, name, document, notes, .. }: &Untouched) -> Self {
        let (kind, namespace, name) = (kind.name().to_owned(), namespace.clone(), name.clone());
        let mut row = Self { action: "none".to_owned(), kind, namespace, name, document: *document, ..Self::default() };
        notes.iter().for_each(|note| row.add_note(note));
        row
    }

    fn add(&mut self, verdict: Verdict, text: impl Into<String>) {
        self.verdict = self.verdict.max(verdict);
        self.notes.push(text.into());
    }

    fn add_note(&mut self, Note { level, text, rows }: &Note) {
        let verdict = match level {
            NoteLevel::Refusal => Verdict::Refused,
            NoteLevel::Danger | NoteLevel::Warning | NoteLevel::Unchecked => Verdict::Warning,
            NoteLevel::Info => Verdict::Ok,
        };
        self.unchecked.extend((*level == NoteLevel::Unchecked).then(|| text.clone()));
        let line =
            |cells: &Vec<CellView>| format!("\n- {}", cells.iter().map(CellView::text).collect::<Vec<_>>().join(" "));
        self.add(verdict, text.clone() + &rows.iter().map(line).collect::<String>());
    }

    fn title(&self) -> String {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        let file = self.file.as_ref().map(|file| format!(" in {file}")).unwrap_or_default();
        format!("{} {}{slash}{}{file}", self.kind, self.namespace, self.name)
    }

    fn has_failed(&self) -> bool {
        let attempted = self.ending.as_ref().filter(|ending| ending.change.is_some() && self.step.is_some());
        self.verdict == Verdict::Refused
            || attempted.is_some_and(|ending| !ending.outcome.is_some_and(StepState::is_done))
    }
}

impl Plan {
    pub async fn new(console: &Console, review: &Review) -> Result<Self> {
        let is_undo = review.is_undo;
        let steps = review
            .steps
            .iter()
            .enumerate()
            .map(|(position, step)| ((position, 1), Row::of_step(position, step, is_undo)));
        let mut ordered: Vec<_> =
            review.untouched.iter().map(|object| ((object.position, 0), Row::untouched(object))).chain(steps).collect();
        ordered.sort_by_key(|(order, _)| *order);
        let mut plan = Self {
            rows: ordered.into_iter().map(|(_, row)| row).collect(),
            general: Row::default(),
            outcome: review.verdict.outcome,
        };

        let is_general = |note: &&Note| review.untouched.iter().all(|object| !object.notes.contains(note));
        review.notes.iter().filter(is_general).for_each(|note| plan.general.add_note(note));
        for finding in &review.findings {
            let is_obstacle =
                finding.severity == Severity::Error && review.blocked.is_some() && !review.steps.is_empty();
            let row =
                plan.rows.iter_mut().find(|row| row.document == Some(finding.document)).unwrap_or(&mut plan.general);
            let text = format!("{}: {} ({})", finding.path, finding.message, finding.rule);
            // A consequence that starts with the finding's words becomes one line with it.
            let repeated = row.notes.iter().position(|note| note.starts_with(&finding.message));
            let rest = repeated.map(|at| row.notes.remove(at).split_off(finding.message.len())).unwrap_or_default();
            let text = text.trim_start_matches([':', ' ']).to_owned() + &rest;
            row.add(if is_obstacle { Verdict::Refused } else { Verdict::Warning }, text);
        }
        if review.offers.iter().any(|offer| matches!(offer, ReviewOffer::Instead(offer) if offer.question == qd_console::change::IGNORE_FINDINGS)) {
            plan.general.add(Verdict::Ok, "Pass --ignore-errors if you are sure that the errors do not matter.");
        }
        if let Some(locked) =
            review.connections.iter().find_map(|connection| console.connections.ensure_writable(&connection.id).err())
        {
            plan.refuse(&locked.message);
        }
        if !console.changes.can_undo_after_restart(&review.id).await? {
            let loses_nothing = review.steps.iter().all(|step| step.verb == StepVerb::Create);
            let text =
                "This change may hold a secret, and with no keychain its contents are not kept. It cannot be undone.";
            plan.general.add(if loses_nothing { Verdict::Ok } else { Verdict::Warning }, text);
        }
        for offer in &review.offers {
            if let ReviewOffer::Instead(offer) = offer
                && is_undo
            {
                plan.general.add(Verdict::Ok, format!("{} Pass it as --context to go through it.", offer.text));
            }
        }
        Ok(plan)
    }

    /// Adds the outcome keys, still empty, to every row.
    pub fn awaiting_outcomes(mut self) -> Self {
        self.rows.iter_mut().for_each(|row| row.ending = Some(StepOutcome::default()));
        self
    }

    /// Refuses every step.
    pub fn refuse(&mut self, cause: &str) {
        self.rows.iter_mut().filter(|row| row.step.is_some()).for_each(|row| row.verdict = Verdict::Refused);
        self.general.add(Verdict::Ok, cause);
    }

    pub fn is_refused(&self) -> bool {
        self.rows.iter().chain([&self.general]).any(|row| row.verdict == Verdict::Refused)
    }

    /// Review's outcome, unless a terminal has found more against the change.
    fn outcome(&self) -> Outcome {
        let worst = self.rows.iter().chain([&self.general]).map(|row| row.verdict).max().unwrap_or_default();
        match (self.outcome, worst) {
            (Outcome::Held, _) => Outcome::Held,
            (_, Verdict::Refused) => Outcome::Refused,
            (Outcome::Safe, Verdict::Warning) => Outcome::Consequences,
            (outcome, _) => outcome,
        }
    }

    pub fn record(&mut self, change: &ChangeSummary) {
        for row in &mut self.rows {
            let step = row.step.and_then(|position| change.steps.get(position));
            step.into_iter().for_each(|step| row.name.clone_from(&step.name));
            let outcome = step.map(|step| step.state).filter(|state| *state != StepState::Pending);
            row.ending = Some(StepOutcome {
                change: Some(change.id.clone()),
                outcome,
                message: step.and_then(|step| step.message.clone()),
            });
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.rows.iter().chain([&self.general]).any(Row::has_failed)))
    }

    pub fn print(&self, json: bool) -> Result<()> {
        if !json {
            return output::bytes(self.text().as_bytes());
        }
        let whole = |row: &Row| {
            let mut value = serde_json::json!(row);
            let said = row.ending.iter().filter_map(|ending| ending.message.as_ref());
            value["notes"] = row.notes.iter().chain(&self.general.notes).chain(said).cloned().collect();
            value["unchecked"] = row.unchecked.iter().chain(&self.general.unchecked).cloned().collect();
            value["verdict"] = word(&row.verdict.max(self.general.verdict)).into();
            value
        };
        output::json(&self.rows.iter().map(whole).collect::<Vec<_>>())
    }

    pub fn text(&self) -> String {
        let indented = |text: &str| text.lines().map(|line| format!("    {line}\n")).collect::<String>();
        let mut text = format!("{}.\n", self.outcome().headline());
        for row in &self.rows {
            let verdict =
                if row.verdict == Verdict::Ok { String::new() } else { format!("  ({})", word(&row.verdict)) };
            text += &format!("{:<6} {}{verdict}\n", row.action, output::sanitize(&row.title()));
            text.extend(row.notes.iter().map(|note| indented(note)));
            // What a delete takes with it matters more than the object's text, which history keeps.
            text += &indented(if row.action == "delete" { "" } else { &row.diff });
        }
        text.extend(self.general.notes.iter().map(|note| format!("{note}\n")));
        let count = |action: &str| {
            self.rows.iter().filter(|row| row.action == action && row.verdict != Verdict::Refused).count()
        };
        let [create, update, delete, none] = ["create", "update", "delete", "none"].map(count);
        let refused = self.rows.len() - create - update - delete - none;
        let ending = if self.is_refused() { format!(", {refused} refused. Nothing is sent") } else { String::new() };
        text += &format!("{create} to create, {update} to update, {delete} to delete, {none} unchanged{ending}.");
        output::sanitize_lines(&text) + "\n"
    }

    pub fn print_outcomes(&self, change: &ChangeId) -> Result<()> {
        let line = |row: &Row| {
            let ending = row.ending.as_ref();
            let outcome = ending.and_then(|ending| ending.outcome).map_or("not sent".to_owned(), |state| word(&state));
            let message =
                ending.and_then(|ending| ending.message.as_ref()).map(|said| format!(": {said}")).unwrap_or_default();
            output::sanitize(&format!("{outcome:<8} {} {}{message}", row.action, row.title())) + "\n"
        };
        let lines: String = self.rows.iter().filter(|row| row.step.is_some()).map(line).collect();
        output::bytes(format!("{lines}Recorded as change {change}.\n").as_bytes())
    }
}

fn unified(StepDiff { before, after }: &StepDiff) -> String {
    TextDiff::from_lines(before, after).unified_diff().missing_newline_hint(false).to_string()
}
