//! Rows counted by their health.

use qd_model::Health;

use super::query::HealthCount;

/// A count for each health, which can follow rows as they come and go.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Healths([i32; 5]);

impl Healths {
    /// Counts rows in, or out where `rows` is negative.
    pub fn count(&mut self, health: Health, rows: i32) {
        self.0[health as usize] += rows;
    }

    pub fn add(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other);
    }

    /// The healths that occur, the most alarming first.
    pub fn listed(self) -> Vec<HealthCount> {
        use Health::{Failing, Healthy, Neutral, Warning, Working};
        let counts = [Failing, Warning, Working, Healthy, Neutral].into_iter().zip(self.0);
        counts
            .filter(|(_, count)| *count > 0)
            .map(|(health, count)| HealthCount { health, count: count as u32 })
            .collect()
    }
}

/// As [`Healths::listed`], for these rows.
pub(crate) fn count_health(all: impl Iterator<Item = Health>) -> Vec<HealthCount> {
    let mut healths = Healths::default();
    all.for_each(|health| healths.count(health, 1));
    healths.listed()
}
