//! What the device addresses in buffers and push constants lead to.

use anyhow::{Result, ensure};
use spirv::{Op, StorageClass};

use super::{Block, Role, Shader};

pub const ARENA_BYTES: usize = 32 << 20;
/// Room after each block, for a shader that steps from one to its neighbours.
const MARGIN: usize = 64 << 10;

pub struct Pointee {
    pub name: String,
    pub block: Block,
    /// Of the addresses that lead here.
    pub role: Role,
    /// Its offset in the arena.
    pub start: usize,
}

/// Follows the addresses in the blocks, and then those in what they lead to.
pub fn find<'a>(shader: &Shader, blocks: impl Iterator<Item = &'a Block>) -> Result<Vec<Pointee>> {
    let module = &shader.module;
    let is_address = |ty| matches!(module.get(ty), it if it.op == Op::TypePointer && it.operands[0] == StorageClass::PhysicalStorageBuffer as u32);
    let makes_address = |inst: &&crate::verify::module::Inst| {
        matches!(inst.op, Op::ConvertUToPtr | Op::Bitcast)
            && is_address(inst.ty)
            && !is_address(module.get(inst.operands[0]).ty)
    };
    ensure!(
        !module.code.iter().any(|it| makes_address(&it)),
        "the harness cannot tell which integers are device addresses"
    );
    let addresses = |block: &Block| {
        block
            .fields
            .iter()
            .map(|it| it.role)
            .filter(|it| matches!(it, Role::Address { .. }))
            .collect::<Vec<_>>()
    };
    let (mut pending, mut found, mut start): (Vec<Role>, Vec<Pointee>, _) =
        (blocks.flat_map(addresses).collect(), Vec::new(), 0);
    while let Some(role) = pending.pop() {
        if let (Role::Address { pointee, .. }, false) = (role, found.iter().any(|it| it.role == role)) {
            let mut block = Block::new(module, &shader.usage, pointee)?;
            pending.extend(addresses(&block));
            block.size = (block.size + MARGIN).next_multiple_of(256);
            let (name, end) = (
                format!(
                    "{} {} (at a device address)",
                    module.name(pointee, None).unwrap_or("block"),
                    found.len()
                ),
                start + block.size,
            );
            ensure!(end <= ARENA_BYTES, "the device addresses lead to more than {ARENA_BYTES} bytes");
            found.push(Pointee { name, block, role, start: std::mem::replace(&mut start, end) });
        }
    }
    Ok(found)
}
