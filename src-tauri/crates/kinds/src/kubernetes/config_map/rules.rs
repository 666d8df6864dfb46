//! What the API server refuses in a ConfigMap.

use qd_manifest::Json;

use crate::kubernetes::rules::config::entries;
use crate::kubernetes::rules::{DUPLICATE, Field};

pub(super) fn check(map: &Field) {
    entries(map, "data", "binaryData");
    for (key, field) in map.pairs("binaryData").iter().filter(|(key, _)| map.at("data").get(key).is_some()) {
        field.report(DUPLICATE, format!("`{key}` is in `data` too."));
    }
}
