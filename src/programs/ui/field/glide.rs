//! Moves of the camera that take some time: a flight to another view, a turn of the wheel, and the coasting after a
//! drag.

use crate::cells::Point;
use crate::graphics::render::{Camera, Vector};

/// A flight takes this many seconds, and a little longer for each doubling of the scale.
const FLIGHT_TIME: f64 = 0.22;
const TIME_PER_DOUBLING: f64 = 0.05;
const LONGEST_FLIGHT: f64 = 0.8;

/// A flight from more than this many views away is shown only for the last of them, since the rest would be a blur.
const LONGEST_PAN: f64 = 1.5;

/// The seconds in which a turn of the wheel does half of its zooming, and in which coasting loses half of its speed.
const ZOOM_HALF_LIFE: f64 = 0.03;
const COASTING_HALF_LIFE: f64 = 0.12;

/// A drag's speed is that of its last so many seconds. It coasts from the first of these speeds down to the second, in
/// pixels a second.
const RECENT: f64 = 0.1;
const SPEED_TO_COAST: f64 = 300.0;
const SPEED_TO_STOP: f64 = 20.0;

#[derive(Clone, Copy, Default)]
pub(super) enum Glide {
    #[default]
    Still,
    Flying {
        from: Camera,
        to: Camera,
        seconds: f64,
    },
    /// To this scale, about the pointer.
    Zooming(f64),
    /// In pixels a second.
    Coasting(Vector),
}

/// The camera at `share` of the way. The cells at one pixel stay there throughout, as in a zoom about the pointer.
fn between(from: &Camera, to: &Camera, share: f64) -> Camera {
    let (mut camera, scale) = (*to, from.scale() * (to.scale() / from.scale()).powf(share));
    let (away, ratio) = (to.pixel_at_middle_of(from) - to.middle(), to.scale() / from.scale());
    let left = if (ratio - 1.0).abs() < 0.01 { 1.0 - share } else { (to.scale() / scale - 1.0) / (ratio - 1.0) };
    let longest = LONGEST_PAN * to.size().length() * ratio.max(1.0);
    camera.pan(away * (left * (longest / away.length()).min(1.0)));
    camera.set_scale(scale);
    camera
}

impl Glide {
    /// Where the camera is going, if it is in flight.
    pub fn destination(&mut self) -> Option<&mut Camera> {
        if let Self::Flying { to, .. } = self { Some(to) } else { None }
    }

    /// Makes a flight move with the cells that it is over.
    pub fn shift(&mut self, cells: Point) {
        if let Self::Flying { from, to, .. } = self {
            from.shift(cells);
            to.shift(cells);
        }
    }

    /// Moves the camera on by so many seconds, which may be infinite. Returns whether it has further to go.
    pub fn advance(&mut self, camera: &mut Camera, pointer: Option<Vector>, elapsed: f64) -> bool {
        let has_arrived = match self {
            Self::Still => true,
            Self::Flying { from, to, seconds } => {
                *seconds += elapsed;
                let doublings = (to.scale() / from.scale()).log2().abs();
                let left = 1.0 - *seconds / (FLIGHT_TIME + TIME_PER_DOUBLING * doublings).min(LONGEST_FLIGHT);
                // It is quickest at first, so that it answers a key at once.
                *camera = if left > 0.0 { between(from, to, 1.0 - left.powi(3)) } else { *to };
                left <= 0.0
            }
            &mut Self::Zooming(target) => {
                let (pixel, due) = (pointer.unwrap_or(camera.middle()), (target / camera.scale()).log2());
                let left = due * (-elapsed / ZOOM_HALF_LIFE).exp2();
                if left.abs() < 0.01 {
                    camera.zoom_to(target, pixel)
                } else {
                    camera.zoom((due - left).exp2(), pixel)
                }
                left.abs() < 0.01
            }
            Self::Coasting(velocity) => {
                *velocity = *velocity * (-elapsed / COASTING_HALF_LIFE).exp2();
                let has_stopped = velocity.length() < SPEED_TO_STOP;
                if has_stopped {
                    camera.sharpen()
                } else {
                    camera.pan(*velocity * elapsed)
                }
                has_stopped
            }
        };
        if has_arrived {
            *self = Self::Still;
        }
        !has_arrived
    }
}

/// The last moves of a drag of the view, each with the time of its frame.
#[derive(Default)]
pub(super) struct Swipe(Vec<(f64, Vector)>);

impl Swipe {
    pub fn add(&mut self, time: f64, pixels: Vector) {
        self.0.retain(|&(then, _)| time - then < RECENT);
        match self.0.last_mut() {
            Some((then, moved)) if *then == time => *moved = *moved + pixels,
            _ => self.0.push((time, pixels)),
        }
    }

    /// Ends the drag. One that had come to rest, or was only a jump, does not coast.
    pub fn release(&mut self, time: f64) -> Option<Glide> {
        self.0.retain(|&(then, _)| time - then < RECENT);
        let moves = std::mem::take(&mut self.0);
        let [(began, _), later @ ..] = &moves[..] else { return None };
        let velocity = later.iter().fold(Vector::default(), |sum, &(_, moved)| sum + moved) * (time - began).recip();
        (later.len() >= 2 && velocity.length() > SPEED_TO_COAST).then_some(Glide::Coasting(velocity))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rect;
    use crate::graphics::render::Tiling;

    fn fitted(area: Rect) -> Camera {
        let mut camera = Camera::new(Tiling::Squares, 1.0);
        camera.frame(Vector::default(), Vector::new(800.0, 600.0));
        camera.fit(area);
        camera
    }

    #[test]
    fn a_flight_out_keeps_the_old_view_in_sight_and_ends_exactly_on_the_new_one() {
        let (start, far) = (Point::new(1 << 60, 5), Rect::new((1 << 60) - 100, 0, 40_000, 30_000));
        let (from, to) = (fitted(start.into()), fitted(far));
        let (mut glide, mut camera, mut scales) = (Glide::Flying { from, to, seconds: 0.0 }, from, vec![from.scale()]);
        while glide.advance(&mut camera, None, 1.0 / 60.0) {
            assert!(camera.viewport().area.contains(start));
            scales.push(camera.scale());
        }
        assert!(camera == to && (20..60).contains(&scales.len()) && scales.is_sorted_by(|a, b| a > b));
    }

    #[test]
    fn only_a_drag_that_is_still_moving_coasts() {
        let released = |frames: u8, at: f64| {
            let mut swipe = Swipe::default();
            (0..frames).for_each(|frame| swipe.add(f64::from(frame) / 60.0, Vector::new(20.0, 0.0)));
            swipe.release(at)
        };
        assert!(released(10, 0.5).is_none() && released(1, 0.01).is_none());
        let (mut glide, mut camera) = (released(10, 0.15).unwrap(), fitted(Point::ORIGIN.into()));
        let before = camera.pixel_at(Point::ORIGIN);
        while glide.advance(&mut camera, None, 1.0 / 60.0) {}
        let moved = before - camera.pixel_at(Point::ORIGIN);
        assert!((100.0..300.0).contains(&moved.x) && moved.y == 0.0, "{moved:?}");
    }
}
