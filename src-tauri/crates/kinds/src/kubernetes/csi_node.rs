//! CSINodes. Only the placement preview reads them.

use qd_model::kubernetes::CsiNode;
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct CsiNodeKind;

impl Kind for CsiNodeKind {
    type Model = CsiNode;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
}
