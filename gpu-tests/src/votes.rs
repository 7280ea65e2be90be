//! Makes a shader test, as it runs, that the values called uniform are.
//!
//! After each such value comes a subgroup all-equal vote, and a dissent is recorded in a buffer. A
//! second copy records only that it ran, so `wavewise verify` finds any violation as a difference.

use std::collections::HashSet;

use anyhow::{Context, Result};
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, InsertPoint, Operand};
use spirv::{Capability, Decoration, Op, Scope, StorageClass};

const SET: u32 = 7;
const CELLS: u32 = 1024;

/// The values that wavewise calls uniform. The harness makes one draw at a time.
pub fn uniform_values(words: &[u32]) -> Result<HashSet<u32>> {
    let mut options = wavewise::AnalysisOptions::default();
    options.assumptions.push(wavewise::Assumption::SingleDraw);
    Ok(wavewise::analyze(words, &options)?
        .values
        .iter()
        .filter(|value| !value.is_divergent)
        .map(|value| value.id)
        .collect())
}

/// Returns the module without and with the votes, and how many there are.
pub fn instrument(words: &[u32], values: &HashSet<u32>) -> Result<([Vec<u32>; 2], usize)> {
    let [(plain, _), (voting, count)] = [build(words, values, false)?, build(words, values, true)?];
    Ok(([plain, voting], count))
}

struct Probe {
    id: u32,
    ty: u32,
    /// The function, the block, and the position to insert at.
    place: [usize; 3],
}

fn find_probes(module: &rspirv::dr::Module, values: &HashSet<u32>) -> Vec<Probe> {
    let mut probes = Vec::new();
    for (function, body) in module.functions.iter().enumerate() {
        for (block, code) in body.blocks.iter().enumerate() {
            let phis = code
                .instructions
                .iter()
                .rposition(|inst| inst.class.opcode == Op::Phi)
                .map_or(0, |last| last + 1);
            for (position, inst) in code.instructions.iter().enumerate() {
                if let (Some(id), Some(ty)) =
                    (inst.result_id.filter(|id| values.contains(id)), inst.result_type)
                {
                    probes.push(Probe { id, ty, place: [function, block, phis.max(position + 1)] });
                }
            }
        }
    }
    probes
}

fn build(words: &[u32], values: &HashSet<u32>, votes: bool) -> Result<(Vec<u32>, usize)> {
    let module = rspirv::dr::load_words(words).map_err(|error| anyhow::anyhow!("{error}"))?;
    let (types, probes) = (module.types_global_values.clone(), find_probes(&module, values));
    let version = module.header.as_ref().context("no header")?.version().max((1, 3));
    let mut builder = Builder::new_from_module(module);
    builder.set_version(version.0, version.1);
    builder.capability(Capability::GroupNonUniformVote);
    let (boolean, uint) = (builder.type_bool(), builder.type_int(32, 0));
    let buffer = declare_buffer(&mut builder, uint, version >= (1, 4));
    let cell = builder.type_pointer(None, StorageClass::StorageBuffer, uint);
    // Bits that no generated integer has.
    let [zero, agreed, dissented, subgroup, device] =
        [0, 1 << 8, 1 << 9, Scope::Subgroup as u32, Scope::Device as u32]
            .map(|it| builder.constant_bit32(uint, it));
    let mut count = 0;
    for Probe { id, ty, place: [function, block, position] } in probes.into_iter().rev() {
        let find = |id| types.iter().find(|inst| inst.result_id == Some(id)).context("no such type");
        let (scalar, length) = match (find(ty)?.class.opcode, &find(ty)?.operands[..]) {
            (Op::TypeVector, &[Operand::IdRef(scalar), Operand::LiteralBit32(length)]) => {
                (find(scalar)?, length)
            }
            _ => (find(ty)?, 1),
        };
        let is_float = scalar.class.opcode == Op::TypeFloat;
        if scalar.class.opcode != Op::TypeBool && scalar.operands.first() != Some(&Operand::LiteralBit32(32))
        {
            continue;
        }
        let bits_type = if length > 1 { builder.type_vector(uint, length) } else { uint };
        let index = builder.constant_bit32(uint, id % CELLS);
        builder.select_function(Some(function))?;
        builder.select_block(Some(block))?;
        let from_end = builder.module_ref().functions[function].blocks[block].instructions.len() - position;
        let here = || InsertPoint::FromEnd(from_end);
        let mut mark = agreed;
        if votes {
            // As bits, so that NaN equals itself.
            let value = if is_float { builder.insert_bitcast(here(), bits_type, None, id)? } else { id };
            let agrees =
                builder.insert_group_non_uniform_all_equal(here(), boolean, None, subgroup, value)?;
            mark = builder.insert_select(here(), uint, None, agrees, agreed, dissented)?;
        }
        let pointer = builder.insert_access_chain(here(), cell, None, buffer, [zero, index])?;
        builder.insert_atomic_or(here(), uint, None, pointer, device, zero, mark)?;
        count += 1;
    }
    Ok((builder.module().assemble(), count))
}

fn declare_buffer(builder: &mut Builder, uint: u32, is_listed: bool) -> u32 {
    let (length, array, block) = (builder.constant_bit32(uint, CELLS), builder.id(), builder.id());
    builder.type_array_id(Some(array), uint, length);
    builder.type_struct_id(Some(block), [array]);
    builder.decorate(array, Decoration::ArrayStride, [Operand::LiteralBit32(4)]);
    builder.decorate(block, Decoration::Block, []);
    builder.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
    let pointer = builder.type_pointer(None, StorageClass::StorageBuffer, block);
    let buffer = builder.variable(pointer, None, StorageClass::StorageBuffer, None);
    builder.decorate(buffer, Decoration::DescriptorSet, [Operand::LiteralBit32(SET)]);
    builder.decorate(buffer, Decoration::Binding, [Operand::LiteralBit32(0)]);
    builder
        .module_mut()
        .entry_points
        .iter_mut()
        .filter(|_| is_listed)
        .for_each(|entry| entry.operands.push(Operand::IdRef(buffer)));
    buffer
}
