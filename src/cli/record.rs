//! What `--report` says about one module.

use std::collections::BTreeMap;

use serde::Serialize;
use spirv::Op;

use super::jobs::{Job, Stream};
use crate::{Remark, binary};

#[derive(Clone, Copy, Default, Serialize)]
pub struct Size {
    pub bytes: usize,
    /// In functions, without labels and line markers.
    pub instructions: usize,
}

impl Size {
    pub fn of(words: &[u32]) -> Self {
        let words = binary::in_native_order(words);
        let opcodes = binary::instructions(&words).map_while(Result::ok).map(|inst| inst.opcode);
        let code = opcodes.skip_while(|&opcode| opcode != Op::Function as u32);
        let instructions = code
            .filter(|opcode| ![Op::Label, Op::Line, Op::NoLine].map(|op| op as u32).contains(opcode))
            .count();
        Self { bytes: words.len() * 4, instructions }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Optimized,
    Cached,
    Copied,
    #[default]
    Failed,
}

#[derive(Default, Serialize)]
pub struct Record {
    pub input: String,
    pub output: Option<String>,
    /// Only `link --pipelines` has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pipeline: Option<String>,
    pub status: Status,
    pub before: Option<Size>,
    pub after: Option<Size>,
    /// The output's BLAKE3 hash.
    pub hash: Option<String>,
    pub seconds: f64,
    /// How often each pass applied.
    pub passes: BTreeMap<&'static str, u32>,
    pub remarks: Vec<Remark>,
    pub warnings: Vec<String>,
    pub error: Option<String>,
    #[serde(skip)]
    pub unmatched: Vec<crate::Specialization>,
}

impl Record {
    pub fn new(job: &Job) -> Self {
        Self {
            input: job.input.argument(),
            output: job.output.as_ref().map(Stream::argument),
            ..Self::default()
        }
    }
}
