//! Applies edits to a text. Each result is parsed again, to check that it holds the expected value.

use serde_json::{Value, json};

use crate::append::append;
use crate::block_scalar::end_last_line;
use crate::node::{Content, Node};
use crate::parser::{self, Tree};
use crate::text_editor::{Replacement, TextEditor, replace_ranges};
use crate::writer::Writer;
use crate::{Edit, ErrorKind, FieldPath, Result, Segment, write};

/// If setting a map or list would take more field edits than this, it is rewritten whole.
const MAX_SPLIT_EDITS: usize = 200;

/// Applies edits, in order, to one document of a text, and returns the new text. Comments and formatting are kept. In
/// an empty text, document 0 can be edited as if it were empty.
pub fn apply(text: &str, document: usize, edits: &[Edit]) -> Result<String> {
    let mut text = text.to_owned();
    for edit in edits {
        text = apply_one(&text, document, edit)?;
    }
    Ok(text)
}

/// Changes one document to `value`, rewriting only the fields that differ.
pub fn update(text: &str, document: usize, value: &Value) -> Result<String> {
    apply_one(text, document, &Edit::set(FieldPath::root(), value.clone()))
}

fn apply_one(text: &str, document: usize, edit: &Edit) -> Result<String> {
    let (tree, count) = parser::find(text, document)?;
    let old = tree.as_ref().map_or(&Value::Null, |tree| &tree.document.value);
    let mut expected = old.clone();
    edit.apply_to(&mut expected)?;
    let tree = match tree {
        _ if document > 0 && document >= count => return Err(ErrorKind::NoSuchDocument(document).into()),
        _ if expected == *old => return Ok(text.to_owned()),
        None => return Ok(append(text, &write(&expected))),
        Some(tree) => tree,
    };
    if let Some(steps) = split_into_changes(edit, &tree.document.value, &expected) {
        return apply(text, document, &steps);
    }
    let not_editable = || ErrorKind::NotEditableInPlace(edit.path().clone());
    let reads_back_as = |changed: &String, value: &Value| match parser::find(changed, document) {
        Ok((Some(tree), new_count)) => new_count == count && tree.document.value == *value,
        _ => false,
    };
    let patch = Patch::new(text, &tree, edit.path());
    if let Some(replacements) = patch.expand_references(edit) {
        let expanded =
            Some(replace_ranges(text, replacements)).filter(|expanded| reads_back_as(expanded, &tree.document.value));
        return apply_one(&expanded.ok_or_else(not_editable)?, document, edit);
    }
    // A `|` block scalar can absorb the lines after it, so fall back to a quoted string.
    let attempt = |block_scalars| {
        let replacements = patch.replacements(edit, &expected, block_scalars)?;
        Some(end_last_line(text, replace_ranges(text, replacements)))
    };
    match [true, false].into_iter().filter_map(attempt).find(|changed| reads_back_as(changed, &expected)) {
        Some(changed) => Ok(changed),
        None => apply(text, document, &remove_and_insert(edit, &tree.document.value).ok_or_else(not_editable)?),
    }
}

/// The fallback for an [`Edit::Raise`] whose two items cannot be swapped as text, as when one uses the other's anchor:
/// remove the item and insert its value one place earlier.
fn remove_and_insert(edit: &Edit, old: &Value) -> Option<[Edit; 2]> {
    let (Edit::Raise { path }, Some(Segment::Index(index))) = (edit, edit.path().segments().last()) else {
        return None;
    };
    let before = path.parent()?.index(index.checked_sub(1)?);
    Some([Edit::Remove { path: path.clone() }, Edit::insert(before, path.get(old)?.clone())])
}

/// Splits the setting of an existing map or list into edits of the fields that differ, so that its comments survive.
fn split_into_changes(edit: &Edit, old: &Value, new: &Value) -> Option<Vec<Edit>> {
    let Edit::Set { path, .. } = edit else { return None };
    let steps = Edit::between_at(path, path.get(old)?, path.get(new)?);
    (steps.len() <= MAX_SPLIT_EDITS && steps.iter().all(|step| step.path() != path)).then_some(steps)
}

/// Works out the text replacements for an edit at one path.
pub(crate) struct Patch<'a> {
    text: &'a str,
    tree: &'a Tree<'a>,
    /// The edited path, starting from the tree's root. For an item of a `List`, it begins with `items[n]`.
    path: Vec<Segment>,
    /// The root, then the node at each segment of the path, up to the first that is absent.
    nodes: Vec<&'a Node<'a>>,
}

impl<'a> Patch<'a> {
    pub fn new(text: &'a str, tree: &'a Tree<'a>, path: &FieldPath) -> Self {
        let path = tree.prefix().join(path).segments().to_vec();
        let nodes = [&tree.root].into_iter().chain(tree.root.walk(&path).iter().map(|entry| &entry.node)).collect();
        Self { text, tree, path, nodes }
    }

    fn editor(&self, block_scalars: bool) -> TextEditor<'a> {
        let root = &self.tree.root;
        TextEditor { text: self.text, root, writer: Writer { block_scalars, ..Writer::matching(self.text, root) } }
    }

    /// Replaces with its value each alias that the edit would change too, or leave without an anchor. `None` if there
    /// is no such alias.
    pub fn expand_aliases(&self, discards_value: bool) -> Option<Vec<Replacement>> {
        let (target, written) = (self.nodes.last()?, self.nodes.len() > self.path.len());
        let mut anchors = if written && discards_value { target.anchors() } else { Vec::new() };
        anchors.extend(self.nodes.iter().take(self.path.len()).filter_map(|node| node.anchor));
        let affected = self.tree.aliases.iter().filter(|alias| anchors.contains(&alias.anchor));
        let replacements: Vec<_> =
            affected.map(|alias| (alias.range.clone(), Writer::default().inline(&alias.value))).collect();
        Some(replacements).filter(|replacements| !replacements.is_empty())
    }

    /// Expands the aliases or the merge key that tie the edited field to other fields, so that the edit changes only
    /// that field. The document's value stays the same. `None` if there is nothing to expand.
    fn expand_references(&self, edit: &Edit) -> Option<Vec<Replacement>> {
        self.expand_aliases(matches!(edit, Edit::Set { .. } | Edit::Remove { .. })).or_else(|| {
            self.nodes.iter().zip(&self.path).enumerate().find_map(|(depth, (map, segment))| {
                let Segment::Key(key) = segment else { return None };
                let own = map.position(segment);
                let unsets = depth + 1 == self.path.len() && !matches!(edit, Edit::Set { .. } | Edit::Insert { .. });
                let (position, _) = map.entries().iter().enumerate().rfind(|(position, entry)| {
                    let overrides = own.is_some_and(|own| own < *position);
                    entry.is_merge_key && (unsets || overrides) && entry.merged().contains_key(key)
                })?;
                Some(self.expand_merge(map, position))
            })
        })
    }

    /// Replaces the `<<` entry at `position` with the fields that it merges in.
    fn expand_merge(&self, map: &Node, position: usize) -> Vec<Replacement> {
        let (editor, entries, value) = (self.editor(false), map.entries(), map.value());
        let mut fields = entries[position].merged();
        let mut replacements = Vec::new();
        for entry in entries.iter().filter(|entry| !entry.is_merge_key) {
            let effective = &value[&*entry.key];
            if fields.shift_remove(&*entry.key).is_some() && entry.node.value() != *effective {
                replacements.extend(editor.replace(map, entry, effective));
            }
        }
        fields.iter_mut().for_each(|(key, field)| *field = value[key].clone());
        let merge = &entries[position];
        replacements.extend(if fields.is_empty() {
            editor.remove(map, position)
        } else {
            editor.expand_merge(map, merge, &fields)
        });
        replacements.sort_by_key(|(range, _)| range.start);
        replacements
    }

    /// The replacements that make the edit. `expected` is the document's value afterwards.
    fn replacements(&self, edit: &Edit, expected: &Value, block_scalars: bool) -> Option<Vec<Replacement>> {
        let editor = self.editor(block_scalars);
        let prefix_len = self.tree.prefix().segments().len();
        let value_at = |depth| self.path.get(prefix_len..depth)?.iter().cloned().collect::<FieldPath>().get(expected);
        let rewrite = |depth| self.replace(&editor, depth, value_at(depth)?);
        let written = self.nodes.len() - 1;
        // The collection that gains, loses or renames an entry.
        let depth = match edit {
            Edit::Set { .. } if written == self.path.len() => return rewrite(written),
            _ => written.min(self.path.len().checked_sub(1)?),
        };
        let (parent, segment) = (self.nodes[depth], &self.path[depth]);
        let lacks_braces = parent.is_flow() && parent.is_map() && !self.text[parent.range.start..].starts_with('{');
        if parent.entries().is_empty() || lacks_braces {
            return rewrite(depth);
        }
        Some(match (edit, parent.position(segment), segment) {
            (Edit::Remove { .. }, Some(_), _) if parent.entries().len() == 1 => rewrite(depth)?,
            (Edit::Remove { .. }, Some(position), _) => editor.remove(parent, position),
            (Edit::Raise { .. }, Some(position), _) => editor.raise(parent, position),
            (Edit::Rename { key, .. }, Some(position), _) => editor.rename(parent, &parent.entries()[position], key),
            (_, _, Segment::Index(index)) => editor.insert(parent, *index, None, value_at(depth + 1)?),
            (_, _, Segment::Key(key)) => editor.insert(parent, parent.entries().len(), Some(key), value_at(depth + 1)?),
        })
    }

    fn replace(&self, editor: &TextEditor, depth: usize, value: &Value) -> Option<Vec<Replacement>> {
        let Some(above) = depth.checked_sub(1) else { return Some(editor.replace_root(value)) };
        Some(editor.replace(self.nodes[above], self.nodes[above].entry(&self.path[above])?, value))
    }

    /// Takes the document out of its `List`.
    pub fn remove_item(&self, item: usize) -> Option<Vec<Replacement>> {
        let (editor, items) = (self.editor(false), self.nodes.get(1)?);
        match &items.content {
            Content::Collection { entries, .. } if entries.len() > 1 => Some(editor.remove(items, item)),
            _ => self.replace(&editor, 1, &json!([])),
        }
    }
}
