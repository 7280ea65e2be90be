//! Debug information, and non-semantic instructions in every place that they may stand.

use spirv::Op;

use super::Writer;
use super::builder::{Numeric, push, text};

const DEBUG_SET: &str = "NonSemantic.Shader.DebugInfo.100";
const UNKNOWN_SET: &str = "NonSemantic.Example.Notes";

/// The instructions of the debug set.
#[derive(Clone, Copy)]
enum Debug {
    CompilationUnit = 1,
    TypeBasic = 2,
    TypeFunction = 8,
    Function = 20,
    Scope = 23,
    LocalVariable = 26,
    Declare = 28,
    Value = 29,
    Expression = 31,
    Source = 35,
    FunctionDefinition = 101,
    Line = 103,
}

/// Each is 0 in a module without it.
#[derive(Default)]
pub struct Notes {
    file: u32,
    debug_set: u32,
    unknown_set: u32,
    /// What stands after the functions.
    trailing: Vec<u32>,
}

impl Writer {
    pub fn choose_notes(&mut self) {
        let [file, debug_set, unknown_set] =
            [40, 50, 15].map(|percent| if self.chance(percent) { self.builder.id() } else { 0 });
        self.notes = Notes { file, debug_set: debug_set * file.min(1), unknown_set, trailing: Vec::new() };
    }

    pub fn note_imports(&mut self) {
        for (set, name) in [(self.notes.debug_set, DEBUG_SET), (self.notes.unknown_set, UNKNOWN_SET)] {
            if set != 0 {
                push(&mut self.builder.preamble, Op::ExtInstImport, &[vec![set], text(name)].concat());
            }
        }
    }

    pub fn finish_notes(&mut self) {
        if self.notes.file != 0 {
            push(
                &mut self.builder.preamble,
                Op::String,
                &[vec![self.notes.file], text("wide.glsl")].concat(),
            );
        }
        self.builder.code.append(&mut self.notes.trailing);
    }

    fn debug_global(&mut self, op: Debug, operands: &[u32]) -> u32 {
        let void = self.builder.intern(Op::TypeVoid, 0, &[]);
        self.builder.intern(Op::ExtInst, void, &[&[self.notes.debug_set, op as u32], operands].concat())
    }

    fn note(&mut self, set: u32, number: u32, operands: &[u32]) {
        let void = self.builder.intern(Op::TypeVoid, 0, &[]);
        self.builder.emit(Op::ExtInst, void, &[&[set, number], operands].concat());
    }

    /// Follows the variables of the function's first block.
    pub fn note_function(&mut self, function: u32) {
        let Notes { file, debug_set, unknown_set, .. } = self.notes;
        let void = self.builder.intern(Op::TypeVoid, 0, &[]);
        if debug_set != 0 {
            let [zero, one, line] = [0, 1, function].map(|it| self.builder.uint(it));
            let source = self.debug_global(Debug::Source, &[file]);
            let unit = self.debug_global(Debug::CompilationUnit, &[one, one, source, one]);
            let ty = self.debug_global(Debug::TypeFunction, &[zero, void]);
            let scope =
                self.debug_global(Debug::Function, &[file, ty, source, line, zero, unit, file, zero, line]);
            self.note(debug_set, Debug::Scope as u32, &[scope]);
            self.note(debug_set, Debug::FunctionDefinition as u32, &[scope, function]);
            self.scope.debug_scope = scope;
        }
        if unknown_set != 0 && self.chance(50) {
            let [first, second] = [(); 2].map(|()| self.builder.id());
            if self.chance(50) {
                let operands = [void, first, unknown_set, 1, second];
                push(&mut self.notes.trailing, Op::ExtInstWithForwardRefsKHR, &operands);
            }
            push(&mut self.notes.trailing, Op::ExtInst, &[void, second, unknown_set, 2, function]);
        }
    }

    pub fn note_statement(&mut self) {
        let Notes { file, debug_set, unknown_set, .. } = self.notes;
        let (line, last) = (self.rng.u32(1..100), self.scope.values.last().map(|it| it.1));
        if unknown_set != 0 && self.chance(15) {
            let named = self.pick(&[self.scope.block, last.unwrap_or(self.scope.block)]);
            self.note(unknown_set, 3, &[named]);
        }
        if file == 0 || self.chance(50) {
            return;
        }
        if debug_set == 0 {
            return self.builder.effect(Op::Line, &[file, line, 0]);
        }
        let [zero, bits, unsigned, line] = [0, 32, 6, line].map(|it| self.builder.uint(it));
        let (scope, source) = (self.scope.debug_scope, self.debug_global(Debug::Source, &[file]));
        self.note(debug_set, Debug::Scope as u32, &[scope]);
        self.note(debug_set, Debug::Line as u32, &[source, line, line, zero, zero]);
        let ty = self.debug_global(Debug::TypeBasic, &[file, bits, unsigned, zero]);
        let variable = self.debug_global(Debug::LocalVariable, &[file, ty, source, line, zero, scope, zero]);
        let (op, subject) = match last {
            Some(value) if self.chance(50) => (Debug::Value, value),
            _ => (Debug::Declare, self.locals(Numeric::UINT).plain),
        };
        let expression = self.debug_global(Debug::Expression, &[]);
        self.note(debug_set, op as u32, &[variable, subject, expression]);
    }
}
