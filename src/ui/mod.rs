//! The window: a winit event loop that sleeps until there is input or news from the worker.

mod actions;
mod app;
mod field;
mod files;
mod inspect;
mod jobs;
mod keys;
mod meter;
mod panels;
mod screen;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Fullscreen, Window, WindowId};

use crate::editor::{Command, Editor};
use crate::engine::Options;
use crate::geometry::Size;
use crate::gpu::{self, Gpu};
use crate::platform::block_on;
use crate::scene::Scene;
use app::{App, Request};
use keys::Action;
use screen::Screen;

const HEADLESS_ADVICE: &str = "`gpulife run` and `gpulife bench` work without one";

/// The worker has something new to show.
struct News;

/// Tells the window, from anywhere, that there is news.
type Wake = Arc<dyn Fn() + Send + Sync>;

/// What the window opens on.
pub(crate) enum Opening<'a> {
    Scene(Box<Scene>),
    /// Given the size of a soup that suits the adapter.
    SizedToAdapter(&'a dyn Fn(Size) -> Result<Scene>),
    Duel(crate::duel::Settings),
}

/// Shows the window until it is closed.
pub(crate) fn open(options: Options, opening: Opening) -> Result<()> {
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    let no_display = || match has_display {
        true => anyhow!(
            "cannot open the display; check DISPLAY, and on Debian install libxkbcommon-x11-0; {HEADLESS_ADVICE}"
        ),
        false => anyhow!("there is no display to open a window on; {HEADLESS_ADVICE}"),
    };
    // winit panics when the keyboard library is missing.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| log::debug!("{panic}")));
    let event_loop = std::panic::catch_unwind(|| EventLoop::with_user_event().build());
    std::panic::set_hook(hook);
    let event_loop = event_loop.ok().and_then(Result::ok).ok_or_else(no_display)?;

    let mut shell =
        Shell { options, opening: Some(opening), proxy: event_loop.create_proxy(), shown: None, outcome: Ok(()) };
    event_loop.run_app(&mut shell)?;
    shell.outcome
}

fn soup_size_for(gpu: &Gpu) -> Size {
    Size::square(match gpu.info.device_type {
        _ if !gpu.is_worth_using() => 2048,
        wgpu::DeviceType::DiscreteGpu => 16384,
        _ => 8192,
    })
}

struct Shell<'a> {
    options: Options,
    opening: Option<Opening<'a>>,
    proxy: EventLoopProxy<News>,
    shown: Option<Shown>,
    outcome: Result<()>,
}

/// The fields drop in this order, so the worker stops before the device goes.
struct Shown {
    app: App,
    input: egui_winit::State,
    /// Input that has to wait for a later frame.
    backlog: Vec<egui::Event>,
    title: String,
    screen: Screen,
}

impl Shell<'_> {
    fn show(&self, event_loop: &ActiveEventLoop, opening: Opening) -> Result<Shown> {
        let attributes =
            Window::default_attributes().with_title("gpulife").with_inner_size(LogicalSize::new(1280, 720));
        let window = Arc::new(event_loop.create_window(attributes.with_min_inner_size(LogicalSize::new(560, 320)))?);
        let screen = Screen::new(Arc::clone(&window), event_loop.owned_display_handle(), self.options.adapter.clone());
        let screen = block_on(screen)?;

        let scene = match &opening {
            Opening::Scene(scene) => Scene::clone(scene),
            Opening::SizedToAdapter(scene) => scene(soup_size_for(&screen.gpu))?,
            Opening::Duel(_) => Scene { document: Default::default(), soup: None },
        };
        let options = Options { gpu: Some(screen.gpu.clone()), ..self.options.clone() };
        let mut editor = block_on(Editor::new(&scene, options))?;
        let status = block_on(editor.status())?;
        let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let frame_time = Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 24_000).unwrap_or(60_000);
        let proxy = self.proxy.clone();
        let mut app = App::new(&scene, editor, status, frame_time, Arc::new(move || _ = proxy.send_event(News)));
        app.adapter = gpu::describe(&screen.gpu.info);
        if let Opening::Duel(settings) = opening {
            app.duel = Some(panels::DuelView::new(settings));
        }
        window.request_redraw();
        Ok(Shown { app, input: input_for(&screen), backlog: Vec::new(), title: String::new(), screen })
    }

    fn end_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }

    fn request_redraw(&self) {
        self.shown.iter().for_each(|shown| shown.screen.window.request_redraw());
    }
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

impl Shown {
    /// egui starts afresh too, because its textures were on the lost device.
    fn replace_device(&mut self) -> Result<()> {
        block_on(self.screen.replace_device())?;
        self.input = input_for(&self.screen);
        self.app.adapter = gpu::describe(&self.screen.gpu.info);
        self.app.send(Command::UseGpu(self.screen.gpu.clone()));
        Ok(())
    }

    fn grant_requests(&mut self, event_loop: &ActiveEventLoop) {
        let window = &self.screen.window;
        for request in std::mem::take(&mut self.app.requests) {
            match request {
                Request::SetClipboard(text) => self.input.set_clipboard_text(text),
                Request::Paste | Request::OpenClipboard => match self.input.clipboard_text() {
                    Some(text) => self.app.read_text(text, request),
                    None => self.app.warn("The clipboard has no text. Copy a pattern as RLE first."),
                },
                Request::ToggleFullScreen => {
                    window.set_fullscreen(window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
                }
                Request::Quit => event_loop.exit(),
            }
            window.request_redraw();
        }
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        if self.screen.gpu.check().is_err() {
            self.replace_device()?;
        }
        let Self { app, input, backlog, title, screen } = self;
        let frame = app.catch_up();
        // Until the editor has heard of a new device, its pictures are on the old one.
        if let Some(frame) = frame.filter(|frame| screen.gpu.can_show(frame)) {
            screen.field.show(frame, app.shows_activity.then_some(app.status.now.generation));
        }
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
        }
        app.take_shortcuts(&context, &mut events);
        let output = context.run_ui(events, |ui| panels::show(ui, app));
        input.handle_platform_output(&screen.window, output.platform_output);
        if *title != app.title() {
            *title = app.title();
            screen.window.set_title(title);
        }
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        let next_frame = delay.and_then(|delay| Instant::now().checked_add(delay));
        event_loop.set_control_flow(next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        screen.draw(
            app,
            &context.tessellate(output.shapes, output.pixels_per_point),
            output.textures_delta,
            output.pixels_per_point,
        )?;
        self.grant_requests(event_loop);
        Ok(())
    }
}

impl ApplicationHandler<News> for Shell<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(opening) = self.opening.take() {
            let outcome = self.show(event_loop, opening).map(|shown| self.shown = Some(shown));
            self.end_on_error(event_loop, outcome);
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            // A hidden window may get no redraw to set the next deadline.
            event_loop.set_control_flow(ControlFlow::Wait);
            self.request_redraw();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, _: News) {
        // A hidden window gets no redraws, and must still be able to close.
        if let Some(shown) = self.shown.as_mut().filter(|shown| shown.app.leaving.is_some()) {
            shown.app.catch_up().into_iter().for_each(|frame| shown.screen.field.show(frame, None));
            shown.grant_requests(event_loop);
        }
        self.request_redraw();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shown) = &mut self.shown else { return };
        match event {
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::CloseRequested => shown.app.perform(Action::Quit),
            WindowEvent::RedrawRequested if !event_loop.exiting() => {
                let outcome = shown.redraw(event_loop);
                self.end_on_error(event_loop, outcome);
            }
            _ if shown.input.on_window_event(&shown.screen.window, &event).repaint => self.request_redraw(),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}

#[cfg(test)]
mod tests;
