//! Rendering a kustomization or a chart with the user's own `kustomize`, `kubectl` or `helm`.
//!
//! A kustomization can download bases and a chart is a program, so [`render`] is called only when the user asks.

mod helm;
mod kustomize;
mod recipe;
mod rendering;
pub(crate) mod run;
mod values;

pub use helm::{HOOK, is_hook};
pub use recipe::{Recipe, Release};
pub use rendering::{RenderedObject, Rendering};
pub use values::values_files;

use crate::Result;

/// Runs the program that the recipe needs. The user's files are not changed.
pub async fn render(recipe: &Recipe) -> Result<Rendering> {
    match &recipe.release {
        Some(release) => helm::render(&recipe.folder, release).await,
        None => kustomize::render(&recipe.folder).await,
    }
}
