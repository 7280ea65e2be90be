//! Removes the types, constants, variables and strings that nothing refers to.
//!
//! Whatever reflection can see stays, unless the interface is to be trimmed. This runs last, because
//! the module would still hand out the types and constants that it removes.

use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::Context;
use crate::binary::Class;
use crate::ir::{DebugOp, Flags, Id, IdMap, Location, Module, Program};
use crate::options::Pass;

pub fn run(program: &mut Program, context: &Context) {
    let module = &program.module;
    let mut marker = Marker {
        module,
        is_live: IdMap::new(module.extent()),
        work: Vec::new(),
        location: Location::default(),
    };
    for function in &program.functions {
        [function.id, function.debug_definition]
            .iter()
            .chain(&function.params)
            .for_each(|&id| marker.visit(id));
        marker.is_live[function.id] = true;
        function.body.for_each_inst(&mut |id| marker.visit(id));
        function.body.for_each_region(&mut |region| {
            let labels = region.constructs().flat_map(|construct| construct.labels());
            labels.flat_map(|label| module.args(label)).for_each(|&param| marker.visit(param));
        });
    }
    let keeps_all = !context.runs(Pass::DeadGlobals);
    let globals = module.globals.iter().filter(|&&id| keeps_all || is_root(module, context, id));
    let sources =
        module.sources.iter().filter(|&&id| module[id].op != Op::String || !module.omits_debug_marks);
    let imports = module
        .imports
        .iter()
        .filter(|&&id| keeps_all && !module.omits_debug_marks || !is_removable_import(module, id));
    globals
        .chain(sources)
        .chain(imports)
        .chain(&module.modes)
        .chain(&module.alias_scopes)
        .for_each(|&id| marker.need(id));
    while let Some(id) = marker.work.pop() {
        marker.visit(id);
    }
    let mut is_live = marker.is_live;
    let module = &mut program.module;
    for &id in module.globals.iter().filter(|&&id| module[id].op == Op::TypeForwardPointer) {
        is_live[id] = is_live[module.arg(id, 0)];
    }
    module.globals.iter().filter(|&&id| !is_live[id]).for_each(|_| context.count(Pass::DeadGlobals));
    for section in [&mut module.globals, &mut module.sources, &mut module.imports] {
        section.retain(|&id| is_live[id]);
    }
    for entry in module.entry_points.clone() {
        let interface = module.owned_args(entry);
        module.retain_args(entry, |position| is_live[interface[position]]);
    }
    forget_in_debug_information(module, &is_live);
}

fn is_removable_import(module: &Module, import: Id) -> bool {
    import == module.glsl_import || module[import].is(Flags::DEBUG)
}

fn is_root(module: &Module, context: &Context, id: Id) -> bool {
    let inst = &module[id];
    let trims = context.options.trim_interface;
    match module.storage_class(id).filter(|_| inst.is_variable()) {
        Some(StorageClass::Private | StorageClass::Workgroup) => inst.is(Flags::PINNED) && !trims,
        // Merely declaring these makes a fragment shader run for each sample.
        Some(StorageClass::Input) => {
            let is_per_sample = |target| {
                module.annotations(target).any(|note| note.parameters_of(Decoration::Sample).is_some())
            };
            !trims
                || matches!(module.built_in(id), Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
                || is_per_sample(id)
                || is_per_sample(module.without_arrays(module.pointee(id)))
        }
        Some(
            StorageClass::Uniform
            | StorageClass::UniformConstant
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant,
        ) => !trims,
        Some(_) => true,
        None if inst.syntax().class == Class::Constant => {
            inst.is(Flags::PINNED) && (!trims || module.built_in(id).is_some())
        }
        None => matches!(inst.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR),
    }
}

struct Marker<'a> {
    module: &'a Module,
    is_live: IdMap<bool>,
    work: Vec<Id>,
    location: Location,
}

impl Marker<'_> {
    #[inline(always)]
    fn need(&mut self, id: Id) {
        if self.module[id].is(Flags::GLOBAL) && !self.is_live[id] {
            self.is_live[id] = true;
            self.work.push(id);
        }
    }

    /// Needs what `id` refers to.
    #[inline(always)]
    fn visit(&mut self, id: Id) {
        let module = self.module;
        let inst = &module[id];
        self.need(inst.ty);
        if inst.glsl.is_some() {
            self.need(module.glsl_import);
        }
        let is_weak = inst.flags.contains(Flags::DEBUG | Flags::GLOBAL);
        module
            .args(id)
            .iter()
            .filter(|&&arg| !is_weak || !is_code(module, arg))
            .for_each(|&arg| self.need(arg));
        if module.has_annotation_operands() {
            module
                .annotations(id)
                .flat_map(|note| note.ids)
                .for_each(|&operand| self.need(module.resolve(operand)));
        }
        if std::mem::replace(&mut self.location, inst.location) != inst.location {
            let place = module.place(inst.location);
            for marker in [place.line, place.debug_line, place.scope] {
                self.need(module[marker].ty);
                module.args(marker).iter().for_each(|&arg| self.need(arg));
            }
        }
    }
}

/// Debug information does not keep these alive.
fn is_code(module: &Module, id: Id) -> bool {
    module[id].is_variable() || module[id].op == Op::Function
}

fn forget_in_debug_information(module: &mut Module, is_live: &IdMap<bool>) {
    let mut position = 0;
    while let Some(&id) = module.globals.get(position) {
        if module[id].is(Flags::DEBUG)
            && let Some(at) = module.args(id).iter().position(|&arg| !is_live[arg] && is_code(module, arg))
        {
            let none = module.add_debug(id, DebugOp::DebugInfoNone, &[]);
            module[none].flags |= Flags::GLOBAL;
            module.args_mut(id)[at] = none;
            module.globals.insert(position, none);
        }
        position += 1;
    }
}
