//! Builds syntax trees from events, one document at a time.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::document::{MAX_ALIASED_VALUES, MAX_BYTES, MAX_DEPTH};
use crate::events::{Event, Events, Token};
use crate::lines::{line_end, line_start, next_line, skip_blanks, skip_properties, starts_line};
use crate::node::{Content, Entry, Node, Style};
use crate::{Document, Error, ErrorKind, FieldPath, Json, Position, Result, scalar};

/// One use of an anchor.
pub(crate) struct Alias {
    pub anchor: usize,
    pub range: Range<usize>,
    pub value: Rc<Value>,
}

/// A document and the syntax tree that contains it. If the document is an item of a `List`, the other items may be
/// replaced by null to save memory.
pub(crate) struct Tree<'a> {
    pub document: Document,
    pub root: Node<'a>,
    pub aliases: Vec<Alias>,
}

impl Tree<'_> {
    /// The path from the tree's root to the document: `items[n]` for an item of a `List`, otherwise empty.
    pub fn prefix(&self) -> FieldPath {
        self.document.item.map_or_else(FieldPath::root, |item| FieldPath::of("items").index(item))
    }
}

/// Calls `visit` with each document and its syntax tree.
pub(crate) fn scan(text: &str, visit: &mut dyn FnMut(Document, &Node)) -> Result<()> {
    Parser::new(text, None, visit).run().map(drop)
}

/// As [`scan`], but an alias is an error. The pieces of a text cannot share its anchors, nor its limit on aliases.
pub(crate) fn scan_without_aliases(text: &str, visit: &mut dyn FnMut(Document, &Node)) -> Result<()> {
    Parser { alias_budget: 0, ..Parser::new(text, None, visit) }.run().map(drop)
}

/// The tree of document number `index`, if it exists, and the number of documents in the text.
pub(crate) fn find(text: &str, index: usize) -> Result<(Option<Tree<'_>>, usize)> {
    Parser::new(text, Some(index), &mut |_, _| {}).run()
}

/// The `List` whose items are being read.
#[derive(Default)]
struct List {
    api_version: String,
    /// Empty until it has been read. In kubectl's output, `kind` comes after `items`.
    kind: String,
    /// How many items have been emitted as documents.
    emitted: usize,
}

/// The value of an anchor, with its size and height as [`measure`] gives them.
struct Anchored {
    value: Rc<Value>,
    size: usize,
    height: usize,
}

struct Parser<'a, 'v> {
    text: &'a str,
    events: Events<'a>,
    /// The offset up to which the text has been read.
    cursor: usize,
    anchors: HashMap<usize, Anchored>,
    aliases: Vec<Alias>,
    /// How many more values aliases may expand to.
    alias_budget: usize,
    list: List,
    /// How many documents have been emitted.
    count: usize,
    /// The number of the one document to keep in `found`. With `None`, every document goes to `visit`.
    wanted: Option<usize>,
    found: Option<Document>,
    visit: &'v mut dyn FnMut(Document, &Node),
}

impl<'a, 'v> Parser<'a, 'v> {
    fn new(text: &'a str, wanted: Option<usize>, visit: &'v mut dyn FnMut(Document, &Node)) -> Self {
        Self {
            text,
            events: Events::new(text),
            cursor: 0,
            anchors: HashMap::new(),
            aliases: Vec::new(),
            alias_budget: MAX_ALIASED_VALUES + text.len() / 8,
            list: List::default(),
            count: 0,
            wanted,
            found: None,
            visit,
        }
    }

    fn run(mut self) -> Result<(Option<Tree<'a>>, usize)> {
        if self.text.len() > MAX_BYTES {
            return Err(ErrorKind::TooLarge.into());
        }
        let mut tree = None;
        let mut previous_end = 0;
        while let Token { event: Event::DocumentStart { explicit }, range, .. } = self.events.next()? {
            self.cursor = if explicit { range.end } else { range.start };
            let next = skip_blanks(self.text, self.cursor);
            let start = match explicit {
                false if previous_end == 0 => 0,
                true if next >= line_end(self.text, self.cursor) => next_line(self.text, self.cursor),
                _ => next,
            };
            let first = self.events.next()?;
            let root = self.node(first, 0, false)?;
            self.events.next()?;
            previous_end = self.document_end().max(start);
            self.finish(&root, start..previous_end);
            let aliases = std::mem::take(&mut self.aliases);
            self.anchors.clear();
            if let Some(document) = self.found.take() {
                tree = Some(Tree { document, root, aliases });
            }
        }
        Ok((tree, self.count))
    }

    /// Where the current document ends, including any comments after its last value.
    fn document_end(&self) -> usize {
        match skip_blanks(self.text, self.cursor) {
            next if next == self.text.len() || !starts_line(self.text, next) => next,
            next => line_start(self.text, next),
        }
    }

    /// Emits a finished YAML document or, if it is a `List`, those of its items that have not been emitted yet.
    fn finish(&mut self, root: &Node, range: Range<usize>) {
        let emitted = self.list.emitted;
        self.list = List { emitted, ..list_head(root.entries()) };
        let items = root.entries().iter().find(|entry| entry.key == "items");
        match items.filter(|_| emitted > 0 || self.list.kind.ends_with("List")) {
            Some(items) => items.node.entries()[emitted..].iter().for_each(|item| self.emit_item(&item.node)),
            None if matches!(root.content, Content::Typed(Value::Null, _)) => {}
            None => self.emit(root, range, None),
        }
        self.list = List::default();
    }

    fn emit_item(&mut self, item: &Node) {
        self.emit(item, item.range.clone(), Some(self.list.emitted));
        self.list.emitted += 1;
    }

    fn emit(&mut self, node: &Node, range: Range<usize>, item: Option<usize>) {
        if self.wanted.is_none_or(|wanted| wanted == self.count) {
            let mut value = node.value();
            // The API's own lists, such as a PodList, name the kind only once.
            let implied = self.list.kind.strip_suffix("List").filter(|kind| !kind.is_empty() && item.is_some());
            if let (Some(kind), false, Some(fields)) = (implied, value.has("kind"), value.as_object_mut()) {
                fields.shift_insert(0, "kind".into(), kind.into());
                if !fields.contains_key("apiVersion") {
                    fields.shift_insert(0, "apiVersion".into(), self.list.api_version.as_str().into());
                }
            }
            let document = Document { value, range, item };
            match self.wanted {
                Some(_) => self.found = Some(document),
                None => (self.visit)(document, node),
            }
        }
        self.count += 1;
    }

    /// Parses the node that starts with `token`. `list_items` is true for the `items` of a `List`, which are emitted
    /// one by one as they are read.
    fn node(&mut self, token: Token<'a>, depth: usize, list_items: bool) -> Result<Node<'a>> {
        let Token { event, mut range, anchor } = token;
        let content = match event {
            Event::Scalar { text, style, tag } => {
                range = self.scalar_range(range, style, &text, anchor.is_some() || tag.is_some());
                self.scalar(text, style, tag.as_deref(), range.start)?
            }
            Event::Alias(anchor) => self.alias(anchor, range.clone(), depth)?,
            Event::Open { .. } if depth >= MAX_DEPTH => {
                return Err(Error::at(ErrorKind::TooDeep, self.text, range.start));
            }
            Event::Open { map, flow } => {
                let bracketed = flow && self.text[range.start..].starts_with(['{', '[']) && !range.is_empty();
                if bracketed {
                    self.cursor = range.start + 1;
                }
                let streamed = list_items && !map && anchor.is_none();
                let (entries, close) = self.entries(map, flow, depth, streamed)?;
                range = match entries.first() {
                    Some(first) if !bracketed => first.head.start..self.cursor,
                    _ => range.start..self.text.len().min(close + 1),
                };
                Content::Collection { map, flow, entries }
            }
            _ => return Err(Error::syntax("a value is missing", self.text, range.start)),
        };
        self.cursor = range.end;
        let node = Node { range, anchor, content };
        if let Some(anchor) = anchor {
            let value = node.value();
            let (size, height) = measure(&value);
            self.anchors.insert(anchor, Anchored { value: Rc::new(value), size, height });
        }
        Ok(node)
    }

    fn scalar_range(&self, span: Range<usize>, style: Style, content: &str, has_properties: bool) -> Range<usize> {
        match style {
            Style::Omitted if !has_properties => self.cursor..self.cursor,
            // For a block scalar, the YAML parser's span omits the `|` header and runs into the next line.
            Style::Block => {
                let start = skip_properties(self.text, self.cursor).min(span.end);
                let mut end = line_end(self.text, start + self.text[start..span.end].trim_ascii_end().len());
                // Lines that look blank belong to the block if the value ends with them.
                let filled = content.trim_ascii_end().len();
                for _ in content[filled..].split_inclusive('\n').skip(usize::from(filled > 0)) {
                    end = line_end(self.text, next_line(self.text, end));
                }
                start..end
            }
            _ => span,
        }
    }

    fn scalar(&self, text: Cow<'a, str>, style: Style, tag: Option<&str>, start: usize) -> Result<Content<'a>> {
        let error = |message: String| Err(Error::syntax(message, self.text, start));
        let typed = match tag {
            None if matches!(style, Style::Plain | Style::Omitted) => scalar::resolve(&text),
            Some(tag @ ("int" | "float" | "bool" | "null")) => match (tag, scalar::resolve(&text)) {
                ("int" | "float", value @ Some(Value::Number(_)))
                | ("bool", value @ Some(Value::Bool(_)))
                | ("null", value @ Some(Value::Null)) => value,
                _ => return error(format!("this value does not fit its tag `!!{tag}`")),
            },
            Some("binary") => match BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()) {
                Ok(bytes) => return Ok(Content::String(String::from_utf8_lossy(&bytes).into_owned().into(), style)),
                Err(_) => return error("a `!!binary` value must be base64".into()),
            },
            _ => None,
        };
        match typed {
            Some(value) => Ok(Content::Typed(value, style)),
            None if tag.is_none() && style == Style::Plain && scalar::is_non_finite(&text) => {
                error(format!("`{text}` is a number that Kubernetes cannot hold. Quote it if it is text"))
            }
            None => Ok(Content::String(text, style)),
        }
    }

    fn alias(&mut self, anchor: usize, range: Range<usize>, depth: usize) -> Result<Content<'a>> {
        let error = |kind| Error::at(kind, self.text, range.start);
        let unknown = ErrorKind::Syntax("an alias must follow its anchor's value, in the same document".into());
        let anchored = self.anchors.get(&anchor).ok_or_else(|| error(unknown))?;
        if depth + anchored.height > MAX_DEPTH {
            return Err(error(ErrorKind::TooDeep));
        }
        let left = self.alias_budget.checked_sub(anchored.size);
        self.alias_budget = left.ok_or_else(|| error(ErrorKind::AliasExpansion))?;
        self.aliases.push(Alias { anchor, range, value: anchored.value.clone() });
        Ok(Content::Alias(anchored.value.clone()))
    }

    /// Parses a collection's entries. Also returns the offset of its end, which is the closing bracket if it has one.
    /// With `streamed`, each item is emitted as a document and then dropped.
    fn entries(&mut self, map: bool, flow: bool, depth: usize, streamed: bool) -> Result<(Vec<Entry<'a>>, usize)> {
        let mut entries: Vec<Entry> = Vec::new();
        loop {
            let token = self.events.next()?;
            if let Event::Close = token.event {
                if map {
                    self.check_duplicate_keys(&entries)?;
                }
                return Ok((entries, token.range.start));
            }
            let mut entry = if map { self.field(token, depth, &entries)? } else { self.item(token, flow, depth)? };
            let kind_is_known =
                || self.list.kind.ends_with("List") && self.list.kind != "List" || has_kind(&entry.node);
            if streamed && self.list.emitted == entries.len() && kind_is_known() {
                self.emit_item(&entry.node);
                if self.wanted != Some(self.count - 1) {
                    entry.node.content = Content::Typed(Value::Null, Style::Plain);
                }
            }
            entries.push(entry);
        }
    }

    fn item(&mut self, token: Token<'a>, flow: bool, depth: usize) -> Result<Entry<'a>> {
        let head = if flow {
            self.skip(b',');
            self.cursor = skip_blanks(self.text, self.cursor);
            self.cursor..self.cursor
        } else {
            self.cursor = skip_properties(self.text, self.cursor);
            let dash = self.cursor;
            self.skip(b'-');
            dash..self.cursor
        };
        let node = self.node(token, depth + 1, false)?;
        Ok(Entry { value_start: head.end, head, key: Cow::Borrowed(""), is_merge_key: false, node })
    }

    fn field(&mut self, token: Token<'a>, depth: usize, earlier: &[Entry]) -> Result<Entry<'a>> {
        let Node { range: head, content, .. } = self.node(token, depth + 1, false)?;
        let is_merge_key = matches!(&content, Content::String(key, Style::Plain) if key == "<<");
        let key = match content {
            Content::String(key, _) => key,
            Content::Typed(key @ (Value::Bool(_) | Value::Number(_)), _) => key.to_string().into(),
            Content::Alias(key) if key.is_string() || key.is_number() => key.shown("").into(),
            _ => return Err(Error::syntax("a key must be text. Quote this one", self.text, head.start)),
        };
        self.skip(b':');
        let value_start = self.cursor;
        let mut list_items = depth == 0 && key == "items" && self.list.emitted == 0;
        if list_items {
            self.list = list_head(earlier);
            list_items = self.list.kind.is_empty() || self.list.kind.ends_with("List");
        }
        let token = self.events.next()?;
        let node = self.node(token, depth + 1, list_items)?;
        if is_merge_key && !is_mergeable(&node) {
            return Err(Error::syntax("`<<` takes a map, or a list of maps", self.text, head.start));
        }
        Ok(Entry { head, value_start, key, is_merge_key, node })
    }

    /// Moves the cursor past `punctuation` if it comes next.
    fn skip(&mut self, punctuation: u8) {
        let next = skip_blanks(self.text, self.cursor);
        if self.text.as_bytes().get(next) == Some(&punctuation) {
            self.cursor = next + 1;
        }
    }

    fn check_duplicate_keys(&self, entries: &[Entry]) -> Result<()> {
        let mut keys: Vec<_> = entries.iter().filter(|entry| !entry.is_merge_key).collect();
        keys.sort_by_key(|entry| &*entry.key);
        match keys.array_windows().filter(|[a, b]| a.key == b.key).min_by_key(|[_, again]| again.head.start) {
            Some([first, again]) => {
                let first_line = Position::of(self.text, first.head.start).line;
                let kind = ErrorKind::DuplicateKey { key: first.key.to_string(), first_line };
                Err(Error::at(kind, self.text, again.head.start))
            }
            None => Ok(()),
        }
    }
}

/// Reads a `List`'s `apiVersion` and `kind` from its fields.
fn list_head(fields: &[Entry]) -> List {
    let text = |key| fields.iter().find(|entry| entry.key == key).map(|entry| entry.node.value().shown(""));
    List { api_version: text("apiVersion").unwrap_or_default(), kind: text("kind").unwrap_or_default(), emitted: 0 }
}

fn has_kind(node: &Node) -> bool {
    node.entries().iter().any(|entry| entry.key == "kind")
}

fn is_mergeable(node: &Node) -> bool {
    let is_map = |node: &Node| node.is_map() || matches!(&node.content, Content::Alias(value) if value.is_object());
    is_map(node) || node.style().is_none() && node.entries().iter().all(|item| is_map(&item.node)) && !is_alias(node)
}

fn is_alias(node: &Node) -> bool {
    matches!(node.content, Content::Alias(_))
}

/// Returns a value's size and its height. The size counts nested values, plus one for every 64 bytes of a string or
/// key. The height counts levels of nesting.
fn measure(value: &Value) -> (usize, usize) {
    let add = |(size, height): (usize, usize), (key, child): (&str, &Value)| {
        let (child_size, child_height) = measure(child);
        (size + key.len() / 64 + child_size, height.max(child_height + 1))
    };
    match value {
        Value::Array(items) => items.iter().map(|item| ("", item)).fold((1, 1), add),
        Value::Object(_) => value.entries("").fold((1, 1), add),
        _ => (1 + value.text("").len() / 64, 0),
    }
}
