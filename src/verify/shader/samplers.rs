//! Splits combined image samplers, which wgpu lacks.
//!
//! Each becomes a plain image wherever it is stored or passed. An instruction that needs both gets
//! the image joined with one of the harness's own samplers.

use std::collections::{HashMap, HashSet};

use spirv::{Decoration, Op, StorageClass};

use super::usage::is_depth_comparison;
use super::{Group, SamplerKind};
use crate::verify::module::Module;

pub fn split(module: &mut Module) {
    let combined = module.globals.iter().filter(|inst| inst.op == Op::TypeSampledImage);
    let images: HashMap<u32, u32> = combined.map(|inst| (inst.id, inst.operands[0])).collect();
    for inst in &mut module.globals {
        let types = match inst.op {
            Op::TypePointer => &mut inst.operands[1..],
            Op::TypeArray | Op::TypeRuntimeArray => &mut inst.operands[..1],
            Op::TypeFunction => &mut inst.operands[1..],
            _ => continue,
        };
        types.iter_mut().for_each(|ty| *ty = images.get(ty).copied().unwrap_or(*ty));
    }
    let (mut retyped, mut samplers) = (HashSet::new(), [None; 3]);
    for mut inst in std::mem::take(&mut module.code) {
        let uses_retyped = inst.operands.first().is_some_and(|first| retyped.contains(first));
        match (inst.op, images.get(&inst.ty)) {
            (Op::Load | Op::FunctionParameter | Op::CopyObject, Some(&image))
                if inst.op != Op::CopyObject || uses_retyped =>
            {
                inst.ty = image;
                retyped.insert(inst.id);
            }
            (Op::Image, _) if uses_retyped => inst.op = Op::CopyObject,
            (op, _) if uses_retyped && takes_sampled_image(op) => {
                let (image, ty) = (inst.operands[0], module.get(inst.operands[0]).ty);
                let kind = match module.scalar(module.get(images[&ty]).operands[0]) {
                    _ if is_depth_comparison(op) => SamplerKind::Comparison,
                    Some(texel) if texel.is_integer() => SamplerKind::Nearest,
                    _ => SamplerKind::Filtering,
                };
                let sampler_type = module.intern(Op::TypeSampler, 0, &[]);
                let variable = *samplers[kind as usize].get_or_insert_with(|| {
                    let variable = module.add_variable(StorageClass::UniformConstant, sampler_type);
                    module.bind(variable, Group::Harness, kind as u32);
                    variable
                });
                let sampler = module.emit(Op::Load, sampler_type, &[variable]);
                inst.operands[0] = module.emit(Op::SampledImage, ty, &[image, sampler]);
                if module.decoration(image, None, Decoration::NonUniform).is_some() {
                    module.decorate(inst.operands[0], Decoration::NonUniform, &[]);
                }
            }
            _ => {}
        }
        module.code.push(inst);
    }
}

fn takes_sampled_image(op: Op) -> bool {
    (Op::ImageSampleImplicitLod..=Op::ImageSampleProjDrefExplicitLod).contains(&op)
        || matches!(op, Op::ImageGather | Op::ImageDrefGather | Op::ImageQueryLod)
}
