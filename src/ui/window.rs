//! The open window: its input, its frames and what it asks of the system.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use web_time::Instant;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::Fullscreen;

use super::app::{App, Request};
use super::host::{self, Arrival, Wake};
use super::layout;
use super::screen::Screen;
use crate::editor::Command;
use crate::gpu;

/// The fields drop in this order, so the worker stops before the device goes.
pub(super) struct OpenWindow {
    pub app: App,
    pub input: egui_winit::State,
    /// Input that has to wait for a later frame.
    backlog: Vec<egui::Event>,
    title: String,
    wake: Wake,
    pub screen: Screen,
}

fn input_for(Screen { window, gpu, .. }: &Screen) -> egui_winit::State {
    let (scale, largest) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
    egui_winit::State::new(egui::Context::default(), egui::ViewportId::ROOT, window, Some(scale), None, Some(largest))
}

/// How many events a frame can take. It sees keys before clicks, and only one click, so order would be lost in more.
fn one_frame_of(events: &[egui::Event]) -> usize {
    use egui::Event::{Copy, Cut, Key, Paste, PointerButton};
    let is_key = |event: &egui::Event| matches!(event, Key { pressed: true, .. } | Copy | Cut | Paste(_));
    let is_button = |event: &egui::Event| matches!(event, PointerButton { .. });
    let release = events.iter().position(|event| matches!(event, PointerButton { pressed: false, .. }));
    let mixing =
        events.iter().position(is_key).zip(events.iter().position(is_button)).map(|(key, button)| key.max(button));
    mixing.into_iter().chain(release.map(|index| index + 1)).min().unwrap_or(events.len())
}

impl OpenWindow {
    pub fn new(app: App, screen: Screen, wake: Wake) -> Self {
        Self { app, input: input_for(&screen), backlog: Vec::new(), title: String::new(), wake, screen }
    }

    /// egui starts afresh too, because its textures were on the lost device.
    pub async fn with_new_device(mut self) -> Result<Self> {
        let replaced = self.screen.replace_device().await;
        self.app.tab.send(Command::UseGpu(self.screen.gpu.clone()));
        if let Err(error) = replaced {
            return self.give_up(error).await;
        }
        Ok(Self { backlog: self.backlog, ..Self::new(self.app, self.screen, self.wake) })
    }

    /// Always fails, once any unsaved edits are in a file.
    pub async fn give_up(mut self, error: anyhow::Error) -> Result<Self> {
        Err(match self.app.tab.rescue().await {
            Some(report) => anyhow!("{error:#}. There were unsaved edits. {report}"),
            None => error,
        })
    }

    pub fn catch_up(&mut self) {
        let Self { app, screen, wake, .. } = self;
        let wake = Arc::clone(wake);
        for arrival in host::take_arrivals(move || wake()) {
            match arrival {
                Arrival::Dropped(path) => app.open_file(path),
                Arrival::Pasted(text) => self.backlog.push(egui::Event::Paste(text)),
                Arrival::Link(fragment) => app.open_link(&fragment),
            }
        }
        // Until the editor has heard of a new device, its pictures are on the old one.
        if let Some(frame) = app.catch_up().filter(|frame| screen.gpu.can_show(frame)) {
            screen.field.show(frame, app.preferences.shows_activity.then_some(app.tab.playback.status.now.generation));
        }
    }

    pub fn grant_requests(&mut self, event_loop: &ActiveEventLoop) {
        let window = &self.screen.window;
        for request in std::mem::take(&mut self.app.requests) {
            match request {
                Request::SetClipboard(text) => host::write_clipboard(&mut self.input, text),
                Request::Paste | Request::OpenClipboard => {
                    self.app.read_text(host::read_clipboard(&mut self.input), request)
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
        self.catch_up();
        let Self { app, input, backlog, title, screen, .. } = self;
        let (context, mut events) = (input.egui_ctx().clone(), input.take_egui_input(&screen.window));
        backlog.append(&mut events.events);
        events.events = backlog.drain(..one_frame_of(backlog)).collect();
        if !backlog.is_empty() {
            context.request_repaint();
        }
        // Lets the tests of a debug build lose the device.
        let is_f12 = |event: &egui::Event| matches!(event, egui::Event::Key { key: egui::Key::F12, pressed: true, .. });
        if cfg!(debug_assertions) && events.events.iter().any(is_f12) {
            screen.gpu.device.destroy();
            _ = screen.gpu.device.poll(wgpu::PollType::wait_indefinitely());
        }
        app.take_shortcuts(&context, &mut events);
        let adapter = gpu::adapter::describe(&screen.gpu.info);
        let output = context.run_ui(events, |ui| layout::show(ui, app, &adapter));
        input.handle_platform_output(&screen.window, output.platform_output);
        if *title != app.title() {
            *title = app.title();
            host::show_title(&screen.window, title, app.tab.playback.status.has_unsaved_edits);
        }
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        let next_frame = delay.and_then(|delay| Instant::now().checked_add(delay));
        event_loop.set_control_flow(next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        screen.draw(
            app.look(),
            &context.tessellate(output.shapes, output.pixels_per_point),
            output.textures_delta,
            output.pixels_per_point,
        )?;
        self.grant_requests(event_loop);
        Ok(())
    }
}
