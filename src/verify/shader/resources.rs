//! The buffers, images and samplers that two shaders use, and where wgpu will bind each.
//!
//! wgpu numbers each group's bindings without gaps, and keeps arrays apart from uniform buffers.

use anyhow::{Context, Result, bail, ensure};
use spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};
use wgpu::{StorageTextureAccess, TextureFormat, TextureViewDimension};

use super::usage::Hint;
use super::{Block, Module, Pointee, Shader, pointees};
use crate::verify::cells::Number;

/// The length of a descriptor array that declares none.
const UNSIZED_ARRAY_LENGTH: u32 = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Singles,
    Arrays,
    /// A sampler of each kind for the combined image samplers, and a vertex shader's captured outputs.
    Harness,
    Unused,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SamplerKind {
    Filtering,
    Nearest,
    Comparison,
}

impl SamplerKind {
    pub const ALL: [Self; 3] = [Self::Filtering, Self::Nearest, Self::Comparison];
}

pub enum Kind {
    Uniform(Block),
    Storage { block: Block, is_writable: bool },
    Sampler(SamplerKind),
    Texture { dimension: TextureViewDimension, format: TextureFormat, is_multisampled: bool },
    Image { dimension: TextureViewDimension, format: TextureFormat, access: StorageTextureAccess },
}

/// The set, the binding, and what tells apart the variables that cannot share a resource.
type Key = (u32, u32, Vec<u32>);

pub struct Resource {
    pub name: String,
    pub kind: Kind,
    pub count: Option<u32>,
    key: Key,
}

impl Resource {
    pub fn group(&self) -> Group {
        if self.count.is_some() { Group::Arrays } else { Group::Singles }
    }
}

#[derive(Default)]
pub struct Resources {
    pub bound: Vec<Resource>,
    pub push_constants: Option<Block>,
    pub pointees: Vec<Pointee>,
}

impl Resources {
    pub fn new(shaders: [&Shader; 2]) -> Result<Self> {
        let mut resources = Self::default();
        for (side, shader) in shaders.into_iter().flat_map(Shader::stages).enumerate() {
            // naga's HLSL declares even push constants that nothing reads.
            let is_needed = |id| {
                shader.usage.is_mentioned(id)
                    || shader.via_naga && shader.module.class(id) == Some(StorageClass::PushConstant)
            };
            for variable in shader.module.variables().filter(|variable| is_needed(variable.id)) {
                resources.add(shader, variable.id)?;
            }
            if side == 0 {
                let buffers = resources.bound.iter().filter_map(|resource| match &resource.kind {
                    Kind::Uniform(block) | Kind::Storage { block, .. } => Some(block),
                    _ => None,
                });
                resources.pointees = pointees::find(shader, buffers.chain(&resources.push_constants))?;
            }
        }
        Ok(resources)
    }

    fn add(&mut self, shader: &Shader, variable: u32) -> Result<()> {
        let module = &shader.module;
        if module.class(variable) == Some(StorageClass::PushConstant) {
            let block = Block::new(module, &shader.usage, module.pointee(variable))?;
            // Each stage of a pipeline may declare only its own part.
            if self.push_constants.as_ref().is_none_or(|it| it.size < block.size) {
                self.push_constants = Some(block);
            }
        }
        let Some(key) = key(module, variable) else { return Ok(()) };
        let (ty, count) = element(module, variable);
        let name = module
            .name(variable, None)
            .or(module.name(ty, None))
            .map_or(String::new(), |name| format!("{name} "));
        let name = format!("{name}(set {}, binding {})", key.0, key.1);
        let kind = kind(shader, variable, ty).with_context(|| name.clone())?;
        let Some(earlier) = self.bound.iter_mut().find(|resource| resource.key == key) else {
            self.bound.push(Resource { name, kind, count, key });
            return Ok(());
        };
        earlier.count = earlier.count.max(count);
        match (&mut earlier.kind, kind) {
            (Kind::Uniform(block), Kind::Uniform(other)) => block.size = block.size.max(other.size),
            (Kind::Storage { block, is_writable }, Kind::Storage { block: other, is_writable: writes }) => {
                (block.size, *is_writable) = (block.size.max(other.size), *is_writable | writes);
            }
            (Kind::Image { access, .. }, Kind::Image { access: other, .. }) if *access != other => {
                *access = StorageTextureAccess::ReadWrite
            }
            _ => {}
        }
        Ok(())
    }

    /// The group and the binding for a variable, if it is a resource.
    pub fn place(&self, module: &Module, variable: u32) -> Option<(Group, u32)> {
        let key = key(module, variable)?;
        let Some(group) = self.bound.iter().find(|resource| resource.key == key).map(Resource::group) else {
            return Some((Group::Unused, variable));
        };
        Some((group, self.bound.iter().filter(|it| it.group() == group).position(|it| it.key == key)? as u32))
    }
}

/// The type of one descriptor, and how many there are if the variable is an array.
fn element(module: &Module, variable: u32) -> (u32, Option<u32>) {
    let ty = module.get(module.pointee(variable));
    let (ty, count) = match ty.op {
        Op::TypeArray => {
            (ty.operands[0], Some(module.integer(ty.operands[1]).unwrap_or(UNSIZED_ARRAY_LENGTH)))
        }
        Op::TypeRuntimeArray => (ty.operands[0], Some(UNSIZED_ARRAY_LENGTH)),
        _ => (ty.id, None),
    };
    (if module.get(ty).op == Op::TypeSampledImage { module.get(ty).operands[0] } else { ty }, count)
}

fn is_uniform_buffer(module: &Module, variable: u32, ty: u32) -> bool {
    module.class(variable) == Some(StorageClass::Uniform)
        && module.decoration(ty, None, Decoration::Block).is_some()
}

fn key(module: &Module, variable: u32) -> Option<Key> {
    let binding = module.decoration(variable, None, Decoration::Binding)?;
    let (ty, count) = element(module, variable);
    let mut form = vec![
        module.get(ty).op as u32,
        count.is_some().into(),
        is_uniform_buffer(module, variable, ty).into(),
    ];
    if module.get(ty).op == Op::TypeImage {
        form.push(module.scalar(module.get(ty).operands[0])?.number as u32);
        form.extend(&module.get(ty).operands[1..]);
    }
    Some((module.decoration(variable, None, Decoration::DescriptorSet).unwrap_or(0), binding, form))
}

fn kind(shader: &Shader, variable: u32, ty: u32) -> Result<Kind> {
    let (module, hint) = (&shader.module, shader.usage.hint(variable));
    let has = |decoration| has_throughout(module, variable, ty, decoration);
    Ok(match (module.get(ty).op, &module.get(ty).operands[..]) {
        (Op::TypeStruct, _) if is_uniform_buffer(module, variable, ty) => {
            Kind::Uniform(Block::new(module, &shader.usage, ty)?)
        }
        (Op::TypeStruct, _) => Kind::Storage {
            block: Block::new(module, &shader.usage, ty)?,
            is_writable: !has(Decoration::NonWritable),
        },
        (Op::TypeSampler, _) if hint.is_compared => Kind::Sampler(SamplerKind::Comparison),
        (Op::TypeSampler, _) => {
            Kind::Sampler(if hint.samples_integers { SamplerKind::Nearest } else { SamplerKind::Filtering })
        }
        (Op::TypeImage, &[texel, dim, depth, arrayed, multisampled, sampled, format, ..]) => {
            let dimension = dimension(dim, arrayed == 1)?;
            let number = module.scalar(texel).context("an image has no texel type")?.number;
            if sampled == 1 {
                let hint = Hint { is_compared: hint.is_compared || depth == 1 && multisampled == 0, ..hint };
                return Ok(Kind::Texture {
                    dimension,
                    format: sampled_format(format, number, hint)?,
                    is_multisampled: multisampled == 1,
                });
            }
            ensure!(multisampled == 0, "wgpu has no multisampled storage images");
            let access = match (has(Decoration::NonWritable), has(Decoration::NonReadable)) {
                (true, _) => StorageTextureAccess::ReadOnly,
                (_, true) => StorageTextureAccess::WriteOnly,
                _ => StorageTextureAccess::ReadWrite,
            };
            let is_cube = matches!(dimension, TextureViewDimension::Cube | TextureViewDimension::CubeArray);
            let dimension = if is_cube { TextureViewDimension::D2Array } else { dimension };
            Kind::Image { dimension, format: storage_format(format, number, hint)?, access }
        }
        (op, _) => bail!("the harness cannot make an Op{op:?}"),
    })
}

fn dimension(dim: u32, is_arrayed: bool) -> Result<TextureViewDimension> {
    Ok(match (Dim::from_u32(dim), is_arrayed) {
        (Some(Dim::Dim1D), false) => TextureViewDimension::D1,
        (Some(Dim::Dim2D), false) => TextureViewDimension::D2,
        (Some(Dim::Dim2D), true) => TextureViewDimension::D2Array,
        (Some(Dim::Dim3D), false) => TextureViewDimension::D3,
        (Some(Dim::DimCube), false) => TextureViewDimension::Cube,
        (Some(Dim::DimCube), true) => TextureViewDimension::CubeArray,
        (Some(Dim::DimBuffer), _) => bail!("wgpu has no texel buffers"),
        (Some(Dim::DimSubpassData), _) => bail!("wgpu has no input attachments"),
        _ => bail!("wgpu has no images of this dimension"),
    })
}

fn sampled_format(format: u32, number: Number, hint: Hint) -> Result<TextureFormat> {
    Ok(match number {
        _ if format != ImageFormat::Unknown as u32 && !hint.is_compared => {
            storage_format(format, number, hint)?
        }
        Number::Unsigned => TextureFormat::Rgba16Uint,
        Number::Signed => TextureFormat::Rgba16Sint,
        // The one depth format that can be uploaded.
        _ if hint.is_compared => TextureFormat::Depth16Unorm,
        _ => TextureFormat::Rgba16Float,
    })
}

#[rustfmt::skip]
fn storage_format(format: u32, number: Number, hint: Hint) -> Result<TextureFormat> {
    use {ImageFormat as I, TextureFormat::*};
    let widest = match number {
        Number::Unsigned => [Rgba32Uint, Rg32Uint, Rg32Uint, R32Uint],
        Number::Signed => [Rgba32Sint, Rg32Sint, Rg32Sint, R32Sint],
        _ => [Rgba32Float, Rg32Float, Rg32Float, R32Float],
    };
    Ok(match ImageFormat::from_u32(format) {
        // A write must cover every channel of the format.
        Some(I::Unknown) => widest[if hint.is_atomic { 3 } else { hint.missing_channels as usize }],
        Some(I::Rgba32f) => Rgba32Float, Some(I::Rg32f) => Rg32Float, Some(I::R32f) => R32Float,
        Some(I::Rgba16f) => Rgba16Float, Some(I::Rg16f) => Rg16Float, Some(I::R16f) => R16Float,
        Some(I::Rgba16) => Rgba16Unorm, Some(I::Rg16) => Rg16Unorm, Some(I::R16) => R16Unorm,
        Some(I::Rgba8) => Rgba8Unorm, Some(I::Rg8) => Rg8Unorm, Some(I::R8) => R8Unorm,
        Some(I::Rgba16Snorm) => Rgba16Snorm, Some(I::Rg16Snorm) => Rg16Snorm, Some(I::R16Snorm) => R16Snorm,
        Some(I::Rgba8Snorm) => Rgba8Snorm, Some(I::Rg8Snorm) => Rg8Snorm, Some(I::R8Snorm) => R8Snorm,
        Some(I::Rgba32i) => Rgba32Sint, Some(I::Rg32i) => Rg32Sint, Some(I::R32i) => R32Sint,
        Some(I::Rgba16i) => Rgba16Sint, Some(I::Rg16i) => Rg16Sint, Some(I::R16i) => R16Sint,
        Some(I::Rgba8i) => Rgba8Sint, Some(I::Rg8i) => Rg8Sint, Some(I::R8i) => R8Sint,
        Some(I::Rgba32ui) => Rgba32Uint, Some(I::Rg32ui) => Rg32Uint, Some(I::R32ui) => R32Uint,
        Some(I::Rgba16ui) => Rgba16Uint, Some(I::Rg16ui) => Rg16Uint, Some(I::R16ui) => R16Uint,
        Some(I::Rgba8ui) => Rgba8Uint, Some(I::Rg8ui) => Rg8Uint, Some(I::R8ui) => R8Uint,
        Some(I::R11fG11fB10f) => Rg11b10Ufloat, Some(I::Rgb10A2) => Rgb10a2Unorm, Some(I::Rgb10a2ui) => Rgb10a2Uint,
        other => bail!("the harness has no storage images of the format {other:?}"),
    })
}

/// Makes every index into a descriptor array wrap around. Nothing bounds them on the device.
pub fn wrap_indices(module: &mut Module) {
    for mut inst in std::mem::take(&mut module.code) {
        if let (Op::AccessChain | Op::InBoundsAccessChain, &[base, index, ..]) = (inst.op, &inst.operands[..])
            && module.decoration(base, None, Decoration::Binding).is_some()
            && let (_, Some(count)) = element(module, base)
            && module.get(index).op != Op::Constant
            && let Some(scalar) = module.scalar(module.get(index).ty)
        {
            let op = if scalar.number == Number::Signed { Op::SMod } else { Op::UMod };
            let count = module.constant(scalar, count.into());
            inst.operands[1] = module.emit(op, module.get(index).ty, &[index, count]);
            if module.decoration(index, None, Decoration::NonUniform).is_some() {
                module.decorate(inst.operands[1], Decoration::NonUniform, &[]);
            }
        }
        module.code.push(inst);
    }
}

fn has_throughout(module: &Module, variable: u32, ty: u32, decoration: Decoration) -> bool {
    let mut members = 0..module.get(ty).operands.len() as u32;
    module.decoration(variable, None, decoration).is_some()
        || module.get(ty).op == Op::TypeStruct
            && members.all(|it| module.decoration(ty, Some(it), decoration).is_some())
}

/// naga looks for `NonWritable` only on the variable.
pub fn mark_read_only(module: &mut Module) {
    let is_unmarked = |&variable: &u32| {
        let ty = element(module, variable).0;
        matches!(module.class(variable), Some(StorageClass::Uniform | StorageClass::StorageBuffer))
            && !is_uniform_buffer(module, variable, ty)
            && module.decoration(variable, None, Decoration::NonWritable).is_none()
            && has_throughout(module, variable, ty, Decoration::NonWritable)
    };
    for variable in module.variables().map(|variable| variable.id).filter(is_unmarked).collect::<Vec<_>>() {
        module.decorate(variable, Decoration::NonWritable, &[]);
    }
}
