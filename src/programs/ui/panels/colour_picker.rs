//! Picks one colour. It opens within its panel, so that the field stays in sight, and it suits a finger too.

use egui::ecolor::HsvaGamma;
use egui::{Color32, Mesh, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::style;

/// A strip's gradient is drawn through this many colours.
const STOPS: u8 = 25;

/// What is being edited. It keeps a hue that a grey has lost, and digits that are not yet a colour.
#[derive(Clone)]
struct Draft {
    colour: Color32,
    /// Hue, saturation and brightness.
    parts: [f32; 3],
    digits: String,
}

fn colour_of([h, s, v]: [f32; 3]) -> Color32 {
    HsvaGamma { h, s, v, a: 1.0 }.into()
}

fn digits_of(colour: Color32) -> String {
    format!("#{:02x}{:02x}{:02x}", colour.r(), colour.g(), colour.b())
}

impl Draft {
    fn of(colour: Color32) -> Self {
        let HsvaGamma { h, s, v, .. } = colour.into();
        Self { colour, parts: [h, s, v], digits: digits_of(colour) }
    }
}

/// A slider whose track has the colours that it gives. Returns any new value.
fn strip(ui: &mut Ui, name: &str, value: f32, colour_at: impl Fn(f32) -> Color32) -> Option<f32> {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y - 4.0);
    let (place, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, value.into(), name));
    let (track, mut mesh) = (egui::Rect::from_center_size(place.center(), vec2(size.x - 18.0, 12.0)), Mesh::default());
    for stop in 0..STOPS {
        let (share, first) = (f32::from(stop) / f32::from(STOPS - 1), 2 * u32::from(stop));
        [0.0, 1.0].into_iter().for_each(|down| mesh.colored_vertex(track.lerp_inside([share, down]), colour_at(share)));
        mesh.indices.extend([0, 1, 2, 1, 2, 3].map(|corner| first + corner).into_iter().filter(|_| stop + 1 < STOPS));
    }
    ui.painter().add(mesh);
    ui.painter().circle(
        track.lerp_inside([value, 0.5]),
        8.0,
        colour_at(value),
        Stroke::new(2.0, ui.visuals().text_color()),
    );
    response
        .on_hover_text(name)
        .interact_pointer_pos()
        .map(|at| ((at.x - track.left()) / track.width()).clamp(0.0, 1.0))
}

/// Returns the colour if it has just been changed.
pub(super) fn show(ui: &mut Ui, colour: Color32) -> Option<[u8; 3]> {
    let id = egui::Id::unique("colour picker");
    let mut draft =
        ui.data(|data| data.get_temp::<Draft>(id)).filter(|it| it.colour == colour).unwrap_or(Draft::of(colour));
    for (part, name) in ["Hue", "Saturation", "Brightness"].into_iter().enumerate() {
        let with = |parts: [f32; 3], value| std::array::from_fn(|nth| if nth == part { value } else { parts[nth] });
        let shown = if part == 0 { [0.0, 0.8, 1.0] } else { draft.parts };
        if let Some(value) = strip(ui, name, draft.parts[part], |value| colour_of(with(shown, value))) {
            let parts = with(draft.parts, value);
            draft = Draft { parts, ..Draft::of(colour_of(parts)) };
        }
    }
    ui.add(style::text_box(ui, &mut draft.digits).hint_text("#rrggbb"));
    let digits = draft.digits.trim().trim_start_matches('#');
    if let Some(typed) =
        Color32::from_hex(&format!("#{digits}")).ok().filter(|&it| digits.len() == 6 && it != draft.colour)
    {
        draft = Draft { digits: draft.digits, ..Draft::of(typed) };
    }
    let picked = draft.colour;
    ui.data_mut(|data| data.insert_temp(id, draft));
    (picked != colour).then_some([picked.r(), picked.g(), picked.b()])
}
