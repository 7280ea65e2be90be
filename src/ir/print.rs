//! The IR as text, for people. The format is not stable.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::{
    Construct, Flags, Function, Id, Kind, Label, Module, Node, Number, Program, Region, Selector, Shape, Type,
};
use crate::binary::string;
use crate::escape::Escaped;

/// Types and constants nested more deeply than this are shown by number.
const MAX_INLINE_DEPTH: u32 = 4;
const MAX_INLINE_MEMBERS: usize = 16;

pub fn print(program: &Program) -> String {
    let module = &program.module;
    let mut printer = Printer { module, numbers: FxHashMap::default(), text: String::new(), indent: 0 };
    for &entry in &module.entry_points {
        let (model, name) = (module.literals(entry)[0], string(&module.literals(entry)[1..]));
        let model =
            spirv::ExecutionModel::from_u32(model).map_or_else(String::new, |model| format!("{model:?}"));
        let function = printer.name(module.arg(entry, 0));
        printer.line(&format!("entry {model} {name:?} = {function}"));
    }
    for &global in &module.globals {
        let is_shown_at_uses = module[global].is(Flags::CONSTANT | Flags::TYPE) || module.is_undef(global);
        if module[global].op == Op::TypeStruct || !is_shown_at_uses {
            printer.inst(global);
        }
    }
    // A function that has been moved into its caller has no body.
    for function in program.functions.iter().filter(|it| it.body.end.is_some()) {
        printer.line("");
        printer.function(function);
    }
    printer.text
}

pub fn print_function(module: &Module, function: &Function) -> String {
    let mut printer = Printer { module, numbers: FxHashMap::default(), text: String::new(), indent: 0 };
    printer.function(function);
    printer.text
}

struct Printer<'a> {
    module: &'a Module,
    /// Ids are numbered as they are first shown.
    numbers: FxHashMap<Id, usize>,
    text: String,
    indent: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "{:indent$}{}", "", Escaped(line), indent = self.indent * 2);
    }

    fn function(&mut self, function: &Function) {
        let (name, params) = (self.name(function.id), self.params(&function.params));
        let result = self.operand(self.module[function.id].ty, 0);
        self.line(&format!("fn {name}{params} -> {result} {{"));
        self.region(&function.body);
        self.line("}");
    }

    fn region(&mut self, region: &Region) {
        self.indent += 1;
        for node in &region.nodes {
            match node {
                Node::Inst(id) | Node::Debug(id) => self.inst(*id),
                Node::Construct(construct) => self.construct(construct),
            }
        }
        if self.module.target(region.end).is_some() {
            let jump = self.jump(region.end);
            self.line(&format!("jump {jump}"));
        } else {
            self.inst(region.end);
        }
        self.indent -= 1;
    }

    fn construct(&mut self, construct: &Construct) {
        let operand = self.operands(self.module.args(construct.head), 0);
        for (position, region) in construct.regions.iter().enumerate() {
            let heading = match (construct.kind, position) {
                (Kind::If, 0) => format!("if {operand}"),
                (Kind::If, _) => "} else".to_owned(),
                (Kind::Block, _) => "block".to_owned(),
                (Kind::Loop, 0) => format!("loop {}", self.entered(region)),
                (Kind::Loop, _) => format!("}} continuing {}", self.label(region.label)),
                (Kind::Switch, _) => {
                    let start = if position == 0 { format!("switch {operand}") } else { "}".to_owned() };
                    let show = |selector: &Selector| match selector {
                        Selector::Default => "default".to_owned(),
                        Selector::Value(value) => value.to_string(),
                    };
                    let selectors: Vec<_> = region.selectors.iter().map(show).collect();
                    format!("{start} case {} {}", selectors.join(", "), self.entered(region))
                }
            };
            self.line(&format!("{heading} {{"));
            self.region(region);
        }
        let merge = self.label(construct.merge);
        self.line(&format!("}} {merge}"));
    }

    fn entered(&mut self, region: &Region) -> String {
        let label = self.label(region.label);
        match self.module.jump_values(region.entry) {
            [] => label,
            values => format!("{label} from ({})", self.operands(values, 0)),
        }
    }

    fn label(&mut self, label: Label) -> String {
        let params = self.module.args(label);
        self.name(label) + &if params.is_empty() { String::new() } else { self.params(params) }
    }

    fn jump(&mut self, jump: Id) -> String {
        let label = self.name(self.module.arg(jump, 0));
        match self.module.jump_values(jump) {
            [] => label,
            values => format!("{label}({})", self.operands(values, 0)),
        }
    }

    fn params(&mut self, params: &[Id]) -> String {
        let params: Vec<_> = params.iter().map(|&param| self.definition(param)).collect();
        format!("({})", params.join(", "))
    }

    fn definition(&mut self, id: Id) -> String {
        format!("{}: {}", self.name(id), self.operand(self.module[id].ty, 0))
    }

    fn inst(&mut self, id: Id) {
        let inst = self.module[id];
        let mut line = match self.module[inst.ty].op {
            _ if inst.is(Flags::GLOBAL) && (inst.op == Op::TypeStruct || inst.is(Flags::DEBUG)) => {
                self.name(id) + " = "
            }
            Op::Nop | Op::TypeVoid => String::new(),
            _ => self.definition(id) + " = ",
        };
        line += &match (inst.glsl(), self.module.debug_op(id)) {
            (Some(glsl), _) => format!("glsl.{glsl:?}"),
            (_, Some(debug)) => format!("{debug:?}"),
            _ => format!("{:?}", inst.op),
        };
        let hidden = usize::from(inst.is(Flags::DEBUG));
        let (args, literals) = (&self.module.args(id)[hidden..], &self.module.literals(id)[hidden..]);
        if !args.is_empty() {
            line += &format!(" {}", self.operands(args, 0));
        }
        if !literals.is_empty() && !inst.is_variable() {
            line += &format!(" {literals:?}");
        }
        for (_, decoration) in Flags::DECORATIONS.iter().filter(|(flag, _)| inst.is(*flag)) {
            line += &format!(" @{decoration:?}");
        }
        self.line(&line);
    }

    fn name(&mut self, id: impl Into<Id>) -> String {
        let (id, next) = (id.into(), self.numbers.len());
        let number = *self.numbers.entry(id).or_insert(next);
        let given =
            self.module.annotations(id).find(|note| note.op == Op::Name).map(|note| string(note.literals));
        let sigil = if self.module[id].op == Op::Label { '^' } else { '%' };
        match given.as_deref().and_then(|name| name.split('(').next()).filter(|name| !name.is_empty()) {
            Some(name) => format!("{sigil}{name}.{number}"),
            None => format!("{sigil}{number}"),
        }
    }

    fn operands(&mut self, ids: &[Id], depth: u32) -> String {
        ids.iter().map(|&id| self.operand(id, depth)).collect::<Vec<_>>().join(", ")
    }

    fn operand(&mut self, id: impl Into<Id>, depth: u32) -> String {
        let (id, module) = (id.into(), self.module);
        match module[id].op {
            _ if depth > MAX_INLINE_DEPTH => self.name(id),
            _ if module[id].is(Flags::TYPE) => self.ty(Type(id), depth + 1),
            Op::Undef => "undef".to_owned(),
            Op::String => format!("{:?}", string(module.literals(id))),
            Op::ConstantComposite if module.args(id).len() <= MAX_INLINE_MEMBERS => {
                format!("({})", self.operands(module.args(id), depth + 1))
            }
            op => match (module.scalar_bits(id), module.numeric_of(id)) {
                (Some(bits), Some((scalar, _))) => match (scalar.number, scalar.width) {
                    (Number::Bool, _) => (bits == 1).to_string(),
                    (Number::Unsigned, _) => format!("{bits}u"),
                    (Number::Signed, _) => scalar.sign_extend(bits).to_string(),
                    (Number::Float, 32) => format!("{:?}", f32::from_bits(bits as u32)),
                    (Number::Float, _) => format!("{:?}", scalar.float_value(bits)),
                },
                _ if op == Op::ConstantNull => "null".to_owned(),
                _ => self.name(id),
            },
        }
    }

    fn ty(&mut self, ty: Type, depth: u32) -> String {
        match self.module.shape(ty) {
            Shape::Scalar(scalar) => match scalar.number {
                Number::Bool => "bool".to_owned(),
                Number::Unsigned => format!("u{}", scalar.width),
                Number::Signed => format!("i{}", scalar.width),
                Number::Float => format!("f{}", scalar.width),
            },
            Shape::Vector { component: part, count } | Shape::Matrix { column: part, count } => {
                format!("{}x{count}", self.operand(part, 0))
            }
            Shape::Array { .. } => format!("[{}]", self.operands(self.module.args(ty), depth)),
            Shape::Pointer { class, pointee } if pointee.is_some() => {
                format!("*{class:?} {}", self.operand(pointee, depth))
            }
            Shape::Struct => self.name(ty),
            _ => format!("{:?}", self.module[ty].op).replacen("Type", "", 1),
        }
    }
}
