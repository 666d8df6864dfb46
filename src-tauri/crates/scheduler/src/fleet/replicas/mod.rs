//! The replicas stage: how many each selected cluster gets.

mod allotment;
mod binpack;
mod divide;
mod division;
mod spread;
mod target;
mod weights;

pub(super) use divide::divide;
pub(super) use division::Division;
pub(super) use target::Target;
