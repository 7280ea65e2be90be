//! One stage of a pipeline.

use fastrand::Rng;
use spirv::ExecutionModel::{self, *};
use spirv::StorageClass::{self, Input, Output};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode as Mode, Op};

use super::varyings::{Form, Varying};
use crate::wide::builder::{Builder, Kind, Numeric, push, text};

/// The length of each array over vertices or primitives, and of a mesh shader's workgroup.
const VERTICES: u32 = 3;
const SIN: u32 = 13;
const INTERPOLATE_AT_CENTROID: u32 = 76;

#[derive(Clone)]
struct Declared {
    varying: Varying,
    class: StorageClass,
    variable: u32,
    is_arrayed: bool,
}

struct Writer {
    rng: Rng,
    builder: Builder,
    model: ExecutionModel,
    glsl: u32,
    interface: Vec<u32>,
    inputs: Vec<Declared>,
    outputs: Vec<Declared>,
    /// Floats that dominate the current place.
    values: Vec<u32>,
    /// The invocation's own element of an array of outputs.
    own: u32,
}

pub fn write(rng: Rng, model: ExecutionModel, inputs: &[Varying], outputs: &[Varying]) -> Vec<u32> {
    let mut builder = Builder::default();
    let (glsl, own, (interface, declared, values)) = (builder.id(), 0, <(_, Vec<_>, _)>::default());
    let mut writer = Writer {
        rng,
        builder,
        model,
        glsl,
        interface,
        inputs: declared.clone(),
        outputs: declared,
        values,
        own,
    };
    for varying in inputs {
        let input = writer.chance(85).then(|| writer.declare(varying, Input));
        writer.inputs.extend(input);
    }
    writer.outputs = outputs.iter().map(|it| writer.declare(it, Output)).collect();
    let function = writer.function();
    writer.preamble(function);
    writer.builder.finish()
}

impl Writer {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn op(&mut self, op: Op, numeric: Numeric, operands: &[u32]) -> u32 {
        let ty = self.builder.ty(numeric);
        self.builder.emit(op, ty, operands)
    }

    fn preamble(&mut self, function: u32) {
        use Capability::*;
        let modes: &[(Mode, &[u32])] = match self.model {
            Fragment => &[(Mode::OriginUpperLeft, &[])],
            ExecutionModel::Geometry => {
                &[(Mode::Triangles, &[]), (Mode::OutputTriangleStrip, &[]), (Mode::OutputVertices, &[8])]
            }
            TessellationControl => &[(Mode::OutputVertices, &[VERTICES])],
            TessellationEvaluation => &[(Mode::Triangles, &[])],
            MeshEXT => &[
                (Mode::LocalSize, &[VERTICES, 1, 1]),
                (Mode::OutputTrianglesEXT, &[]),
                (Mode::OutputVertices, &[VERTICES]),
                (Mode::OutputPrimitivesEXT, &[VERTICES]),
            ],
            _ => &[],
        };
        let preamble = &mut self.builder.preamble;
        for capability in [
            Shader,
            Capability::Geometry,
            Tessellation,
            MeshShadingEXT,
            Float16,
            StorageInputOutput16,
            SampleRateShading,
            InterpolationFunction,
        ] {
            push(preamble, Op::Capability, &[capability as u32]);
        }
        push(preamble, Op::Extension, &text("SPV_EXT_mesh_shader"));
        push(preamble, Op::ExtInstImport, &[vec![self.glsl], text("GLSL.std.450")].concat());
        push(preamble, Op::MemoryModel, &[0, 1]);
        push(
            preamble,
            Op::EntryPoint,
            &[vec![self.model as u32, function], text("main"), self.interface.clone()].concat(),
        );
        modes.iter().for_each(|&(mode, rest)| {
            push(preamble, Op::ExecutionMode, &[&[function, mode as u32], rest].concat())
        });
    }

    fn variable(&mut self, class: StorageClass, ty: u32, initializer: Option<u32>) -> u32 {
        let pointer = self.builder.pointer(class, ty);
        let variable =
            self.builder.declare(Op::Variable, pointer, &[&[class as u32], initializer.as_slice()].concat());
        self.interface.push(variable);
        variable
    }

    fn array(&mut self, element: u32, length: u32) -> u32 {
        let length = self.builder.uint(length);
        self.builder.intern(Op::TypeArray, 0, &[element, length])
    }

    fn declare(&mut self, varying: &Varying, class: StorageClass) -> Declared {
        let mut varying = varying.clone();
        if class == Input && varying.form == Form::Plain && self.chance(15) {
            varying.row.length = self.rng.u32(1..=varying.row.length);
        }
        let row = self.builder.ty(varying.row);
        let mut ty = match varying.form {
            Form::Plain => row,
            Form::Array => self.array(row, 2),
            Form::Matrix => self.builder.intern(Op::TypeMatrix, 0, &[row, 2]),
            Form::Block => self.builder.declare(Op::TypeStruct, 0, &[row, row]),
        };
        if varying.form == Form::Block {
            self.builder.decorate(ty, Decoration::Block, &[]);
        }
        let is_arrayed = !varying.shared.contains(&Decoration::Patch)
            && matches!(
                (self.model, class),
                (TessellationControl, _) | (TessellationEvaluation | Geometry, Input) | (MeshEXT, Output)
            );
        ty = if is_arrayed { self.array(ty, VERTICES) } else { ty };
        let initializer = (class == Output && self.model == Vertex && self.chance(10))
            .then(|| self.builder.intern(Op::ConstantNull, ty, &[]));
        let variable = self.variable(class, ty, initializer);
        self.builder.decorate(variable, Decoration::Location, &[varying.location]);
        if varying.component > 0 {
            self.builder.decorate(variable, Decoration::Component, &[varying.component]);
        }
        let relaxed = (varying.row.bits == 32 && self.chance(10)).then_some(Decoration::RelaxedPrecision);
        let interpolation = varying.interpolation.iter().filter(|_| class == Input);
        varying
            .shared
            .iter()
            .chain(interpolation)
            .chain(&relaxed)
            .for_each(|&it| self.builder.decorate(variable, it, &[]));
        Declared { varying, class, variable, is_arrayed }
    }

    fn built_in(&mut self, built_in: BuiltIn, numeric: Numeric) -> u32 {
        let ty = self.builder.ty(numeric);
        let variable = self.variable(Input, ty, None);
        self.builder.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
        self.op(Op::Load, numeric, &[variable])
    }

    /// Starts the pool with values that vary in different ways.
    fn sources(&mut self) {
        let (float, zero) = (self.builder.ty(Numeric::FLOAT), self.builder.uint(0));
        let block = self.builder.declare(Op::TypeStruct, 0, &[float]);
        self.builder.decorate(block, Decoration::Block, &[]);
        self.builder.decorate_member(block, 0, Decoration::Offset, &[0]);
        let (constants, pointer) = (
            self.variable(StorageClass::PushConstant, block, None),
            self.builder.pointer(StorageClass::PushConstant, float),
        );
        let pointer = self.builder.emit(Op::AccessChain, pointer, &[constants, zero]);
        self.values = vec![self.op(Op::Load, Numeric::FLOAT, &[pointer])];
        let built_ins: &[BuiltIn] = match self.model {
            Vertex => &[BuiltIn::InstanceIndex, BuiltIn::VertexIndex],
            TessellationControl => &[BuiltIn::InvocationId],
            MeshEXT => &[BuiltIn::LocalInvocationIndex],
            TessellationEvaluation | Geometry => &[BuiltIn::PrimitiveId],
            _ => &[],
        };
        for &built_in in built_ins {
            self.own = self.built_in(built_in, Numeric::UINT);
            let value = self.op(Op::ConvertUToF, Numeric::FLOAT, &[self.own]);
            self.values.push(value);
        }
        if self.model == TessellationEvaluation {
            let place = self.built_in(BuiltIn::TessCoord, Numeric::FLOAT.times(3));
            let value = self.op(Op::CompositeExtract, Numeric::FLOAT, &[place, 0]);
            self.values.push(value);
        }
    }

    fn function(&mut self) -> u32 {
        let void = self.builder.intern(Op::TypeVoid, 0, &[]);
        let (signature, label) = (self.builder.intern(Op::TypeFunction, 0, &[void]), self.builder.id());
        let function = self.builder.emit(Op::Function, void, &[0, signature]);
        self.builder.effect(Op::Label, &[label]);
        self.sources();
        if self.model == MeshEXT {
            let count = self.builder.uint(VERTICES);
            self.builder.effect(Op::SetMeshOutputsEXT, &[count, count]);
        }
        for _ in 0..if self.model == Geometry { 3 } else { 1 } {
            for input in self.inputs.clone() {
                (0..self.rng.u32(..3)).for_each(|_| self.read(&input));
            }
            for output in self.outputs.clone() {
                let rows = if output.varying.form == Form::Plain { 1 } else { 2 };
                let is_written = self.model == Fragment || self.chance(93);
                (0..rows).filter(|_| is_written).for_each(|row| self.store(&output, Some(row)));
            }
            (0..self.rng.u32(..3)).for_each(|_| self.afterthought(0));
            if self.model == Geometry {
                self.builder.effect(Op::EmitVertex, &[]);
            }
        }
        self.builder.effect(Op::Return, &[]);
        self.builder.effect(Op::FunctionEnd, &[]);
        function
    }

    fn afterthought(&mut self, depth: u32) {
        let output = self.outputs[self.rng.usize(..self.outputs.len())].clone();
        match self.rng.u32(..4) {
            0 if self.model != MeshEXT => {
                if self.model == TessellationControl && depth == 0 {
                    let operands = [2, 4, 0].map(|it| self.builder.uint(it));
                    self.builder.effect(Op::ControlBarrier, &operands);
                }
                self.read(&output);
                let other = self.outputs[self.rng.usize(..self.outputs.len())].clone();
                self.store(&other, None);
            }
            1 | 2 if depth < 2 => {
                let (condition, [taken, merge], known) =
                    (self.condition(), [(); 2].map(|()| self.builder.id()), self.values.len());
                self.builder.effect(Op::SelectionMerge, &[merge, 0]);
                self.builder.effect(Op::BranchConditional, &[condition, taken, merge]);
                self.builder.effect(Op::Label, &[taken]);
                self.afterthought(depth + 1);
                match self.model != TessellationControl && self.chance(25) {
                    true => self.builder.effect(Op::Return, &[]),
                    false => self.builder.effect(Op::Branch, &[merge]),
                }
                self.builder.effect(Op::Label, &[merge]);
                self.values.truncate(known);
            }
            _ => self.store(&output, None),
        }
    }

    fn condition(&mut self) -> u32 {
        let operands = [self.value(), self.value()];
        self.op(Op::FOrdLessThan, Numeric::BOOL, &operands)
    }

    /// A fragment shader sums what it has read, so that all of it shows.
    fn value(&mut self) -> u32 {
        let recent = self.values[self.values.len() - 1 - self.rng.usize(..self.values.len().min(3))];
        let (other, float) =
            (self.values[self.rng.usize(..self.values.len())], self.builder.ty(Numeric::FLOAT));
        let value = match self.rng.u32(..8) {
            _ if self.model == Fragment => self.values.clone().into_iter().fold(other, |sum, it| {
                let sine = self.op(Op::ExtInst, Numeric::FLOAT, &[self.glsl, SIN, sum]);
                self.op(Op::FAdd, Numeric::FLOAT, &[sine, it])
            }),
            0 => {
                return self.builder.intern(
                    Op::Constant,
                    float,
                    &[(self.rng.u32(..3) as f32 * 1.5).to_bits()],
                );
            }
            1 | 2 => return recent,
            3 | 4 => return other,
            5 => self.op(Op::FAdd, Numeric::FLOAT, &[recent, other]),
            _ => self.op(Op::ExtInst, Numeric::FLOAT, &[self.glsl, SIN, other]),
        };
        self.values.extend((self.model != Fragment).then_some(value));
        value
    }

    /// To a row, or to one of its components. Without `row`, the row may be computed.
    fn pointer(&mut self, declared: &Declared, row: Option<u32>, is_load: bool) -> (u32, Numeric) {
        let (Varying { row: mut numeric, form, .. }, mut operands) =
            (declared.varying.clone(), vec![declared.variable]);
        if declared.is_arrayed {
            operands.push(if is_load { self.builder.uint(self.rng.u32(..VERTICES)) } else { self.own });
        }
        if form != Form::Plain {
            let [fixed, other] = [row.unwrap_or(self.rng.u32(..2)), 1].map(|it| self.builder.uint(it));
            let is_computed = row.is_none() && form != Form::Block && self.chance(30);
            let condition = is_computed.then(|| self.condition());
            operands
                .push(condition.map_or(fixed, |it| self.op(Op::Select, Numeric::UINT, &[it, fixed, other])));
        }
        if row.is_none() && numeric.length > 1 && self.chance(50) {
            operands.push(self.builder.uint(self.rng.u32(..numeric.length)));
            numeric.length = 1;
        }
        let ty = self.builder.ty(numeric);
        let pointer = self.builder.pointer(declared.class, ty);
        (
            if operands.len() == 1 {
                operands[0]
            } else {
                self.builder.emit(Op::AccessChain, pointer, &operands)
            },
            numeric,
        )
    }

    fn read(&mut self, declared: &Declared) {
        let (pointer, numeric) = self.pointer(declared, None, true);
        let may_interpolate =
            self.model == Fragment && declared.class == Input && numeric.times(1) == Numeric::FLOAT;
        let row = match may_interpolate && declared.varying.shared.is_empty() && self.chance(8) {
            true => self.op(Op::ExtInst, numeric, &[self.glsl, INTERPOLATE_AT_CENTROID, pointer]),
            false => self.op(Op::Load, numeric, &[pointer]),
        };
        for component in 0..numeric.length {
            let scalar = if numeric.length == 1 {
                row
            } else {
                self.op(Op::CompositeExtract, numeric.times(1), &[row, component])
            };
            let value = match (numeric.kind, numeric.bits) {
                (Kind::Float, 32) => scalar,
                (Kind::Float, _) => self.op(Op::FConvert, Numeric::FLOAT, &[scalar]),
                _ => self.op(Op::ConvertSToF, Numeric::FLOAT, &[scalar]),
            };
            self.values.extend((self.rng.u32(..4) > 0).then_some(value));
        }
    }

    fn store(&mut self, declared: &Declared, row: Option<u32>) {
        let (pointer, numeric) = self.pointer(declared, row, false);
        let part = |_| match (self.value(), numeric.kind, numeric.bits) {
            (value, Kind::Float, 32) => value,
            (value, Kind::Float, _) => self.op(Op::FConvert, numeric.times(1), &[value]),
            (value, ..) => self.op(Op::ConvertFToS, numeric.times(1), &[value]),
        };
        let parts: Vec<u32> = (0..numeric.length).map(part).collect();
        let value =
            if numeric.length == 1 { parts[0] } else { self.op(Op::CompositeConstruct, numeric, &parts) };
        self.builder.effect(Op::Store, &[pointer, value]);
    }
}
