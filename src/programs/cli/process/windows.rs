//! The console of a program on Windows.

#![expect(unsafe_code, reason = "these are calls to Windows that no crate wraps as they are needed")]

use std::os::windows::io::AsRawHandle;
use std::sync::OnceLock;

use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType};
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, FreeConsole, GetConsoleProcessList, SetConsoleCtrlHandler,
};
use windows_sys::core::BOOL;

use super::CTRL_C;

/// The number that SIGTERM has elsewhere.
const TERMINATE: u8 = 15;

/// From now on, Ctrl-C and the closing of the console go to `handle`, on a thread of their own.
pub(crate) fn on_stop_signals(handle: fn(u8)) {
    static HANDLE: OnceLock<fn(u8)> = OnceLock::new();

    extern "system" fn on_event(event: u32) -> BOOL {
        let signal = if matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) { CTRL_C } else { TERMINATE };
        HANDLE.wait()(signal);
        if signal == TERMINATE {
            // Windows ends the process as soon as this returns, or else after five seconds. That time is for saving.
            loop {
                std::thread::park();
            }
        }
        true.into()
    }

    HANDLE.get_or_init(|| handle);
    // SAFETY: the handler is a function, so it lasts as long as the process.
    if unsafe { SetConsoleCtrlHandler(Some(on_event), true.into()) } == 0 {
        log::warn!("Ctrl-C will end the program without saving: {}", std::io::Error::last_os_error());
    }
}

/// Windows has no limit on the size of files that would end a process.
pub(crate) fn survive_file_size_limit() {}

/// If the program was started by a double click, closes any console that Windows made for it, and returns true.
///
/// It is a console program, so that a shell waits for it and shows what it prints. From Windows 11 24H2, its manifest
/// keeps that console from being made at all.
pub(crate) fn leave_own_console() -> bool {
    // SAFETY: the list has room for the one id that is asked for, and any handle may be asked for its type.
    let (sharers, errors_go_to) =
        unsafe { (GetConsoleProcessList(&mut 0, 1), GetFileType(std::io::stderr().as_raw_handle())) };
    let is_double_click = sharers <= 1 && !matches!(errors_go_to, FILE_TYPE_DISK | FILE_TYPE_PIPE);
    if is_double_click {
        // SAFETY: it takes no arguments. The standard library drops what is printed once there is no console.
        unsafe { FreeConsole() };
    }
    is_double_click
}
