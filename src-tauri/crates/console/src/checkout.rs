//! What a folder's files mean for the editor and for Review: patches are fragments, and SOPS files are not changed.

use std::path::Path;

use qd_connect::Layout;
use qd_kinds::checkout::{Origin, without_false_alarms};
use qd_kinds::validate::Context;
use qd_model::checkout::{ENCRYPTED_CAUSE, Role, is_encrypted};
use qd_model::{Finding, Key, KindId, Note, NoteLevel, Object, catalog};
use qd_spec::plan::Change;

use crate::connection::{Connections, Session};
use crate::{Error, Result};

/// The findings that stand for objects which are saved in a folder. `keys` has the key that each was opened from.
pub(crate) fn findings_in(
    layout: Option<&Layout>,
    findings: Vec<Finding>,
    objects: &[Object],
    keys: &[Option<&Key>],
    context: Context,
) -> Vec<Finding> {
    let Some(layout) = layout else { return findings };
    let origin = |(object, key): (&Object, &Option<&Key>)| {
        let name = catalog::meta(&object.kind, &object.value).name;
        let opened = key.and_then(|key| layout.locate(&object.kind, key, None)).filter(|source| *source.name == *name);
        let source = opened.or_else(|| layout.locate(&object.kind, &object.key, Some(&object.value)));
        let (file, role) = source.map_or((Path::new(""), Role::Manifest), |source| (source.file, source.role));
        Origin { file, role, is_whole: !layout.checkout().has_packages() }
    };
    let origins: Vec<_> = objects.iter().zip(keys).map(origin).collect();
    let mut findings = without_false_alarms(findings, objects, &origins, layout.checkout(), context);
    findings.retain(|finding| !layout.settings().silences(&finding.rule, origins[finding.document as usize].file));
    findings
}

/// Fails if the object is in a file that SOPS has encrypted.
pub(crate) fn ensure_not_encrypted(session: &Session, kind: &KindId, key: &Key) -> Result<()> {
    let layout = session.connection.layout();
    match layout.as_ref().and_then(|layout| layout.locate(kind, key, None)).filter(|source| source.is_encrypted) {
        Some(source) => Err(Error::invalid(format!("{} {ENCRYPTED_CAUSE}.", source.file.display()))),
        None => Ok(()),
    }
}

/// Refuses each step that would change an encrypted file, or write an encrypted document anew.
pub(crate) async fn refuse_encrypted(connections: &Connections, change: &mut Change) -> Result<()> {
    for planned in &mut change.steps {
        let connection = &connections.session(&planned.step.connection).await?.connection;
        let Some(layout) = connection.layout() else { continue };
        let subject = match connection.file_of(&planned.step) {
            Some(file) if layout.is_encrypted(Path::new(&file)) => file,
            _ if planned.step.operation.body().is_some_and(|body| is_encrypted(&body.value)) => {
                "This document".to_owned()
            }
            _ => continue,
        };
        planned.notes.push(Note::new(NoteLevel::Refusal, format!("{subject} {ENCRYPTED_CAUSE}.")));
    }
    Ok(())
}
