//! Turns an engine's samples into pixels: on the GPU for the window, and on the CPU for image files.

mod activity;
mod camera;
mod field;
mod icons;
mod image;
mod palette;
mod pass;

pub(crate) use camera::{Camera, Vector};
pub(crate) use field::{FieldRenderer, Look};
pub(crate) use image::{Animation, Canvas};
pub use palette::Theme;
pub(crate) use palette::{Colour, Palette};
pub(crate) use pass::begin_pass;
