//! A draft as the editor draws it.

use std::collections::HashMap;
use std::sync::Arc;

use qd_kinds::kubernetes::new_service;
use qd_kinds::{registry, validate};
use qd_manifest::FieldPath;
use qd_model::{Finding, KindId, Object, Severity, catalog};
use qd_policy::impact::MapStart;
use qd_spec::form::{Bundle, FieldView};
use qd_spec::validate::{place, unreadable};
use serde::Serialize;
use specta::Type;

use super::retype;
use super::state::{Body, Draft, Keeping, Lookups, placed};
use crate::checkout::findings_in;
use crate::fleet;

/// A draft's text, form and findings at one revision.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct DraftView {
    pub revision: u32,
    pub title: String,
    /// With plain line feeds, whatever the draft's own line ends are.
    pub text: String,
    /// Whether the text parses. While it does not, `documents` and `sections` keep their last values.
    pub readable: bool,
    pub documents: Vec<DocumentTab>,
    /// The document that `sections` shows.
    pub shown: u32,
    /// Present where the draft has one form over all its documents.
    pub bundle: Option<BundleTab>,
    pub sections: Vec<FieldView>,
    pub findings: Vec<Finding>,
    pub holds_secrets: bool,
    pub can_undo: bool,
    pub can_redo: bool,
    pub keeping: Keeping,
}

/// One document of a draft.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct DocumentTab {
    pub kind: KindId,
    pub title: String,
}

/// The form over all documents of a draft.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct BundleTab {
    /// Whether `sections` shows it.
    pub shown: bool,
    /// The object by which requests reach the others.
    pub entry: MapStart,
}

/// What a draft's findings and form look up.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Needs {
    pub schemas: Vec<KindId>,
    pub objects: Vec<KindId>,
}

/// A copy of what is needed to draw a draft, so that the draft is not locked while it is drawn.
pub(super) struct DraftCopy {
    view: DraftView,
    body: Body,
    objects: Arc<[Object]>,
    lookups: Lookups,
    refusals: Vec<Finding>,
    /// Present while its form is shown.
    bundle: Option<Bundle>,
}

impl DraftCopy {
    pub fn of(draft: &Draft) -> Self {
        let bundle = draft.bundle();
        let tab = |bundle: &Bundle| {
            let object = &draft.objects[new_service::entry_point(bundle)];
            let placed = draft.lookups.site.placed(&object.kind, object.value.clone());
            let meta = catalog::meta(&object.kind, &placed);
            let entry =
                MapStart { kind: object.kind.clone(), namespace: meta.namespace.to_string(), name: meta.name.into() };
            BundleTab { shown: draft.shows_bundle, entry }
        };
        let view = DraftView {
            revision: draft.revision,
            title: title(draft),
            bundle: bundle.as_ref().map(tab),
            text: retype::with_line_feeds(&draft.body.text),
            readable: draft.unreadable.is_none(),
            documents: draft
                .objects
                .iter()
                .map(|it| DocumentTab { kind: it.kind.clone(), title: heading(it) })
                .collect(),
            shown: draft.shown as u32,
            sections: Vec::new(),
            findings: draft.unreadable.iter().map(unreadable).collect(),
            holds_secrets: draft.objects.iter().any(|it| !qd_model::secret_fields(&it.kind, &it.value).is_empty()),
            can_undo: !draft.undo_stack.is_empty(),
            can_redo: !draft.redo_stack.is_empty(),
            keeping: draft.keeping.clone(),
        };
        let refusals = draft.refusals.iter().map(|refusal| refusal.finding.clone()).collect();
        Self {
            view,
            body: draft.body.clone(),
            objects: draft.objects.clone(),
            lookups: draft.lookups.clone(),
            refusals,
            bundle: bundle.filter(|_| draft.shows_bundle),
        }
    }

    pub fn draw(mut self) -> (DraftView, Needs) {
        let mut needs = Needs::default();
        for object in self.objects.iter().filter(|object| !object.kind.is_empty()) {
            needs.schemas.push(object.kind.clone());
            needs.objects.extend(registry::kind(&object.kind).reads().iter().map(|&kind| kind.into()));
        }
        needs.objects.extend(fleet::findings::reads(&self.objects).into_iter().map(KindId::from));
        if self.view.readable {
            self.view.findings = self.findings();
        }
        let findings = if self.view.readable { &self.view.findings[..] } else { &[] };
        if let Some(bundle) = &self.bundle {
            let (form, context) = (new_service::form(&bundle.document), self.lookups.new_context(&bundle.document));
            needs.objects.extend(form.reads(&context));
            self.view.sections = bundle.view(findings, |findings| form.view(&context, findings));
        } else if let Some(object) = self.objects.get(self.view.shown as usize) {
            let own: Vec<_> = findings.iter().filter(|finding| finding.document == self.view.shown).cloned().collect();
            let (form, context) =
                (registry::form(object, &self.lookups.schemas), self.lookups.context(&self.body, object));
            needs.objects.extend(form.reads(&context));
            self.view.sections = form.view(&context, &own);
            mask(&mut self.view.sections, &qd_model::secret_fields(&object.kind, &object.value));
        }
        for kinds in [&mut needs.schemas, &mut needs.objects] {
            kinds.sort();
            kinds.dedup();
        }
        (self.view, needs)
    }

    fn findings(&self) -> Vec<Finding> {
        let Lookups { snapshot, connected, schemas, site, layout } = &self.lookups;
        let (snapshot, schemas) = (connected.then_some(snapshot), Some(schemas));
        let context = validate::Context { snapshot, schemas, defers_to_dry_run: true, target: None };
        let (objects, opened) =
            (placed(&self.objects, site), placed(&Vec::from_iter(self.body.opened_objects()), site));
        let opened: HashMap<_, _> = opened.iter().map(|base| ((&base.kind, &base.key), &base.value)).collect();
        let previous: Vec<_> = objects.iter().map(|it| opened.get(&(&it.kind, &it.key)).copied().cloned()).collect();
        let key_of =
            |object: &Object| self.body.bases.iter().find(|base| base.kind == object.kind).map(|base| &base.key);
        let (mut findings, keys) = (
            validate::updates(&objects, &previous, site.is_cluster(), context),
            Vec::from_iter(objects.iter().map(key_of)),
        );
        fleet::findings::add_findings(&mut findings, &objects, context.snapshot, site.live);
        let mut findings = findings_in(layout.as_ref(), findings, &objects, &keys, context);
        // Leave out a server refusal where our own rules report the same field.
        let is_new = |refusal: &&Finding| {
            let mut here = findings.iter().filter(|own| own.document == refusal.document && own.path == refusal.path);
            !here.any(|own| own.severity == Severity::Error || own.rule == refusal.rule)
        };
        let refusals: Vec<_> = self.refusals.iter().filter(is_new).cloned().collect();
        findings.extend(refusals);
        if let Err(cause) = place(&self.body.text, &mut findings) {
            findings.push(unreadable(&cause));
        }
        findings.sort_by_key(|finding| finding.severity);
        findings
    }
}

/// Masks every field that the kind counts as secret, even if its form does not mark it.
fn mask(fields: &mut [FieldView], secrets: &[FieldPath]) {
    for field in fields {
        field.masked |= secrets.iter().any(|secret| field.path.starts_with(secret));
        mask(&mut field.children, secrets);
    }
}

pub(super) fn name_of(object: &Object) -> String {
    catalog::meta(&object.kind, &object.value).name.into()
}

fn heading(object: &Object) -> String {
    match (object.kind.name(), &*name_of(object)) {
        ("", _) => "Document".to_owned(),
        (kind, "") => format!("New {kind}"),
        (kind, name) => format!("{kind} {name}"),
    }
}

pub(super) fn title(draft: &Draft) -> String {
    match &*draft.objects {
        [] => "New draft".to_owned(),
        [first, ..] if draft.body.is_new_service => format!("New service {}", name_of(first)).trim_end().to_owned(),
        [only] => heading(only),
        [first, rest @ ..] => format!("{} and {} more", heading(first), rest.len()),
    }
}
