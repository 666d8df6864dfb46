//! What each member cluster receives once override policies have run, as KubeAdmiral works it out.

mod delivery;
mod image;
mod json_patch;
mod mistakes;
mod outcome;
mod overriders;

pub use delivery::*;
pub use image::is_image;
pub use mistakes::Mistake;
pub use outcome::*;
