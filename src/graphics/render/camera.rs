//! Which cells are under which pixels.

use std::ops::{Add, Mul, Sub};

use crate::cells::geometry::{COORDINATE_LIMIT, Point, Rect};
use crate::cells::{Lattice, Rule, Viewport};

/// The most pixels a cell, and the fewest, at which the whole plane is 128 pixels wide.
const CLOSEST: f64 = 128.0;
const FARTHEST: f64 = 1.0 / (1u64 << 56) as f64;

/// Fitting a small pattern leaves room for it to grow.
const CLOSEST_FIT: f64 = 32.0;

/// The distance between rows of hexagons that are 1 wide.
const HEXAGON_PITCH: f64 = 0.866_025_403_784_438_6;

/// A position or a distance, in pixels or in cells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vector {
    pub x: f64,
    pub y: f64,
}

impl Vector {
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn length(self) -> f64 {
        self.x.hypot(self.y)
    }

    pub fn map(self, change: fn(f64) -> f64) -> Self {
        Self::new(change(self.x), change(self.y))
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Vector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// The middle of the view is a whole cell and a fraction, so that it is as exact at 2^62 as at 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    anchor: Point,
    fraction: Vector,
    /// Pixels a cell.
    scale: f64,
    /// The part of the target that shows the field, in pixels.
    corner: Vector,
    size: Vector,
    pub is_hexagonal: bool,
}

/// The next power of two above or below `scale`.
fn next_power(scale: f64, inward: bool) -> f64 {
    if inward { (scale.log2() + 0.01).floor() + 1.0 } else { (scale.log2() - 0.01).ceil() - 1.0 }.exp2()
}

impl Camera {
    pub fn new(rule: Rule, scale: f64) -> Self {
        let (zero, is_hexagonal) = (Vector::default(), rule.lattice() == Lattice::Hexagonal);
        Self { anchor: Point::ORIGIN, fraction: zero, scale, corner: zero, size: Vector::new(1.0, 1.0), is_hexagonal }
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Zooms about the middle, as far in as a picture's cells can be large.
    pub fn set_scale(&mut self, scale: f64) {
        self.scale = scale.clamp(FARTHEST, 1024.0);
    }

    pub fn size(&self) -> Vector {
        self.size
    }

    pub fn frame(&mut self, corner: Vector, size: Vector) {
        (self.corner, self.size) = (corner, Vector::new(size.x.max(1.0), size.y.max(1.0)));
    }

    /// A whole pixel, so that cells of a whole size have sharp edges.
    pub fn middle(&self) -> Vector {
        (self.corner + self.size * 0.5).map(f64::floor)
    }

    /// A distance on the screen, in cells. Each row of hexagons lies half a cell left of the one above.
    pub fn in_cells(&self, pixels: Vector) -> Vector {
        let Vector { x, y } = pixels * self.scale.recip();
        if self.is_hexagonal { Vector::new(x + y / HEXAGON_PITCH / 2.0, y / HEXAGON_PITCH) } else { Vector::new(x, y) }
    }

    pub fn in_pixels(&self, Vector { x, y }: Vector) -> Vector {
        (if self.is_hexagonal { Vector::new(x - y / 2.0, y * HEXAGON_PITCH) } else { Vector::new(x, y) }) * self.scale
    }

    /// The pixel at the top-left corner of `cell`.
    pub fn pixel_at(&self, cell: Point) -> Vector {
        self.middle() - self.in_pixels(self.offset_from(cell, self.middle()))
    }

    /// How far a pixel is from the top-left corner of `cell`, in cells.
    pub fn offset_from(&self, cell: Point, pixel: Vector) -> Vector {
        let between = |own: i64, other: i64| (i128::from(own) - i128::from(other)) as f64;
        let anchor = Vector::new(between(self.anchor.x, cell.x), between(self.anchor.y, cell.y));
        anchor + self.fraction + self.in_cells(pixel - self.middle())
    }

    fn cell_beside_anchor(&self, cells: Vector) -> Point {
        let add = |own: i64, cells: f64| {
            own.saturating_add(cells.floor() as i64).clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT - 1)
        };
        Point::new(add(self.anchor.x, cells.x), add(self.anchor.y, cells.y))
    }

    pub fn cell_at(&self, pixel: Vector) -> Point {
        let at = self.offset_from(self.anchor, pixel);
        if !self.is_hexagonal {
            return self.cell_beside_anchor(at);
        }
        let first = (at - Vector::new(0.5, 0.5)).map(f64::floor);
        let centres = [(0.5, 0.5), (1.5, 0.5), (0.5, 1.5), (1.5, 1.5)].map(|(x, y)| first + Vector::new(x, y));
        let distance = |centre: &Vector| {
            let Vector { x, y } = at - *centre;
            x * x + y * y - x * y
        };
        self.cell_beside_anchor(centres.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(at))
    }

    /// Moves the view, so that the cells move the other way.
    pub fn pan(&mut self, pixels: Vector) {
        let moved = self.fraction + self.in_cells(pixels);
        (self.anchor, self.fraction) = (self.cell_beside_anchor(moved), moved - moved.map(f64::floor));
    }

    /// Keeps what is under `pixel` where it is.
    pub fn zoom(&mut self, factor: f64, pixel: Vector) {
        self.pan(pixel - self.middle());
        self.scale = (self.scale * factor).clamp(FARTHEST, CLOSEST);
        self.pan(self.middle() - pixel);
    }

    /// Zooms about the middle, to the next power of two in or out.
    pub fn zoom_a_step(&mut self, inward: bool) {
        self.zoom_to(next_power(self.scale, inward), self.middle());
    }

    /// Ends a zoom on exactly `scale`, with the edges of the cells on those of pixels.
    pub fn zoom_to(&mut self, scale: f64, pixel: Vector) {
        self.zoom(scale / self.scale, pixel);
        self.scale = scale.clamp(FARTHEST, CLOSEST);
        self.sharpen();
    }

    fn sharpen(&mut self) {
        if self.scale >= 1.0 {
            self.fraction = (self.fraction * self.scale).map(|pixels| (pixels + 1e-6).floor()) * self.scale.recip();
        }
    }

    /// The scale that one notch of a wheel leads to from `scale`: a whole number of pixels a cell, or of cells a pixel.
    pub fn notch_from(scale: f64, inward: bool) -> f64 {
        let power = next_power(scale, inward);
        let halfway = if inward { 0.75 * power } else { 1.5 * power };
        let is_on_the_way = if inward { halfway > scale * 1.01 } else { halfway < scale * 0.99 };
        if is_on_the_way && halfway >= 3.0 { halfway } else { power }.clamp(FARTHEST, CLOSEST)
    }

    /// The width and the height that `area` takes on the screen, at one pixel a cell.
    pub fn extent_of(&self, area: Rect) -> Vector {
        let (x, y) = (area.width as f64, area.height as f64);
        if self.is_hexagonal { Vector::new(x + y / 2.0, y * HEXAGON_PITCH) } else { Vector::new(x, y) }
    }

    pub fn fit(&mut self, area: Rect) {
        let Vector { x: width, y: height } = self.extent_of(area);
        let scale = (0.85 * (self.size.x / width).min(self.size.y / height)).clamp(FARTHEST, CLOSEST_FIT);
        self.scale = if scale > 1.0 { scale.floor() } else { scale };
        self.centre_on(area);
        self.sharpen();
    }

    pub fn centre_on(&mut self, area: Rect) {
        self.anchor = area.centre();
        self.fraction = Vector::new((area.width % 2) as f64, (area.height % 2) as f64) * 0.5;
    }

    /// The cells in view, in samples of one to two pixels.
    pub fn viewport(&self) -> Viewport {
        // A sample that was less than a pixel high could fall between two rows of pixels.
        let height = if self.is_hexagonal { self.scale * HEXAGON_PITCH } else { self.scale };
        let level = (-height.log2() - 1e-9).ceil().max(0.0) as u32;
        let reach = self.in_cells(self.size * 0.5) + Vector::new(2.0, 2.0) * f64::from(level).exp2();
        Viewport { area: Rect::spanning(self.cell_beside_anchor(reach * -1.0), self.cell_beside_anchor(reach)), level }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera(rule: &str) -> Camera {
        let mut camera = Camera::new(rule.parse().unwrap(), 1.0);
        camera.frame(Vector::new(0.0, 40.0), Vector::new(800.0, 600.0));
        camera
    }

    #[test]
    fn zooming_keeps_the_cell_under_the_pointer_even_far_from_the_origin() {
        for mut camera in [camera("Life"), camera("B2/S34H")] {
            camera.fit(Rect::new(1 << 61, -(1 << 61), 50, 50));
            let pointer = Vector::new(123.4, 567.8);
            let cell = camera.cell_at(pointer);
            for factor in [0.001, 3.0, 7.0, 100.0] {
                camera.zoom(factor, pointer);
                assert_eq!(camera.cell_at(pointer), cell);
            }
        }
    }

    #[test]
    fn a_wheel_lands_on_whole_scales_from_any_other() {
        let notches = |from, inward| std::iter::successors(Some(from), move |&it| Some(Camera::notch_from(it, inward)));
        assert!(notches(0.37, true).skip(1).take(8).eq([0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0]));
        assert!(notches(13.0, false).skip(1).take(9).eq([12.0, 8.0, 6.0, 4.0, 3.0, 2.0, 1.0, 0.5, 0.25]));
        let mut camera = camera("Life");
        camera.zoom(7.3, Vector::new(123.4, 56.7));
        camera.zoom_to(6.0, Vector::new(12.3, 456.7));
        let Vector { x, y } = camera.pixel_at(Point::ORIGIN);
        assert!((x - x.round()).abs() + (y - y.round()).abs() < 1e-6);
    }

    #[test]
    fn any_fitted_area_is_in_view_with_no_more_samples_than_a_texture_holds() {
        for area in [Rect::new(5, 5, 1, 1), Rect::new(-9, 3, 100_000, 7), Rect::EVERYTHING] {
            for mut camera in [camera("Life"), camera("B2/S34H")] {
                camera.fit(area);
                assert!(camera.viewport().area.encloses(area));
                let size = camera.viewport().raster(Point::ORIGIN.into()).size;
                assert!(size.width < 1200 && size.height < 720, "{size}");
            }
        }
    }

    #[test]
    fn the_six_hexagons_around_one_are_its_neighbours_under_the_rule() {
        let mut camera = camera("B2/S34H");
        camera.fit(Point::ORIGIN.into());
        let around = (0..6).map(|sixth| (f64::from(sixth) * 60.0).to_radians().sin_cos());
        let cells: Vec<_> =
            around.map(|(y, x)| camera.cell_at(camera.middle() + Vector::new(x, y) * camera.scale())).collect();
        assert_eq!(cells, [(1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1), (0, -1)].map(|(x, y)| Point::new(x, y)));
    }
}
