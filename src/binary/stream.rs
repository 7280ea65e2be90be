//! The header, and the cutting of a module into instructions.

use std::borrow::Cow;

use crate::error::{Error, Result};

pub const HEADER_WORDS: usize = 5;
const NEWEST_VERSION: u32 = 0x0001_0600;
/// The smallest id bound that every SPIR-V consumer must accept is a sixteenth of this.
const MAX_BOUND: u32 = 1 << 26;
const MAX_WORDS: usize = 1 << 26;

#[derive(Clone, Copy, Default)]
pub struct Header {
    pub version: u32,
    /// Kept, because drivers key workarounds on it.
    pub generator: u32,
    pub bound: u32,
}

impl Header {
    pub fn read(words: &[u32]) -> Result<Self> {
        match *words {
            [] => Err(Error::malformed(0, "the input is empty")),
            [magic, ..] if magic != spirv::MAGIC_NUMBER => Err(not_spirv(bytemuck::cast_slice(words))),
            _ if words.len() > MAX_WORDS => {
                Err(Error::malformed(MAX_WORDS, "the module is larger than 256 MiB"))
            }
            [_, version, generator, bound, _, ..] => {
                if version & 0xff00_00ff != 0 || version < 0x0001_0000 {
                    return Err(Error::malformed(1, format!("{version:#010x} is not a SPIR-V version")));
                }
                if version > NEWEST_VERSION {
                    let (major, minor) = (version >> 16, version >> 8 & 0xff);
                    return Err(Error::unsupported(1, format!("SPIR-V {major}.{minor} is newer than 1.6")));
                }
                if bound > MAX_BOUND {
                    return Err(Error::malformed(3, format!("the id bound {bound} is above {MAX_BOUND}")));
                }
                Ok(Self { version, generator, bound })
            }
            _ => Err(Error::malformed(words.len(), "the input ends inside the header")),
        }
    }

    pub fn words(self) -> [u32; HEADER_WORDS] {
        [spirv::MAGIC_NUMBER, self.version, self.generator, self.bound, 0]
    }

    pub fn at_least(self, major: u32, minor: u32) -> bool {
        self.version >= major << 16 | minor << 8
    }
}

fn not_spirv(bytes: &[u8]) -> Error {
    let cause = match super::sniff::guess(bytes) {
        Some(kind) => format!("not SPIR-V: it looks like {kind}"),
        None => format!(
            "not SPIR-V: it starts with {:02x?}, not the magic number 0x07230203",
            &bytes[..bytes.len().min(4)]
        ),
    };
    Error::malformed(0, cause)
}

pub fn is_byte_swapped(words: &[u32]) -> bool {
    words.first() == Some(&spirv::MAGIC_NUMBER.swap_bytes())
}

pub fn in_native_order(words: &[u32]) -> Cow<'_, [u32]> {
    if is_byte_swapped(words) { words.iter().map(|word| word.swap_bytes()).collect() } else { words.into() }
}

/// Reads the bytes of a `.spv` file as words, for [`optimize`](crate::optimize).
///
/// Words are read in the machine's byte order, so `u32::to_ne_bytes` writes the result back in the
/// byte order of the file.
///
/// # Errors
///
/// [`Error::Malformed`] if the length is not a multiple of four.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>> {
    let (whole, rest) = bytes.as_chunks::<4>();
    let words: Vec<u32> = whole.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    match words.first() {
        _ if rest.is_empty() => Ok(words),
        first if first != Some(&spirv::MAGIC_NUMBER) && !is_byte_swapped(&words) => Err(not_spirv(bytes)),
        _ => Err(Error::malformed(
            words.len(),
            format!("{} bytes are not a whole number of words", bytes.len()),
        )),
    }
}

#[derive(Clone, Copy)]
pub struct RawInst<'a> {
    pub offset: usize,
    pub opcode: u32,
    pub operands: &'a [u32],
}

impl<'a> RawInst<'a> {
    #[inline(always)]
    pub fn at(words: &'a [u32], offset: usize) -> Result<Self> {
        let (length, opcode) = ((words[offset] >> 16) as usize, words[offset] & 0xffff);
        match words.get(offset + 1..offset + length) {
            Some(operands) => Ok(Self { offset, opcode, operands }),
            None if length == 0 => Err(Error::malformed(offset, "an instruction has a word count of 0")),
            None => {
                let left = words.len() - offset;
                Err(Error::malformed(
                    offset,
                    format!("the input ends {left} words into an instruction of {length}"),
                ))
            }
        }
    }
}

/// The instructions after the header. Ends after the first error.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = Result<RawInst<'_>>> {
    let mut offset = HEADER_WORDS;
    std::iter::from_fn(move || {
        let inst = (offset < words.len()).then(|| RawInst::at(words, offset))?;
        offset = inst.as_ref().map_or(words.len(), |inst| offset + 1 + inst.operands.len());
        Some(inst)
    })
}

pub fn string_words(text: &str) -> Vec<u32> {
    let padded: Vec<u8> = text.bytes().chain([0; 4]).collect();
    padded.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

/// A literal string, for comparing and for messages. Modules keep the words themselves.
pub fn string(words: &[u32]) -> String {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
