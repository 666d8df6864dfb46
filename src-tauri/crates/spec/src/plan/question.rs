//! What Review asks the user, and their answers.

use std::collections::BTreeMap;

use qd_manifest::FieldPath;
use serde::{Deserialize, Serialize};
use specta::Type;

/// The topic of every question about someone else's change to the same object.
pub const CONFLICT: &str = "conflict";
/// The topic of the question whether a deleted object's dependents stay.
pub const ORPHAN: &str = "orphan";
/// The topic of the question whether the workloads that read a changed ConfigMap or Secret are restarted.
pub const RESTART: &str = "restart";
/// The topic of the question whether to drain an object now, and leave deleting it for later.
pub const DRAIN_FIRST: &str = "drain-first";
pub(super) const RECREATE: &str = "recreate";

/// The user's answer to a question of Review's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ReviewChoice {
    Mine,
    Theirs,
    /// Takes up an offer.
    Accept,
}

/// By the id of the question, which reads `topic:…`. An answer under a bare topic stands for all its questions.
pub type Choices = BTreeMap<String, ReviewChoice>;

/// The user's answer to a question, or to its whole topic.
pub fn answer(choices: &Choices, question: &str) -> Option<ReviewChoice> {
    choices.get(question).or_else(|| choices.get(question.split_once(':')?.0)).copied()
}

/// Another way to go about a step, which is taken by giving `choice` as the answer to `question`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct Offer {
    pub question: String,
    pub choice: ReviewChoice,
    pub text: String,
    pub label: String,
}

impl Offer {
    /// An offer that is taken by accepting it.
    pub fn new(question: impl Into<String>, label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { question: question.into(), choice: ReviewChoice::Accept, text: text.into(), label: label.into() }
    }

    /// An offer that is taken by another answer.
    pub fn choosing(self, choice: ReviewChoice) -> Self {
        Self { choice, ..self }
    }
}

/// A clash as Review shows it: each side as text, or `None` where the field is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FieldClash {
    pub question: String,
    pub path: FieldPath,
    pub base: Option<String>,
    pub mine: Option<String>,
    pub theirs: Option<String>,
    pub choice: Option<ReviewChoice>,
}
