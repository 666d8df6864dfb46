//! What the rules of a container need to know of its pod.

use qd_manifest::Json;

use crate::kubernetes::rules::Field;

pub(crate) struct PodContext<'a> {
    pub spec: Field<'a>,
    /// The server checks and defaults a few things only once a template becomes a pod.
    pub is_template: bool,
    /// Each volume's name, and whether it is a claim.
    pub volumes: Vec<(&'a str, bool)>,
}

impl<'a> PodContext<'a> {
    pub fn containers(&self) -> Vec<Field<'a>> {
        [self.spec.items("containers"), self.spec.items("initContainers")].concat()
    }
}

pub(crate) fn is_sidecar(init_container: &Field) -> bool {
    init_container.text("restartPolicy") == "Always"
}
