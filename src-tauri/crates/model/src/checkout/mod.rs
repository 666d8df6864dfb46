//! What each file of a checkout is, and what its kustomizations make of it. Nothing here reads a disk.

mod kustomization;
mod layer;
mod package;
mod patch;
mod role;
mod settings;
mod survey;
#[cfg(test)]
mod tests;
mod unknown;

pub use kustomization::{InlinePatch, PatchTarget, inline_patches, is_kustomization_file, local_paths};
pub use package::{Package, PackageKind};
pub use role::{Role, is_manifest_name};
pub use settings::{CrdSource, Patterns, SETTINGS_FILE, Settings, SettingsError, Silence};
pub use survey::{Checkout, Wanted, deploys_packages, resolve};
pub use unknown::{ENCRYPTED_CAUSE, holds_encrypted, is_ciphertext, is_encrypted};
