//! What stands outside functions.

use spirv::{Capability, Decoration, Op};

use super::Editor;
use crate::binary;
use crate::ir::{Flags, Function, Id, IdMap, Inst, Literals, Module, Node, Type};

impl Editor {
    fn add_named(&mut self, op: Op, name: &str) -> Id {
        self.raw().add(Inst::new(op, Type::NONE).flagged(Flags::GLOBAL), &[], &binary::string_words(name))
    }

    pub(super) fn import_glsl(&mut self) {
        if !self.glsl_import.is_some() {
            self.0.glsl_import = self.add_named(Op::ExtInstImport, "GLSL.std.450");
            self.0.imports.push(self.glsl_import);
        }
    }

    pub fn require_capability(&mut self, capability: Capability) {
        if !self.has_capability(capability) {
            self.raw().capabilities.push(capability);
        }
    }

    pub fn require_extension(&mut self, name: &str) {
        if !self.has_extension(name) {
            let extension = self.add_named(Op::Extension, name);
            self.0.extensions.push(extension);
        }
    }

    pub fn remove_extensions(&mut self, is_gone: impl Fn(&str) -> bool) {
        self.raw().extensions =
            self.extensions.iter().copied().filter(|&id| !is_gone(&self.text(id))).collect();
    }

    /// Leaves names, locations and the record of earlier tools out of the output. Remarks still have them.
    pub fn omit_debug_marks(&mut self) {
        self.raw().omits_debug_marks = true;
        self.0.processes.clear();
    }

    /// Removes these decorations wherever they are. Returns whether any decoration with a string is left.
    pub fn remove_decorations(&mut self, decorations: &[Decoration]) -> bool {
        let mut has_strings = false;
        for id in self.ids().filter(|&id| !self[id].annotations.is_empty()).collect::<Vec<_>>() {
            self.raw().edit_annotations(id, |note| {
                decorations.iter().all(|&it| note.parameters_of(it).is_none()).then(|| note.literals.into())
            });
            has_strings |=
                self.annotations(id).any(|it| matches!(it.op, Op::DecorateString | Op::MemberDecorateString));
        }
        has_strings
    }

    /// Removes notes, imports and source text, inside functions and outside. No code may use them.
    pub fn remove_notes(&mut self, functions: &mut [Function], is_gone: impl Fn(&Module, Id) -> bool) {
        let keep = |section: &[Id]| section.iter().copied().filter(|&id| !is_gone(self, id)).collect();
        let kept = (keep(&self.imports), keep(&self.sources), keep(&self.globals));
        let module = self.raw();
        (module.imports, module.sources, module.globals) = kept;
        if !module.omits_debug_marks {
            module.forget_markers(&is_gone);
        }
        module.has_debug_nodes &= module.imports.iter().any(|&import| module.is_debug(import));
        for function in functions {
            function.debug_definition =
                function.debug_definition.get().filter(|&id| !is_gone(module, id)).unwrap_or_default();
            function.body.for_each_region_mut(&mut |region| {
                region
                    .nodes
                    .retain(|node| !matches!(*node, Node::Inst(id) | Node::Debug(id) if is_gone(module, id)))
            });
        }
    }

    /// Removes the other declarations, from interfaces and debug information too. Returns how many went.
    ///
    /// No type or constant may be asked for afterwards, since it might be one of those.
    pub fn retain_declarations(&mut self, functions: &mut [Function], mut is_live: IdMap<bool>) -> usize {
        if self.imports.iter().any(|&import| self.is_debug(import)) {
            for id in self.globals.clone() {
                for at in 0..if is_live[id] && self.is_debug(id) { self.args(id).len() } else { 0 } {
                    if !is_live[self.arg(id, at)] {
                        let none = self.no_debug_information(id);
                        (self.0.args_mut(id)[at], is_live[none]) = (none, true);
                    }
                }
            }
            for function in functions {
                self.stop_telling_of(&mut function.body, |module, id| module.is_global(id) && !is_live[id]);
            }
        }
        let module = self.raw();
        for &id in module.globals.iter().filter(|&&id| module[id].op == Op::TypeForwardPointer) {
            is_live[id] = is_live[module.arg(id, 0)];
        }
        let count = module.globals.len();
        for section in [&mut module.globals, &mut module.sources, &mut module.imports] {
            section.retain(|&id| is_live[id]);
        }
        for entry in module.entry_points.clone() {
            let interface = module.owned_args(entry);
            module.retain_args(entry, |position| is_live[interface[position]]);
        }
        count - module.globals.len()
    }

    /// Turns an `OpUndef` into the null constant of its type, wherever it is used.
    pub fn make_null(&mut self, undef: Id) {
        self.raw()[undef].set_syntax(binary::syntax(Op::ConstantNull as u32).expect("it is in the grammar"));
    }

    /// Removes the members of a struct for which `renumber` gives no new position.
    pub fn renumber_members(&mut self, ty: Type, renumber: impl Fn(u32) -> Option<u32>) {
        self.raw().retain_args(ty, |member| renumber(member as u32).is_some());
        self.0.edit_annotations(ty.0, |note| {
            let mut literals = Literals::from_slice(note.literals);
            if let Some(member) = note.member() {
                literals[0] = renumber(member)?;
            }
            Some(literals)
        });
    }

    /// Gives an access chain, an extract or an `OpArrayLength` another member at this step of its path.
    pub fn select_member(&mut self, id: Id, step: usize, member: u32) {
        if self[id].is_access_chain() {
            let index = self.splat(self.type_of(self.arg(id, step + 1)), member.into());
            self.raw().args_mut(id)[step + 1] = index;
        } else {
            let (args, mut literals) = (self.owned_args(id), Literals::from_slice(self.literals(id)));
            literals[step] = member;
            self.raw().set_operands(id, &args, &literals);
        }
    }
}
