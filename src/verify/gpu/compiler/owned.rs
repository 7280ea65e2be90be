//! A Vulkan object that is destroyed with its scope, since one process compiles thousands of modules.

use ash::vk;

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

pub struct Owned<'a, T: Copy> {
    pub handle: T,
    device: &'a ash::Device,
    destroy: Destroy<T>,
}

impl<'a, T: Copy> Owned<'a, T> {
    /// # Safety
    ///
    /// `device` must have made `handle` without an allocator, and nothing else may destroy it.
    pub unsafe fn new(device: &'a ash::Device, handle: T, destroy: Destroy<T>) -> Self {
        Self { handle, device, destroy }
    }
}

impl<T: Copy> Drop for Owned<'_, T> {
    fn drop(&mut self) {
        // SAFETY: `new` was promised that the handle is ours alone, and no command buffer ever uses it.
        unsafe { (self.destroy)(self.device, self.handle, None) }
    }
}
