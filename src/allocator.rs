//! Takes the addon's large blocks straight from the system, and so gives them back at once.
//!
//! Once glibc has seen a large block freed, it keeps up to twice that size free for each thread, which not even
//! `malloc_trim` returns. Its settings could change that, but they are the host's.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::{copy_nonoverlapping, null_mut};

/// More than the tables of a query usually take, which are better reused.
const LARGE_BYTES: usize = 4 << 20;
const PAGE_BYTES: usize = 4096;

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn is_mapped(size: usize, layout: Layout) -> bool {
    size >= LARGE_BYTES && layout.align() <= PAGE_BYTES
}

fn block_at(address: *mut libc::c_void) -> *mut u8 {
    if address == libc::MAP_FAILED { null_mut() } else { address.cast() }
}

// SAFETY: a block's layout alone tells whether it is a mapping or the system allocator's, and it goes back the way it
// came. A mapping is zeroed, and aligned to a page.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if is_mapped(layout.size(), layout) { self.alloc_zeroed(layout) } else { System.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if !is_mapped(layout.size(), layout) {
            return unsafe { System.alloc_zeroed(layout) };
        }
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        block_at(unsafe { libc::mmap(null_mut(), layout.size(), access, kind, -1, 0) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if is_mapped(layout.size(), layout) {
            unsafe { libc::munmap(block.cast(), layout.size()) };
        } else {
            unsafe { System.dealloc(block, layout) };
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (is_mapped(layout.size(), layout), is_mapped(size, layout)) {
            (false, false) => unsafe { System.realloc(block, layout, size) },
            (true, true) => block_at(unsafe { libc::mremap(block.cast(), layout.size(), size, libc::MREMAP_MAYMOVE) }),
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    copy_nonoverlapping(block, moved, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
#[test]
fn a_block_keeps_its_bytes_as_it_grows_large_and_small_again() {
    let mut bytes = vec![1u8; LARGE_BYTES - 1];
    bytes.resize(LARGE_BYTES + 1, 2);
    bytes.resize(5 * LARGE_BYTES, 3);
    assert_eq!(bytes[LARGE_BYTES - 2..][..4], [1, 2, 2, 3]);
    bytes.truncate(3);
    bytes.shrink_to_fit();
    assert_eq!(bytes, [1; 3]);
}
