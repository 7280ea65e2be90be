//! Turns storage cubes, which wgpu lacks, into arrays of faces. Both are addressed alike.

use spirv::{Dim, Op};

use crate::verify::module::{Inst, Module};

pub fn flatten(module: &mut Module) {
    let is_cube =
        |operands: &[u32]| matches!(*operands, [_, dim, _, _, _, 2, ..] if dim == Dim::DimCube as u32);
    let cubes: Vec<_> = module
        .globals
        .iter()
        .filter(|inst| inst.op == Op::TypeImage && is_cube(&inst.operands))
        .cloned()
        .collect();
    if cubes.is_empty() {
        return;
    }
    for inst in std::mem::take(&mut module.code) {
        let is_query = inst.op == Op::ImageQuerySize
            && cubes.iter().any(|cube| cube.id == module.get(inst.operands[0]).ty);
        if !is_query || module.get(inst.ty).operands[1] == 3 {
            module.code.push(inst);
            continue;
        }
        let ty = module.intern(Op::TypeVector, 0, &[module.get(inst.ty).operands[0], 3]);
        let size = module.emit(inst.op, ty, &inst.operands);
        module.code.push(Inst { op: Op::VectorShuffle, operands: vec![size, size, 0, 1], ..inst });
    }
    for mut cube in cubes {
        (cube.operands[1], cube.operands[3]) = (Dim::Dim2D as u32, 1);
        module.redefine_type(cube);
    }
}
