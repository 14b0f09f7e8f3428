//! What only Windows does to a program.

#![expect(unsafe_code, reason = "it stands in for the system")]

use std::os::windows::io::AsRawHandle;
use std::process::{Child, Stdio};

use windows_sys::Win32::System::Console::{CTRL_C_EVENT, CTRL_CLOSE_EVENT};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
use windows_sys::Win32::System::Threading::{CreateRemoteThread, GetExitCodeThread, WaitForSingleObject};
use windows_sys::s;

use crate::common::Folder;

/// Delivers a console's event as Windows does: on a new thread in the program, which starts at `CtrlRoutine`. After a
/// close, Windows ends the program as soon as that thread returns.
fn deliver(event: u32, program: &mut Child) {
    let mut thread_status = 0;
    // SAFETY: a system library has the same address in every process, and that routine takes the event's number.
    unsafe {
        let routine = GetProcAddress(GetModuleHandleA(s!("kernelbase.dll")), s!("CtrlRoutine")).unwrap();
        let start =
            std::mem::transmute::<unsafe extern "system" fn() -> isize, unsafe extern "system" fn(_) -> _>(routine);
        let (event, null) = (std::ptr::without_provenance(event as usize), std::ptr::null_mut());
        let thread = CreateRemoteThread(program.as_raw_handle(), std::ptr::null(), 0, Some(start), event, 0, null);
        assert!(!thread.is_null(), "{}", std::io::Error::last_os_error());
        WaitForSingleObject(thread, 60_000);
        GetExitCodeThread(thread, &mut thread_status);
    }
    // A thread that the program's own exit has ended has the program's status.
    if event == CTRL_CLOSE_EVENT && thread_status == 0 {
        program.kill().unwrap();
    }
}

#[test]
fn closing_the_console_leaves_a_checkpoint_as_ctrl_c_does() {
    const JOB: &str = "run --soup --size 300 --rule B34/S34 --engine cpu --every 7";
    for (event, status) in [(CTRL_CLOSE_EVENT, 143), (CTRL_C_EVENT, 130)] {
        let folder = Folder::new();
        let mut command = folder.command(&format!("{JOB} --to 2^60 --csv rows.csv --checkpoint job --json"));
        let mut program = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        while std::fs::read_to_string(folder.path().join("rows.csv")).map_or(0, |rows| rows.lines().count()) < 3 {
            assert!(program.try_wait().unwrap().is_none());
        }
        deliver(event, &mut program);
        let output = program.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert!(folder.path().join("job").exists());

        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let end = report["generation"].as_u64().unwrap() + 50;
        let resumed = folder.json(&format!("{JOB} --to {end} --csv rows.csv --checkpoint job"));
        assert_eq!(resumed, folder.json(&format!("{JOB} --to {end} --csv straight.csv")));
        assert!(folder.read("rows.csv") == folder.read("straight.csv"));
    }
}
