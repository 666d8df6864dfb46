//! Several documents of a draft as one, so that one form can be laid over them all.

use qd_manifest::{Edit, FieldPath, Json, Segment};
use qd_model::{Finding, Object};
use serde_json::{Map, Value};

use super::FieldView;

/// The key under which a bundle holds a document, and the id of that document's kind.
pub type BundlePart = (&'static str, &'static str);

/// The first document of each part's kind, under the part's key. Setting a key adds a document, and removing it takes
/// the document away. The objects are meant to share the name and namespace of the first part.
pub struct Bundle {
    /// Also has the first part's `namespace`, which is where pickers look.
    pub document: Value,
    /// Each part that is there, with its document's position in the text.
    positions: Vec<(String, usize)>,
    documents: usize,
}

impl Bundle {
    /// `None` if the first part is not among the objects.
    pub fn of(parts: &[BundlePart], objects: &[Object]) -> Option<Self> {
        let position =
            |(key, kind): &BundlePart| Some((key.to_string(), objects.iter().position(|it| it.kind == *kind)?));
        let (_, first) = position(parts.first()?)?;
        let positions: Vec<_> = parts.iter().filter_map(position).collect();
        let mut document: Map<_, _> =
            positions.iter().map(|(key, at)| (key.clone(), objects[*at].value.clone())).collect();
        document.insert("namespace".to_owned(), objects[first].value.at("metadata.namespace").clone());
        Some(Self { document: document.into(), positions, documents: objects.len() })
    }

    /// The position of a part's document.
    pub fn position(&self, key: &str) -> Option<usize> {
        self.positions.iter().find(|(own, _)| own == key).map(|(_, position)| *position)
    }

    /// The sections that `draw` makes of the draft's findings, once those have their paths in the bundle.
    pub fn view(&self, findings: &[Finding], draw: impl FnOnce(&[Finding]) -> Vec<FieldView>) -> Vec<FieldView> {
        let shared = [FieldPath::of("metadata.name"), FieldPath::of("metadata.namespace")];
        let mut moved: Vec<Finding> = Vec::new();
        for finding in findings {
            let Some((own, _)) = self.positions.iter().find(|(_, at)| *at == finding.document as usize) else {
                continue;
            };
            // One field holds the name of every object, and shows only the first complaint about it.
            let is_shared = shared.contains(&finding.path);
            let path = FieldPath::root().key(if is_shared { &self.positions[0].0 } else { own }).join(&finding.path);
            if !(is_shared && moved.iter().any(|earlier| earlier.path == path)) {
                moved.push(Finding { path, ..finding.clone() });
            }
        }
        let mut sections = draw(&moved);
        restore_paths(&mut sections);
        sections
    }

    /// The text of the draft after these edits of the bundle.
    pub fn apply(mut self, text: &str, edits: Vec<Edit>) -> qd_manifest::Result<String> {
        let mut text = text.to_owned();
        for edit in edits {
            let Some(Segment::Key(key)) = edit.path().segments().first().cloned() else { continue };
            let edit = within_part(edit);
            text = match (self.position(&key), edit) {
                (Some(position), Edit::Remove { path }) if path.segments().is_empty() => {
                    self.positions.retain(|(_, at)| *at != position);
                    self.positions.iter_mut().for_each(|(_, at)| *at -= usize::from(*at > position));
                    self.documents -= 1;
                    qd_manifest::remove(&text, position)?.rest
                }
                (Some(position), edit) => qd_manifest::apply(&text, position, &[edit])?,
                (None, Edit::Set { path, json }) if path.segments().is_empty() => {
                    self.positions.push((key, self.documents));
                    self.documents += 1;
                    qd_manifest::append(&text, &qd_manifest::write(&qd_manifest::read_one(&json)?))
                }
                (None, _) => continue,
            };
        }
        Ok(text)
    }
}

fn without_part(path: &FieldPath) -> FieldPath {
    path.segments().iter().skip(1).cloned().collect()
}

fn within_part(mut edit: Edit) -> Edit {
    let (Edit::Set { path, .. }
    | Edit::Insert { path, .. }
    | Edit::Remove { path }
    | Edit::Rename { path, .. }
    | Edit::Raise { path }) = &mut edit;
    *path = without_part(path);
    edit
}

fn restore_paths(fields: &mut [FieldView]) {
    for field in fields {
        field.findings.iter_mut().for_each(|finding| finding.path = without_part(&finding.path));
        restore_paths(&mut field.children);
    }
}
