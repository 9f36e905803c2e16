//! Sharing a process with another copy of SQLite, such as Python's.
//!
//! SQLite's locks belong to the process, so two copies in one cannot see each other's, and closing
//! any descriptor of a file drops them all. Here this copy's locks are made to belong to its
//! descriptors instead. Those conflict with the other copy's as another process's would.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::zeroed;

use parking_lot::Mutex;
use rusqlite::ffi;

use crate::util::fork;

/// Descriptors that stay open because closing them might drop the other copy's locks. They are
/// used again for their file, so they do not pile up. Each has the generation that opened it.
static PARKED: Mutex<Vec<(c_int, u32)>> = Mutex::new(Vec::new());

pub(crate) fn isolate() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    let calls: [(&CStr, *const ()); 4] = [
        (c"fcntl", fcntl as _),
        (c"fstat", fstat as _),
        (c"open", open as _),
        (c"close", close as _),
    ];
    // SAFETY: each replacement takes the arguments that SQLite's unix layer passes to that call.
    ONCE.call_once(|| unsafe {
        let system = ffi::sqlite3_vfs_find(c"unix".as_ptr());
        if let Some(replace) = system.as_ref().and_then(|system| system.xSetSystemCall) {
            for (name, call) in calls {
                let call = std::mem::transmute::<*const (), ffi::sqlite3_syscall_ptr>(call);
                replace(system, name.as_ptr(), call);
            }
        }
    });
}

unsafe extern "C" fn fcntl(file: c_int, command: c_int, argument: *mut c_void) -> c_int {
    let own = match command {
        libc::F_GETLK => libc::F_OFD_GETLK,
        libc::F_SETLK => libc::F_OFD_SETLK,
        libc::F_SETLKW => libc::F_OFD_SETLKW,
        // SAFETY: the call is passed on as it came.
        _ => return unsafe { libc::fcntl(file, command, argument) },
    };
    // SAFETY: these commands come with a `flock`, in which the new ones need a zero process id.
    unsafe {
        (*argument.cast::<libc::flock>()).l_pid = 0;
        libc::fcntl(file, own, argument)
    }
}

/// SQLite pools the locks of connections that have one file. With a device of its own for each
/// descriptor, every connection takes its own.
unsafe extern "C" fn fstat(file: c_int, facts: *mut libc::stat) -> c_int {
    // SAFETY: SQLite passes a `stat` to be written.
    unsafe {
        let failed = libc::fstat(file, facts);
        (*facts).st_dev = !(file as libc::dev_t);
        failed
    }
}

unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: c_int) -> c_int {
    // SAFETY: SQLite passes a C string, `stat` is plain data, and parked descriptors are open.
    unsafe {
        let (mut wanted, mut found): (libc::stat, libc::stat) = (zeroed(), zeroed());
        if flags & (libc::O_EXCL | libc::O_TRUNC) == 0 && libc::stat(path, &mut wanted) == 0 {
            let mut parked = PARKED.lock();
            let fits = |&(file, generation): &(c_int, u32)| {
                generation == fork::generation()
                    && libc::fstat(file, &mut found) == 0
                    && (found.st_dev, found.st_ino) == (wanted.st_dev, wanted.st_ino)
                    && (libc::fcntl(file, libc::F_GETFL) ^ flags) & libc::O_ACCMODE == 0
            };
            if let Some(at) = parked.iter().position(fits) {
                return parked.swap_remove(at).0;
            }
        }
        libc::open(path, flags, mode)
    }
}

/// Applies a locking command to the whole file, and gives the kind of lock that it reports.
fn whole(file: c_int, command: c_int, kind: c_int) -> Option<c_int> {
    // SAFETY: `flock` is plain data, and is valid for the call to write.
    unsafe {
        let mut lock = libc::flock { l_type: kind as _, ..zeroed() };
        (libc::fcntl(file, command, &mut lock) == 0).then_some(lock.l_type.into())
    }
}

unsafe extern "C" fn close(file: c_int) -> c_int {
    // A forked child's copy of the descriptor would keep its locks alive.
    whole(file, libc::F_OFD_SETLK, libc::F_UNLCK);
    let mut parked = PARKED.lock();
    parked.push((file, fork::generation()));
    parked.retain(|&(file, _)| {
        let in_the_way = whole(file, libc::F_OFD_GETLK, libc::F_WRLCK);
        let locked = in_the_way.is_some_and(|kind| kind != libc::F_UNLCK);
        if !locked {
            // SAFETY: SQLite has given the descriptor up, and it leaves the list here.
            unsafe { libc::close(file) };
        }
        locked
    });
    0
}
