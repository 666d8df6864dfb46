//! Two revisions as texts to compare.

use serde_json::{Value, json};

use super::manifest::Manifest;
use super::mask::Mask;
use super::record::Record;
use crate::secrets::{CHANGED, HIDDEN};
use crate::wording::counted;
use crate::{KindInfo, masked};

/// Each side's chart, values, notes, objects and hooks. A side with no revision is empty.
pub fn compared(sides: [Option<&Record>; 2], kinds: &[KindInfo], shows_secrets: bool) -> [String; 2] {
    let [before, after] = sides.map(|record| record.map(|record| Side::new(record, kinds)));
    let [old_values, new_values] = sides.map(|record| record.map(|record| &record.values));
    let mask = (!shows_secrets).then(|| Mask::new(old_values, new_values));
    [(&before, None), (&after, before.as_ref())]
        .map(|(side, earlier)| side.as_ref().map(|side| side.text(earlier, mask.as_ref())).unwrap_or_default())
}

struct Side {
    chart: String,
    /// The values and the notes.
    secrets: Value,
    manifest: Manifest,
}

impl Side {
    fn new(record: &Record, kinds: &[KindInfo]) -> Self {
        let mut secrets = json!({"values": record.values});
        if !record.notes().is_empty() {
            secrets["notes"] = record.notes().into();
        }
        // Helm stores values in the order of their keys, so an edit that only moves one changes nothing.
        secrets["values"].sort_all_objects();
        Self { chart: record.chart.info().label(), secrets, manifest: record.objects_and_hooks(kinds) }
    }

    /// With no mask, nothing is hidden.
    fn text(&self, earlier: Option<&Self>, mask: Option<&Mask>) -> String {
        let secrets = match mask {
            Some(_) => hidden(&self.secrets, earlier.map(|side| &side.secrets)),
            None => self.secrets.clone(),
        };
        let mut text = qd_manifest::write(&json!({"chart": self.chart})) + &qd_manifest::write(&secrets);
        for object in &self.manifest.objects {
            let old = earlier.and_then(|side| side.manifest.counterpart(object)).map(|old| &old.value);
            text += "---\n";
            text += &match mask {
                Some(mask) => mask.apply(&qd_manifest::write(&masked(&object.kind, &object.value, old))),
                None => qd_manifest::write(&object.value),
            };
        }
        if self.manifest.unreadable > 0 {
            text += &format!("---\n# {} cannot be read.\n", counted(self.manifest.unreadable, "more document"));
        }
        text
    }
}

/// The keys, with a placeholder for each value.
fn hidden(value: &Value, earlier: Option<&Value>) -> Value {
    match value {
        Value::Object(fields) => {
            let inner = |key: &String| earlier.and_then(|earlier| earlier.get(key));
            fields.iter().map(|(key, value)| (key.clone(), hidden(value, inner(key)))).collect()
        }
        _ if earlier.is_some_and(|earlier| earlier != value) => CHANGED.into(),
        _ => HIDDEN.into(),
    }
}
