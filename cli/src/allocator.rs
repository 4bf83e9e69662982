//! The allocator, and how long it keeps freed memory from the system.

use libmimalloc_sys::{mi_option_set_default, mi_option_t};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// mimalloc's option for that time in milliseconds, which its bindings do not name.
const PURGE_DELAY: mi_option_t = 15;

/// With the default second, each phase of indexing starts on top of what the last one freed.
///
/// # Safety
/// No other thread may be running.
pub unsafe fn keep_freed_memory_briefly() {
    unsafe { mi_option_set_default(PURGE_DELAY, 100) }
}

/// A worker frees a batch's memory and needs as much for the next.
///
/// # Safety
/// No other thread may be running.
pub unsafe fn keep_freed_memory_for_reuse() {
    unsafe { mi_option_set_default(PURGE_DELAY, 1000) }
}

/// A delay ends only at a later allocation, so a server that goes idle would keep it all.
///
/// # Safety
/// No other thread may be running.
pub unsafe fn keep_no_freed_memory() {
    unsafe { mi_option_set_default(PURGE_DELAY, 0) }
}
