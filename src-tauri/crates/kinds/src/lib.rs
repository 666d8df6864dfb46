//! What is particular to each kind, grouped by system, and the registry that lists them. No I/O.

pub mod checkout;
pub mod fate;
pub mod helm;
pub mod kubeadmiral;
pub mod kubernetes;
mod podagent;
pub mod podling;
pub mod registry;
pub mod rules;
pub mod storage;
#[cfg(test)]
mod tests;
pub mod validate;

/// A path in the reference material, which is not part of the project. Tests that need it are marked as ignored.
#[cfg(test)]
fn reference_material(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared").join(path)
}
