//! A document's syntax tree: what was written, and where.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use serde_json::{Map, Value};

use crate::Segment;

/// How a scalar is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// No value is written, as after a bare `key:`.
    Omitted,
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// `|` or `>`.
    Block,
}

/// A scalar, alias, map or list.
pub(crate) struct Node<'a> {
    /// The node's byte range, not including its anchor or tag.
    pub range: Range<usize>,
    pub anchor: Option<usize>,
    pub content: Content<'a>,
}

pub(crate) enum Content<'a> {
    String(Cow<'a, str>, Style),
    /// A number, a boolean or null.
    Typed(Value, Style),
    Alias(Rc<Value>),
    Collection {
        map: bool,
        flow: bool,
        entries: Vec<Entry<'a>>,
    },
}

/// A key with its value, or a list's item.
pub(crate) struct Entry<'a> {
    /// The range of the key or of the item's dash. It is empty for an item of a flow list (`[a, b]`).
    pub head: Range<usize>,
    /// The offset just after the `:` or the dash.
    pub value_start: usize,
    pub key: Cow<'a, str>,
    /// True for YAML's merge key, `<<`.
    pub is_merge_key: bool,
    pub node: Node<'a>,
}

impl<'a> Node<'a> {
    /// The node as JSON, with aliases and merge keys resolved.
    pub fn value(&self) -> Value {
        match &self.content {
            Content::String(text, _) => Value::from(&**text),
            Content::Typed(value, _) => value.clone(),
            Content::Alias(value) => Value::clone(value),
            Content::Collection { map: false, entries, .. } => entries.iter().map(|entry| entry.node.value()).collect(),
            Content::Collection { entries, .. } => {
                let mut fields = Map::with_capacity(entries.len());
                for entry in entries {
                    // As in kubectl, and unlike the YAML specification, a merge overrides the keys above it.
                    if entry.is_merge_key {
                        fields.extend(entry.merged());
                    } else {
                        fields.insert(entry.key.to_string(), entry.node.value());
                    }
                }
                Value::Object(fields)
            }
        }
    }

    pub fn entries(&self) -> &[Entry<'a>] {
        match &self.content {
            Content::Collection { entries, .. } => entries,
            _ => &[],
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Collection { map: true, .. })
    }

    pub fn is_flow(&self) -> bool {
        matches!(self.content, Content::Collection { flow: true, .. })
    }

    pub fn is_block(&self) -> bool {
        matches!(self.content, Content::Collection { flow: false, .. })
    }

    pub fn style(&self) -> Option<Style> {
        match self.content {
            Content::String(_, style) | Content::Typed(_, style) => Some(style),
            _ => None,
        }
    }

    /// The index of the entry that `segment` names. Keys that come from a merge are not found.
    pub fn position(&self, segment: &Segment) -> Option<usize> {
        match segment {
            Segment::Key(key) if self.is_map() => {
                self.entries().iter().position(|entry| entry.key == *key && !entry.is_merge_key)
            }
            Segment::Index(index) if !self.is_map() => Some(*index).filter(|index| *index < self.entries().len()),
            _ => None,
        }
    }

    pub fn entry(&self, segment: &Segment) -> Option<&Entry<'a>> {
        self.position(segment).map(|position| &self.entries()[position])
    }

    /// The entries along a path, stopping at the first segment that is not written in this tree.
    pub fn walk<'n>(&'n self, path: &[Segment]) -> Vec<&'n Entry<'a>> {
        let mut node = self;
        path.iter().map_while(|segment| node.entry(segment).inspect(|entry| node = &entry.node)).collect()
    }

    /// The anchors defined on this node and its descendants.
    pub fn anchors(&self) -> Vec<usize> {
        self.anchor.into_iter().chain(self.entries().iter().flat_map(|entry| entry.node.anchors())).collect()
    }
}

impl Entry<'_> {
    /// The fields that a `<<` entry merges in. If it lists several maps, earlier ones take precedence.
    pub fn merged(&self) -> Map<String, Value> {
        let maps = match self.node.value() {
            Value::Array(maps) => maps,
            map => vec![map],
        };
        let mut fields = Map::new();
        for map in maps {
            if let Value::Object(map) = map {
                for (key, value) in map {
                    fields.entry(key).or_insert(value);
                }
            }
        }
        fields
    }
}
