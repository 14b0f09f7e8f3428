//! Turns an engine's samples into pixels: on the GPU for the window, and on the CPU for image files.

mod camera;
#[cfg(feature = "gui")]
mod field;
mod image;
mod palette;
#[cfg(feature = "gui")]
mod pass;

pub(crate) use camera::{Camera, Vector};
#[cfg(feature = "gui")]
pub(crate) use field::{FieldRenderer, Look};
pub(crate) use image::{Animation, Canvas};
pub(crate) use palette::Theme;
#[cfg(feature = "gui")]
pub(crate) use palette::{Colour, Palette};
#[cfg(feature = "gui")]
pub(crate) use pass::begin_pass;
