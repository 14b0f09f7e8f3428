//! The window: a winit event loop that sleeps until there is input or news from the worker.

mod app;
mod forecaster;
mod keys;
mod panels;
mod screen;
mod worker;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use crate::editor::Editor;
use crate::engine::Options;
use crate::geometry::Size;
use crate::gpu::{self, Gpu};
use crate::platform::block_on;
use crate::scene::Scene;
use app::App;
use screen::Screen;
use worker::Worker;

const HEADLESS_ADVICE: &str = "`gpulife run` and `gpulife bench` work without one";

/// The worker has something new to show.
struct News;

/// What the window opens on.
pub(crate) enum Opening<'a> {
    Scene(Box<Scene>),
    /// Given the size of a soup that suits the adapter.
    SizedToAdapter(&'a dyn Fn(Size) -> Result<Scene>),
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
    title: String,
    screen: Screen,
}

impl Shell<'_> {
    fn show(&self, event_loop: &ActiveEventLoop, opening: Opening) -> Result<Shown> {
        let attributes =
            Window::default_attributes().with_title("gpulife").with_inner_size(LogicalSize::new(1280, 720));
        let window = Arc::new(event_loop.create_window(attributes.with_min_inner_size(LogicalSize::new(560, 320)))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let screen = Screen::new(Arc::clone(&window), instance, self.options.adapter.as_deref())?;

        let scene = match opening {
            Opening::Scene(scene) => *scene,
            Opening::SizedToAdapter(scene) => scene(soup_size_for(&screen.gpu))?,
        };
        let options = Options { gpu: Some(screen.gpu.clone()), ..self.options.clone() };
        let mut editor = Editor::new(block_on(scene.start(&options))?);
        let status = block_on(editor.status())?;
        let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let frame_time = Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 24_000).unwrap_or(60_000);
        let proxy = self.proxy.clone();
        let worker = Worker::spawn(editor, frame_time, move || _ = proxy.send_event(News));

        let context = egui::Context::default();
        panels::set_style(&context);
        let largest = screen.gpu.device.limits().max_texture_dimension_2d as usize;
        let input = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(largest),
        );
        let app = App::new(&scene, status, worker, gpu::describe(&screen.gpu.info));
        window.request_redraw();
        Ok(Shown { app, input, title: String::new(), screen })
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

impl Shown {
    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Self { app, input, title, screen } = self;
        if let Some(frame) = app.catch_up() {
            screen.field.show(frame);
        }
        let mut events = input.take_egui_input(&screen.window);
        app.take_shortcuts(&mut events);
        let context = input.egui_ctx().clone();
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
        )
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

    fn user_event(&mut self, _: &ActiveEventLoop, _: News) {
        self.request_redraw();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shown) = &mut self.shown else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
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
