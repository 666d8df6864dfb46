//! Compares a field with the old object's as the API server does: after defaults, and with amounts as numbers.

use std::cell::RefMut;
use std::collections::HashSet;

use qd_manifest::{Edit, Json};
use qd_model::Finding;
use serde_json::Value;

use super::resources::millis;
use super::{Field, IMMUTABLE, IMMUTABLE_IF_APPLIED};

/// Maps whose keys are the user's own, so that no entry is a default.
const PLAIN_MAPS: [&str; 7] =
    ["labels", "annotations", "matchLabels", "nodeSelector", "parameters", "options", "volumeAttributes"];
const AMOUNT_MAPS: [&str; 3] = ["limits", "requests", "overhead"];

/// A document and the object that it replaces.
pub(super) struct Update<'a> {
    pub new: Field<'a>,
    pub old: &'a Value,
    /// Whether a cluster holds the old object. A file may never have been applied.
    pub is_live: bool,
}

/// The parts of an immutable field that are not compared in full, as dotted keys below it. Lists take no key.
#[derive(Clone, Default)]
pub(super) struct Leeway<'a> {
    /// These may change.
    pub mutable: Vec<&'a str>,
    /// The server may have filled these in, so leaving them out is no change.
    pub assigned: Vec<&'a str>,
}

impl<'a> Leeway<'a> {
    /// For a field that the server may have filled in as a whole.
    pub fn assigned() -> Self {
        Self { assigned: vec![""], ..Self::default() }
    }

    fn below(&self, key: &str) -> Self {
        let narrow = |paths: &[&'a str]| {
            let rest = |path: &&'a str| match path.strip_prefix(key) {
                _ if path.is_empty() => Some(""),
                Some("") => Some(""),
                rest => rest?.strip_prefix('.'),
            };
            paths.iter().filter_map(rest).collect()
        };
        Self { mutable: narrow(&self.mutable), assigned: narrow(&self.assigned) }
    }
}

impl<'a> Update<'a> {
    /// Reports each of these fields that has changed.
    pub fn keep(&self, fields: &[&'a str]) {
        fields.iter().for_each(|keys| self.keep_with(keys, &Leeway::default()));
    }

    /// Reports the first change inside the field that the leeway does not allow.
    pub fn keep_with(&self, keys: &'a str, leeway: &Leeway) {
        let (whole, key) = (self.new.get(keys), keys.rsplit('.').next().unwrap_or(keys));
        let Some(changed) = self.first_change(&whole, self.old.at(keys), key, leeway) else { return };
        let kind = self.new.text("kind");
        let subject = if leeway.mutable.is_empty() { format!("`{keys}`") } else { format!("This part of `{keys}`") };
        let mut finding = self.refuse(&changed, &format!("{subject} cannot be changed once the {kind} exists"));
        if leeway.mutable.is_empty() {
            finding.with_fix(
                "Put it back",
                [match self.old.at(keys) {
                    Value::Null => Edit::Remove { path: whole.path() },
                    old => Edit::set(whole.path(), old.clone()),
                }],
            );
        }
    }

    /// Reports a change that the server refuses. `why` is a sentence without its full stop.
    pub fn refuse(&self, field: &Field<'a>, why: &str) -> RefMut<'a, Finding> {
        match self.is_live {
            true => field.report(IMMUTABLE, format!("{why}. To change it, delete the object and create it again.")),
            false => field.report(
                IMMUTABLE_IF_APPLIED,
                format!("{why}. If this file has been applied, the object must be deleted and created again."),
            ),
        }
    }

    fn first_change(&self, new: &Field<'a>, old: &'a Value, key: &str, leeway: &Leeway) -> Option<Field<'a>> {
        let may_be_assigned = leeway.assigned.contains(&"");
        // What a file leaves out, the server may have set to the very value that is now stated.
        let is_left_to_server = may_be_assigned && (is_empty(new) || !self.is_live && is_empty(old));
        if new.value == old || leeway.mutable.contains(&"") || is_left_to_server {
            return None;
        }
        let changed = match (new.value, old) {
            (Value::Object(_), _) | (_, Value::Object(_)) => {
                let removed = old.entries("").filter(|(name, _)| new.value.get(name).is_none());
                return new.value.entries("").chain(removed).find_map(|(name, _)| {
                    let (field, was, mut leeway) = (new.key(name), old.get(name), leeway.below(name));
                    if name == "labelSelector" && has_merged_keys(new, old) {
                        leeway.mutable.push("matchExpressions");
                    }
                    let differs = match (new.value.get(name), was) {
                        _ if !PLAIN_MAPS.contains(&key) && !AMOUNT_MAPS.contains(&key) => {
                            return self.first_change(&field, &old[name], name, &leeway);
                        }
                        _ if leeway.mutable.contains(&"") => false,
                        (None, _) => !leeway.assigned.contains(&""),
                        (_, None) => self.is_live || !leeway.assigned.contains(&""),
                        (Some(new), Some(old)) if AMOUNT_MAPS.contains(&key) => millis(new) != millis(old),
                        (Some(new), Some(old)) => new.text("") != old.text(""),
                    };
                    differs.then_some(field)
                });
            }
            // A key may have several defaults, by its owner, so two values that are both stated are compared. Only
            // in a probe does 0 stand for the default.
            _ if is_default(key, new) && is_default(key, old) => {
                let of_probe =
                    matches!(key, "timeoutSeconds" | "periodSeconds" | "successThreshold" | "failureThreshold");
                !of_probe && !is_empty(new) && !is_empty(old)
            }
            (Value::Array(_), _) | (_, Value::Array(_)) => {
                // Admission gives each pod a volume with its token, and mounts that in each container.
                let is_own = |item: &Value| !item.text("name").starts_with("kube-api-access-");
                let items: Vec<_> = new.elements().into_iter().filter(|item| is_own(item)).collect();
                let old: Vec<_> = old.list("").iter().filter(|item| is_own(item)).collect();
                if items.len() == old.len() {
                    return items.iter().zip(old).find_map(|(new, old)| self.first_change(new, old, "", leeway));
                }
                true
            }
            _ if matches!(key, "sizeLimit" | "divisor") => millis(new) != millis(old),
            _ => true,
        };
        changed.then(|| new.clone())
    }
}

/// Whether two selectors' expressions differ only by those that the server adds to a pod for its `matchLabelKeys`.
fn has_merged_keys(new: &Value, old: &Value) -> bool {
    fn own(term: &Value) -> impl Iterator<Item = &Value> {
        let merged: HashSet<_> = term.texts("matchLabelKeys").chain(term.texts("mismatchLabelKeys")).collect();
        term.list("labelSelector.matchExpressions").iter().filter(move |it| !merged.contains(it.text("key")))
    }
    own(new).eq(own(old))
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => value.is_null() || value == "",
    }
}

/// Whether the value means the same as leaving the field out. For a few fields `0` and `false` do not, and a change
/// between those and nothing is then left for the server to find.
fn is_default(key: &str, value: &Value) -> bool {
    let number = |default: i64| value == default;
    let is_zero = is_empty(value) || value == false || number(0);
    is_zero
        || match key {
            "apiGroup" => value == "rbac.authorization.k8s.io",
            "apiVersion" => value == "v1",
            "attachRequired" | "enableServiceLinks" => value == true,
            "completionMode" => value == "NonIndexed",
            "defaultMode" => number(0o644),
            "dnsPolicy" => value == "ClusterFirst",
            "expirationSeconds" => number(3600),
            "failureThreshold" => number(3),
            "path" => value == "/",
            "periodSeconds" => number(10),
            "podManagementPolicy" => value == "OrderedReady",
            "preemptionPolicy" => value == "PreemptLowerPriority",
            "protocol" => value == "TCP",
            "reclaimPolicy" => value == "Delete",
            "restartPolicy" => value == "Always",
            "schedulerName" => value == "default-scheduler",
            "scheme" => value == "HTTP",
            "status" => value == "True",
            "successThreshold" | "timeoutSeconds" => number(1),
            "terminationGracePeriodSeconds" => number(30),
            "terminationMessagePath" => value == "/dev/termination-log",
            "terminationMessagePolicy" => value == "File",
            "type" => value == "Opaque",
            "volumeBindingMode" => value == "Immediate",
            "volumeLifecycleModes" => value.list("") == ["Persistent"],
            "volumeMode" => value == "Filesystem",
            // The drivers that are built into Kubernetes.
            "cachingMode" => value == "ReadWrite",
            "fsType" => value == "ext4" || value == "xfs",
            "iscsiInterface" => value == "default",
            "keyring" => value == "/etc/ceph/keyring",
            "kind" => value == "Shared",
            "pool" => value == "rbd",
            "storageMode" => value == "ThinProvisioned",
            "user" => value == "admin",
            _ => false,
        }
}
