//! The check for a module whose varyings on one side have been linked anew.

use rustc_hash::FxHashSet;
use spirv::{Decoration, Op, StorageClass};

use crate::binary::{self, HEADER_WORDS};
use crate::error::Result;
use crate::options::Options;

/// As [`super::output`], but the variables of this class that are no built-ins may change.
pub fn relinked_output(input: &[u32], output: &[u32], options: &Options, class: StorageClass) -> Result<()> {
    super::validity(input, output, options)?;
    super::same_interface(&without_varyings(input, class), &without_varyings(output, class), options)
}

fn without_varyings(words: &[u32], class: StorageClass) -> Vec<u32> {
    const BUILT_IN: u32 = Decoration::BuiltIn as u32;
    let (mut kept, mut built_ins) = (words[..HEADER_WORDS].to_vec(), FxHashSet::default());
    for raw in binary::instructions(words).map_while(std::result::Result::ok) {
        match (Op::from_u32(raw.opcode), raw.operands) {
            (Some(Op::Decorate), &[id, BUILT_IN, _]) | (Some(Op::MemberDecorate), &[id, _, BUILT_IN, _]) => {
                built_ins.insert(id);
            }
            (Some(Op::TypeArray), &[id, inner, _]) | (Some(Op::TypePointer), &[id, _, inner]) => {
                built_ins.extend(built_ins.contains(&inner).then_some(id));
            }
            (Some(Op::Variable), &[ty, id, own, ..])
                if own == class as u32 && !built_ins.contains(&ty) && !built_ins.contains(&id) =>
            {
                continue;
            }
            _ => {}
        }
        kept.push((raw.operands.len() as u32 + 1) << 16 | raw.opcode);
        kept.extend_from_slice(raw.operands);
    }
    kept
}
