//! The plot of the population against the generation.

use egui::{Align2, FontId, Pos2, Shape, Stroke, Ui, pos2, vec2};

use super::style::{self, Arrangement};
use crate::programs::ui::meter::Populations;

/// For the numbers along the two axes, in points.
const LEFT_MARGIN: f32 = 36.0;
const BOTTOM_MARGIN: f32 = 18.0;

fn abbreviated(count: f64) -> String {
    match count {
        ..1e4 => count.to_string(),
        ..1e6 => format!("{}k", count / 1e3),
        ..1e9 => format!("{}M", count / 1e6),
        _ => format!("{count:.1e}"),
    }
}

/// At most five round numbers from `low` to `high`.
fn ticks(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let least = ((high - low) / 4.0).max(1.0);
    let power = 10f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= least).unwrap_or(10.0 * power);
    (0..5).map(move |nth| ((low / step).ceil() + f64::from(nth)) * step).filter(move |&tick| tick <= high)
}

pub(super) fn show(ui: &mut Ui, populations: &Populations, first_generation: u64) {
    let height = if Arrangement::of(ui) == Arrangement::Desk { 150.0 } else { 80.0 };
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), height));
    let area = egui::Rect::from_min_max(whole.min + vec2(LEFT_MARGIN, 6.0), whole.max - vec2(14.0, BOTTOM_MARGIN));
    let (lines, first) = (Vec::from_iter(populations.lines()), first_generation as f64);
    let greatest = |axis: usize, least: f64| lines.iter().flatten().fold(least, |most, point| most.max(point[axis]));
    let (span, top) = ((greatest(0, first) - first).max(10.0), 1.05 * greatest(1, 1.0));
    let place = |&[x, y]: &[f64; 2]| area.lerp_inside(vec2(((x - first) / span) as f32, 1.0 - (y / top) as f32));

    let (painter, ink) = (ui.painter(), style::accent(ui));
    let number = |at: Pos2, anchor, value| {
        painter.text(at, anchor, abbreviated(value), FontId::proportional(11.0), ui.visuals().weak_text_color());
    };
    for population in ticks(0.0, top) {
        let y = place(&[first, population]).y;
        painter.hline(area.x_range(), y, ui.visuals().widgets.noninteractive.bg_stroke);
        number(pos2(area.left() - 5.0, y), Align2::RIGHT_CENTER, population);
    }
    ticks(first, first + span).for_each(|it| number(place(&[it, 0.0]) + vec2(0.0, 4.0), Align2::CENTER_TOP, it));
    for line in &lines {
        // What has been seen between two jumps may be too short to show as a line.
        if line.len() == 1 || lines.len() > 1 {
            painter.circle_filled(place(&line[0]), 2.0, ink);
        }
        painter.add(Shape::line(line.iter().map(place).collect(), Stroke::new(1.5, ink)));
    }
}
