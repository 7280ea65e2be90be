//! Removes the capabilities and extensions that a finished module does not need.
//!
//! Only those listed here can go. The grammar says which opcodes and enumerants need them, and `Needs` adds
//! what it leaves to prose.

use rspirv::dr::Operand;
use rspirv::grammar::{GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, OperandKind};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Capability::{self, *};
use spirv::{Dim, GroupOperation, ImageFormat, Op, Scope};

use crate::binary::{self, HEADER_WORDS, RawInst, Splitter};

const INTERLOCKS: [Capability; 3] = [
    FragmentShaderSampleInterlockEXT,
    FragmentShaderPixelInterlockEXT,
    FragmentShaderShadingRateInterlockEXT,
];

#[rustfmt::skip]
const NON_UNIFORM: [Capability; 8] = [
    ShaderNonUniform, UniformBufferArrayNonUniformIndexing, SampledImageArrayNonUniformIndexing,
    StorageBufferArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing, InputAttachmentArrayNonUniformIndexing,
    UniformTexelBufferArrayNonUniformIndexing, StorageTexelBufferArrayNonUniformIndexing,
];

const STORAGE_8: [Capability; 3] =
    [StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8];

const STORAGE_16: [Capability; 4] = [
    StorageBuffer16BitAccess,
    UniformAndStorageBuffer16BitAccess,
    StoragePushConstant16,
    StorageInputOutput16,
];

#[rustfmt::skip]
const OTHERS: &[Capability] = &[
    Int8, Int16, Int64, Float16, Float64, Int64Atomics, AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT,
    AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
    GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad, GroupNonUniformPartitionedEXT,
    GroupNonUniformRotateKHR, SubgroupBallotKHR, SubgroupVoteKHR, QuadControlKHR,
    ImageQuery, ImageGatherExtended, MinLod, SparseResidency, StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat,
    DerivativeControl, InterpolationFunction, ComputeDerivativeGroupQuadsKHR, ComputeDerivativeGroupLinearKHR,
    DemoteToHelperInvocation, RayQueryKHR, ShaderClockKHR, DrawParameters, SampleRateShading, FragmentBarycentricKHR,
    FragmentShadingRateKHR, StencilExportEXT,
];

fn can_go(capability: &Capability) -> bool {
    [&INTERLOCKS[..], &NON_UNIFORM, &STORAGE_8, &STORAGE_16, OTHERS].iter().any(|it| it.contains(capability))
}

pub fn trim(words: &[u32]) -> Vec<u32> {
    let insts: Vec<RawInst> = binary::instructions(words).map_while(Result::ok).collect();
    let is = |inst: &RawInst, op: Op| inst.opcode == op as u32;
    let declared =
        insts.iter().filter(|it| is(it, Op::Capability)).map(|it| Capability::from_u32(it.operands[0]));
    // Nothing says what a capability outside the grammar depends on.
    let Some(declared) = declared.collect::<Option<Vec<_>>>() else { return words.to_vec() };
    let (mut needs, mut splitter) =
        (Needs { declared: declared.clone(), ..Needs::default() }, Splitter::default());
    if insts.iter().try_for_each(|&inst| needs.add(inst, &mut splitter)).is_none() {
        return words.to_vec();
    }
    let mut kept: Vec<_> =
        declared.iter().copied().filter(|it| !can_go(it) || needs.capabilities.contains(it)).collect();
    // One that is needed may have been declared only through another.
    for &other in &declared {
        let is_missing = |it: &Capability| {
            (!can_go(it) || needs.capabilities.contains(it)) && !with_implied(&kept).contains(it)
        };
        if with_implied(&[other]).iter().any(is_missing) {
            kept.push(other);
        }
    }
    let extensions_of = |all: &[Capability]| -> Vec<&str> {
        with_implied(all).into_iter().flat_map(|it| Operand::Capability(it).required_extensions()).collect()
    };
    let (before, after) = (extensions_of(&declared), extensions_of(&kept));
    let stays = |inst: &&RawInst| match Op::from_u32(inst.opcode) {
        Some(Op::Capability) => kept.iter().any(|&it| it as u32 == inst.operands[0]),
        Some(Op::Extension) => {
            let name = binary::string(inst.operands);
            !before.contains(&&*name) || after.contains(&&*name) || needs.extensions.contains(&*name)
        }
        _ => true,
    };
    let rest = insts.iter().filter(stays).flat_map(|it| &words[it.offset..=it.offset + it.operands.len()]);
    words[..HEADER_WORDS].iter().chain(rest).copied().collect()
}

fn with_implied(capabilities: &[Capability]) -> Vec<Capability> {
    let implied =
        capabilities.iter().flat_map(|&it| with_implied(&Operand::Capability(it).required_capabilities()));
    implied.chain(capabilities.iter().copied()).collect()
}

#[derive(Default)]
struct Needs<'a> {
    declared: Vec<Capability>,
    /// Where any one of several would do, it has them all.
    capabilities: FxHashSet<Capability>,
    /// Those of opcodes and enumerants that have no capability.
    extensions: FxHashSet<&'static str>,
    /// The opcode of each id, its type, and its other operands.
    definitions: FxHashMap<u32, (Op, u32, &'a [u32])>,
    seen: FxHashSet<(OperandKind, u32)>,
}

impl<'a> Needs<'a> {
    /// `None` for an instruction whose needs are not known.
    fn add(&mut self, inst: RawInst<'a>, splitter: &mut Splitter) -> Option<()> {
        let (syntax, entry) = (binary::syntax(inst.opcode)?, INSTRUCTION_TABLE.lookup_opcode(inst.opcode)?);
        let (results, operands) =
            inst.operands.split_at(usize::from(syntax.has_type) + usize::from(syntax.has_result));
        if let Some(&id) = results.last() {
            self.definitions.insert(id, (syntax.op, results[0], operands));
        }
        match (syntax.op, operands) {
            (Op::Capability, _) => return Some(()),
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[set, number, ..]) => {
                if binary::string(self.definitions.get(&set)?.2) == "GLSL.std.450" {
                    self.capabilities
                        .extend(GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number)?.capabilities);
                }
                return Some(());
            }
            _ => {}
        }
        splitter.split(inst, operands, &[syntax.operands]).ok()?;
        splitter.enumerants().iter().for_each(|&(kind, word)| self.enumerant(kind, word));
        let operation = splitter.enumerants().iter().find(|it| it.0 == OperandKind::GroupOperation);
        match (syntax.op, operation.and_then(|it| GroupOperation::from_u32(it.1))) {
            // The modes say which.
            (Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT, _)
                if INTERLOCKS.iter().any(|it| self.capabilities.contains(it)) => {}
            (Op::TypeAccelerationStructureKHR | Op::ConvertUToAccelerationStructureKHR, _)
                if self.declared.contains(&RayTracingKHR) => {}
            (_, Some(operation)) if entry.capabilities.contains(&GroupNonUniformArithmetic) => {
                let usual = match operation {
                    GroupOperation::ClusteredReduce => GroupNonUniformClustered,
                    _ if operation as u32 > GroupOperation::ClusteredReduce as u32 => {
                        GroupNonUniformPartitionedEXT
                    }
                    _ => GroupNonUniformArithmetic,
                };
                if with_implied(&self.declared).contains(&usual) {
                    self.capabilities.insert(usual);
                } else {
                    self.capabilities.extend(entry.capabilities);
                    self.capabilities.extend(Operand::GroupOperation(operation).required_capabilities());
                }
            }
            _ => self.require(entry.capabilities, entry.extensions),
        }
        self.add_unlisted(syntax, operands)
    }

    fn require(&mut self, capabilities: &[Capability], extensions: &[&'static str]) {
        self.capabilities.extend(capabilities);
        self.extensions.extend(extensions.iter().filter(|_| capabilities.is_empty()));
    }

    fn enumerant(&mut self, kind: OperandKind, word: u32) {
        if !self.seen.insert((kind, word)) {
            return;
        }
        let operand = match kind {
            OperandKind::Decoration => spirv::Decoration::from_u32(word).map(Operand::Decoration),
            OperandKind::BuiltIn => spirv::BuiltIn::from_u32(word).map(Operand::BuiltIn),
            OperandKind::ExecutionMode => spirv::ExecutionMode::from_u32(word).map(Operand::ExecutionMode),
            OperandKind::StorageClass => spirv::StorageClass::from_u32(word).map(Operand::StorageClass),
            OperandKind::ImageOperands => {
                Some(Operand::ImageOperands(spirv::ImageOperands::from_bits_truncate(word)))
            }
            OperandKind::IdScope
                if self.definitions.get(&word).is_none_or(|it| it.2 == [Scope::Subgroup as u32]) =>
            {
                let has_newer = with_implied(&self.declared).contains(&GroupNonUniform);
                return self.require(
                    if has_newer { &[GroupNonUniform] } else { &[SubgroupBallotKHR, SubgroupVoteKHR] },
                    &[],
                );
            }
            _ => None,
        };
        operand.inspect(|it| self.require(&it.required_capabilities(), &it.required_extensions()));
        // A heap may be indexed in any way without the decoration.
        if self.capabilities.contains(&ShaderNonUniform) || self.declared.contains(&DescriptorHeapEXT) {
            self.capabilities.extend(NON_UNIFORM);
        }
    }

    /// What depends on a width or on an operand's type.
    fn add_unlisted(&mut self, syntax: &binary::Syntax, operands: &[u32]) -> Option<()> {
        let has_no_format = |image: &u32| {
            let ty = self.definitions.get(image).and_then(|it| self.definitions.get(&it.1));
            ty.is_none_or(|&(_, _, it)| {
                it.get(6) == Some(&(ImageFormat::Unknown as u32)) && it[1] != Dim::DimSubpassData as u32
            })
        };
        let needed: &[&[Capability]] = match (syntax.op, operands) {
            (Op::TypeInt | Op::TypeFloat, [8, ..]) => &[&[Int8], &STORAGE_8],
            (Op::TypeInt, [16, ..]) => &[&[Int16], &STORAGE_16],
            (Op::TypeFloat, [16, ..]) => &[&[Float16], &STORAGE_16],
            (Op::TypeInt, [64, ..]) => &[&[Int64]],
            (Op::TypeFloat, [64, ..]) => &[&[Float64]],
            (Op::ImageRead | Op::ImageSparseRead, [image, ..]) if has_no_format(image) => {
                &[&[StorageImageReadWithoutFormat]]
            }
            (Op::ImageWrite, [image, ..]) if has_no_format(image) => &[&[StorageImageWriteWithoutFormat]],
            _ if syntax.name.starts_with("Atomic") && self.capabilities.contains(&Int64) => {
                &[&[Int64Atomics]]
            }
            _ => &[],
        };
        self.capabilities.extend(needed.concat());
        Some(())
    }
}
