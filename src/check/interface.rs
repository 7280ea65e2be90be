//! Checks that an output has its input's interface, but for what the options ask.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::fingerprint::{Item, Part, fingerprint};
use crate::binary;
use crate::options::{InterfacePart, Options};

/// What has changed that should not have, as a noun phrase.
pub fn change(input: &[u32], output: &[u32], options: &Options) -> Option<String> {
    let baked = LazyCell::new(|| baked_numbers(input, options));
    let compare = |is_thorough| {
        let lists = [input, output].map(|words| fingerprint(words, options, is_thorough));
        // Most outputs declare everything in their input's order.
        if lists[0] == lists[1] {
            return None;
        }
        let [before, after] = lists.map(sorted);
        let gained = || only_in(&after, &before).find(|&part| !may_gain(part, options));
        gained().or_else(|| {
            only_in(&before, &after).find(|&part| !may_lose(part, |number| baked.contains(&number), options))
        })
    };
    compare(false)?;
    compare(true).map(describe)
}

/// Only variables may repeat.
fn sorted(mut items: Vec<Item>) -> Vec<Item> {
    items.sort_unstable();
    items.dedup_by(|a, b| a == b && !matches!(a.part, Part::Variable(_)));
    items
}

/// The parts of the items that `others` has fewer of. Both lists are sorted.
fn only_in(items: &[Item], others: &[Item]) -> impl Iterator<Item = Part> {
    let mut others = others.iter().peekable();
    let is_unmatched = move |item: &&Item| {
        while others.next_if(|other| other < item).is_some() {}
        others.next_if_eq(item).is_none()
    };
    items.iter().filter(is_unmatched).map(|item| item.part)
}

fn may_gain(part: Part, options: &Options) -> bool {
    use Capability::*;
    let Part::Capability(capability) = part else { return false };
    let is_non_uniform = capability == ShaderNonUniform as u32
        || (UniformBufferArrayNonUniformIndexing as u32..=StorageTexelBufferArrayNonUniformIndexing as u32)
            .contains(&capability);
    let is_for_atomics = [GroupNonUniform, GroupNonUniformArithmetic, GroupNonUniformBallot]
        .iter()
        .any(|&it| it as u32 == capability);
    (options.discard_to_demote || options.subgroup_atomics) && capability == DemoteToHelperInvocation as u32
        || options.subgroup_atomics && is_for_atomics
        || options.legalize_hlsl && is_non_uniform
}

fn may_lose(part: Part, is_baked: impl Fn(u32) -> bool, options: &Options) -> bool {
    use StorageClass::*;
    match part {
        Part::Variable(class) | Part::Listing(class) => match StorageClass::from_u32(class) {
            Some(Input) => options.trims(InterfacePart::Inputs),
            // Its type may be one that Vulkan lacks.
            Some(UniformConstant) if options.legalize_hlsl => true,
            Some(Uniform | UniformConstant | StorageBuffer | PushConstant) => {
                options.trims(InterfacePart::Resources)
            }
            _ => false,
        },
        Part::Member => true,
        Part::Capability(_) => options.trim_capabilities,
        Part::SpecId(number) => {
            options.trims(InterfacePart::Constants) || options.freeze_constants || is_baked(number)
        }
        _ => false,
    }
}

/// The SpecIds that the options give a value, by number or by name.
fn baked_numbers(input: &[u32], options: &Options) -> FxHashSet<u32> {
    const SPEC_ID: u32 = Decoration::SpecId as u32;
    let wanted: FxHashSet<&str> = options.specializations.iter().map(|it| it.constant.as_str()).collect();
    let (mut named, mut numbers) = (Vec::new(), FxHashMap::default());
    for raw in binary::instructions(input).map_while(Result::ok) {
        match (Op::from_u32(raw.opcode), raw.operands) {
            (Some(Op::Name), [id, name @ ..]) => named.push((id, name)),
            (Some(Op::Decorate), &[id, SPEC_ID, number]) => drop(numbers.insert(id, number)),
            (Some(Op::GroupDecorate), [group, targets @ ..]) => {
                if let Some(&number) = numbers.get(group) {
                    numbers.extend(targets.iter().map(|&target| (target, number)));
                }
            }
            (Some(Op::Function), _) => break,
            _ => {}
        }
    }
    let by_name = named.iter().filter_map(|(id, name)| {
        numbers.get(id).copied().filter(|_| wanted.contains(&*binary::string(name)))
    });
    wanted.iter().filter_map(|constant| constant.parse().ok()).chain(by_name).collect()
}

fn describe(part: Part) -> String {
    let class_name =
        |class| StorageClass::from_u32(class).map_or_else(|| class.to_string(), |it| format!("{it:?}"));
    match part {
        Part::Version => "the version".into(),
        Part::MemoryModel => "the memory model".into(),
        Part::Capability(capability) => format!("capability {capability}"),
        Part::EntryPoint => "an entry point".into(),
        Part::ExecutionMode => "an execution mode".into(),
        Part::WorkgroupSize => "the workgroup size".into(),
        Part::SpecId(number) => format!("specialization constant {number}"),
        Part::Variable(class) => format!("a variable of class {}", class_name(class)),
        Part::Listing(class) => format!("an entry point's list of {} variables", class_name(class)),
        Part::Member => "a member of a block".into(),
    }
}
