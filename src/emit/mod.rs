//! IR to SPIR-V. The control flow must have been through `conform`.

mod canonical;
mod capabilities;
mod function;
mod globals;
mod writer;

use spirv::Op;

use crate::binary::{HEADER_WORDS, Header};
use crate::error::Result;
use crate::ir::{Flags, Id, Module, Program};
use crate::options::Options;
use writer::Writer;

/// With `compact_ids`, ids count up from 1. Without, whatever survives keeps its number.
pub fn emit(program: &Program, options: &Options, compact_ids: bool, capacity: usize) -> Result<Vec<u32>> {
    let mut words = write(program, (compact_ids || options.canonicalize_ids).then_some(1), capacity)?;
    if options.canonicalize_ids {
        // The ids are the words that change when counting starts elsewhere.
        let shifted = write(program, Some(2), capacity)?;
        let is_id: Vec<bool> = words.iter().zip(shifted).map(|(&a, b)| a != b).collect();
        words = canonical::renumber(&words, &is_id);
    }
    Ok(if options.trim_capabilities { capabilities::trim(&words) } else { words })
}

fn write(program: &Program, first_number: Option<u32>, capacity: usize) -> Result<Vec<u32>> {
    let module = &program.module;
    let mut writer = Writer::new(module, first_number, capacity);
    // Numbered first, so that the code can tell what is still there.
    let functions = program.functions.iter().map(|function| &function.id);
    for &id in module
        .imports
        .iter()
        .chain(&module.sources)
        .chain(&module.alias_scopes)
        .chain(&module.globals)
        .chain(functions)
    {
        writer.reserve_number(id);
    }
    globals::emit(&mut writer);
    // The ids of loaded instructions are in the order of the input.
    let mut trailing = module.globals.iter().copied().filter(|&id| module[id].is(Flags::TRAILING)).peekable();
    for function in &program.functions {
        std::iter::from_fn(|| trailing.next_if(|&note| note < function.id))
            .for_each(|note| writer.global(note));
        function::emit(&mut writer, function);
    }
    trailing.for_each(|note| writer.global(note));
    let code = writer.take_words();

    writer.words.reserve(code.len() * 2);
    writer.words.extend([0; HEADER_WORDS]);
    preamble(&mut writer, module);
    let annotated = std::mem::take(&mut writer.annotated);
    annotated.iter().for_each(|&(id, number)| annotations(&mut writer, id, number, true));
    module.processes.iter().chain(&module.alias_scopes).for_each(|&id| writer.inst(id));
    annotated.iter().for_each(|&(id, number)| annotations(&mut writer, id, number, false));
    let header = Header { bound: writer.bound(), ..module.header };
    let mut words = writer.finish()?;
    words[..HEADER_WORDS].copy_from_slice(&header.words());
    words.extend_from_slice(&code);
    Ok(words)
}

fn preamble(writer: &mut Writer, module: &Module) {
    let known = module.capabilities.iter().map(|&capability| capability as u32);
    for capability in known.chain(module.newer_capabilities.iter().copied()) {
        writer.raw(Op::Capability, &[capability]);
    }
    for &id in module.extensions.iter().chain(&module.imports).chain(&module.memory_model) {
        writer.inst(id);
    }
    for &id in &module.entry_points {
        let (ids, literals) = (module.args(id), module.literals(id));
        let start = writer.begin();
        writer.words.push(literals[0]);
        writer.ids(&ids[..1]);
        writer.words.extend_from_slice(&literals[1..]);
        writer.ids(&ids[1..]);
        writer.end(start, Op::EntryPoint);
    }
    for &id in module.modes.iter().chain(&module.sources) {
        writer.inst(id);
    }
}

/// Writes either the names or the decorations of `id`, which was written as `number`.
fn annotations(writer: &mut Writer, id: Id, number: u32, names: bool) {
    let module = writer.module;
    if names && module.omits_debug_marks {
        return;
    }
    for note in module.annotations(id).filter(|note| note.is_name() == names) {
        let start = writer.begin();
        writer.words.push(number);
        writer.literals(note.literals);
        note.ids.iter().for_each(|&operand| writer.ids(&[module.resolve(operand)]));
        writer.end(start, note.op);
    }
    if !names && module[id].is(Flags::ANY_DECORATION) {
        for (_, decoration) in Flags::DECORATIONS.into_iter().filter(|it| module[id].is(it.0)) {
            writer.raw(Op::Decorate, &[number, decoration as u32]);
        }
    }
}
