//! Turns each instruction but the annotations into an arena entry.
//!
//! The operands stay where they are in a copy of the input. They are numbers at first, because they
//! may refer forward, and become ids once every instruction has one.

use rspirv::grammar::{ExtInstOp, InstructionTable, ext_inst_table};
use spirv::{Capability, Op};

use super::{Source, span_of_last};
use crate::binary::{self, Class, HEADER_WORDS, Header, Operands, RawInst, Splitter, Syntax};
use crate::error::{Error, Result};
use crate::ir::{Extent, Flags, GlslOp, Id, IdMap, Inst, Module, Opcode, Span, Type};

const GLSL_SET: &str = "GLSL.std.450";
/// Each name may go on with a version.
const DEBUG_SETS: [&str; 3] = ["NonSemantic.Shader.DebugInfo.", "OpenCL.DebugInfo.", "DebugInfo"];

pub fn decode(words: &[u32]) -> Result<(Source<'_>, Module)> {
    let header = Header::read(words)?;
    let mut source = Source {
        words,
        offsets: Vec::with_capacity(words.len() / 4),
        annotation_offsets: Vec::with_capacity(words.len() / 8),
        ids: IdMap::new(Extent(words.len().min(header.bound as usize))),
    };
    source.offsets.push(0);
    let mut decoder = Decoder {
        source,
        module: Module::new(header, words),
        splitter: Splitter::default(),
        sets: Vec::new(),
    };
    if let Err(error) = decoder.instructions() {
        // A damaged file must not pass for a newer one.
        if matches!(error, Error::Unsupported { .. }) {
            binary::instructions(words).try_for_each(|inst| inst.map(drop))?;
        }
        return Err(error);
    }
    let Decoder { source, mut module, .. } = decoder;
    module.ids().try_for_each(|id| link(&source, &mut module, id))?;
    Ok((source, module))
}

#[inline(always)]
fn link(source: &Source, module: &mut Module, id: Id) -> Result<()> {
    for arg in module.args_mut(id) {
        *arg = source.ids[*arg].get().ok_or_else(|| source.undefined(arg.0, source.offset(id)))?;
    }
    Ok(())
}

enum Set {
    Glsl,
    /// Every operand is an id.
    NonSemantic,
    Tabled(&'static InstructionTable<ExtInstOp>),
}

struct Decoder<'a> {
    source: Source<'a>,
    module: Module,
    splitter: Splitter,
    sets: Vec<(Id, Set)>,
}

impl Decoder<'_> {
    fn instructions(&mut self) -> Result<()> {
        let (words, mut offset) = (self.source.words, HEADER_WORDS);
        while offset < words.len() {
            let raw = RawInst::at(words, offset)?;
            match binary::syntax(raw.opcode) {
                Some(syntax) if syntax.class == Class::Annotation => {
                    self.source.annotation_offsets.push(offset as u32)
                }
                Some(syntax) => self.inst(raw, syntax)?,
                None => {
                    return Err(Error::unsupported(
                        offset,
                        format!("opcode {} is not in the SPIR-V grammar we know", raw.opcode),
                    ));
                }
            }
            offset += 1 + raw.operands.len();
        }
        Ok(())
    }

    #[inline(always)]
    fn inst(&mut self, raw: RawInst, syntax: &Syntax) -> Result<()> {
        let (ty, number, operands) = match (syntax.has_type, syntax.has_result, raw.operands) {
            (true, _, [ty, number, rest @ ..]) => {
                (self.earlier_type(*ty, raw.offset)?, self.define(*number, raw.offset)?, rest)
            }
            (false, true, [number, rest @ ..]) => (Id::NONE, self.define(*number, raw.offset)?, rest),
            (false, false, all) => (Id::NONE, 0, all),
            _ => return Err(Error::malformed(raw.offset, format!("Op{} has too few operands", syntax.name))),
        };
        let mut inst = Inst::of(syntax, Type(ty));
        let span = match syntax.outline.count_ids(operands) {
            Some(ids) => span_of_last(raw, operands.len(), ids),
            None => self.split(raw, syntax, operands, &mut inst)?,
        };
        let id = self.module.adopt(inst, span);
        self.module.input_numbers.push(number);
        self.source.offsets.push(raw.offset as u32);
        match syntax.op {
            Op::Capability => self.capability(raw),
            Op::ExtInstImport => self.import(raw, id),
            // Each is bound to the instruction before or after it.
            Op::TypeStructContinuedINTEL
            | Op::ConstantCompositeContinuedINTEL
            | Op::SpecConstantCompositeContinuedINTEL
            | Op::CompositeConstructContinuedINTEL
            | Op::LoopControlINTEL => {
                Err(Error::unsupported(raw.offset, format!("Op{} is not for Vulkan", syntax.name)))
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn earlier_type(&self, number: u32, offset: usize) -> Result<Id> {
        let ty = self.source.ids[Id(number)];
        if self.module[ty].op().is_type() || self.module[ty].syntax().class == Class::Type {
            Ok(ty)
        } else {
            Err(Error::malformed(offset, format!("id {number} is not a type declared earlier")))
        }
    }

    /// Lets the number stand for the next instruction.
    #[inline(always)]
    fn define(&mut self, number: u32, offset: usize) -> Result<u32> {
        let (id, bound) = (self.source.end(), self.module.header.bound);
        if number == 0 || number >= bound {
            return Err(Error::malformed(
                offset,
                format!("id {number} is outside the header's bound of {bound}"),
            ));
        }
        match std::mem::replace(&mut self.source.ids[Id(number)], id) {
            Id::NONE => Ok(number),
            _ => Err(Error::malformed(offset, format!("id {number} is defined twice"))),
        }
    }

    /// Sorts operands that are not simply ids and then literals.
    fn split(&mut self, raw: RawInst, syntax: &Syntax, operands: &[u32], inst: &mut Inst) -> Result<Span> {
        let Operands { ids, literals, interleave } = match (syntax.op, operands) {
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[import, number, ref rest @ ..]) => {
                let Some((import, set)) = self.sets.iter().find(|(id, _)| *id == self.source.ids[Id(import)])
                else {
                    return Err(Error::malformed(
                        raw.offset,
                        format!("id {import} is not an imported instruction set"),
                    ));
                };
                let unknown = || {
                    Error::unsupported(
                        raw.offset,
                        format!("extended instruction {number} is not one we know"),
                    )
                };
                inst.flags |= self.module[*import].flags & Flags::STRIPPABLE;
                self.module.has_forward_references |= syntax.op == Op::ExtInstWithForwardRefsKHR;
                match set {
                    Set::Glsl => {
                        let grammar = binary::glsl_operands(number).ok_or_else(unknown)?;
                        inst.set_opcode(Opcode::from_glsl(GlslOp::from_u32(number).ok_or_else(unknown)?));
                        if grammar.len() == rest.len() {
                            return Ok(span_of_last(raw, rest.len(), rest.len()));
                        }
                        self.splitter.split(raw, rest, &[grammar])?
                    }
                    Set::NonSemantic => self.splitter.split(raw, operands, &[syntax.operands])?,
                    Set::Tabled(table) => {
                        let own = table.lookup_opcode(number).ok_or_else(unknown)?.operands;
                        self.splitter.split(raw, operands, &[&syntax.operands[..2], own])?
                    }
                }
            }
            _ => self.splitter.split(raw, operands, &[syntax.operands])?,
        };
        inst.interleave = match interleave {
            _ if syntax.op == Op::EntryPoint => 0,
            Some(interleave) => interleave,
            None => return Err(Error::unsupported(raw.offset, format!("Op{} is too long", syntax.name))),
        };
        Ok(self.module.store(bytemuck::cast_slice(ids), literals))
    }

    fn capability(&mut self, raw: RawInst) -> Result<()> {
        let Some(capability) = Capability::from_u32(raw.operands[0]) else {
            self.module.newer_capabilities.push(raw.operands[0]);
            return Ok(());
        };
        let what = match capability {
            Capability::Kernel | Capability::Addresses => "an OpenCL kernel",
            Capability::Linkage => "a library to be linked",
            Capability::GraphARM => "a data graph",
            Capability::SpecConditionalINTEL | Capability::FunctionVariantsINTEL => {
                "a set of function variants"
            }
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
        self.module[id].flags.set(Flags::NON_SEMANTIC, matches!(set, Set::NonSemantic));
        self.sets.push((id, set));
        Ok(())
    }
}
