//! The descriptors of a shader that goes to Vulkan as it is, with its own sets and bindings.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use ash::vk::DescriptorType;
use spirv::{Decoration, Dim, Op, StorageClass};

use super::Shader;
use crate::verify::cells::Number;
use crate::verify::module::{Inst, Module};

/// Long enough that a driver treats the array as bindless.
const UNSIZED_ARRAY_LENGTH: u32 = 1024;
/// What an image type's `Sampled` operand is for one that is used without a sampler.
const STORAGE: u32 = 2;

pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorType,
    pub count: u32,
}

pub struct InputAttachment {
    pub indices: std::ops::Range<u32>,
    pub number: Number,
    pub is_multisampled: bool,
}

impl Shader {
    /// Unused ones are included, as in an application's layout, unless their binding is taken.
    pub fn descriptors(&self) -> Result<Vec<Descriptor>> {
        let module = &self.module;
        let mut variables: Vec<u32> = module.variables().map(|it| it.id).collect();
        variables.sort_by_key(|&it| !self.usage.is_mentioned(it));
        let mut found = BTreeMap::new();
        for variable in variables {
            let Some(binding) = module.decoration(variable, None, Decoration::Binding) else { continue };
            let set = module.decoration(variable, None, Decoration::DescriptorSet).unwrap_or(0);
            let (ty, count) = element(module, variable)?;
            let kind = kind(module, variable, ty)?;
            let shared = found.entry((set, binding)).or_insert(Descriptor { set, binding, kind, count });
            if let Some(kind) = serving_both(shared.kind, kind) {
                (shared.kind, shared.count) = (kind, shared.count.max(count));
            } else if self.usage.is_mentioned(variable) {
                bail!("set {set}, binding {binding} is used as two types of descriptor");
            }
        }
        Ok(found.into_values().collect())
    }

    pub fn input_attachments(&self) -> Result<Vec<InputAttachment>> {
        let (module, mut found) = (&self.module, Vec::new());
        for variable in module.variables().map(|it| it.id) {
            let Some(first) = module.decoration(variable, None, Decoration::InputAttachmentIndex) else {
                continue;
            };
            let (image, count) = element(module, variable)?;
            let (Op::TypeImage, &[texel, _, _, _, multisampled, ..]) = (image.op, &image.operands[..]) else {
                bail!("an input attachment is not an image");
            };
            let number = module.scalar(texel).context("an image has no texel type")?.number;
            let indices = first..first.saturating_add(count);
            found.push(InputAttachment { indices, number, is_multisampled: multisampled == 1 });
        }
        Ok(found)
    }
}

/// The type of one descriptor, and how many there are.
fn element(module: &Module, variable: u32) -> Result<(&Inst, u32)> {
    let (mut ty, mut count) = (module.get(module.pointee(variable)), 1u32);
    loop {
        let length = match ty.op {
            Op::TypeArray => {
                module.integer(ty.operands[1]).context("an array of descriptors has no known length")?
            }
            Op::TypeRuntimeArray => UNSIZED_ARRAY_LENGTH,
            _ => return Ok((ty, count)),
        };
        (ty, count) = (module.get(ty.operands[0]), count.saturating_mul(length));
    }
}

fn kind(module: &Module, variable: u32, ty: &Inst) -> Result<DescriptorType> {
    let is_storage_buffer = module.class(variable) == Some(StorageClass::StorageBuffer)
        || module.decoration(ty.id, None, Decoration::BufferBlock).is_some();
    Ok(match (ty.op, &ty.operands[..]) {
        (Op::TypeStruct, _) if is_storage_buffer => DescriptorType::STORAGE_BUFFER,
        (Op::TypeStruct, _) => DescriptorType::UNIFORM_BUFFER,
        (Op::TypeSampler, _) => DescriptorType::SAMPLER,
        (Op::TypeAccelerationStructureKHR, _) => DescriptorType::ACCELERATION_STRUCTURE_KHR,
        (Op::TypeSampledImage, &[image]) => match kind(module, variable, module.get(image))? {
            DescriptorType::SAMPLED_IMAGE => DescriptorType::COMBINED_IMAGE_SAMPLER,
            texel_buffer => texel_buffer,
        },
        (Op::TypeImage, &[_, dim, _, _, _, sampled, ..]) => match (Dim::from_u32(dim), sampled) {
            (Some(Dim::DimSubpassData), _) => DescriptorType::INPUT_ATTACHMENT,
            (Some(Dim::DimBuffer), STORAGE) => DescriptorType::STORAGE_TEXEL_BUFFER,
            (Some(Dim::DimBuffer), _) => DescriptorType::UNIFORM_TEXEL_BUFFER,
            (_, STORAGE) => DescriptorType::STORAGE_IMAGE,
            _ => DescriptorType::SAMPLED_IMAGE,
        },
        (op, _) => bail!("no type of descriptor is known for an Op{op:?}"),
    })
}

/// HLSL spells a combined image sampler as an image and a sampler on one binding.
fn serving_both(first: DescriptorType, second: DescriptorType) -> Option<DescriptorType> {
    let parts =
        [DescriptorType::SAMPLER, DescriptorType::SAMPLED_IMAGE, DescriptorType::COMBINED_IMAGE_SAMPLER];
    match first == second {
        true => Some(first),
        false => (parts.contains(&first) && parts.contains(&second))
            .then_some(DescriptorType::COMBINED_IMAGE_SAMPLER),
    }
}

#[cfg(test)]
mod tests {
    use wavewise_testkit::tools;

    use super::*;

    fn fragment_shader(declarations: &str, colour: &str) -> Shader {
        let source = format!(
            "#version 460
            #extension GL_EXT_nonuniform_qualifier : require
            {declarations}
            layout(location = 0) out vec4 colour;
            void main() {{ colour = {colour}; }}"
        );
        let module = Module::parse(&tools::compile("frag", &source, &[]).unwrap()).unwrap();
        Shader::new(&module, &module.entries()[0], false).unwrap()
    }

    #[test]
    fn each_binding_gets_its_type_and_count() {
        let declarations = "
            layout(set = 2, binding = 7) uniform texture2D textures[];
            layout(binding = 0) uniform Settings { int index; };
            layout(binding = 1) buffer Data { int data; } buffers[3];
            layout(binding = 2) uniform texture2D albedo;
            layout(binding = 2) uniform sampler linear;
            layout(binding = 3) uniform samplerBuffer table;
            layout(binding = 4, r32f) uniform image2D heights;
            layout(binding = 5, input_attachment_index = 1) uniform usubpassInput ids;";
        let shader = fragment_shader(declarations, "texture(sampler2D(textures[index], linear), vec2(0))");
        let found: Vec<_> = shader
            .descriptors()
            .unwrap()
            .iter()
            .map(|it| (it.set, it.binding, it.kind.as_raw(), it.count))
            .collect();
        let expected = [
            (0, 0, DescriptorType::UNIFORM_BUFFER, 1),
            (0, 1, DescriptorType::STORAGE_BUFFER, 3),
            (0, 2, DescriptorType::COMBINED_IMAGE_SAMPLER, 1),
            (0, 3, DescriptorType::UNIFORM_TEXEL_BUFFER, 1),
            (0, 4, DescriptorType::STORAGE_IMAGE, 1),
            (0, 5, DescriptorType::INPUT_ATTACHMENT, 1),
            (2, 7, DescriptorType::SAMPLED_IMAGE, UNSIZED_ARRAY_LENGTH),
        ];
        assert_eq!(found, expected.map(|it| (it.0, it.1, it.2.as_raw(), it.3)));
        let attachments = shader.input_attachments().unwrap().into_iter().map(|it| (it.indices, it.number));
        assert_eq!(attachments.collect::<Vec<_>>(), [(1..2, Number::Unsigned)]);
    }

    #[test]
    fn two_types_on_one_binding_conflict_only_if_both_are_used() {
        let declarations =
            "layout(binding = 0) uniform A { vec4 a; }; layout(binding = 0) buffer B { vec4 b; };";
        assert!(
            fragment_shader(declarations, "b").descriptors().unwrap()[0].kind
                == DescriptorType::STORAGE_BUFFER
        );
        let error = fragment_shader(declarations, "a + b").descriptors().err().unwrap();
        assert_eq!(error.to_string(), "set 0, binding 0 is used as two types of descriptor");
    }
}
