//! Admission for a preview that asks only where pods would fit.

use qd_model::Note;
use qd_model::kubernetes::{Admission, Pod, PodSummary, Refusal};

/// Admits every pod as it is written.
#[derive(Clone)]
pub struct AdmitAll;

impl Admission for AdmitAll {
    fn prepare(&mut self, pod: &Pod) -> Result<Pod, Refusal> {
        Ok(pod.clone())
    }

    fn charge(&mut self, _: &PodSummary) -> Result<(), Refusal> {
        Ok(())
    }

    fn charge_many(&mut self, _: &PodSummary, count: i64) -> (i64, Option<Refusal>) {
        (count, None)
    }

    fn release(&mut self, _: &PodSummary) {}

    fn take_notes(&mut self) -> Vec<Note> {
        Vec::new()
    }
}
