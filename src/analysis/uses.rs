//! Which instructions of a function use each value. Debug information is no use.

use crate::ir::{Function, Id, IdMap, Module, View};

/// The default has seen nothing, and so takes every value to have any number of uses.
#[derive(Default)]
pub struct Uses {
    values: IdMap<Entry>,
    /// A user, and one more than the position of the link for the user before it.
    links: Vec<(Id, u32)>,
    /// The ids from this one on are newer than the analysis.
    unseen: Id,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    count: u32,
    /// Of the last user in program order, or else of the instruction itself.
    last_position: u32,
    last_link: u32,
}

impl Uses {
    pub fn new(module: &Module, function: &Function) -> Self {
        let mut values = IdMap::<Entry>::new(module.extent_for(function));
        let (mut links, mut insts) =
            (Vec::with_capacity(function.size_hint * 2), Vec::with_capacity(function.size_hint));
        // A flat loop keeps its state in registers, which a closure in a recursive walk cannot.
        function.body().for_each_inst(&mut |id| insts.push(id));
        for (position, id) in (1..).zip(insts) {
            values[id].last_position = position;
            for &operand in module.args(id).iter().filter(|&&it| !module.is_global(it)) {
                let Entry { count, last_position, last_link } = &mut values[operand];
                if std::mem::replace(last_position, position) != position {
                    links.push((id, *last_link));
                    (*count, *last_link) = (*count + 1, links.len() as u32);
                }
            }
        }
        Self { values, links, unseen: module.next_id() }
    }

    /// How many instructions use a value of the function.
    pub fn count(&self, value: Id) -> u32 {
        if value < self.unseen { self.values[value].count } else { u32::MAX }
    }

    /// Those instructions, the last first. `None` if they are not known.
    pub fn users(&self, value: Id) -> Option<impl Iterator<Item = Id>> {
        let mut link = self.values[value].last_link;
        (value < self.unseen).then_some(std::iter::from_fn(move || {
            let user;
            (user, link) = self.links[link.checked_sub(1)? as usize];
            Some(user)
        }))
    }

    /// Whether anything that comes after `inst` in program order may use the value. `inst` has no result.
    pub fn outlives(&self, value: Id, inst: Id) -> bool {
        value >= self.unseen || self.values[value].last_position > self.values[inst].last_position
    }

    /// Whether `is_harmless` accepts each use of the pointer, and of the access chains into it, with the
    /// pointer that is used.
    pub fn all_accesses(
        &self,
        module: &Module,
        pointer: Id,
        mut is_harmless: impl FnMut(Id, Id) -> bool,
    ) -> bool {
        let mut pending = vec![pointer];
        while let Some(pointer) = pending.pop() {
            let mut accepts = |user| match module.view(user) {
                View::Chain { .. } => {
                    pending.push(user);
                    true
                }
                _ => is_harmless(user, pointer),
            };
            if !self.users(pointer).is_some_and(|mut users| users.all(&mut accepts)) {
                return false;
            }
        }
        true
    }
}
