//! Gives the memory of indexing back to the host, which glibc would keep.

/// Returns the free pages between live allocations to the system.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` is thread-safe and touches only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Once glibc has freed a large block, it keeps twice that much in each thread's heap, for the host's threads too,
/// and `malloc_trim` does not reach it. So large blocks go past it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod large_blocks {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::ptr;

    const LARGE: usize = 512 << 10;
    const LEAST_PAGE: usize = 4096;

    #[global_allocator]
    static ALLOCATOR: Allocator = Allocator;

    struct Allocator;

    fn is_mapped(size: usize, layout: Layout) -> bool {
        size >= LARGE && layout.align() <= LEAST_PAGE
    }

    fn or_null(mapping: *mut libc::c_void) -> *mut u8 {
        if mapping == libc::MAP_FAILED { ptr::null_mut() } else { mapping.cast() }
    }

    // SAFETY: a block's layout alone decides whether it is mapped, so each is freed the way it was made.
    // A mapping is zeroed and aligned to a page.
    unsafe impl GlobalAlloc for Allocator {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            unsafe { if is_mapped(layout.size(), layout) { self.alloc_zeroed(layout) } else { System.alloc(layout) } }
        }

        unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
            if !is_mapped(layout.size(), layout) {
                return unsafe { System.alloc_zeroed(layout) };
            }
            let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            or_null(unsafe { libc::mmap(ptr::null_mut(), layout.size(), access, kind, -1, 0) })
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            if is_mapped(layout.size(), layout) {
                unsafe { libc::munmap(block.cast(), layout.size()) };
            } else {
                unsafe { System.dealloc(block, layout) }
            }
        }

        unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
            match (is_mapped(layout.size(), layout), is_mapped(size, layout)) {
                (false, false) => unsafe { System.realloc(block, layout, size) },
                (true, true) => {
                    or_null(unsafe { libc::mremap(block.cast(), layout.size(), size, libc::MREMAP_MAYMOVE) })
                }
                _ => unsafe {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        ptr::copy_nonoverlapping(block, moved, layout.size().min(size));
                        self.dealloc(block, layout);
                    }
                    moved
                },
            }
        }
    }

    #[cfg(test)]
    #[test]
    fn contents_survive_growing_and_shrinking_across_the_threshold() {
        let mut bytes = vec![7u8; 100];
        for size in [LARGE - 1, LARGE, 9 * LARGE, 2 * LARGE, 100] {
            bytes.resize(size, 7);
            bytes.shrink_to_fit();
            assert!(bytes.iter().all(|byte| *byte == 7));
        }
    }
}
