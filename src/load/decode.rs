//! Turns each instruction but the annotations into an arena entry.

use rspirv::grammar::{ExtInstOp, InstructionTable, ext_inst_table};
use spirv::{Capability, Op};

use super::Source;
use crate::binary::{self, Header, Operands, RawInst, Splitter, Syntax};
use crate::error::{Error, Result};
use crate::ir::{Flags, GlslOp, Id, IdMap, Inst, Module};

const GLSL_SET: &str = "GLSL.std.450";
/// Each name may go on with a version.
const DEBUG_SETS: [&str; 3] = ["NonSemantic.Shader.DebugInfo.", "OpenCL.DebugInfo.", "DebugInfo"];

pub fn decode(words: &[u32], header: Header) -> Result<(Source<'_>, Module)> {
    let source = scan(words, header)?;
    let module = Module::new(header, source.offsets.len() * 3 / 2, words.len() * 3 / 2);
    let mut decoder = Decoder {
        source: &source,
        module,
        splitter: Splitter::default(),
        args: Vec::new(),
        sets: Vec::new(),
    };
    decoder.module.input_numbers.reserve(source.offsets.len());
    decoder.module.input_numbers.push(0);
    decoder.module.reserve_annotations(source.annotation_offsets.len());
    for &offset in &source.offsets[1..] {
        decoder.inst(RawInst::at(words, offset as usize)?)?;
    }
    let module = decoder.module;
    Ok((source, module))
}

/// Finds the instructions and gives each an id, so that decoding can resolve forward references.
pub fn scan(words: &[u32], header: Header) -> Result<Source<'_>> {
    let mut source = Source {
        words,
        offsets: Vec::with_capacity(words.len() / 4),
        annotation_offsets: Vec::with_capacity(words.len() / 16),
        ids: IdMap::default(),
        bound: header.bound,
    };
    source.offsets.push(0);
    // A damaged file must not pass for a newer one, so the rest is still checked.
    let mut unknown = None;
    for inst in binary::instructions(words) {
        let inst = inst?;
        match binary::syntax(inst.opcode) {
            None => unknown = unknown.or(Some(inst)),
            Some(syntax) if is_annotation(syntax.op) => source.annotation_offsets.push(inst.offset as u32),
            Some(syntax) => {
                if syntax.has_result {
                    define(&mut source, inst, syntax)?;
                }
                source.offsets.push(inst.offset as u32);
            }
        }
    }
    match unknown {
        Some(RawInst { offset, opcode, .. }) => {
            Err(Error::unsupported(offset, format!("opcode {opcode} is not in the SPIR-V grammar we know")))
        }
        None => Ok(source),
    }
}

fn is_annotation(op: Op) -> bool {
    matches!(op, Op::Name | Op::MemberName) || op.is_annotation() && op != Op::DecorationGroup
}

fn define(source: &mut Source, inst: RawInst, syntax: &Syntax) -> Result<()> {
    let fail = |cause: String| Err(Error::malformed(inst.offset, cause));
    match inst.operands.get(usize::from(syntax.has_type)) {
        None => fail(format!("Op{:?} has too few operands", syntax.op)),
        Some(&number) if number == 0 || number >= source.bound => {
            fail(format!("id {number} is outside the header's bound of {}", source.bound))
        }
        Some(&number) => {
            let id = source.end();
            match std::mem::replace(&mut source.ids[Id(number)], id) {
                Id::NONE => Ok(()),
                _ => fail(format!("id {number} is defined twice")),
            }
        }
    }
}

enum Set {
    Glsl,
    /// Every operand is an id.
    NonSemantic,
    Tabled(&'static InstructionTable<ExtInstOp>),
}

impl Set {
    /// `operands` starts with the set and the instruction's number.
    fn split<'a>(
        &self,
        splitter: &'a mut Splitter,
        raw: RawInst,
        syntax: &Syntax,
        operands: &'a [u32],
    ) -> Result<Operands<'a>> {
        let number = operands[1];
        let unknown =
            || Error::unsupported(raw.offset, format!("extended instruction {number} is not one we know"));
        match self {
            Self::Glsl => {
                splitter.split_by(raw, &operands[2..], &[binary::glsl_operands(number).ok_or_else(unknown)?])
            }
            Self::NonSemantic => splitter.split(raw, operands, syntax),
            Self::Tabled(table) => {
                let own = table.lookup_opcode(number).ok_or_else(unknown)?.operands;
                splitter.split_by(raw, operands, &[&syntax.operands[..2], own])
            }
        }
    }
}

struct Decoder<'a> {
    source: &'a Source<'a>,
    module: Module,
    splitter: Splitter,
    args: Vec<Id>,
    sets: Vec<(Id, Set)>,
}

impl Decoder<'_> {
    fn inst(&mut self, raw: RawInst) -> Result<()> {
        let syntax = binary::syntax(raw.opcode).expect("the scan knew every opcode");
        let (results, operands) =
            raw.operands.split_at(usize::from(syntax.has_type) + usize::from(syntax.has_result));
        let mut inst = Inst::new(syntax.op, Id::NONE);
        if syntax.has_type {
            inst.ty = self.source.id(results[0], raw.offset)?;
            if inst.ty.index() >= self.module.input_numbers.len() || !self.module[inst.ty].op.is_type() {
                return Err(Error::malformed(
                    raw.offset,
                    format!("id {} is not a type declared earlier", results[0]),
                ));
            }
        }
        let is_extended =
            matches!(syntax.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) && operands.len() >= 2;
        let Operands { ids, literals, interleave } = if is_extended {
            let import = self.source.id(operands[0], raw.offset)?;
            let Some((_, set)) = self.sets.iter().find(|(id, _)| *id == import) else {
                return Err(Error::malformed(
                    raw.offset,
                    format!("id {} is not an imported instruction set", operands[0]),
                ));
            };
            inst.flags |= self.module[import].flags & Flags::DEBUG;
            inst.glsl = GlslOp::from_u32(operands[1]).filter(|_| matches!(set, Set::Glsl));
            set.split(&mut self.splitter, raw, syntax, operands)?
        } else {
            self.splitter.split(raw, operands, syntax)?
        };
        inst.interleave = match interleave {
            _ if syntax.op == Op::EntryPoint => 0,
            Some(interleave) => interleave,
            None => return Err(Error::unsupported(raw.offset, format!("Op{:?} is too long", syntax.op))),
        };
        self.source.ids(ids, raw.offset, &mut self.args)?;
        let id = self.module.add(inst, &self.args, literals);
        self.module.input_numbers.push(if syntax.has_result { results[results.len() - 1] } else { 0 });
        match syntax.op {
            Op::Capability => self.capability(raw),
            Op::ExtInstImport => self.import(raw, id),
            _ => Ok(()),
        }
    }

    fn capability(&mut self, raw: RawInst) -> Result<()> {
        let capability = Capability::from_u32(raw.operands[0]).expect("splitting knew the capability");
        let what = match capability {
            Capability::Kernel | Capability::Addresses => "an OpenCL kernel",
            Capability::Linkage => "a library to be linked",
            Capability::GraphARM => "a data graph",
            Capability::LongCompositesINTEL | Capability::SpecConditionalINTEL => "not for Vulkan",
            _ => {
                self.module.capabilities.push(capability);
                return Ok(());
            }
        };
        Err(Error::unsupported(raw.offset, format!("the module is {what} (capability {capability:?})")))
    }

    fn import(&mut self, raw: RawInst, id: Id) -> Result<()> {
        let name = binary::string(self.module.literals(id));
        let set = match ext_inst_table(&name) {
            _ if name == GLSL_SET => Set::Glsl,
            _ if name.starts_with("NonSemantic.") => Set::NonSemantic,
            Some(table) => Set::Tabled(table),
            None => {
                return Err(Error::unsupported(
                    raw.offset,
                    format!("the instruction set {name:?} is not one we know"),
                ));
            }
        };
        if name == GLSL_SET && !self.module.glsl_import.is_some() {
            self.module.glsl_import = id;
        }
        self.module[id].flags.set(Flags::DEBUG, DEBUG_SETS.iter().any(|set| name.starts_with(set)));
        self.sets.push((id, set));
        Ok(())
    }
}
