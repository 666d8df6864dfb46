//! What each file of a checkout is. Paths are relative to one folder, and nothing here reads a disk.

mod package;

pub use package::{Package, PackageKind, packages};
