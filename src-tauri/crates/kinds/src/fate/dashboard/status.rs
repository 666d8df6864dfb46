//! The status words of KubeFATE and of the operator.

use qd_model::{Cell, Health};

/// A status with its health. A word that we do not know is shown as it is.
pub fn status(word: &str) -> Cell {
    match word {
        "" => Cell::Empty,
        "Failed" | "Faild" => Cell::status(Health::Failing, "Failed"),
        "Rollback" => Cell::status(Health::Failing, "Rolled back"),
        "Unavailable" | "Timeout" => Cell::status(Health::Failing, word),
        "Unknown" => Cell::status(Health::Warning, word),
        "Pending" | "Creating" | "Updating" | "Deleting" | "Stopping" => Cell::status(Health::Working, word),
        "Running" | "Success" | "Succeeded" => Cell::status(Health::Healthy, word),
        _ => Cell::status(Health::Neutral, word),
    }
}
