//! Which releases of FATE can run a job together.

use crate::fate::party::Version;

/// FATE-Flow's `incompatible_version.yaml` sets 1.7.2 apart from the earlier 1.7 releases. Beyond that, upstream supports
/// jobs only between releases whose first two numbers agree.
pub(super) fn work_together(one: Version, other: Version) -> bool {
    let series = |Version(major, minor, patch)| (major, minor, (major, minor) == (1, 7) && patch >= 2);
    series(one) == series(other)
}
