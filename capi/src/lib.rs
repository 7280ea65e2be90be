//! The functions of `include/wavewise.h`, which says what each needs of its caller.
#![allow(clippy::missing_safety_doc, reason = "the header has the contract")]

mod arguments;
mod result;

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use arguments::{slice, strings};
use result::{Failure, Level, Out, Outcome, Status, respond};
use wavewise::{Options, Output, Prepared, Specialization};

/// As `VkSpecializationMapEntry`.
#[repr(C)]
pub struct MapEntry {
    constant_id: u32,
    offset: u32,
    size: usize,
}

#[repr(C)]
pub struct Module {
    words: *const u32,
    word_count: usize,
}

fn messages(output: &Output) -> impl Iterator<Item = (Level, String)> {
    let copied = output.passed_through.iter().map(|reason| format!("copied unchanged: {reason}"));
    let unmatched = output.unmatched.iter().map(|it| format!("it has no specialization constant for {it}"));
    let remarks = output.remarks.iter().map(|it| (Level::Remark, format!("{} [{}]", it.message, it.pass)));
    copied.chain(unmatched).map(|it| (Level::Warning, it)).chain(remarks)
}

fn describe(output: Output) -> Outcome {
    let messages: Vec<_> = messages(&output).collect();
    Outcome::new(vec![output.words], messages)
}

unsafe fn options(flags: *const *const c_char, count: usize) -> Result<Options, Failure> {
    let mut flags = unsafe { strings(flags, count, "flags") }?;
    flags.retain(|&flag| flag != "--remarks");
    let mut options = Options::from_flags(&flags)?;
    options.remarks = flags.len() < count;
    Ok(options)
}

#[unsafe(no_mangle)]
pub extern "C" fn wavewise_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavewise_check_flags(
    flags: *const *const c_char,
    flag_count: usize,
    result: Out<*mut Outcome>,
) -> Status {
    respond(result, || unsafe { options(flags, flag_count) }.map(|_| Outcome::default()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavewise_optimize(
    words: *const u32,
    word_count: usize,
    flags: *const *const c_char,
    flag_count: usize,
    result: Out<*mut Outcome>,
) -> Status {
    respond(result, || {
        let (words, options) = unsafe { (slice(words, word_count, "words")?, options(flags, flag_count)?) };
        let output = wavewise::optimize(words, &options)?;
        match output.unmatched.iter().find(|it| options.specializations.contains(it)) {
            Some(it) => {
                Err(Failure(Status::InvalidOption, format!("it has no specialization constant for {it}")))
            }
            None => Ok(describe(output)),
        }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavewise_link(
    modules: *const Module,
    module_count: usize,
    flags: *const *const c_char,
    flag_count: usize,
    result: Out<*mut Outcome>,
) -> Status {
    respond(result, || {
        let (modules, options) =
            unsafe { (slice(modules, module_count, "modules")?, options(flags, flag_count)?) };
        let words = |it: &Module| unsafe { slice(it.words, it.word_count, "a module's words") };
        let modules = modules.iter().map(words).collect::<Result<Vec<_>, _>>()?;
        let mut outputs = wavewise::link(&modules, &options)
            .map_err(|it| Failure(Failure::from(it.error.clone()).0, it.to_string()))?;
        // A constant need not be in every stage.
        let mut unmatched = outputs.first().map(|it| it.unmatched.clone()).unwrap_or_default();
        unmatched.retain(|wanted| outputs.iter().all(|it| it.unmatched.contains(wanted)));
        outputs.iter_mut().for_each(|it| it.unmatched = std::mem::take(&mut unmatched));
        let of_module = |(position, output)| {
            messages(output).map(move |(level, text)| (level, format!("module {position}: {text}")))
        };
        let messages: Vec<_> = outputs.iter().enumerate().flat_map(of_module).collect();
        Ok(Outcome::new(outputs.into_iter().map(|it| it.words).collect(), messages))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavewise_prepare(
    words: *const u32,
    word_count: usize,
    flags: *const *const c_char,
    flag_count: usize,
    mut prepared: Out<*mut Prepared>,
    result: Out<*mut Outcome>,
) -> Status {
    prepared.iter_mut().for_each(|place| _ = place.write(null_mut()));
    respond(result, || {
        let place = prepared.ok_or_else(|| Failure::argument("prepared is null"))?;
        let (words, options) = unsafe { (slice(words, word_count, "words")?, options(flags, flag_count)?) };
        place.write(Box::into_raw(Box::new(Prepared::new(words, &options)?)));
        Ok(Outcome::default())
    })
}

fn specialize(prepared: Option<&Prepared>, values: &[Specialization]) -> Result<Output, Failure> {
    Ok(prepared.ok_or_else(|| Failure::argument("prepared is null"))?.specialize(values)?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavewise_specialize(
    prepared: Option<&Prepared>,
    values: *const *const c_char,
    value_count: usize,
    result: Out<*mut Outcome>,
) -> Status {
    respond(result, || {
        let values = unsafe { strings(values, value_count, "values") }?;
        specialize(prepared, &values.into_iter().map(str::parse).collect::<Result<Vec<_>, _>>()?)
            .map(describe)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavewise_specialize_raw(
    prepared: Option<&Prepared>,
    entries: *const MapEntry,
    entry_count: usize,
    data: *const c_void,
    data_size: usize,
    result: Out<*mut Outcome>,
) -> Status {
    respond(result, || {
        let (entries, data) =
            unsafe { (slice(entries, entry_count, "entries")?, slice(data.cast(), data_size, "data")?) };
        let value = |&MapEntry { constant_id, offset, size }| {
            let bytes = data.get(offset as usize..).and_then(|rest: &[u8]| rest.get(..size));
            let beyond =
                || Failure::argument(format!("the entry of constant {constant_id} lies beyond the data"));
            Ok(Specialization::from_bytes(constant_id, bytes.ok_or_else(beyond)?))
        };
        let values = entries.iter().map(value).collect::<Result<Vec<_>, Failure>>()?;
        let mut output = specialize(prepared, &values)?;
        // Vulkan lets one map serve many shaders.
        output.unmatched.retain(|it| !values.contains(it));
        Ok(describe(output))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wavewise_prepared_free(prepared: Option<Box<Prepared>>) {
    drop(prepared);
}
