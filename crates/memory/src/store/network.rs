//! Whether a file is on a file system that another machine may be serving.

use std::path::Path;

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn file_system(file: &Path) -> Option<libc::statfs> {
    let path = std::ffi::CString::new(file.as_os_str().as_encoded_bytes()).ok()?;
    let mut found = std::mem::MaybeUninit::uninit();
    // SAFETY: `path` ends in a NUL, and `found` is read only after the call has filled it.
    unsafe { (libc::statfs(path.as_ptr(), found.as_mut_ptr()) == 0).then(|| found.assume_init()) }
}

#[cfg(target_os = "linux")]
pub fn holds(file: &Path) -> bool {
    /// The kernel's numbers for them.
    const REMOTE: [u32; 16] = [
        0x0000_6969, // NFS
        0x0000_517b, // SMB
        0xfe53_4d42, // SMB 2 and 3
        0xff53_4d42, // CIFS
        0x0102_1997, // 9P, as for Windows drives in WSL
        0x6573_5546, // FUSE, which may be anything: sshfs, virtiofs, a cloud drive
        0x5346_414f, // OpenAFS
        0x6b41_4653, // kAFS
        0x00c3_6400, // Ceph
        0x7375_7245, // Coda
        0x0bd0_0bd0, // Lustre
        0x4750_4653, // GPFS
        0x1983_0326, // BeeGFS
        0x0116_1970, // GFS2
        0x7461_636f, // OCFS2
        0x786f_4256, // VirtualBox shared folders
    ];
    file_system(file).is_some_and(|found| REMOTE.contains(&(found.f_type as u32)))
}

#[cfg(target_os = "macos")]
pub fn holds(file: &Path) -> bool {
    file_system(file).is_some_and(|found| found.f_flags & libc::MNT_LOCAL as u32 == 0)
}

/// On Windows a mapped drive resolves to the share behind it.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn holds(file: &Path) -> bool {
    file.canonicalize().is_ok_and(|real| real.to_string_lossy().starts_with(r"\\?\UNC\"))
}
