//! Sends each component of a varying to a new place, and removes the old variables.
//!
//! ```text
//! a = v; if c { a.x = 1 }; b = a.y; return     =>     t = v; if c { t.x = 1 }; u = t.y; packed = (t.x, u); return
//! ```
//!
//! Where only one invocation writes an output, it is first kept in a local, as here. The stage can then read it back,
//! and each location gets one store. Otherwise each access is rewritten where it stands. The other passes tidy up.

use rustc_hash::FxHashMap;
use spirv::{ExecutionModel, StorageClass};

use super::survey::{Interface, Varying, count_leaves};
use crate::ir::{Editor, Function, Id, Ids, Marks, Node, Opcode, Region, Type, View};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A store there does nothing, and a load gives these bits.
    Constant(u64),
    In {
        variable: Id,
        component: u32,
    },
}

impl Place {
    pub const NOWHERE: Self = Self::Constant(0);
}

/// `places` has a list for each varying that is to go. It is empty for one that is never loaded and goes whole.
pub fn rewire(
    edit: &mut Editor,
    functions: &mut [Function],
    interface: &Interface,
    places: &[Option<Vec<Place>>],
) {
    let gone: Vec<(&Varying, &[Place])> = interface
        .varyings
        .iter()
        .zip(places)
        .filter_map(|(it, places)| Some((it, places.as_deref()?)))
        .collect();
    let (entry, mut prologue) = (edit.args(edit.entry_points[0])[0], Vec::new());
    let mut homes: Vec<Vec<Place>> = gone.iter().map(|it| it.1.to_vec()).collect();
    for ((varying, _), homes) in
        gone.iter().zip(&mut homes).filter(|it| interface.is_gathered && !it.1.is_empty())
    {
        let mut variable = Id::NONE;
        for (leaf, home) in varying.leaves.iter().zip(homes) {
            if leaf.index == 0 {
                variable = edit.add_variable(leaf.row, Id::NONE);
                // What a path leaves unwritten must be the same in every copy that linking makes of the stage.
                let zero = edit.splat(leaf.row, 0);
                edit.set_initializer(variable, zero);
                prologue.push(variable);
            }
            *home = Place::In { variable, component: leaf.index };
        }
        let initializer = edit.take_initializer(varying.variable);
        prologue.extend(
            initializer.map(|value| edit.build(Id::NONE, View::Store { pointer: varying.variable, value })),
        );
    }
    let pointers =
        gone.iter().enumerate().map(|(position, it)| (it.0.variable, (position, Ids::new()))).collect();
    let mut rewirer = Rewirer {
        edit,
        gone: &gone,
        homes: &homes,
        pointers,
        hands_on: false,
        out: Vec::new(),
        origin: Id::NONE,
    };
    for function in functions.iter_mut() {
        rewirer.hands_on = interface.is_gathered && function.id == entry;
        let body = rewirer.edit.body(function);
        if rewirer.hands_on {
            body.prepend(prologue.drain(..));
        }
        rewirer.region(body);
    }
    edit.finish(functions);
    edit.remove_variables(functions, gone.iter().map(|it| it.0.variable));
}

struct Rewirer<'a> {
    edit: &'a mut Editor,
    gone: &'a [(&'a Varying, &'a [Place])],
    /// Where the stage's own accesses go.
    homes: &'a [Vec<Place>],
    /// For a pointer into one of `gone`, its position there and the indices.
    pointers: FxHashMap<Id, (usize, Ids)>,
    hands_on: bool,
    out: Vec<Node>,
    origin: Id,
}

impl Rewirer<'_> {
    fn region(&mut self, region: &mut Region) {
        let outer = std::mem::take(&mut self.out);
        for mut node in std::mem::take(&mut region.nodes) {
            match &mut node {
                Node::Inst(id) if self.absorb(*id).is_some() => continue,
                Node::Inst(id) if self.edit.opcode(*id).is(Marks::EMITS) => self.hand_on(*id),
                Node::Construct(construct) => {
                    construct.regions.iter_mut().for_each(|inner| self.region(inner))
                }
                _ => {}
            }
            self.out.push(node);
        }
        if self.edit.is_return(region.end) && !self.edit.has_stage(ExecutionModel::Geometry) {
            self.hand_on(region.end);
        }
        region.nodes = std::mem::replace(&mut self.out, outer);
    }

    fn add(&mut self, view: View) -> Id {
        self.edit.append(&mut self.out, self.origin, view)
    }

    /// `None` if the instruction has nothing to do with the varyings that go.
    fn absorb(&mut self, id: Id) -> Option<()> {
        let (position, path) = self.pointers.get(self.edit.args(id).first()?)?.clone();
        let (varying, homes) = (self.gone[position].0, &self.homes[position]);
        let stored = match self.edit.view(id) {
            View::Chain { indices, .. } => {
                self.pointers.insert(id, (position, [&path, indices].concat().into()));
                return Some(());
            }
            _ if homes.is_empty() => return Some(()),
            View::Store { value, .. } => Some(value),
            _ => None,
        };
        self.origin = id;
        let places = &homes[varying.locate(self.edit, &path).expect("the survey has seen this access")..];
        let (vertex, ty) = (path.first().copied().filter(|_| varying.outer.is_some()), self.edit.type_of(id));
        match (stored, varying.outer.filter(|_| path.is_empty())) {
            (Some(value), None) => self.store(value, places, vertex),
            (Some(composite), Some(length)) => (0..length).for_each(|at| {
                let (value, vertex) =
                    (self.add(View::Extract { composite, path: &[at] }), self.edit.u32_constant(at));
                self.store(value, places, Some(vertex));
            }),
            (None, None) => {
                let value = self.load(ty, places, vertex);
                self.edit.replace(id, value);
            }
            (None, Some(length)) => {
                let element = self.edit.member_type(ty, 0)?;
                let part = |at| {
                    let vertex = self.edit.u32_constant(at);
                    self.load(element, places, Some(vertex))
                };
                let parts: Ids = (0..length).map(part).collect();
                let value = self.add(View::Construct { ty, parts: &parts });
                self.edit.replace(id, value);
            }
        }
        Some(())
    }

    /// The scalar or the vector that a new variable has for each vertex.
    fn row(&self, variable: Id) -> Type {
        self.edit.without_arrays(self.edit.pointee(variable))
    }

    fn pointer(&mut self, base: Id, vertex: Option<Id>, component: Option<u32>) -> Id {
        let (row, class) = (self.row(base), self.edit.storage_class(base).expect("it is a variable"));
        let inner =
            component.and_then(|it| Some((self.edit.member_type(row, it)?, self.edit.u32_constant(it))));
        let indices: Ids = vertex.into_iter().chain(inner.map(|it| it.1)).collect();
        let ty = self.edit.pointer_type(class, inner.map_or(row, |it| it.0));
        if indices.is_empty() {
            base
        } else {
            self.add(View::Chain { ty, base, indices: &indices, is_in_bounds: false })
        }
    }

    /// The two stages may disagree about the sign of an integer.
    fn cast(&mut self, value: Id, ty: Type) -> Id {
        if self.edit.type_of(value) == ty {
            return value;
        }
        self.add(View::Apply { opcode: Opcode::Bitcast, ty, operands: &[value] })
    }

    fn load(&mut self, ty: Type, mut places: &[Place], vertex: Option<Id>) -> Id {
        let Some(count) = self.edit.member_count(ty) else {
            return match places[0] {
                Place::Constant(bits) => self.edit.splat(ty, bits),
                Place::In { variable, component } => {
                    let value = self.load_component(variable, vertex, component);
                    self.cast(value, ty)
                }
            };
        };
        let mut parts = Ids::new();
        for member in (0..count).filter_map(|at| self.edit.member_type(ty, at)).collect::<Vec<_>>() {
            parts.push(self.load(member, places, vertex));
            places = &places[count_leaves(self.edit, member)..];
        }
        self.add(View::Construct { ty, parts: &parts })
    }

    fn load_component(&mut self, variable: Id, vertex: Option<Id>, component: u32) -> Id {
        // Another invocation may be writing the other components of an output.
        let is_shared = self.edit.storage_class(variable) == Some(StorageClass::Output);
        let pointer = self.pointer(variable, vertex, is_shared.then_some(component));
        let value = self.add(View::Load { pointer });
        match self.edit.vector_length(value) {
            Some(_) => self.add(View::Extract { composite: value, path: &[component] }),
            None => value,
        }
    }

    fn take_apart(&mut self, composite: Id, scalars: &mut Ids) {
        let Some(count) = self.edit.member_count(self.edit.type_of(composite)) else {
            return scalars.push(composite);
        };
        for at in 0..count {
            let part = self.add(View::Extract { composite, path: &[at] });
            self.take_apart(part, scalars);
        }
    }

    fn store(&mut self, value: Id, places: &[Place], vertex: Option<Id>) {
        let mut scalars = Ids::new();
        self.take_apart(value, &mut scalars);
        self.scatter(scalars.into_iter().zip(places.iter().copied()).collect(), vertex, false);
    }

    /// If it `is_all`, nothing else is ever stored to these variables.
    fn scatter(&mut self, scalars: Vec<(Id, Place)>, vertex: Option<Id>, is_all: bool) {
        let mut rows = std::collections::BTreeMap::<Id, [Id; 4]>::new();
        for (value, place) in scalars {
            if let Place::In { variable, component } = place {
                rows.entry(variable).or_default()[component as usize] = value;
            }
        }
        for (variable, mut values) in rows {
            let ty = self.row(variable);
            let scalar = self.edit.member_type(ty, 0).unwrap_or(ty);
            let parts = &mut values[..self.edit.member_count(ty).unwrap_or(1) as usize];
            for part in parts.iter_mut().filter(|it| it.is_some() || is_all) {
                *part = if part.is_some() { self.cast(*part, scalar) } else { self.edit.undef(scalar) };
            }
            if parts.len() > 1 && parts.iter().all(|it| it.is_some()) {
                let (value, pointer) =
                    (self.add(View::Construct { ty, parts }), self.pointer(variable, vertex, None));
                self.add(View::Store { pointer, value });
                continue;
            }
            for (component, &value) in (0..).zip(&*parts).filter(|it| it.1.is_some()) {
                let pointer = self.pointer(variable, vertex, Some(component));
                self.add(View::Store { pointer, value });
            }
        }
    }

    /// Copies the locals to the new outputs, ahead of `before`.
    fn hand_on(&mut self, before: Id) {
        self.origin = before;
        let pairs = self.gone.iter().zip(self.homes).flat_map(|(it, homes)| it.1.iter().zip(homes));
        let mut scalars = Vec::new();
        for (&place, &home) in pairs {
            if let (true, Place::In { .. }, Place::In { variable, component }) = (self.hands_on, place, home)
            {
                scalars.push((self.load_component(variable, None, component), place));
            }
        }
        self.scatter(scalars, None, true);
    }
}
