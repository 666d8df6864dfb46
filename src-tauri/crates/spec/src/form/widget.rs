//! How a field is drawn, and the options that it offers.

use serde::Serialize;
use specta::Type;

/// How a field is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Widget {
    #[default]
    Text,
    Multiline,
    Password,
    Quantity,
    Json,
    Toggle,
    Choice,
    MultiChoice,
    Custom,
    Button,
    Notice,
    Group,
    Optional,
    List,
    Rows,
    Map,
    OneOf,
}

impl Widget {
    pub(super) fn is_one_line(self) -> bool {
        matches!(self, Self::Text | Self::Password | Self::Quantity | Self::Toggle | Self::Choice)
    }

    pub(super) fn is_input(self) -> bool {
        self.is_one_line() || matches!(self, Self::Multiline | Self::Json | Self::MultiChoice | Self::Custom)
    }
}

/// A field's share of the form's width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum FieldWidth {
    Quarter,
    #[default]
    Half,
    Full,
}

/// One option or suggestion.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Type)]
pub struct Choice {
    pub value: String,
    pub label: String,
    pub detail: String,
    /// Ticked, in a multiple choice.
    pub chosen: bool,
}

impl Choice {
    /// Adds a few words beside the label.
    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }
}

impl From<String> for Choice {
    fn from(value: String) -> Self {
        Self { label: value.clone(), value, ..Self::default() }
    }
}

impl From<&str> for Choice {
    fn from(value: &str) -> Self {
        value.to_owned().into()
    }
}

impl From<(&str, &str)> for Choice {
    fn from((value, label): (&str, &str)) -> Self {
        Self { label: label.to_owned(), ..value.into() }
    }
}

impl From<(&str, &str, &str)> for Choice {
    fn from((value, label, detail): (&str, &str, &str)) -> Self {
        Self::from((value, label)).detail(detail)
    }
}
