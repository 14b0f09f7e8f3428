//! Tasks, files and the canvas, in a web page. `web/host.js` talks to the browser.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::js_sys::Uint8Array;
pub(crate) use wasm_bindgen_futures::spawn_local as settle;
use winit::application::ApplicationHandler;
use winit::event_loop::{EventLoop, OwnedDisplayHandle};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::{Window, WindowAttributes};

use super::text_box::TextBox;
use super::{Arrival, Choice, Offloaded, Wanted};
use crate::base::{CancelToken, Logged};
use crate::device::GpuError;

/// Stepping shares the page's one thread with drawing.
pub(crate) const SLICE: Duration = Duration::from_millis(12);

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    fn fragment() -> String;
    fn address() -> String;
    fn fail(text: &str);
    fn entitle(title: &str, has_work_to_lose: bool);
    #[wasm_bindgen(js_name = placeTextBox)]
    fn place_text_box(json: &str);
    /// Whether the browser's Back is to arrive here, and not leave the page.
    #[wasm_bindgen(js_name = catchBack)]
    pub(crate) fn catch_back(is_wanted: bool);
    /// Whether the page is hidden or being closed, so that it may never get another frame.
    #[wasm_bindgen(js_name = mayBeGoing)]
    pub(crate) fn may_be_going() -> bool;
    #[wasm_bindgen(js_name = reducesMotion)]
    pub(crate) fn reduces_motion() -> bool;
    #[wasm_bindgen(js_name = userAgent)]
    fn user_agent() -> String;
    /// WebGL2 has no way to tell wgpu.
    #[wasm_bindgen(js_name = hasLostContext)]
    pub(crate) fn has_lost_its_context() -> bool;
    fn copy(text: &str);
    fn visit(address: &str);
    fn download(name: &str, bytes: &[u8]);
    fn arrivals(wake: JsValue) -> String;
    /// Takes the function that does offloaded work, and tells whether this is a worker.
    fn serve(run: JsValue) -> bool;
    async fn clipboard() -> JsValue;
    async fn pick() -> JsValue;
    #[wasm_bindgen(catch)]
    async fn read(name: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = offload)]
    async fn send_to_worker(request: String, is_wanted: JsValue) -> Result<JsValue, JsValue>;
}

/// In a worker, it does the work that the page offloads. In the page, it calls `open` with the address's fragment.
pub(crate) fn start<T: Offloaded>(open: impl FnOnce(&str) -> Result<()>) {
    std::panic::set_hook(Box::new(|panic| fail(&panic.to_string())));
    let run = |request: String| {
        let reply =
            || anyhow::Ok(serde_json::to_string(&serde_json::from_str::<T>(&request)?.run(CancelToken::default())?)?);
        reply().map_err(|error| JsValue::from(format!("{error:#}")))
    };
    if !serve(Closure::<dyn Fn(String) -> Result<String, JsValue>>::new(run).into_js_value()) {
        open(&fragment()).err().iter().for_each(show_fatal);
    }
}

fn text_of(value: JsValue) -> String {
    value.as_string().unwrap_or_else(|| format!("{value:?}"))
}

/// Reads a file that was picked or dropped.
pub(crate) async fn open(path: &Path) -> io::Result<impl Read + use<>> {
    let bytes = read(&path.to_string_lossy()).await.map_err(|error| io::Error::other(text_of(error)))?;
    Ok(io::Cursor::new(Uint8Array::new(&bytes).to_vec()))
}

/// A page sees no folders.
pub(crate) fn files_in(_: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::iter::empty()
}

/// A download has no dialog, so the window asks for its name.
pub(crate) fn choose_file(wanted: Wanted, _endings: &[&str]) -> impl Future<Output = Choice> + use<> {
    async move {
        match wanted {
            Wanted::NewFile(_) | Wanted::Folder => Choice::NoDialog,
            Wanted::File => pick().await.as_string().map_or(Choice::Nothing, |name| Choice::File(name.into())),
        }
    }
}

pub(crate) fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut bytes = Vec::new();
    write(&mut bytes).map(|()| download(&path.to_string_lossy(), &bytes))
}

pub(crate) async fn offload<T: Offloaded>(work: T, token: CancelToken) -> Result<T::Output> {
    // A worker shares no memory with the page, which ends it instead.
    let is_wanted = Closure::<dyn Fn() -> bool>::new(move || !token.is_cancelled()).into_js_value();
    let reply =
        send_to_worker(serde_json::to_string(&work)?, is_wanted).await.map_err(|error| anyhow!(text_of(error)))?;
    Ok(serde_json::from_str(&text_of(reply))?)
}

pub(crate) fn event_loop<T>() -> Result<EventLoop<T>> {
    Ok(EventLoop::with_user_event().build()?)
}

pub(crate) fn run_app<T>(event_loop: EventLoop<T>, app: impl ApplicationHandler<T> + 'static) -> Result<()> {
    event_loop.spawn_app(app);
    Ok(())
}

pub(crate) fn show_fatal(error: &anyhow::Error) {
    match error.downcast_ref() {
        Some(crate::GpuError::NoAdapter) => fail("it needs WebGPU or WebGL2, and this browser has neither turned on"),
        _ => fail(&format!("{error:#}")),
    }
}

pub(crate) fn window_attributes(_size: [u32; 2]) -> WindowAttributes {
    Window::default_attributes().with_append(true)
}

pub(crate) fn show_title(_: &Window, title: &str, has_work_to_lose: bool) {
    entitle(title, has_work_to_lose);
}

/// A phone brings up its keyboard, and moves a caret, only in a real text box. So the page lays one over egui's.
pub(crate) fn show_text_box(context: &egui::Context, output: &egui::PlatformOutput) {
    place_text_box(&serde_json::to_string(&TextBox::in_use(context, output)).unwrap_or_default());
}

pub(crate) fn operating_system() -> egui::os::OperatingSystem {
    egui::os::OperatingSystem::from_user_agent(&user_agent())
}

pub(crate) async fn instance(display: OwnedDisplayHandle) -> wgpu::Instance {
    let descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display));
    wgpu::util::new_instance_with_webgpu_detection(descriptor).await
}

/// A page has no choice of adapter.
pub(crate) async fn adapters(
    instance: &wgpu::Instance,
    surface: &wgpu::Surface<'_>,
    _name: Option<&str>,
) -> Result<Vec<wgpu::Adapter>, GpuError> {
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let wish =
        wgpu::RequestAdapterOptions { power_preference, compatible_surface: Some(surface), ..Default::default() };
    Ok(Vec::from_iter(instance.request_adapter(&wish).await.or_log("find an adapter")))
}

pub(crate) fn write_clipboard(_: &mut egui_winit::State, text: String) {
    copy(&text);
}

pub(crate) fn open_page(address: &str) -> io::Result<()> {
    visit(address);
    Ok(())
}

pub(crate) fn read_clipboard(_: &mut egui_winit::State) -> impl Future<Output = Option<String>> + use<> {
    async { clipboard().await.as_string() }
}

/// `wake` is called when there are more.
pub(crate) fn take_arrivals(wake: impl Fn() + 'static) -> Vec<Arrival> {
    let arrived = arrivals(Closure::<dyn Fn()>::new(wake).into_js_value());
    serde_json::from_str(&arrived).or_log("read the page's input").unwrap_or_default()
}

pub(crate) fn page_address() -> Option<String> {
    Some(address())
}
