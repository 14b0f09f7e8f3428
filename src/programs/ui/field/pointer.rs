//! Turns the mouse and the fingers into moves of the camera, and into gestures for the tool in use.

use std::collections::BTreeMap;

use egui::{Event, MouseWheelUnit, PointerButton, Pos2, TouchId, TouchPhase};

use super::FieldView;
use super::tools::{FINGER_REACH, Gesture, MIN_CELL_FOR_FINGER, MIN_CELL_FOR_MOUSE, MOUSE_REACH, Press};
use crate::graphics::render::Vector;

/// How far a finger may slide before it draws, in points. The first finger of a pinch lands a moment before the second.
const SLOP: f64 = 10.0;

/// A wheel that reports in points gives this many for a notch, or more.
const NOTCH: f32 = 50.0;

/// What the fingers that are on the field have turned out to be doing.
#[derive(Clone, Copy, Default)]
enum Touch {
    /// One finger has landed here.
    Undecided(Vector),
    Stroke,
    /// It lasts until the last finger lifts, so that the one left over does not draw.
    #[default]
    Pinch,
}

#[derive(Default)]
pub(in crate::programs::ui) struct Pointer {
    /// By id alone: in a page, winit gives each finger a device of its own, so egui sees no pinch.
    fingers: BTreeMap<TouchId, Vector>,
    touch: Touch,
    is_pressed: bool,
    panning_from: Option<Vector>,
    /// The part of a notch that the wheel has turned.
    wheel: f32,
    pub has_been_touched: bool,
}

impl Pointer {
    /// The field fills `ui`. This follows every event, not each frame's last position, so no stroke is cut short.
    pub fn read(&mut self, ui: &egui::Ui, field: &mut FieldView, is_under_dialog: bool) -> Vec<Gesture> {
        let (area, scale, mut gestures) = (ui.max_rect(), f64::from(ui.pixels_per_point()), Vec::new());
        let in_pixels = |at: Pos2| Vector::new(at.x.into(), at.y.into()) * scale;
        // A click that closes a menu is not a stroke.
        let is_free = !is_under_dialog && !ui.any_popup_open();
        let is_on_field =
            |at: Pos2| is_free && area.contains(at) && ui.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id());
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::Touch { id, phase, pos, .. } => {
                    (self.has_been_touched, field.pointer) = (true, None);
                    if self.fingers.contains_key(&id) || phase == TouchPhase::Start && is_on_field(pos) {
                        gestures.extend(self.follow_finger(id, phase, in_pixels(pos), scale, field));
                    }
                }
                // The first finger also poses as a mouse.
                Event::PointerButton { .. } | Event::PointerMoved(_) if !self.fingers.is_empty() => {}
                Event::PointerButton { pos, button, pressed: true, modifiers } if is_on_field(pos) => {
                    let at = *field.pointer.insert(in_pixels(pos));
                    if button == PointerButton::Primary {
                        self.is_pressed = true;
                        let (reach, min_cell, has_shift) = (MOUSE_REACH * scale, MIN_CELL_FOR_MOUSE, modifiers.shift);
                        gestures.push(Gesture::Press(Press { at, reach, min_cell, has_shift, is_finger: false }));
                    } else {
                        field.land();
                        self.panning_from = Some(at);
                    }
                }
                Event::PointerButton { pressed: false, .. } | Event::WindowFocused(false) => {
                    self.panning_from.take().inspect(|_| field.release_view());
                    gestures.extend(std::mem::take(&mut self.is_pressed).then_some(Gesture::Release));
                }
                Event::PointerMoved(pos) => {
                    field.pointer = is_on_field(pos).then(|| in_pixels(pos));
                    if let Some(from) = &mut self.panning_from {
                        field.drag_view(from, in_pixels(pos));
                    }
                    gestures.extend(self.is_pressed.then_some(Gesture::Move(in_pixels(pos))));
                }
                Event::PointerGone => field.pointer = None,
                _ if field.pointer.is_none() => {}
                Event::MouseWheel { unit, delta, .. } => {
                    self.wheel +=
                        if unit == MouseWheelUnit::Point { (delta.y / NOTCH).clamp(-1.0, 1.0) } else { delta.y };
                    field.zoom_by_notches(self.wheel.trunc() as i8);
                    self.wheel = self.wheel.fract();
                }
                Event::Zoom(factor) => {
                    let at = field.pointer.unwrap_or(field.camera.middle());
                    field.steer().zoom(factor.into(), at);
                }
                _ => {}
            }
        }
        if self.panning_from.is_some() {
            ui.set_cursor_icon(egui::CursorIcon::Grabbing);
        } else if let Some(icon) = field.cursor(scale) {
            ui.set_cursor_icon(icon);
        }
        gestures
    }

    /// The point between the first two fingers, and their distance.
    fn span(&self) -> Option<(Vector, f64)> {
        let mut fingers = self.fingers.values().copied();
        let (first, second) = (fingers.next()?, fingers.next()?);
        Some(((first + second) * 0.5, (first - second).length().max(1.0)))
    }

    fn follow_finger(
        &mut self,
        id: TouchId,
        phase: TouchPhase,
        at: Vector,
        scale: f64,
        field: &mut FieldView,
    ) -> Vec<Gesture> {
        let (reach, min_cell) = (FINGER_REACH * scale, MIN_CELL_FOR_FINGER * scale);
        let press = |at| Gesture::Press(Press { at, reach, min_cell, has_shift: false, is_finger: true });
        let before = self.span();
        match phase {
            TouchPhase::Start | TouchPhase::Move => self.fingers.insert(id, at),
            TouchPhase::End | TouchPhase::Cancel => self.fingers.remove(&id),
        };
        let gestures;
        (self.touch, gestures) = match (phase, self.touch) {
            (TouchPhase::Start, _) if self.fingers.len() == 1 => (Touch::Undecided(at), vec![]),
            (TouchPhase::Start | TouchPhase::Cancel, Touch::Stroke) => (Touch::Pinch, vec![Gesture::Abandon]),
            (TouchPhase::Move, Touch::Undecided(start)) if (at - start).length() > SLOP * scale => {
                (Touch::Stroke, vec![press(start), Gesture::Move(at)])
            }
            (TouchPhase::Move, Touch::Undecided(_)) => (self.touch, vec![]),
            (TouchPhase::Move, Touch::Stroke) => (self.touch, vec![Gesture::Move(at)]),
            (TouchPhase::End, Touch::Undecided(start)) => (Touch::Pinch, vec![press(start), Gesture::Release]),
            (TouchPhase::End, Touch::Stroke) => (Touch::Pinch, vec![Gesture::Release]),
            _ => (Touch::Pinch, vec![]),
        };
        match (before, self.span()) {
            (Some((from, old)), Some((to, new))) if phase == TouchPhase::Move => {
                field.steer().pan(from - to);
                field.camera.zoom(new / old, to);
            }
            (Some((middle, _)), None) if field.camera.scale() > 1.0 => {
                field.camera.zoom_to(field.camera.scale().round(), middle);
            }
            _ => {}
        }
        gestures
    }
}
