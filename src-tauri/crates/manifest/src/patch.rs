//! Carries edits out on a text, and proves each result by reading it again.

use serde_json::{Value, json};

use crate::append::append;
use crate::node::{Node, Shape};
use crate::parser::{self, Tree};
use crate::text_editor::{Cut, TextEditor, cut};
use crate::writer::Writer;
use crate::{Edit, FieldPath, Problem, Result, Segment, write};

/// A new value that differs from the old in more places than this is written afresh.
const MAX_SMALL_STEPS: usize = 200;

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
    if let Some(steps) = smaller_steps(edit, &tree.document.value, &expected) {
        return apply(text, document, &steps);
    }
    let entangled = || Problem::Entangled(edit.path().clone());
    let proves = |changed: &String, value: &Value| match parser::find(changed, document) {
        Ok((Some(tree), new_count)) => new_count == count && tree.document.value == *value,
        _ => false,
    };
    let patch = Patch::new(text, &tree, edit.path());
    if let Some(cuts) = patch.untangle(edit) {
        let plainer = Some(cut(text, cuts)).filter(|plainer| proves(plainer, &tree.document.value));
        return apply_one(&plainer.ok_or_else(entangled)?, document, edit);
    }
    // A `|` block can swallow what follows it; quoted text cannot.
    let attempts = [true, false].into_iter().filter_map(|literals| patch.cuts(edit, &expected, literals));
    match attempts.map(|cuts| cut(text, cuts)).find(|changed| proves(changed, &expected)) {
        Some(changed) => Ok(changed),
        None => apply(text, document, &written_afresh(edit, &tree.document.value).ok_or_else(entangled)?),
    }
}

/// Where two items' texts cannot trade places, as when one uses the other's anchor, one is written again.
fn written_afresh(edit: &Edit, old: &Value) -> Option<[Edit; 2]> {
    let (Edit::Raise { path }, Some(Segment::Index(index))) = (edit, edit.path().segments().last()) else {
        return None;
    };
    let before = path.parent()?.index(index.checked_sub(1)?);
    Some([Edit::Remove { path: path.clone() }, Edit::insert(before, path.get(old)?.clone())])
}

/// Setting a map or list that exists changes only what differs, so that the comments in it survive.
fn smaller_steps(edit: &Edit, old: &Value, new: &Value) -> Option<Vec<Edit>> {
    let Edit::Set { path, .. } = edit else { return None };
    let steps = Edit::between_at(path, path.get(old)?, path.get(new)?);
    (steps.len() <= MAX_SMALL_STEPS && steps.iter().all(|step| step.path() != path)).then_some(steps)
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

    fn editor(&self, literals: bool) -> TextEditor<'a> {
        let root = &self.tree.root;
        TextEditor { text: self.text, root, writer: Writer { literals, ..Writer::like(self.text, root) } }
    }

    /// Writes out the aliases that would change along with the field, or lose their anchor.
    pub fn detach_aliases(&self, discards_value: bool) -> Option<Vec<Cut>> {
        let (target, written) = (self.nodes.last()?, self.nodes.len() > self.path.len());
        let mut anchors = if written && discards_value { target.anchors() } else { Vec::new() };
        anchors.extend(self.nodes.iter().take(self.path.len()).filter_map(|node| node.anchor));
        let affected = self.tree.aliases.iter().filter(|alias| anchors.contains(&alias.anchor));
        let cuts: Vec<_> =
            affected.map(|alias| (alias.range.clone(), Writer::default().inline(&alias.value))).collect();
        Some(cuts).filter(|cuts| !cuts.is_empty())
    }

    /// A change of spelling that must come first, because anchors or merges tie the field to others.
    fn untangle(&self, edit: &Edit) -> Option<Vec<Cut>> {
        self.detach_aliases(matches!(edit, Edit::Set { .. } | Edit::Remove { .. })).or_else(|| {
            self.nodes.iter().zip(&self.path).enumerate().find_map(|(depth, (map, segment))| {
                let Segment::Key(key) = segment else { return None };
                let own = map.position(segment);
                let unsets = depth + 1 == self.path.len() && !matches!(edit, Edit::Set { .. } | Edit::Insert { .. });
                let (position, _) = map.entries().iter().enumerate().rfind(|(position, entry)| {
                    let overrides = own.is_some_and(|own| own < *position);
                    entry.merges && (unsets || overrides) && entry.merged().contains_key(key)
                })?;
                Some(self.unmerge(map, position))
            })
        })
    }

    fn unmerge(&self, map: &Node, position: usize) -> Vec<Cut> {
        let (editor, entries, value) = (self.editor(false), map.entries(), map.value());
        let mut fields = entries[position].merged();
        let mut cuts = Vec::new();
        for entry in entries.iter().filter(|entry| !entry.merges) {
            let effective = &value[&*entry.key];
            if fields.shift_remove(&*entry.key).is_some() && entry.node.value() != *effective {
                cuts.extend(editor.replace(map, entry, effective));
            }
        }
        fields.iter_mut().for_each(|(key, field)| *field = value[key].clone());
        let merge = &entries[position];
        cuts.extend(if fields.is_empty() { editor.remove(map, position) } else { editor.unmerge(map, merge, &fields) });
        cuts.sort_by_key(|(range, _)| range.start);
        cuts
    }

    fn cuts(&self, edit: &Edit, expected: &Value, literals: bool) -> Option<Vec<Cut>> {
        let editor = self.editor(literals);
        let own_from = self.tree.prefix().segments().len();
        let value_at = |depth| self.path.get(own_from..depth)?.iter().cloned().collect::<FieldPath>().get(expected);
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

    fn replace(&self, editor: &TextEditor, depth: usize, value: &Value) -> Option<Vec<Cut>> {
        let Some(above) = depth.checked_sub(1) else { return Some(editor.replace_root(value)) };
        Some(editor.replace(self.nodes[above], self.nodes[above].entry(&self.path[above])?, value))
    }

    /// Takes the document out of its `List`.
    pub fn remove_item(&self, item: usize) -> Option<Vec<Cut>> {
        let (editor, items) = (self.editor(false), self.nodes.get(1)?);
        match &items.shape {
            Shape::Collection { entries, .. } if entries.len() > 1 => Some(editor.remove(items, item)),
            _ => self.replace(&editor, 1, &json!([])),
        }
    }
}
