//! What the detail pane shows of an object, as data that one renderer draws.

use qd_manifest::FieldPath;
use qd_model::{Cell, CellView, Health, Incomplete, Seen};
use serde::Serialize;
use specta::Type;

/// A label and its value.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Fact {
    pub label: String,
    pub value: CellView,
}

/// A part of an object with a status of its own, such as a container or an event.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Card {
    pub title: String,
    pub status: CellView,
    pub facts: Vec<Fact>,
}

impl Card {
    /// Facts with an empty cell are left out.
    pub fn new<L: Into<String>>(
        title: impl Into<String>,
        status: Cell,
        facts: impl IntoIterator<Item = (L, Cell)>,
    ) -> Self {
        Self { title: title.into(), status: status.view(), facts: stated(facts) }
    }
}

/// Two amounts on one bar, such as a guarantee and a limit, in percent of the bar.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct AmountRange {
    pub label: String,
    pub caption: String,
    pub low: u32,
    pub high: u32,
}

/// A value that stays in Rust until the user asks for it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct HiddenValue {
    pub label: String,
    pub path: FieldPath,
}

/// The content of one section.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Block {
    Notice { health: Health, text: String },
    Facts { facts: Vec<Fact> },
    Cards { cards: Vec<Card> },
    Table { columns: Vec<String>, rows: Vec<Vec<CellView>> },
    Chips { chips: Vec<String> },
    Code { text: String },
    Ranges { ranges: Vec<AmountRange> },
    Hidden { values: Vec<HiddenValue> },
}

/// A heading and its content.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct DetailSection {
    /// Empty for a block that needs no heading.
    pub title: String,
    pub block: Block,
}

/// Sections in the order they are added. Those with nothing to show are left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detail {
    pub summary: Vec<Fact>,
    pub sections: Vec<DetailSection>,
}

impl Detail {
    fn add(&mut self, title: &str, is_empty: bool, block: Block) -> &mut Self {
        if !is_empty {
            // A notice of a gap has brought the heading already.
            let is_headed =
                self.sections.last().is_some_and(|it| it.title == title && matches!(it.block, Block::Notice { .. }));
            self.sections.push(DetailSection { title: if is_headed { "" } else { title }.to_owned(), block });
        }
        self
    }

    /// Adds a sentence in the colour of a health.
    pub fn notice(&mut self, health: Health, text: impl Into<String>) -> &mut Self {
        let text = text.into();
        self.add("", text.is_empty(), Block::Notice { health, text })
    }

    /// Adds labelled values. Those with an empty cell are left out.
    pub fn facts<L: Into<String>>(&mut self, title: &str, facts: impl IntoIterator<Item = (L, Cell)>) -> &mut Self {
        let facts = stated(facts);
        self.add(title, facts.is_empty(), Block::Facts { facts })
    }

    /// Adds to the facts at the top of the pane, which begin with the cells of the object's row.
    pub fn summary<L: Into<String>>(&mut self, facts: impl IntoIterator<Item = (L, Cell)>) -> &mut Self {
        self.summary.extend(stated(facts));
        self
    }

    /// Adds a section of cards.
    pub fn cards(&mut self, title: &str, cards: impl IntoIterator<Item = Card>) -> &mut Self {
        let cards: Vec<_> = cards.into_iter().collect();
        self.add(title, cards.is_empty(), Block::Cards { cards })
    }

    /// Adds a table.
    pub fn table<const N: usize>(
        &mut self,
        title: &str,
        columns: [&str; N],
        rows: impl IntoIterator<Item = [Cell; N]>,
    ) -> &mut Self {
        let rows: Vec<_> = rows.into_iter().map(|row| row.iter().map(Cell::view).collect()).collect();
        self.add(title, rows.is_empty(), Block::Table { columns: columns.map(str::to_owned).into(), rows })
    }

    /// Adds a table of other objects, and says so if some may be missing.
    pub fn related<const N: usize>(
        &mut self,
        title: &str,
        columns: [&str; N],
        rows: Seen<impl IntoIterator<Item = [Cell; N]>>,
    ) -> &mut Self {
        let rows = self.seen(title, rows);
        self.table(title, columns, rows)
    }

    /// The items for the section with this title, which is added next. If some may be missing, the pane says why. The
    /// window itself says when a connection is out of date.
    pub fn seen<T>(&mut self, title: &str, items: Seen<T>) -> T {
        items.reporting(|gap| {
            if !gap.is_stale() {
                self.add(title, false, Block::Notice { health: Health::Neutral, text: Incomplete::sentence(&[gap]) });
            }
        })
    }

    /// Adds short texts side by side, such as labels.
    pub fn chips(&mut self, title: &str, chips: impl IntoIterator<Item = String>) -> &mut Self {
        let chips: Vec<_> = chips.into_iter().collect();
        self.add(title, chips.is_empty(), Block::Chips { chips })
    }

    /// Adds bars with two amounts each.
    pub fn ranges(&mut self, title: &str, ranges: Vec<AmountRange>) -> &mut Self {
        self.add(title, ranges.is_empty(), Block::Ranges { ranges })
    }

    /// Adds text in a fixed-width font.
    pub fn code(&mut self, title: &str, text: impl Into<String>) -> &mut Self {
        let text = text.into();
        self.add(title, text.is_empty(), Block::Code { text })
    }

    /// Adds secrets, each shown only when the user asks.
    pub fn hidden(&mut self, title: &str, values: impl IntoIterator<Item = HiddenValue>) -> &mut Self {
        let values: Vec<_> = values.into_iter().collect();
        self.add(title, values.is_empty(), Block::Hidden { values })
    }
}

fn stated<L: Into<String>>(facts: impl IntoIterator<Item = (L, Cell)>) -> Vec<Fact> {
    let facts = facts.into_iter().filter(|(_, cell)| *cell != Cell::Empty);
    facts.map(|(label, cell)| Fact { label: label.into(), value: cell.view() }).collect()
}
