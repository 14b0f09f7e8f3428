//! Files that macOS's Finder opens. It passes no argument, but sends the application an event, which winit ignores.

#![expect(unsafe_code, reason = "winit has no way to hear of this event")]

use std::cell::RefCell;
use std::path::PathBuf;

use objc2::rc::Retained;
use objc2::runtime::{AnyObject, Imp, Sel};
use objc2::{class, msg_send, sel};
use objc2_foundation::{NSArray, NSDictionary, NSURL, NSUserDefaults, ns_string};

thread_local! {
    static OPENED: RefCell<Vec<PathBuf>> = RefCell::default();
    static WAKE: RefCell<Option<Box<dyn Fn()>>> = RefCell::default();
}

type Method = extern "C-unwind" fn(&AnyObject, Sel, &AnyObject, &NSArray<NSURL>);

extern "C-unwind" fn open_urls(_delegate: &AnyObject, _: Sel, _application: &AnyObject, urls: &NSArray<NSURL>) {
    OPENED.with_borrow_mut(|opened| opened.extend(urls.to_vec().iter().filter_map(|url| url.to_file_path())));
    WAKE.with_borrow(|wake| wake.iter().for_each(|wake| wake()));
}

/// Gives winit's application delegate the method for that event. The event loop must exist, and not yet be running.
pub(super) fn listen() {
    // Otherwise the command line's arguments would come a second time, as files.
    let setting =
        NSDictionary::from_slices(&[ns_string!("NSTreatUnknownArgumentsAsOpen")], &[ns_string!("NO").as_ref()]);
    // SAFETY: the dictionary holds only strings, as defaults may. Every application answers these two messages with an
    // object, and winit has made this one on this thread. The method is given the types that AppKit calls it with.
    unsafe {
        NSUserDefaults::standardUserDefaults().registerDefaults(&setting);
        let application: Retained<AnyObject> = msg_send![class!(NSApplication), sharedApplication];
        let delegate: Option<Retained<AnyObject>> = msg_send![&application, delegate];
        let Some(delegate) = delegate else { return };
        let (class, method) = (std::ptr::from_ref(delegate.class()), std::mem::transmute::<Method, Imp>(open_urls));
        objc2::ffi::class_addMethod(class.cast_mut(), sel!(application:openURLs:), method, c"v@:@@".as_ptr());
    }
}

/// The files since the last call. `wake` is called when there are more.
pub(super) fn take_opened(wake: impl Fn() + 'static) -> Vec<PathBuf> {
    WAKE.set(Some(Box::new(wake)));
    OPENED.take()
}
