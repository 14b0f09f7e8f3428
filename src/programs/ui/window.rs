//! The open window: its input, its frames and what it asks of the system.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use egui::{Key, Modifiers};
use web_time::Instant;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Fullscreen, Window};

use super::app::{App, Request};
use super::host::{self, Arrival};
use super::intent::Intent;
use super::layout;
use super::screen::Screen;
use crate::base::{Job, Wake};
use crate::device;

/// The fields drop in this order, so the worker stops before the device goes.
pub(super) struct OpenWindow {
    pub app: App,
    pub input: egui_winit::State,
    /// Input that has to wait for a later frame.
    backlog: Vec<egui::Event>,
    /// As last shown, with whether there was work to lose.
    title: (String, bool),
    wake: Wake,
    /// Whether the system asks for reduced motion, which a desktop takes a moment to say.
    motion_query: Option<Job<bool>>,
    pub screen: Screen,
}

fn input_for(Screen { window, gpu, .. }: &Screen) -> egui_winit::State {
    let (scale, largest) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
    let context = egui::Context::default();
    super::panels::style::set_fonts(&context);
    context.set_os(host::operating_system());
    let mut input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(largest));
    input.set_clipboard_shortcuts(false);
    input
}

fn key_stroke(key: Key) -> [egui::Event; 2] {
    let modifiers = Modifiers::NONE;
    [true, false].map(|pressed| egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
}

/// The event that gives the text box with the keyboard another text.
pub(super) fn replacement(context: &egui::Context, text: String) -> Option<egui::Event> {
    use egui::accesskit::{Action, ActionData, ActionRequest, TreeId};
    let (target_node, data) =
        (context.memory(egui::Memory::focused)?.accesskit_id(), Some(ActionData::Value(text.into())));
    let request = ActionRequest { action: Action::SetValue, target_tree: TreeId::ROOT, target_node, data };
    Some(egui::Event::AccessKitActionRequest(request))
}

impl OpenWindow {
    pub fn new(app: App, screen: Screen, wake: Wake) -> Self {
        let (input, title) = (input_for(&screen), Default::default());
        let mut window = Self { app, input, backlog: Vec::new(), title, wake, motion_query: None, screen };
        window.ask_about_motion();
        window
    }

    /// egui starts afresh too, because its textures were on the lost device. It moves to `window`, if there is one.
    pub async fn with_new_device(mut self, window: Option<Window>) -> Result<Self> {
        let replaced = self.screen.replace_device(window).await;
        self.app.tabs.use_gpu(&self.screen.gpu);
        self.app.tab_mut().playback.restart_feeds();
        if let Err(error) = replaced {
            return self.give_up(error).await;
        }
        Ok(Self { backlog: self.backlog, ..Self::new(self.app, self.screen, self.wake) })
    }

    /// Always fails, once any unsaved edits are in a file.
    pub async fn give_up(mut self, error: anyhow::Error) -> Result<Self> {
        let mut reports = Vec::new();
        for tab in self.app.tabs.all_mut() {
            reports.extend(tab.rescue().await);
        }
        Err(if reports.is_empty() {
            error
        } else {
            anyhow!("{error:#}. There were unsaved edits. {}", reports.join(" "))
        })
    }

    pub fn catch_up(&mut self) {
        if let Some(answer) = self.motion_query.as_mut().and_then(Job::take_outcome) {
            (self.app.system_reduces_motion, self.motion_query) = (answer.is_ok_and(|reduces| reduces), None);
        }
        let Self { app, wake, .. } = self;
        let wake = Arc::clone(wake);
        for arrival in host::take_arrivals(move || wake()) {
            match arrival {
                Arrival::Dropped(paths) => app.take_dropped(paths),
                Arrival::Pasted(text) => self.backlog.push(egui::Event::Paste(text)),
                Arrival::Typed(text) => self.backlog.extend(replacement(self.input.egui_ctx(), text)),
                Arrival::Pressed(name) => {
                    self.backlog.extend(Key::from_name(&name).into_iter().flat_map(key_stroke));
                }
                Arrival::Back => app.ask(Intent::Back),
                Arrival::Link(fragment) => app.open_link(&fragment),
            }
        }
        app.catch_up();
    }

    /// The user may have changed the system's setting while another window had the focus.
    pub fn ask_about_motion(&mut self) {
        self.motion_query = Some(Job::start(self.wake.clone(), async |_| Ok(host::reduces_motion())));
    }

    /// Asking the system is slow, so this is for when the window has been resized.
    pub fn note_size(&mut self) {
        let (window, settings) = (&self.screen.window, &mut self.app.stored.settings);
        let size = window.inner_size().to_logical::<u32>(window.scale_factor());
        if !crate::base::platform::IS_WEB && window.fullscreen().is_none() && size.width > 0 {
            settings.is_maximised = window.is_maximized();
            settings.window_size = if settings.is_maximised { settings.window_size } else { size.into() };
        }
    }

    pub fn grant_requests(&mut self, event_loop: &ActiveEventLoop) {
        let window = &self.screen.window;
        for request in std::mem::take(&mut self.app.requests) {
            match request {
                Request::SetClipboard(text) => host::write_clipboard(&mut self.input, text),
                Request::ReadClipboard(clipboard_use) => {
                    self.app.read_text(host::read_clipboard(&mut self.input), clipboard_use)
                }
                Request::ToggleFullScreen => {
                    window.set_fullscreen(window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
                }
                Request::Quit => event_loop.exit(),
            }
            window.request_redraw();
        }
    }

    pub fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let mut events = self.input.take_egui_input(&self.screen.window);
        self.backlog.append(&mut events.events);
        self.catch_up();
        let Self { app, input, backlog, title, screen, .. } = self;
        let context = input.egui_ctx().clone();
        // egui lets no text box keep the keyboard unless it has heard that the window has the focus. That news comes
        // before there is a device to draw with, and a phone's keyboard takes the focus from the canvas.
        events.focused = true;
        app.take_dropped(events.dropped_files.drain(..).map(|file| file.path().into()));
        events.events = app.take_events(&context, backlog);
        if !backlog.is_empty() {
            context.request_repaint();
        }
        // Lets the tests lose the device.
        let is_f12 = |event: &egui::Event| matches!(event, egui::Event::Key { key: Key::F12, pressed: true, .. });
        if screen.gpu.is_test_card() && events.events.iter().any(is_f12) {
            screen.gpu.device.destroy();
            _ = screen.gpu.device.poll(wgpu::PollType::wait_indefinitely());
        }
        let adapter = device::adapter::describe(&screen.gpu.info);
        let mut output = context.run_ui(events, |ui| layout::show(ui, app, &adapter));
        // Outside a text box, the clipboard is read when a paste's turn comes, and not when its key goes down.
        input.set_clipboard_shortcuts(context.text_edit_focused());
        host::show_text_box(&context, &output.platform_output);
        host::catch_back(layout::has_something_to_close(&context, app));
        // egui-winit can do neither of these in a page.
        output.platform_output.commands.retain(|command| {
            match command {
                egui::OutputCommand::CopyText(text) => host::write_clipboard(input, text.clone()),
                egui::OutputCommand::OpenUrl(link) => host::open_page(&link.url).unwrap_or_else(|error| {
                    app.tab_mut().warn(&format!("cannot start a browser ({error}); the page is {}", link.url));
                    context.request_repaint();
                }),
                _ => return true,
            }
            false
        });
        input.handle_platform_output(&screen.window, output.platform_output);
        let wanted = (app.title(), app.has_work_to_lose());
        if *title != wanted {
            host::show_title(&screen.window, &wanted.0, wanted.1);
            *title = wanted;
        }
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        let next_frame = delay.and_then(|delay| Instant::now().checked_add(delay));
        event_loop.set_control_flow(next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        let (look, minimap) = (app.look(), app.look_of_minimap());
        let playback = &mut app.tab_mut().playback;
        playback.field.deliver(&mut screen.field, &screen.gpu, &look, false);
        minimap.iter().for_each(|look| playback.minimap.deliver(&mut screen.minimap, &screen.gpu, look, true));
        screen.draw(
            &look,
            minimap.as_ref(),
            &context.tessellate(output.shapes, output.pixels_per_point),
            output.textures_delta,
            output.pixels_per_point,
        )?;
        self.grant_requests(event_loop);
        Ok(())
    }
}
