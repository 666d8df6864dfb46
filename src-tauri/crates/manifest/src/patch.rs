//! Carries edits out on a text, and proves each result by reading it again.

use serde_json::{Value, json};

use crate::append::append;
use crate::node::{Content, Node};
use crate::parser::{self, Tree};
use crate::text_editor::{Replacement, TextEditor, replace_ranges};
use crate::writer::Writer;
use crate::{Edit, FieldPath, Problem, Result, Segment, write};

/// A new value that differs from the old in more places than this is written afresh.
const MAX_SPLIT_EDITS: usize = 200;

/// The text with the edits made, in order, to one of its documents. An empty text has an empty document 0.
pub fn apply(text: &str, document: usize, edits: &[Edit]) -> Result<String> {
    let mut text = text.to_owned();
    for edit in edits {
        text = apply_one(&text, document, edit)?;
    }
    Ok(text)
}

/// The text with one document changed to `value`, keeping all that need not change.
pub fn update(text: &str, document: usize, value: &Value) -> Result<String> {
    apply_one(text, document, &Edit::set(FieldPath::root(), value.clone()))
}

fn apply_one(text: &str, document: usize, edit: &Edit) -> Result<String> {
    let (tree, count) = parser::find(text, document)?;
    let old = tree.as_ref().map_or(&Value::Null, |tree| &tree.document.value);
    let mut expected = old.clone();
    edit.apply_to(&mut expected)?;
    let tree = match tree {
        _ if document > 0 && document >= count => return Err(Problem::NoSuchDocument(document).into()),
        _ if expected == *old => return Ok(text.to_owned()),
        None => return Ok(append(text, &write(&expected))),
        Some(tree) => tree,
    };
    if let Some(steps) = split_into_changes(edit, &tree.document.value, &expected) {
        return apply(text, document, &steps);
    }
    let not_editable = || Problem::NotEditableInPlace(edit.path().clone());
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
    // A `|` block can swallow what follows it; quoted text cannot.
    let attempts =
        [true, false].into_iter().filter_map(|block_scalars| patch.replacements(edit, &expected, block_scalars));
    match attempts
        .map(|replacements| replace_ranges(text, replacements))
        .find(|changed| reads_back_as(changed, &expected))
    {
        Some(changed) => Ok(changed),
        None => apply(text, document, &remove_and_insert(edit, &tree.document.value).ok_or_else(not_editable)?),
    }
}

/// Where two items' texts cannot trade places, as when one uses the other's anchor, one is written again.
fn remove_and_insert(edit: &Edit, old: &Value) -> Option<[Edit; 2]> {
    let (Edit::Raise { path }, Some(Segment::Index(index))) = (edit, edit.path().segments().last()) else {
        return None;
    };
    let before = path.parent()?.index(index.checked_sub(1)?);
    Some([Edit::Remove { path: path.clone() }, Edit::insert(before, path.get(old)?.clone())])
}

/// Setting a map or list that exists changes only what differs, so that the comments in it survive.
fn split_into_changes(edit: &Edit, old: &Value, new: &Value) -> Option<Vec<Edit>> {
    let Edit::Set { path, .. } = edit else { return None };
    let steps = Edit::between_at(path, path.get(old)?, path.get(new)?);
    (steps.len() <= MAX_SPLIT_EDITS && steps.iter().all(|step| step.path() != path)).then_some(steps)
}

pub(crate) struct Patch<'a> {
    text: &'a str,
    tree: &'a Tree<'a>,
    /// From the tree's root.
    path: Vec<Segment>,
    /// The root, and the node at each segment of the path as far as it is written.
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

    /// Writes out the aliases that would change along with the field, or lose their anchor.
    pub fn expand_aliases(&self, discards_value: bool) -> Option<Vec<Replacement>> {
        let (target, written) = (self.nodes.last()?, self.nodes.len() > self.path.len());
        let mut anchors = if written && discards_value { target.anchors() } else { Vec::new() };
        anchors.extend(self.nodes.iter().take(self.path.len()).filter_map(|node| node.anchor));
        let affected = self.tree.aliases.iter().filter(|alias| anchors.contains(&alias.anchor));
        let replacements: Vec<_> =
            affected.map(|alias| (alias.range.clone(), Writer::default().inline(&alias.value))).collect();
        Some(replacements).filter(|replacements| !replacements.is_empty())
    }

    /// A change of spelling that must come first, because anchors or merges tie the field to others.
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
