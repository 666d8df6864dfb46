//! Every kind that has no file of its own. It gets its printer columns, and a form from its schema.

use qd_model::kubernetes::{AUTOSCALER, AnyObject};
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, Kind};

use super::autoscaler;
use crate::kubernetes::KubernetesApi;

pub(super) struct AnyObjectKind;

impl Kind for AnyObjectKind {
    type Model = AnyObject;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const PLAN_READS: &[&str] = &[AUTOSCALER];

    fn plan(write: &Write<AnyObject>, plan: &mut Plan) {
        autoscaler::warn_of_scaling(write, |object| object.spec.replicas, plan);
    }
}
