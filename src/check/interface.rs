//! Checks that an output has its input's interface, but for what the options ask.

use spirv::{Capability, Decoration, Op, StorageClass};

use super::fingerprint::{Item, Part, fingerprint};
use crate::binary;
use crate::options::Options;

/// What has changed that should not have, as a noun phrase.
pub fn change(input: &[u32], output: &[u32], options: &Options) -> Option<String> {
    let compare = |is_thorough| {
        let [before, after] = [input, output].map(|words| fingerprint(words, options, is_thorough));
        let gained = || only_in(&after, &before).find(|&part| !may_gain(part, options));
        gained().or_else(|| only_in(&before, &after).find(|&part| !may_lose(part, input, options)))
    };
    compare(false)?;
    compare(true).map(describe)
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
    options.discard_to_demote && part == Part::Capability(Capability::DemoteToHelperInvocation as u32)
}

fn may_lose(part: Part, input: &[u32], options: &Options) -> bool {
    use StorageClass::*;
    match part {
        Part::Variable(class) | Part::Listing(class) => {
            let can_be_unused = [Input, Uniform, UniformConstant, StorageBuffer, PushConstant];
            options.trim_interface && can_be_unused.map(|it| it as u32).contains(&class)
        }
        Part::Member => true,
        Part::SpecId(number) => {
            options.trim_interface || options.freeze_constants || is_baked(number, input, options)
        }
        _ => false,
    }
}

fn is_baked(number: u32, input: &[u32], options: &Options) -> bool {
    let with_opcode = |op: Op| {
        let insts = binary::instructions(input).map_while(Result::ok);
        let declarations = insts.take_while(|raw| raw.opcode != Op::Function as u32);
        declarations.filter(move |raw| raw.opcode == op as u32).filter_map(|raw| raw.operands.split_first())
    };
    let has_number = |id: u32| {
        // A decoration group hides its targets, so any name may then be the constant's.
        with_opcode(Op::GroupDecorate).next().is_some()
            || with_opcode(Op::Decorate).any(|it| it == (&id, &[Decoration::SpecId as u32, number]))
    };
    let wanted = || options.specializations.iter().map(|it| &it.constant);
    wanted().any(|constant| constant.parse() == Ok(number))
        || with_opcode(Op::Name).any(|(&id, name)| {
            let name = binary::string(name);
            wanted().any(|constant| *constant == name) && has_number(id)
        })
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
