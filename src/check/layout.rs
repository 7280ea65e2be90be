//! The order of the sections outside the functions.

use spirv::Op;

use super::rule::Rule;
use super::walk::{Inst, Walk};
use crate::binary::{Class, FIRST_OF_EXTENSIONS};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Decorations,
    Declarations,
    Functions,
}

impl Walk<'_> {
    /// For an instruction outside the functions.
    #[inline(always)]
    pub fn enter_section(&mut self, inst: &Inst, class: Class) {
        let section = match (class, inst.op) {
            (Class::Annotation, _) | (_, Op::DecorationGroup) => Section::Decorations,
            (Class::Type | Class::Constant, _) => Section::Declarations,
            (_, Op::Variable | Op::UntypedVariableKHR | Op::Undef) => Section::Declarations,
            (_, Op::Capability) => Section::Capabilities,
            (_, Op::Extension) => Section::Extensions,
            (_, Op::ExtInstImport) => Section::Imports,
            (_, Op::MemoryModel) => Section::MemoryModel,
            (_, Op::EntryPoint) => Section::EntryPoints,
            (_, Op::ExecutionMode | Op::ExecutionModeId) => Section::ExecutionModes,
            (_, Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension) => Section::Sources,
            (_, Op::ModuleProcessed) => Section::Processes,
            // What is left of the core is code. An extension may put its instructions anywhere.
            _ => return self.require(inst.raw.opcode >= FIRST_OF_EXTENSIONS, Rule::Layout, inst),
        };
        self.require(self.section <= section, Rule::Layout, inst);
        self.section = section;
    }
}
