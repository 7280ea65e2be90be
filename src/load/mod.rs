//! SPIR-V to IR.
//!
//! `decode` turns every instruction into an arena entry, in file order. `annotations` attaches names
//! and decorations, `globals` sorts what precedes the functions, `demands` sums up the entry points,
//! `blocks` cuts each function into basic blocks, `cfg` relates them, and `structure` builds the region
//! tree. On the way, `notes` places debug and non-semantic instructions, and `unmodelled` ties down
//! what has operands that no pass knows.

mod annotations;
mod blocks;
mod cfg;
mod decode;
mod demands;
mod globals;
mod notes;
mod places;
mod structure;
mod unmodelled;

use spirv::Op;

use crate::binary::RawInst;
use crate::error::{Error, Result};
use crate::ir::{self, Flags, Id, IdMap, Module, Program, Span};

pub use structure::MAX_NESTING;

pub fn load(words: &[u32]) -> Result<Program> {
    load_as(words, false)
}

/// `is_unlegalized` lets the module have what an HLSL compiler leaves for an optimizer to remove.
pub fn load_as(words: &[u32], is_unlegalized: bool) -> Result<Program> {
    let (source, mut module) = decode::decode(words)?;
    module.is_unlegalized = is_unlegalized;
    annotations::attach(&source, &mut module)?;
    let mut places = places::Places::default();
    let mut next = globals::collect(&source, &mut module, &mut places)?;
    let mut function_ids = Vec::new();
    for id in (next.0..source.end().0).map(Id) {
        if module[id].op() == Op::Function {
            module.resolve_args(id);
            if module[module.arg(id, 0)].op() != Op::TypeFunction {
                return Err(source.malformed(id, "a function's type must be an OpTypeFunction"));
            }
            module[id].flags |= Flags::GLOBAL;
            unmodelled::mark_function(&mut module, id);
            function_ids.push(id);
        }
    }
    globals::check_references(&source, &module)?;
    module.demands = demands::collect(&module, &function_ids);
    let mut functions = Vec::new();
    while let Some(blocks) = blocks::next_function(&source, &mut module, &mut places, &mut next)? {
        let function = structure::build(&source, &mut module, blocks)?;
        ir::validate(&module, &function).map_err(|violation| {
            let blamed = if violation.inst < source.end() { violation.inst } else { function.id };
            source.broken_rule(&module, blamed, violation.rule)
        })?;
        functions.push(function);
    }
    notes::settle_globals(&source, &mut module)?;
    Ok(Program { module, functions })
}

/// The input, and where each arena entry came from.
pub struct Source<'a> {
    words: &'a [u32],
    /// The word offset of each decoded instruction, by id.
    offsets: Vec<u32>,
    annotation_offsets: Vec<u32>,
    /// The id that each number of the input became.
    ids: IdMap<Id>,
}

impl Source<'_> {
    /// The id after the last decoded instruction.
    fn end(&self) -> Id {
        Id(self.offsets.len() as u32)
    }

    fn offset(&self, id: Id) -> usize {
        self.offsets.get(id.index()).map_or(self.words.len(), |&offset| offset as usize)
    }

    #[inline]
    fn id(&self, number: u32, offset: usize) -> Result<Id> {
        self.ids[Id(number)].get().ok_or_else(|| self.undefined(number, offset))
    }

    #[cold]
    fn undefined(&self, number: u32, offset: usize) -> Error {
        Error::malformed(offset, format!("id {number} is never defined"))
    }

    fn malformed(&self, id: Id, cause: impl Into<String>) -> Error {
        Error::malformed(self.offset(id), cause)
    }

    fn unsupported(&self, id: Id, cause: impl Into<String>) -> Error {
        Error::unsupported(self.offset(id), cause)
    }

    /// An extension may relax a rule for its own instructions and types.
    #[cold]
    fn broken_rule(&self, module: &Module, id: Id, rule: &str) -> Error {
        if unmodelled::involves_extension(module, id) {
            self.unsupported(
                id,
                format!("Op{} is used in a way that we do not know", module[id].syntax().name),
            )
        } else {
            self.malformed(id, rule)
        }
    }

    fn misplaced(&self, module: &Module, id: Id, place: &str) -> Error {
        match module[id].syntax() {
            // An extension may allow places that the grammar does not tell of.
            syntax if syntax.is_of_extension() || module[id].is_foreign() => {
                self.unsupported(id, format!("Op{} stands {place}, where we do not know it", syntax.name))
            }
            syntax => self.malformed(id, format!("Op{} cannot stand {place}", syntax.name)),
        }
    }
}

/// The last `length` words of an instruction, of which the first are ids.
#[inline(always)]
fn span_of_last(raw: RawInst, length: usize, ids: usize) -> Span {
    Span {
        start: (raw.offset + 1 + raw.operands.len() - length) as u32,
        ids: ids as u32,
        literals: (length - ids) as u32,
    }
}

/// The word offset of the instruction that was loaded as `id`, for errors found after loading.
pub fn offset_of(words: &[u32], id: Id) -> usize {
    decode::decode(words).map_or(0, |(source, _)| source.offset(id))
}
