//! A proposed change as Review shows it.

use qd_connect::{Capability, Reason};
use qd_model::{ConnectionId, Finding, KindId, Note, NoteLevel, Reference, Severity};
use qd_spec::plan::{CONFLICT, FieldClash, Intent, Offer, Planned, ReviewChoice, Untouched};
use serde::Serialize;
use specta::Type;

use super::check::{DryRun, refusals};
use super::operation::{evicts, is_destructive};
use super::previews::Previews;
use super::proposal::{Proposal, ReviewId, Subject};
use super::verdict::{Evidence, Verdict};
use crate::checks::repeats;
use crate::connection::{Connections, Session};
use crate::history::{ChangedConnection, Label, StepDiff, StepVerb};
use crate::{ErrorCode, Result};

/// The question whether to go on despite the errors that our own rules find.
pub const IGNORE_FINDINGS: &str = "ignore-findings";

/// What is said of a step whose dry run is [`ServerCheck::Deferred`].
pub const CHECKED_ON_APPLY: &str = "The server checks it on apply, since it needs an earlier step.";

/// The result of a step's dry run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ServerCheck {
    Passed,
    Refused,
    Held,
    Deferred,
    Skipped,
}

/// An alternative that Review offers.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ReviewOffer {
    Instead(Offer),
    EditOwner { reference: Reference, text: String, label: String },
}

/// One step of a change under review.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReviewStep {
    pub connection: ConnectionId,
    pub kind: KindId,
    pub verb: StepVerb,
    /// `Create Pod web`.
    pub title: String,
    pub namespace: String,
    pub name: String,
    /// The file that it writes, in a folder.
    pub file: Option<String>,
    /// Which of the change's documents it comes from.
    pub document: Option<u32>,
    pub diff: StepDiff,
    /// How many lines the difference adds and removes.
    pub lines: (u32, u32),
    pub check: ServerCheck,
    pub notes: Vec<Note>,
    pub clashes: Vec<FieldClash>,
    pub offers: Vec<ReviewOffer>,
}

/// A proposed change, with all that the user needs to decide on it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub id: ReviewId,
    pub title: String,
    pub verdict: Verdict,
    pub connections: Vec<ChangedConnection>,
    pub steps: Vec<ReviewStep>,
    /// One for each connection. The verdict is made from these very ones.
    pub previews: Vec<Previews>,
    /// The objects that need no step. Their notes are in `notes` too.
    #[serde(skip)]
    pub untouched: Vec<Untouched>,
    /// About the change as a whole. The window has them from the verdict, as it has the findings.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// What our own rules find in the saved text.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// The server's findings in the saved text, for the editor to show on its fields.
    pub refusals: Vec<Finding>,
    pub offers: Vec<ReviewOffer>,
    #[serde(skip)]
    pub is_undo: bool,
    pub destructive: bool,
    pub names_to_type: Vec<String>,
    /// Why it cannot be applied as it is.
    pub blocked: Option<String>,
}

pub(super) async fn present(connections: &Connections, proposal: &Proposal) -> Result<Review> {
    let planned = &proposal.change.steps;
    let mut review = Review {
        id: proposal.id.clone(),
        title: String::new(),
        verdict: Evidence::default().judge(),
        connections: Vec::new(),
        steps: Vec::new(),
        previews: proposal.consequences.previews.clone(),
        untouched: proposal.change.untouched.clone(),
        notes: proposal.change.notes.clone(),
        findings: proposal.findings.clone(),
        refusals: Vec::new(),
        offers: proposal.change.offers.iter().cloned().map(ReviewOffer::Instead).collect(),
        is_undo: matches!(proposal.subject, Subject::Undo(_)),
        destructive: planned.iter().any(is_destructive),
        names_to_type: names_to_type(connections, planned)?,
        blocked: None,
    };
    for note in proposal.change.untouched.iter().flat_map(|object| &object.notes) {
        if !review.notes.contains(note) {
            review.notes.push(note.clone());
        }
    }
    let previewed = review.previews.iter().flat_map(|previews| &previews.placements.workloads);
    review.notes.extend(previewed.filter_map(|preview| preview.other_scheduler.clone()).take(1));
    let asked = if let Subject::Intents(intents) = &proposal.subject { &intents[..] } else { &[] };
    for id in planned.iter().map(|planned| &planned.step.connection).chain(asked.iter().map(Intent::connection)) {
        if review.connections.iter().all(|known| known.id != *id) {
            let profile = connections.profile(id)?;
            let overwrites = planned.iter().any(|it| it.step.connection == *id && it.step.operation.before().is_some());
            review.notes.extend(limits_of(&*connections.session(id).await?, &profile.name, asked, overwrites));
            review.connections.push(profile.into());
        }
    }
    for (position, Planned { step, .. }) in planned.iter().enumerate() {
        let session = connections.session(&step.connection).await?;
        review.steps.push(step_of(proposal, position, &session));
        if let DryRun::Refused(cause) = &proposal.checks[position] {
            review.refusals.extend(refusals(&planned[position], cause));
        }
    }
    review.title = proposal.title.clone().unwrap_or_else(|| title_of(&review.steps));
    review.blocked = obstacle(connections, &review);

    // The user may override errors: our rules can be wrong, and the error may be older than this change.
    let errors = review.findings.iter().any(|finding| finding.severity == Severity::Error);
    if review.blocked.is_none() && errors && !proposal.choices.contains_key(IGNORE_FINDINGS) {
        review.blocked = Some("The draft has errors.".to_owned());
        let text = "Nothing else stands in the way, if you are sure that these errors do not matter.";
        review.offers.push(ReviewOffer::Instead(Offer::new(IGNORE_FINDINGS, "Go on despite the errors", text)));
    }
    review.verdict = verdict_of(connections, &review);
    Ok(review)
}

fn verdict_of(connections: &Connections, review: &Review) -> Verdict {
    let mut evidence = Evidence::default();
    evidence.has_steps = !review.steps.is_empty();
    evidence.dry_run = review.steps.iter().any(|step| step.check == ServerCheck::Passed);
    if has_open_clash(review) {
        evidence.held = Some("Someone else changed the same fields. Choose which value to keep for each conflict.");
    } else if review.blocked.is_some() && evidence.has_steps {
        evidence.held = Some("The draft has errors.");
    }
    for locked in review.connections.iter().filter_map(|changed| connections.ensure_writable(&changed.id).err()) {
        evidence.add(&Note::new(NoteLevel::Refusal, locked.message), None, None);
    }
    let first = review.connections.first().map(|changed| &changed.id);
    review.notes.iter().for_each(|note| evidence.add(note, first, None));
    for step in &review.steps {
        let title = (review.steps.len() > 1).then_some(&*step.title);
        // A step's remarks stay beside its difference.
        let serious = step.notes.iter().filter(|note| note.level != NoteLevel::Info);
        serious.for_each(|note| evidence.add(note, Some(&step.connection), title));
        if step.check == ServerCheck::Deferred {
            evidence.add(&Note::new(NoteLevel::Unchecked, CHECKED_ON_APPLY), None, title);
        }
    }
    let is_repeated = |finding: &&Finding| {
        let own = review.steps.iter().filter(|step| step.document == Some(finding.document));
        own.flat_map(|step| &step.notes).any(|note| repeats(note, finding))
    };
    evidence.add_findings(&review.findings.iter().filter(|finding| !is_repeated(finding)).cloned().collect::<Vec<_>>());
    evidence.judge()
}

fn has_open_clash(review: &Review) -> bool {
    review.steps.iter().flat_map(|step| &step.clashes).any(|clash| clash.choice.is_none())
}

/// The names that confirm a change: those that the steps' kinds ask for, and that of each production connection with a
/// destructive step.
fn names_to_type(connections: &Connections, steps: &[Planned]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for planned in steps {
        let profile = connections.profile(&planned.step.connection)?;
        let production = (profile.production && is_destructive(planned)).then_some(profile.name);
        for name in production.into_iter().chain(planned.confirmation.clone()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    Ok(names)
}

/// Why the change cannot be applied as it is, apart from errors in its text.
fn obstacle(connections: &Connections, review: &Review) -> Option<String> {
    if let Some(locked) = review.connections.iter().find_map(|changed| connections.ensure_writable(&changed.id).err()) {
        return Some(locked.message);
    }
    let mut notes = review.notes.iter().chain(review.steps.iter().flat_map(|step| &step.notes));
    let obstacle = if has_open_clash(review) {
        "Choose which value to keep for each conflict."
    } else if notes.any(|note| note.level == NoteLevel::Refusal) {
        "This change is refused as it stands."
    } else if review.steps.is_empty() {
        "There is nothing to change."
    } else {
        return None;
    };
    Some(obstacle.to_owned())
}

fn title_of(steps: &[ReviewStep]) -> String {
    match steps {
        [] => "No change".to_owned(),
        [only] => only.title.clone(),
        [first, rest @ ..] => format!("{} and {} more", first.title, rest.len()),
    }
}

/// What the user should know about how this connection takes a change.
fn limits_of(session: &Session, name: &str, intents: &[Intent], overwrites: bool) -> Vec<Note> {
    let commented = |intent: &Intent| matches!(intent, Intent::Save { connection, text, .. } if *connection == session.id && has_comment(text));
    let live = session.can(Capability::Live);
    let notes = [
        (live && overwrites && !session.can(Capability::Versions)).then(|| {
            format!("{name} keeps no versions. An object is read again just before its update, to detect a conflict.")
        }),
        (!session.can(Capability::KeepsText) && intents.iter().any(commented))
            .then(|| "The API server stores no comments. To keep yours, export the text to a file.".to_owned()),
    ];
    let no_dry_run = (live && !session.can(Capability::DryRun))
        .then(|| Note::new(NoteLevel::Unchecked, format!("{name} has no dry run, so it may still refuse this.")));
    no_dry_run.into_iter().chain(notes.into_iter().flatten().map(|text| Note::new(NoteLevel::Info, text))).collect()
}

/// A `#` that no key or value accounts for starts a comment.
fn has_comment(text: &str) -> bool {
    let documents = qd_manifest::read(text).unwrap_or_default();
    let in_strings: usize = documents.iter().map(|document| document.value.to_string().matches('#').count()).sum();
    text.matches('#').count() > in_strings
}

fn step_of(proposal: &Proposal, position: usize, session: &Session) -> ReviewStep {
    let (planned, checked) = (&proposal.change.steps[position], &proposal.checks[position]);
    let Label { verb, title, namespace, name, file } = proposal.labels[position].clone();
    let mut diff = StepDiff::new(&planned.step, checked.after(), session.can(Capability::Live));
    if planned.is_effect {
        diff = StepDiff { before: proposal.mask.apply(&diff.before), after: proposal.mask.apply(&diff.after) };
    }
    let (mut notes, mut offers) =
        ([&planned.notes[..], &proposal.consequences.notes[position]].concat(), planned.offers.clone());
    let mut note = |level, text: &str| notes.push(Note::new(level, text));

    let check = match checked {
        DryRun::Passed(outcome) => {
            outcome.warnings.iter().for_each(|warning| note(NoteLevel::Warning, warning));
            if verb == StepVerb::Update && diff.before == diff.after && planned.clashes.is_empty() {
                note(NoteLevel::Info, "The server would store the object just as it is now.");
            }
            ServerCheck::Passed
        }
        DryRun::Refused(_) if planned.name_taken => ServerCheck::Refused,
        DryRun::Refused(cause) if evicts(&planned.step.operation) => {
            note(
                NoteLevel::Warning,
                &format!("{cause} This pod stays unless that changes, and the others are evicted."),
            );
            ServerCheck::Refused
        }
        DryRun::Refused(cause) => {
            note(NoteLevel::Refusal, &cause.message);
            if cause.code == ErrorCode::FieldConflict {
                let offer = Offer::new(
                    planned.question(CONFLICT),
                    "Force the apply",
                    "These fields can be taken from their managers.",
                );
                offers.push(offer.choosing(ReviewChoice::Mine));
            } else if verb == StepVerb::Update
                && cause.reason == Some(Reason::ImmutableField)
                && proposal.owners[position].is_none()
            {
                offers.push(planned.offer_to_recreate());
            }
            ServerCheck::Refused
        }
        DryRun::Held(cause) => {
            note(
                NoteLevel::Warning,
                &format!("{}. Applying waits until it is allowed.", cause.message.trim_end_matches('.')),
            );
            ServerCheck::Held
        }
        DryRun::Deferred => ServerCheck::Deferred,
        DryRun::Gone => {
            note(NoteLevel::Info, "It has gone already.");
            ServerCheck::Skipped
        }
        DryRun::Skipped => ServerCheck::Skipped,
    };
    let mut offers: Vec<_> = offers.into_iter().map(ReviewOffer::Instead).collect();
    if let Some((reference, title)) = &proposal.owners[position] {
        let text = "A lasting change belongs in the template that this object was made from.".to_owned();
        offers.push(ReviewOffer::EditOwner {
            reference: reference.clone(),
            text,
            label: format!("Edit {title} instead"),
        });
    }
    // What another program will write cannot be done in another way.
    offers.retain(|_| !planned.is_effect);
    notes.sort_by_key(|note| note.level);
    let (connection, kind) = (planned.step.connection.clone(), planned.step.kind.clone());
    ReviewStep {
        connection,
        kind,
        verb,
        title,
        namespace,
        name,
        file,
        document: planned.document,
        lines: diff.changed_lines(),
        diff,
        check,
        notes,
        clashes: planned.clashes.clone(),
        offers,
    }
}
