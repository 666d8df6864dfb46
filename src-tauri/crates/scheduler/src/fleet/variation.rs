//! Changes to a run that show whether its result depends on an oddity or on chance.

/// The default is the run that the preview shows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Variation<'a> {
    pub ignore_sticky: bool,
    pub ignore_priorities: bool,
    pub list_backwards: bool,
    /// A cluster that reports more available than allocatable, and the order in which to subtract its resources.
    pub subtraction: Option<(&'a str, Excess)>,
}

/// Where the overstated resource comes in the scheduler's random order. Without a variation, the order is by name.
#[derive(Clone, Copy, Debug)]
pub(super) enum Excess {
    First,
    Last,
}
