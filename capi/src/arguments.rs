//! Turns C's arrays into slices, and refuses those that can be seen to be wrong.

use std::ffi::{CStr, c_char};

use crate::result::Failure;

/// Unless `start` is null, it must point to `count` elements that outlive the slice.
pub unsafe fn slice<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Failure::argument(format!("{name} is null"))),
        _ if !start.is_aligned() => Err(Failure::argument(format!("{name} is not aligned"))),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(Failure::argument(format!("{name} is too long")))
        }
        // SAFETY: the caller's promise, and the checks above.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// The same for pointers that are null or lead to strings with an end.
pub unsafe fn strings<'a>(
    start: *const *const c_char,
    count: usize,
    name: &str,
) -> Result<Vec<&'a str>, Failure> {
    let read = |(position, &text): (usize, &*const c_char)| {
        let refuse = |fault| Failure::argument(format!("{name}[{position}] is {fault}"));
        // SAFETY: the caller's promise.
        let text =
            (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }).ok_or_else(|| refuse("null"))?;
        text.to_str().map_err(|_| refuse("not UTF-8"))
    };
    unsafe { slice(start, count, name) }?.iter().enumerate().map(read).collect()
}
