//! Storage images, textures and samplers.

use spirv::StorageClass::UniformConstant;
use spirv::{Decoration, Op};

use super::Writer;
use super::builder::Numeric;
use super::places::Purpose;

const TEXTURES: u32 = 4;

impl Writer {
    fn image_type(&mut self, is_storage: bool) -> u32 {
        let float = self.builder.ty(Numeric::FLOAT);
        self.builder.intern(
            Op::TypeImage,
            0,
            &[float, 1, 0, 0, 0, 1 + u32::from(is_storage), is_storage.into()],
        )
    }

    fn texel(&mut self) -> [u32; 2] {
        let ty = self.image_type(true);
        let (variable, parts) =
            (self.global(Purpose::Image, UniformConstant, |_| (ty, None)), [self.lane(), self.index(2)]);
        [
            self.builder.emit(Op::Load, ty, &[variable]),
            self.op(Op::CompositeConstruct, Numeric::UINT.times(2), &parts),
        ]
    }

    pub fn write_texel(&mut self) {
        let (value, [image, coordinate]) = (self.value(Numeric::FLOAT.times(4), 2), self.texel());
        self.builder.effect(Op::ImageWrite, &[image, coordinate, value]);
    }

    pub fn sample(&mut self, depth: u32) -> u32 {
        let result = Numeric::FLOAT.times(4);
        if self.chance(35) {
            let operands = self.texel();
            return self.op(Op::ImageRead, result, &operands);
        }
        let (coordinate, level) = (self.value(result.times(2), depth - 1), self.value(Numeric::FLOAT, 0));
        let both = self.sampled_image(None);
        if self.is_fragment() && self.chance(60) {
            self.op(Op::ImageSampleImplicitLod, result, &[both, coordinate])
        } else {
            self.op(Op::ImageSampleExplicitLod, result, &[both, coordinate, 2, level])
        }
    }

    pub fn sampled_image(&mut self, sampler: Option<u32>) -> u32 {
        let ty = self.image_type(false);
        let image = self.through_variable(ty, |this| {
            let index = this.index(TEXTURES);
            this.texture_at(index)
        });
        self.with_sampler(image, sampler)
    }

    pub fn texture_at(&mut self, index: u32) -> u32 {
        let ty = self.image_type(false);
        let textures = self.global(Purpose::Textures, UniformConstant, |this| {
            let length = this.builder.uint(TEXTURES);
            (this.builder.intern(Op::TypeArray, 0, &[ty, length]), None)
        });
        let pointer = self.chain(UniformConstant, ty, &[textures, index]);
        let image = self.builder.emit(Op::Load, ty, &[pointer]);
        [pointer, image].iter().for_each(|&it| self.builder.decorate(it, Decoration::NonUniform, &[]));
        image
    }

    /// With the module's sampler, unless another is given.
    pub fn with_sampler(&mut self, image: u32, sampler: Option<u32>) -> u32 {
        let ty = self.image_type(false);
        let sampler = sampler.unwrap_or_else(|| {
            let ty = self.builder.intern(Op::TypeSampler, 0, &[]);
            let variable = self.global(Purpose::Sampler, UniformConstant, |_| (ty, None));
            self.builder.emit(Op::Load, ty, &[variable])
        });
        let both = self.builder.intern(Op::TypeSampledImage, 0, &[ty]);
        let both = self.builder.emit(Op::SampledImage, both, &[image, sampler]);
        self.builder.decorate(both, Decoration::NonUniform, &[]);
        both
    }
}
