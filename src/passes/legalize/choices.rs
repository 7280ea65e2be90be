//! Takes apart the phis and selects of rooted values.
//!
//! A struct or an array becomes one choice for each member. A handle or a pointer becomes one for each index,
//! if all that it may be lies in one variable:
//!
//! ```text
//! if c { jump(*maps[i]) } else { jump(*maps[4]) } (t)     =>     if c { jump(i) } else { jump(4) } (n); t = *maps[n]
//! ```
//!
//! Loops make choices depend on each other. So each starts as unknown, and takes in what its values are until
//! nothing changes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Editor, Function, Id, Ids, Label, Module, Node, Opcode, Region, Shape, Type, View};

/// A longer array is not taken apart.
const MAX_MEMBERS: u32 = 256;

#[derive(Clone, PartialEq, Eq)]
enum Origin {
    /// Undefined, or not yet seen.
    Unknown,
    /// An index is [`Id::NONE`] where it depends on the way that was taken.
    Within {
        variable: Id,
        indices: Ids,
        is_non_uniform: bool,
    },
    Several,
}

impl Origin {
    fn or(self, module: &Module, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => known,
            (
                Self::Within { variable, indices, is_non_uniform },
                Self::Within { variable: twin, indices: others, is_non_uniform: also },
            ) if variable == twin && indices.len() == others.len() => {
                let is_same = |a, b| {
                    a == b || module.constant_index(a).is_some_and(|it| module.constant_index(b) == Some(it))
                };
                let common =
                    indices.iter().zip(others).map(|(&a, b)| if is_same(a, b) { a } else { Id::NONE });
                Self::Within { variable, indices: common.collect(), is_non_uniform: is_non_uniform || also }
            }
            _ => Self::Several,
        }
    }
}

fn origin(module: &Module, choices: &FxHashMap<Id, Origin>, mut value: Id) -> Origin {
    let (mut path, mut is_marked) = (Ids::new(), false);
    loop {
        is_marked |= path.iter().chain([&value]).any(|&it| module.is_non_uniform(it));
        value = match module.view(value) {
            _ if module.is_undef(value) => return Origin::Unknown,
            _ if module.is_variable(value) => {
                return Origin::Within { variable: value, indices: path, is_non_uniform: is_marked };
            }
            View::Load { pointer } if module.loads_descriptor(value) => pointer,
            View::Chain { base, indices, .. } => {
                path.insert_from_slice(0, indices);
                base
            }
            _ => {
                let mut known = choices.get(&value).cloned().unwrap_or(Origin::Several);
                if let Origin::Within { indices, is_non_uniform, .. } = &mut known {
                    *is_non_uniform |= is_marked;
                    indices.extend(path);
                }
                return known;
            }
        }
    }
}

/// Each choice with one of its values.
pub fn alternatives(module: &Module, function: &Function) -> Vec<(Id, Id)> {
    let mut pairs = Vec::new();
    function.body().for_each_inst(&mut |id| match module.view(id) {
        View::Select { yes, no, .. } if module.is_rooted(id) => pairs.extend([(id, yes), (id, no)]),
        _ => pairs.extend(module.bindings(id).filter(|it| module.is_rooted(it.0))),
    });
    pairs
}

/// Returns whether any choice has been taken apart.
pub fn run(edit: &mut Editor, function: &mut Function) -> bool {
    let pairs = alternatives(edit, function);
    let mut origins: FxHashMap<Id, Origin> = pairs.iter().map(|it| (it.0, Origin::Unknown)).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &(choice, value) in &pairs {
            let wider = origins[&choice].clone().or(edit, origin(edit, &origins, value));
            has_changed |= origins.insert(choice, wider.clone()) != Some(wider);
        }
    }
    let mut plans: FxHashMap<Id, Plan> = origins
        .into_iter()
        .filter_map(|(choice, origin)| Some((choice, Plan::new(edit, choice, origin)?)))
        .collect();
    // The indices of a choice that stays cannot be read.
    let mut count = 0;
    while std::mem::replace(&mut count, plans.len()) != plans.len() {
        let known = plans.keys().map(|&it| (it, Origin::Unknown)).collect();
        for &(choice, value) in pairs.iter().filter(|it| edit.member_count(edit.type_of(it.0)).is_none()) {
            if origin(edit, &known, value) == Origin::Several {
                plans.remove(&choice);
            }
        }
    }
    let (has_work, body) = (!plans.is_empty(), edit.body(function));
    Splitter { edit, plans, labels: FxHashMap::default() }.region(body);
    has_work
}

#[derive(Clone)]
enum Plan {
    Members(Vec<Type>),
    Indices { variable: Id, indices: Ids, is_non_uniform: bool },
}

impl Plan {
    fn new(module: &Module, choice: Id, origin: Origin) -> Option<Self> {
        let ty = module.type_of(choice);
        if let Some(count) = module.member_count(ty) {
            let members = (0..count).filter_map(|index| module.member_type(ty, index));
            return (count <= MAX_MEMBERS).then(|| Self::Members(members.collect()));
        }
        let Origin::Within { variable, indices, is_non_uniform } = origin else { return None };
        let step = |ty, &index: &Id| match module.shape(ty) {
            Shape::Array { element, .. } => Some(element),
            _ => module.indexed_type(ty, index.get()?),
        };
        let (class, whole) = module.pointer(variable).filter(|_| module.is_global(variable))?;
        let pointee = indices.iter().try_fold(whole, step)?;
        let fits = if module.is_handle(choice) {
            pointee == ty
        } else {
            module.pointer(choice) == Some((class, pointee))
        };
        fits.then_some(Self::Indices { variable, indices, is_non_uniform })
    }

    fn types(&self, edit: &mut Editor) -> Vec<Type> {
        match self {
            Self::Members(types) => types.clone(),
            Self::Indices { indices, .. } => {
                vec![edit.u32_type(); indices.iter().filter(|&&it| varies(edit, it)).count()]
            }
        }
    }

    fn take_apart(&self, edit: &mut Editor, value: Id, origin_of_code: Id, out: &mut Vec<Node>) -> Ids {
        let Self::Indices { indices, .. } = self else {
            let members = 0..self.types(edit).len() as u32;
            return members
                .map(|it| edit.append(out, origin_of_code, View::Extract { composite: value, path: &[it] }))
                .collect();
        };
        let own = match origin(edit, &FxHashMap::default(), value) {
            Origin::Within { indices, .. } => indices,
            _ => Ids::from_elem(edit.u32_constant(0), indices.len()),
        };
        let varying: Ids = own.iter().zip(indices).filter(|it| varies(edit, *it.1)).map(|it| *it.0).collect();
        let ty = edit.u32_type();
        let as_word = |index: Id| match edit.numeric_of(index) {
            _ if edit.type_of(index) == ty => index,
            number => {
                let opcode = if number.is_some_and(|it| it.0.width == 32) {
                    Opcode::Bitcast
                } else {
                    Opcode::SConvert
                };
                edit.append(out, origin_of_code, View::Apply { opcode, ty, operands: &[index] })
            }
        };
        varying.into_iter().map(as_word).collect()
    }

    fn put_together(&self, edit: &mut Editor, choice: Id, parts: &[Id], out: &mut Vec<Node>) {
        let ty = edit.type_of(choice);
        let Self::Indices { variable, indices: common, is_non_uniform } = self else {
            let whole = edit.append(out, choice, View::Construct { ty, parts });
            return edit.replace(choice, whole);
        };
        let mut parts = parts.iter();
        let indices: Ids = common
            .iter()
            .map(|&it| if varies(edit, it) { *parts.next().unwrap_or(&it) } else { it })
            .collect();
        let pointer_type = match edit.storage_class(*variable) {
            Some(class) if edit.is_handle(choice) => edit.pointer_type(class, ty),
            _ => ty,
        };
        let chain = View::Chain { ty: pointer_type, base: *variable, indices: &indices, is_in_bounds: false };
        let pointer = edit.append(out, choice, chain);
        // Lanes may have come different ways, whatever the source says of each.
        let chooses_descriptor = edit.descriptor_index(pointer).is_some();
        if chooses_descriptor && (*is_non_uniform || varies(edit, common[0])) {
            edit.mark_non_uniform(pointer, *variable);
        }
        let value =
            if edit.is_handle(choice) { edit.append(out, choice, View::Load { pointer }) } else { pointer };
        edit.replace(choice, value);
    }
}

/// Even an index that is always the same instruction need not dominate the choice.
fn varies(module: &Module, index: Id) -> bool {
    !index.is_some() || !module.is_global(index)
}

struct Splitter<'a> {
    edit: &'a mut Editor,
    plans: FxHashMap<Id, Plan>,
    /// For each open label, its parameters as they were.
    labels: FxHashMap<Label, Ids>,
}

impl Splitter<'_> {
    fn region(&mut self, region: &mut Region) {
        let nodes = std::mem::take(&mut region.nodes);
        self.arrive(region.label, &mut region.nodes);
        for mut node in nodes {
            let mut merge = Label::NONE;
            match &mut node {
                Node::Inst(id) => self.select(*id, &mut region.nodes),
                Node::Construct(construct) => {
                    merge = construct.merge;
                    self.labels.extend(construct.labels().map(|label| (label, self.edit.owned_args(label))));
                    construct.regions.iter().for_each(|inner| self.jump(inner.entry, &mut region.nodes));
                    construct.regions.iter_mut().for_each(|inner| self.region(inner));
                }
                Node::Debug(_) => {}
            }
            region.nodes.push(node);
            self.arrive(merge, &mut region.nodes);
        }
        self.jump(region.end, &mut region.nodes);
    }

    fn select(&mut self, id: Id, out: &mut Vec<Node>) {
        let edit = &mut *self.edit;
        edit.refresh(id);
        let (Some(plan), View::Select { condition, yes, no }) = (self.plans.get(&id), edit.view(id)) else {
            return;
        };
        let [yes, no] = [yes, no].map(|value| plan.take_apart(edit, value, id, out));
        let parts: Ids = yes
            .iter()
            .zip(no)
            .map(|(&yes, no)| edit.append(out, id, View::Select { condition, yes, no }))
            .collect();
        plan.put_together(edit, id, &parts, out);
    }

    fn jump(&mut self, jump: Id, out: &mut Vec<Node>) {
        self.edit.refresh(jump);
        let Some(label) = self.edit.target(jump) else { return };
        let mut values = Ids::new();
        for (param, value) in self.labels[&label].iter().zip(Ids::from_slice(self.edit.jump_values(jump))) {
            match self.plans.get(param) {
                Some(plan) => values.extend(plan.take_apart(self.edit, value, jump, out)),
                None => values.push(value),
            }
        }
        self.edit.retarget(jump, label, &values);
    }

    fn arrive(&mut self, label: Label, out: &mut Vec<Node>) {
        let (edit, mut params) = (&mut *self.edit, SmallVec::<[Id; 8]>::new());
        for &param in self.labels.get(&label).into_iter().flatten() {
            let Some(plan) = self.plans.get(&param) else {
                params.push(param);
                continue;
            };
            let parts: Ids = plan.types(edit).into_iter().map(|ty| edit.add_param(ty, param)).collect();
            plan.put_together(edit, param, &parts, out);
            params.extend(parts);
        }
        if label.is_some() {
            edit.retain_params(label, |_| false);
            edit.push_params(label, &params);
        }
    }
}
