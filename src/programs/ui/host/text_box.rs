//! The text box that has the keyboard, as `web/keyboard.js` needs it to lay a real one over it.

use egui::{Context, PlatformOutput, TextEdit};

#[derive(serde::Serialize)]
pub(in crate::programs::ui) struct TextBox {
    /// Tells it from the last one.
    id: String,
    /// Left, top, width and height, in points.
    place: [f32; 4],
    /// It is known from the second frame on.
    pub text: Option<String>,
    /// The first selected character and the one after the last, or twice the caret.
    pub selection: [usize; 2],
    has_lines: bool,
    paper: String,
    ink: String,
}

impl TextBox {
    pub fn in_use(context: &Context, output: &PlatformOutput) -> Option<Self> {
        let Some(id) = context.memory(egui::Memory::focused).filter(|_| output.ime.is_some()) else {
            context.disable_accesskit();
            return None;
        };
        // egui tells the text of any kind of box only in its output for screen readers.
        let nodes = output.accesskit_update.as_ref().map(|update| &update.nodes);
        let node = nodes.and_then(|nodes| nodes.iter().find(|(own, _)| *own == id.accesskit_id()));
        if nodes.is_none() {
            context.enable_accesskit();
            context.request_repaint();
        }
        let selection = TextEdit::load_state(context, id)?.cursor.char_range().unwrap_or_default().sorted_cursors();
        let (area, visuals) = (context.read_response(id)?.rect, &context.global_style().visuals);
        Some(Self {
            id: id.value().to_string(),
            place: [area.left(), area.top(), area.width(), area.height()],
            text: node.map(|(_, node)| node.value().unwrap_or_default().into()),
            selection: selection.map(|cursor| cursor.index.into()),
            has_lines: node.is_some_and(|(_, node)| node.role() == egui::accesskit::Role::MultilineTextInput),
            paper: visuals.extreme_bg_color.to_hex(),
            ink: visuals.text_color().to_hex(),
        })
    }
}
