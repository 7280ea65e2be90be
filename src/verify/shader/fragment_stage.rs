//! A fragment stage for a vertex shader. Its colour depends on every varying, so a driver can remove none.

use std::collections::HashMap;

use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::Varying;
use super::vertex_stage::{begin_partner, copy_places, copy_type};
use super::wrapper::{convert, end_entry, widened};
use crate::verify::cells::{Number, Scalar};
use crate::verify::module::{Inst, Module};

pub fn build(vertex: &Module, outputs: &[Varying]) -> Vec<u32> {
    let mut module = begin_partner(ExecutionModel::Fragment, outputs);
    let function = module.entries()[0].function;
    module.preamble.push(Inst::plain(Op::ExecutionMode, &[function, ExecutionMode::OriginUpperLeft as u32]));
    let float = module.scalar_type(Scalar::F32);
    let vector = module.intern(Op::TypeVector, 0, &[float, 4]);

    // A driver would move a plain sum of varyings into the vertex shader. It cannot move what needs the position.
    let position = module.add_variable(StorageClass::Input, vector);
    module.decorate(position, Decoration::BuiltIn, &[BuiltIn::FragCoord as u32]);
    let position = module.emit(Op::Load, vector, &[position]);
    let x = module.emit(Op::CompositeExtract, float, &[position, 0]);
    let (mut polynomial, mut variables) = (x, HashMap::new());
    for output in outputs.iter().filter(|it| it.built_in.is_none()) {
        let variable = *variables
            .entry(output.variable)
            .or_insert_with(|| declare_input(&mut module, vertex, output.variable, outputs));
        let coefficient = load_as_float(&mut module, output, variable);
        let product = module.emit(Op::FMul, float, &[polynomial, x]);
        polynomial = module.emit(Op::FAdd, float, &[product, coefficient]);
    }

    let target = module.add_variable(StorageClass::Output, vector);
    module.decorate(target, Decoration::Location, &[0]);
    let colour = module.emit(Op::CompositeConstruct, vector, &[polynomial; 4]);
    module.emit_plain(Op::Store, &[target, colour]);
    end_entry(&mut module);
    module.assemble()
}

fn declare_input(module: &mut Module, vertex: &Module, output: u32, outputs: &[Varying]) -> u32 {
    let ty = copy_type(module, vertex, vertex.pointee(output));
    let input = module.add_variable(StorageClass::Input, ty);
    copy_places(module, vertex, (output, None), input);
    // Integers cannot be interpolated, and only the fragment stage has to say so.
    let has_integers = outputs.iter().any(|it| it.variable == output && it.scalar.is_integer());
    if has_integers && vertex.decoration(output, None, Decoration::Flat).is_none() {
        module.decorate(input, Decoration::Flat, &[]);
    }
    input
}

fn load_as_float(module: &mut Module, varying: &Varying, variable: u32) -> u32 {
    let (ty, float) = (module.scalar_type(varying.scalar), module.scalar_type(Scalar::F32));
    let mut chain = vec![variable];
    chain.extend(varying.path.iter().map(|&index| module.constant(Scalar::U32, index.into())));
    let pointer_type = module.pointer_type(StorageClass::Input, ty);
    let pointer = module.emit(Op::AccessChain, pointer_type, &chain);
    let value = module.emit(Op::Load, ty, &[pointer]);
    let value = convert(module, value, varying.scalar, widened(varying.scalar));
    match varying.scalar.number {
        Number::Signed => module.emit(Op::ConvertSToF, float, &[value]),
        Number::Unsigned => module.emit(Op::ConvertUToF, float, &[value]),
        _ => value,
    }
}

#[cfg(test)]
mod tests {
    use wavewise_testkit::tools;

    use super::*;
    use crate::verify::shader::Shader;

    fn shader(words: &[u32]) -> Shader {
        let module = Module::parse(words).unwrap();
        Shader::new(&module, &module.entries()[0], false).unwrap()
    }

    #[test]
    fn it_is_valid_and_loads_every_varying() {
        let source = "#version 460
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(location = 0) out mat2 turn;
            layout(location = 2, component = 1) out ivec2 cell;
            layout(location = 3) out Surface { vec3 normal; flat uint material[2]; } surface;
            layout(location = 7) out f16vec2 uv;
            void main() { gl_Position = vec4(1); }";
        let vertex = shader(&tools::compile("vert", source, &[]).unwrap());
        let words = vertex.fragment_stage();
        tools::validate(&words, "vulkan1.3").unwrap();
        let fragment = shader(&words);
        let written: Vec<_> =
            vertex.outputs.iter().filter(|it| it.built_in.is_none()).map(Varying::slot).collect();
        assert_eq!(written.len(), 13);
        assert_eq!(fragment.inputs.iter().map(Varying::slot).collect::<Vec<_>>(), written);
        assert_eq!(fragment.module.code.iter().filter(|it| it.op == Op::FAdd).count(), written.len());
    }
}
