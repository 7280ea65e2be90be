//! What a call gives back: a status, and a result that holds the words and the messages.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use wavewise::Error;

#[derive(Clone, Copy)]
#[repr(C)]
pub enum Status {
    Ok,
    InvalidArgument,
    InvalidOption,
    Malformed,
    Unsupported,
    Internal,
    Mismatch,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub enum Level {
    Error,
    Warning,
    Remark,
}

/// A place for a result. It may be null, and need hold no value yet.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub struct Failure(pub Status, pub String);

impl Failure {
    pub fn argument(message: impl Into<String>) -> Self {
        Self(Status::InvalidArgument, message.into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::InvalidOption { .. } => Status::InvalidOption,
            Error::Malformed { .. } => Status::Malformed,
            Error::Unsupported { .. } => Status::Unsupported,
            Error::Mismatch { .. } => Status::Mismatch,
            _ => Status::Internal,
        };
        Self(status, error.to_string())
    }
}

#[derive(Default)]
pub struct Outcome {
    modules: Vec<Vec<u32>>,
    messages: Vec<(Level, CString)>,
}

impl Outcome {
    pub fn new(modules: Vec<Vec<u32>>, messages: impl IntoIterator<Item = (Level, String)>) -> Self {
        let for_c =
            |(level, text): (_, String)| (level, CString::new(text.replace('\0', "\\0")).unwrap_or_default());
        Self { modules, messages: messages.into_iter().map(for_c).collect() }
    }
}

/// Stores what `work` gives, or why it failed. No panic leaves it.
pub fn respond(place: Out<*mut Outcome>, work: impl FnOnce() -> Result<Outcome, Failure>) -> Status {
    let Some(place) = place else { return Status::InvalidArgument };
    let panicked = |_| Err(Failure(Status::Internal, "internal error: a panic".into()));
    let (status, outcome) = match catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked) {
        Ok(outcome) => (Status::Ok, outcome),
        Err(Failure(status, message)) => (status, Outcome::new(Vec::new(), [(Level::Error, message)])),
    };
    place.write(Box::into_raw(Box::new(outcome)));
    status
}

#[unsafe(no_mangle)]
pub extern "C" fn wavewise_result_words(result: Option<&Outcome>, word_count: Out<usize>) -> *const u32 {
    wavewise_result_module(result, 0, word_count)
}

#[unsafe(no_mangle)]
pub extern "C" fn wavewise_result_module(
    result: Option<&Outcome>,
    index: usize,
    word_count: Out<usize>,
) -> *const u32 {
    let words = result.and_then(|it| it.modules.get(index)).map_or(&[][..], Vec::as_slice);
    word_count.into_iter().for_each(|place| _ = place.write(words.len()));
    if words.is_empty() { null() } else { words.as_ptr() }
}

#[unsafe(no_mangle)]
pub extern "C" fn wavewise_result_message(
    result: Option<&Outcome>,
    index: usize,
    level: Out<Level>,
) -> *const c_char {
    let Some((own, text)) = result.and_then(|it| it.messages.get(index)) else { return null() };
    level.into_iter().for_each(|place| _ = place.write(*own));
    text.as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn wavewise_result_free(result: Option<Box<Outcome>>) {
    drop(result);
}
