//! What a table shows of an object.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::interner::{Interner, shared_text};
use crate::{Key, KindId, SortKey};

/// All the pods on a node have the same link to it.
static LINKS: LazyLock<Interner<(String, Link)>> = LazyLock::new(Interner::default);

/// Ordered from the most to the least alarming. It is always shown with a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Health {
    Failing,
    Warning,
    /// On its way, with nothing wrong so far.
    Working,
    Healthy,
    /// Finished, switched off, or with no health to speak of.
    #[default]
    Neutral,
}

impl Health {
    /// Of something that is this full.
    pub fn of_fullness(percent: u32) -> Self {
        match percent {
            95.. => Self::Failing,
            80.. => Self::Warning,
            _ => Self::Working,
        }
    }
}

/// How wide a column starts out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Width {
    Narrow,
    Medium,
    Wide,
}

/// A table's column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Column {
    /// The title in lower case, unless [`Self::unspaced`] or a clash changed it; also the key in `qdeck get --json`.
    pub id: String,
    pub title: String,
    pub width: Width,
    /// Hidden until the user asks for it.
    pub optional: bool,
    /// See [`Self::rare`].
    #[serde(skip)]
    pub is_rare: bool,
}

impl Column {
    fn new(title: &str, width: Width) -> Self {
        Self { id: title.to_lowercase(), title: title.to_owned(), width, optional: false, is_rare: false }
    }

    /// For counts, ages and single short words.
    pub fn number(title: &str) -> Self {
        Self::new(title, Width::Narrow)
    }

    /// For a word or two.
    pub fn text(title: &str) -> Self {
        Self::new(title, Width::Medium)
    }

    /// For lists and sentences.
    pub fn wide(title: &str) -> Self {
        Self::new(title, Width::Wide)
    }

    /// Hides the column while no row has anything in it. A row may leave out the cell of a last column that is rare.
    pub fn rare(self) -> Self {
        Self { optional: true, is_rare: true, ..self }
    }

    /// Takes the spaces out of its id, for a column that kubectl names in one word, as in `SignerName`.
    pub fn unspaced(self) -> Self {
        Self { id: self.id.replace(' ', ""), ..self }
    }

    /// Hides the column until the user asks for it.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

/// Another object on the same connection.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct Link {
    pub kind: KindId,
    pub key: Key,
}

/// One value of a table or a detail pane. Kept small: the store holds several per object.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    #[default]
    Empty,
    Text(Box<str>),
    Number(i64),
    /// A number with a fraction.
    Decimal(f64),
    /// So many of so many: `2/3`.
    Ratio(i64, i64),
    /// Text that sorts by a number: `512 MiB`.
    Amount(Box<(String, i64)>),
    /// Seconds since 1970, shown as an age.
    Time(i64),
    Status(Health, Arc<str>),
    /// A bar filled to a share of 1, with its caption.
    Bar(f32, Box<str>),
    Link(Arc<(String, Link)>),
    /// An http or https address that opens in the browser.
    Url(Box<str>),
    /// It follows from a secret value, which was not fetched.
    Unread,
}

/// A cell as the window draws it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum CellView {
    Text { text: String },
    Time { time: String },
    Status { text: String, health: Health },
    Bar { text: String, percent: u32, health: Health },
    Link { text: String, link: Link },
    Url { text: String },
}

impl CellView {
    /// The words in the cell; for a time, RFC 3339.
    pub fn text(&self) -> &str {
        match self {
            Self::Text { text }
            | Self::Status { text, .. }
            | Self::Bar { text, .. }
            | Self::Link { text, .. }
            | Self::Url { text } => text,
            Self::Time { time } => time,
        }
    }
}

impl Cell {
    /// Empty where the text is.
    pub fn text(text: impl Into<Box<str>>) -> Self {
        Some(text.into()).filter(|text| !text.is_empty()).map_or(Self::Empty, Self::Text)
    }

    /// The parts that are not empty, with commas between them.
    pub fn joined<T: AsRef<str>>(parts: impl IntoIterator<Item = T>) -> Self {
        let parts: Vec<T> = parts.into_iter().collect();
        Self::text(parts.iter().map(AsRef::as_ref).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "))
    }

    /// Empty for `None`.
    pub fn number(number: Option<i64>) -> Self {
        number.map_or(Self::Empty, Self::Number)
    }

    /// A whole number where it is one.
    pub fn decimal(number: f64) -> Self {
        if number == (number as i64) as f64 { Self::Number(number as i64) } else { Self::Decimal(number) }
    }

    /// How many items a list has.
    pub fn count<T>(items: &[T]) -> Self {
        Self::Number(items.len() as i64)
    }

    /// `true` or `false`.
    pub fn flag(value: bool) -> Self {
        Self::text(value.to_string())
    }

    /// Shows `text`, and sorts by `amount`.
    pub fn amount(text: impl Into<String>, amount: i64) -> Self {
        Self::Amount(Box::new((text.into(), amount)))
    }

    /// Seconds since 1970; empty for `None`.
    pub fn time(seconds: impl Into<Option<i64>>) -> Self {
        seconds.into().map_or(Self::Empty, Self::Time)
    }

    /// A word in the colour of its health.
    pub fn status(health: Health, word: impl AsRef<str>) -> Self {
        Self::Status(health, shared_text(word.as_ref()))
    }

    /// A bar filled to `used` of `total`.
    pub fn bar(used: i64, total: i64, caption: impl Into<Box<str>>) -> Self {
        Self::Bar(if total > 0 { used as f32 / total as f32 } else { 0.0 }, caption.into())
    }

    /// A link to an object on the same connection.
    pub fn link(text: impl Into<String>, kind: impl Into<KindId>, key: Key) -> Self {
        let link: (String, Link) = (text.into(), Link { kind: kind.into(), key });
        Self::Link(LINKS.share(link))
    }

    /// A link to an object by namespace and name; empty where the name is.
    pub fn named(kind: impl Into<KindId>, namespace: &str, name: &str) -> Self {
        if name.is_empty() { Self::Empty } else { Self::link(name, kind, Key::named(namespace, name)) }
    }

    /// The cell as plain text, for searching and for a terminal.
    pub fn as_text(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) | Self::Bar(_, text) | Self::Url(text) => (&**text).into(),
            Self::Status(_, word) => (&**word).into(),
            Self::Number(number) => number.to_string().into(),
            Self::Decimal(number) => number.to_string().into(),
            Self::Unread => "Not read".into(),
            Self::Ratio(part, whole) => format!("{part}/{whole}").into(),
            Self::Amount(amount) => amount.0.as_str().into(),
            Self::Link(link) => link.0.as_str().into(),
            Self::Time(seconds) => timestamp(*seconds).into(),
        }
    }

    /// The cell as the window draws it.
    pub fn view(&self) -> CellView {
        let text = self.as_text().into_owned();
        match self {
            Self::Time(_) => CellView::Time { time: text },
            Self::Status(health, _) => CellView::Status { text, health: *health },
            Self::Bar(share, _) => {
                let percent = (share * 100.0).round() as u32;
                CellView::Bar { text, percent, health: Health::of_fullness(percent) }
            }
            Self::Link(link) => CellView::Link { text, link: link.1.clone() },
            Self::Url(_) => CellView::Url { text },
            _ => CellView::Text { text },
        }
    }

    /// The words that a search looks through. Numbers and times have none.
    pub fn words(&self) -> &str {
        match self {
            Self::Text(text) | Self::Url(text) => text,
            Self::Status(_, word) => word,
            Self::Link(link) => &link.0,
            Self::Amount(amount) => &amount.0,
            _ => "",
        }
    }

    /// Where the cell stands in its column. Times sort as ages, youngest first.
    pub fn sort_key(&self) -> SortKey<'_> {
        match self {
            Self::Empty | Self::Unread => SortKey::Empty,
            Self::Text(_) | Self::Url(_) | Self::Link(_) => SortKey::text(self.words()),
            Self::Number(number) => SortKey::number(*number),
            Self::Decimal(number) => SortKey::Number(number.floor() as i64, ((number - number.floor()) * 1e9) as u32),
            Self::Ratio(part, whole) => SortKey::number(part.saturating_mul(1 << 24).saturating_add(*whole)),
            Self::Amount(amount) => SortKey::number(amount.1),
            Self::Time(seconds) => SortKey::number(seconds.saturating_neg()),
            Self::Status(health, word) => SortKey::Text(*health as u8, word),
            Self::Bar(share, _) => SortKey::number((share * 1e6) as i64),
        }
    }
}

/// Seconds since 1970 as RFC 3339, the form in which times cross to the window.
pub fn timestamp(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds.min(jiff::Timestamp::MAX.as_second()))
        .map(|time| time.to_string())
        .unwrap_or_default()
}

/// The status of an object that has been deleted and is not gone yet.
pub const TERMINATING: &str = "Terminating";

/// A kind's own cells. Tables add the name, the namespace and the age themselves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub cells: Box<[Cell]>,
    pub health: Health,
    /// Why the object needs attention, if it does.
    pub problem: Option<Box<str>>,
}

impl Row {
    /// A row that is as healthy as its worst status cell.
    pub fn new(cells: impl Into<Box<[Cell]>>) -> Self {
        let cells = cells.into();
        let statuses =
            cells.iter().filter_map(|cell| if let Cell::Status(health, _) = cell { Some(*health) } else { None });
        Self { health: statuses.min().unwrap_or_default(), cells, problem: None }
    }

    /// Says why the object needs attention.
    pub fn with_problem(self, problem: Option<impl Into<Box<str>>>) -> Self {
        Self { problem: problem.map(Into::into), ..self }
    }

    /// The word of the first status cell.
    pub fn status(&self) -> Option<&str> {
        self.cells.iter().find_map(|cell| if let Cell::Status(_, word) = cell { Some(&**word) } else { None })
    }
}
