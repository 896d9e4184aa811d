//! Two pages of flash. This emulated board keeps its program in memory that can simply be written;
//! a real one has a driver here.

use rankle::store::slots::Slots;

pub const PAGE: usize = 1024;

unsafe extern "C" {
    static mut PAGES: [[u8; PAGE]; 2];
}

pub struct Flash(&'static mut [[u8; PAGE]; 2]);

impl Flash {
    /// # Safety
    ///
    /// Call it once.
    pub unsafe fn take() -> Self {
        let pages = &raw mut PAGES;
        Self(unsafe { &mut *pages })
    }

    pub fn slots(&self) -> Slots<'_> {
        Slots([&self.0[0], &self.0[1]])
    }

    pub fn erase_and_program(&mut self, page: usize, bytes: &[u8]) {
        self.0[page].fill(0xff);
        self.0[page][..bytes.len()].copy_from_slice(bytes);
    }
}
