//! Finds out what a stage does with each component.
//!
//! A copy of the stage gets a scalar variable for each, and is optimized. The inputs that are still loaded are then
//! those that matter, and each store to an output shows its value. So linking sees whatever the passes can see.

use rustc_hash::FxHashMap;
use spirv::ExecutionModel;

use crate::analysis::{CallGraph, Divergence, Purpose, Quantity, Varies, component_origin, root_of};
use crate::error::{Error, Result};
use crate::ir::{Id, Memory, Module, Program, Traits, View};
use crate::options::Options;
use crate::passes::varyings::{Interface, Leaf, Place, Slot, rewire};
use crate::pipeline;
use crate::remark::Position;

/// A store: the stretch of plain code that it is in, the vertex that it is for, and where its value comes from.
pub type Store = (u32, Id, (Id, u32));

#[derive(Default)]
pub struct Finding {
    /// If it is loaded, with the place of one load.
    pub load: Option<Option<Position>>,
    /// Two outputs with the same stores always hold the same.
    pub stores: Vec<Store>,
    /// If no store gives it another defined value.
    pub constant: Option<u64>,
    pub is_same_in_primitive: bool,
}

/// Looks at the components that `is_wanted` accepts, of the varyings that nothing holds.
pub fn run(
    words: &[u32],
    mut program: Program,
    interface: &Interface,
    options: &Options,
    is_wanted: impl Fn(Slot) -> bool,
) -> Result<FxHashMap<Slot, Finding>> {
    let (edit, mut slots) = (program.module.edit(), FxHashMap::default());
    let mut places = Vec::new();
    for varying in &interface.varyings {
        let place = |leaf: &Leaf| {
            if !is_wanted(leaf.slot) {
                return Place::NOWHERE;
            }
            let variable = edit.add_varying(interface.class, (leaf.scalar, 1), varying.outer);
            slots.insert(variable, leaf.slot);
            Place::In { variable, component: 0 }
        };
        places.push(varying.hold.is_none().then(|| varying.leaves.iter().map(place).collect()));
    }
    rewire(edit, &mut program.functions, interface, &places);
    let pipeline = pipeline::run_edited(words, options, &program)?;
    let (Program { module, functions }, facts) = (&pipeline.program, &pipeline.context.facts);
    let mut findings: FxHashMap<Slot, Finding> = slots.values().map(|&it| (it, Finding::default())).collect();
    let (mut stretch, mut may_differ) = (0, false);
    for function in functions {
        function.body().for_each_inst(&mut |id| {
            let pointer = module.loaded_pointer(id).or(module.written_pointer(id));
            let finding = pointer.and_then(|it| findings.get_mut(slots.get(&root_of(module, it))?));
            // The vertices of a primitive may be in different subgroups, and may see each other's writes.
            may_differ |=
                module.collective(id).is_some() || facts.writes(module, id).intersects(Memory::DEVICE);
            match (finding, module.view(id)) {
                (Some(finding), View::Store { pointer, value }) => {
                    let vertex = module.args(pointer).get(1).copied().unwrap_or_default();
                    finding.stores.push((stretch, vertex, component_origin(module, value, 0)));
                }
                (Some(finding), _) => _ = finding.load.get_or_insert_with(|| module.position(id)),
                (None, View::Store { .. }) => {}
                // Heads and ends have no result.
                _ if module.type_of(id).is_some() && facts.effects(module, id).has(Traits::DELETE) => {}
                _ => stretch += 1,
            }
        });
    }
    findings.values_mut().for_each(|it| it.constant = constant(module, &it.stores));
    let has_vertices =
        module.has_stage(ExecutionModel::Vertex) || module.has_stage(ExecutionModel::TessellationEvaluation);
    if interface.is_gathered && has_vertices && !may_differ && !facts.has_unmodelled_mode {
        let graph = CallGraph::new(&pipeline.program, false)
            .map_err(|_| Error::internal("a function calls itself"))?;
        let divergence = Divergence::new(&pipeline.program, &graph, facts, &[], Purpose::Reporting);
        for (&variable, slot) in &slots {
            let varies = divergence.varies(Quantity::Contents(variable)).contains(Varies::PRIMITIVE);
            findings.entry(*slot).or_default().is_same_in_primitive = !varies;
        }
    }
    Ok(findings)
}

/// What was never written is taken to be 0, as most drivers have it.
fn constant(module: &Module, stores: &[Store]) -> Option<u64> {
    let defined = stores.iter().map(|it| it.2).filter(|&(value, _)| !module.is_undef(value));
    let mut values = defined.map(|(value, index)| Some(module.components(value)?[index as usize]));
    let first = values.next().unwrap_or(Some(0));
    first.filter(|_| values.all(|other| other == first))
}
