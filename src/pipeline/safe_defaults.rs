//! Walks the whole grammar. Each entry must be classified on purpose, or get the answer under which no
//! pass acts. So a newer grammar, or a slip in a table, fails here and not in a shader.

use rspirv::grammar::OperandKind;
use spirv::{ImageOperands, MemoryAccess, Op, StorageClass};
use wavewise_testkit::tools;

use crate::analysis::Facts;
use crate::binary::{self, Class, Syntax};
use crate::error::Error;
use crate::ir::known::{self, Mode, Role, Steadiness, Storage};
use crate::ir::{Effects, Flags, Id, Inst, Marks, Memory, Module, Program, Traits, Type};
use crate::load::load;

/// Each test changes a word of this, or adds an instruction.
const MODULE: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %1 "main"
    OpExecutionMode %1 OriginUpperLeft
    OpDecorate %input BuiltIn FragCoord
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %float = OpTypeFloat 32
    %one = OpConstant %float 1
    %Holder = OpTypeStruct %float
    %pHolder = OpTypePointer Private %Holder
    %holder = OpVariable %pHolder Private
    %pInput = OpTypePointer Input %float
    %input = OpVariable %pInput Input
    %image = OpTypeImage %float 2D 0 0 0 1 Unknown
    %handle = OpUndef %image
    %1 = OpFunction %void None %action
    %entry = OpLabel
    %sum = OpFAdd %float %one %one
    %held = OpLoad %Holder %holder
    %given = OpLoad %float %input
    %slope = OpDPdx %float %given
    OpReturn
    OpFunctionEnd"#;

/// Higher than every enumerant.
const NUMBERS: std::ops::Range<u32> = 0..10_000;

struct Sample(Vec<u32>);

impl Sample {
    fn new() -> Self {
        Self(tools::compile("spvasm", MODULE, &[]).unwrap())
    }

    /// The offset of the first instruction with this opcode.
    fn offset(&self, op: Op) -> usize {
        binary::instructions(&self.0)
            .map(Result::unwrap)
            .find(|inst| inst.opcode == op as u32)
            .unwrap()
            .offset
    }

    fn word(&self, op: Op, position: usize) -> u32 {
        self.0[self.offset(op) + position]
    }

    fn with_words(&self, changes: &[(Op, usize, u32)]) -> Program {
        let mut words = self.0.clone();
        changes.iter().for_each(|&(op, position, word)| words[self.offset(op) + position] = word);
        load(&words).unwrap()
    }

    fn with_inst(&self, before: Op, opcode: u32, operands: &[u32]) -> Result<Program, Error> {
        let (head, tail) = self.0.split_at(self.offset(before));
        let mut words = [head, &[(operands.len() as u32 + 1) << 16 | opcode], operands, tail].concat();
        words[3] += 1;
        load(&words)
    }

    /// Operands of these kinds: the constant for an id, and 0 for anything else.
    fn filler(&self, operands: &[rspirv::grammar::LogicalOperand]) -> Vec<u32> {
        let required = operands.iter().filter(|it| it.quantifier == rspirv::grammar::OperandQuantifier::One);
        required.map(|operand| if is_id(operand.kind) { self.word(Op::Constant, 2) } else { 0 }).collect()
    }
}

fn is_id(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics)
}

fn enumerants(kind: OperandKind) -> impl Iterator<Item = (u32, Vec<rspirv::grammar::LogicalOperand>)> {
    NUMBERS.filter_map(move |number| Some((number, binary::parameters(kind, number)?)))
}

fn opcodes() -> impl Iterator<Item = &'static Syntax> {
    NUMBERS.filter_map(binary::syntax)
}

/// The `n`th instruction with this opcode.
fn find(module: &Module, op: Op, n: usize) -> Id {
    module.ids().filter(|&id| module[id].op() == op).nth(n).unwrap()
}

fn effects(program: &Program, op: Op, n: usize) -> Effects {
    Facts::new(&program.module).effects(&program.module, find(&program.module, op, n))
}

fn is_tied_down(effects: Effects) -> bool {
    (effects.traits - Traits::CHANGES_LANES).is_empty()
}

#[test]
fn the_sample_itself_is_free() {
    let program = Sample::new().with_words(&[]);
    for (op, n) in [(Op::FAdd, 0), (Op::Load, 0), (Op::Load, 1), (Op::DPdx, 0)] {
        assert!(effects(&program, op, n).has(Traits::DELETE), "{op:?}");
    }
    assert!(!Facts::new(&program.module).flushes_denormals);
}

#[test]
fn a_decoration_is_known_or_stops_everything() {
    let sample = Sample::new();
    let mut unmodelled = 0;
    for (number, parameters) in enumerants(OperandKind::Decoration) {
        let has_ids = parameters.iter().any(|it| is_id(it.kind));
        let decorate = |target: &[u32]| {
            let op = match (target.len(), has_ids) {
                (1, false) => Op::Decorate,
                (1, true) => Op::DecorateId,
                (_, false) => Op::MemberDecorate,
                (_, true) => Op::MemberDecorateIdEXT,
            };
            sample
                .with_inst(
                    Op::TypeVoid,
                    op as u32,
                    &[target, &[number], &sample.filler(&parameters)].concat(),
                )
                .unwrap()
        };
        let on_value = decorate(&[sample.word(Op::FAdd, 2)]);
        let is_flag = Flags::DECORATIONS.iter().any(|&(_, decoration)| decoration as u32 == number);
        assert_eq!(Role::of(number) == Role::Flag, is_flag, "decoration {number}");
        match Role::of(number) {
            Role::Flag | Role::FastMath | Role::Promise => {}
            Role::Volatile | Role::Description | Role::Request => {
                assert!(is_tied_down(effects(&on_value, Op::FAdd, 0)), "decoration {number}")
            }
            Role::Unmodelled => {
                unmodelled += 1;
                assert!(effects(&on_value, Op::FAdd, 0) == Effects::WORST, "decoration {number}");
                let holder = sample.word(Op::TypeStruct, 1);
                for target in [&[sample.word(Op::Variable, 2)][..], &[holder], &[holder, 0]] {
                    assert!(is_tied_down(effects(&decorate(target), Op::Load, 0)), "decoration {number}");
                }
                assert!(Facts::new(&decorate(&[sample.word(Op::Function, 2)]).module).has_unmodelled_mode);
            }
        }
    }
    assert!(unmodelled > 0 && Role::of(NUMBERS.end) == Role::Unmodelled);
}

#[test]
fn a_storage_class_is_known_or_volatile_and_overlaps_everything() {
    let sample = Sample::new();
    let classes = enumerants(OperandKind::StorageClass).map(|(number, _)| number);
    let is_known = |&number: &u32| {
        StorageClass::from_u32(number).is_some_and(|it| Storage::of(it) != Storage::Unmodelled)
    };
    let unmodelled: Vec<u32> = classes.filter(|number| !is_known(number)).collect();
    assert!(!unmodelled.is_empty());
    for number in unmodelled {
        let load = effects(
            &sample.with_words(&[(Op::TypePointer, 2, number), (Op::Variable, 3, number)]),
            Op::Load,
            0,
        );
        assert!(is_tied_down(load) && load.reads == Memory::all(), "storage class {number}");
    }
}

#[test]
fn a_built_in_is_known_to_be_steady_or_is_volatile() {
    let sample = Sample::new();
    for (number, _) in enumerants(OperandKind::BuiltIn) {
        let load = effects(&sample.with_words(&[(Op::Decorate, 3, number)]), Op::Load, 1);
        let may_change = matches!(Steadiness::of(number), Steadiness::Helper | Steadiness::Unmodelled);
        assert_eq!(is_tied_down(load), may_change, "built-in {number}");
    }
    assert_eq!(Steadiness::of(NUMBERS.end), Steadiness::Unmodelled);
}

#[test]
fn a_mode_is_known_or_stops_reasoning_about_floats_and_lanes() {
    let sample = Sample::new();
    for (number, parameters) in enumerants(OperandKind::ExecutionMode) {
        let op =
            if parameters.iter().any(|it| is_id(it.kind)) { Op::ExecutionModeId } else { Op::ExecutionMode };
        let operands = [&[sample.word(Op::Function, 2), number], &sample.filler(&parameters)[..]].concat();
        let program = sample.with_inst(Op::Decorate, op as u32, &operands).unwrap();
        let facts = Facts::new(&program.module);
        let is_strict = facts.rounds_toward_zero && facts.flushes_denormals && facts.controls_floats;
        let stops_all = is_strict && is_tied_down(effects(&program, Op::DPdx, 0));
        assert_eq!(stops_all, Mode::of(number) == Mode::Unmodelled, "mode {number}");
    }
    assert_eq!(Mode::of(NUMBERS.end), Mode::Unmodelled);
}

#[test]
fn an_opcode_with_known_effects_has_only_operands_that_are_looked_at() {
    use OperandKind::*;
    for syntax in opcodes() {
        let row = Inst::of(syntax, Type::NONE).effects();
        let is_structure =
            matches!(syntax.op, Op::SelectionMerge | Op::LoopMerge | Op::Switch | Op::Variable);
        if row == Effects::WORST || is_structure {
            continue;
        }
        assert!(syntax.op != binary::NEWER && matches!(syntax.class, Class::Other | Class::Terminator));
        for operand in syntax.operands {
            let is_looked_at = match operand.kind {
                // No rule folds the dot products that have a format, and twins must have the same.
                IdRef | LiteralInteger | PackedVectorFormat => true,
                // Only what synchronizes has these, and the subgroup operations, which the loader looks at.
                IdScope | IdMemorySemantics => {
                    row.writes.contains(Memory::SHARED) || syntax.name.starts_with("GroupNonUniform")
                }
                GroupOperation => syntax.name.starts_with("GroupNonUniform"),
                MemoryAccess => matches!(syntax.op, Op::Load | Op::Store),
                ImageOperands => crate::ir::Opcode::from_core(syntax.op).is(Marks::IMAGE_OPERANDS),
                _ => false,
            };
            assert!(is_looked_at, "Op{} has an operand of kind {:?}", syntax.name, operand.kind);
        }
    }
}

#[test]
fn an_operand_of_an_access_is_a_hint_or_ties_it_down() {
    let sample = Sample::new();
    let [float, input, handle, fresh] =
        [sample.word(Op::TypeFloat, 1), sample.word(Op::Decorate, 1), sample.word(Op::Undef, 2), sample.0[3]];
    let check = |op: Op, kind, operands: &[u32], plain: u32| {
        for bit in (0..32).map(|position| 1 << position) {
            let Some(parameters) = binary::parameters(kind, bit) else { continue };
            let operands = [&[float, fresh], operands, &[bit], &sample.filler(&parameters)].concat();
            let program = sample.with_inst(Op::FAdd, op as u32, &operands).unwrap();
            assert_eq!(is_tied_down(effects(&program, op, 0)), bit & plain == 0, "{op:?} with {bit:#x}");
        }
    };
    check(Op::Load, OperandKind::MemoryAccess, &[input], known::PLAIN_ACCESS.bits());
    for op in [Op::ImageFetch, Op::ImageRead, Op::ImageSampleImplicitLod, Op::ImageSparseRead] {
        check(
            op,
            OperandKind::ImageOperands,
            &[handle, sample.word(Op::Constant, 2)],
            known::PLAIN_IMAGE_OPERANDS.bits(),
        );
    }
    assert!(!known::PLAIN_ACCESS.contains(MemoryAccess::VOLATILE));
    assert!(!known::PLAIN_IMAGE_OPERANDS.contains(ImageOperands::VOLATILE_TEXEL));
}

#[test]
fn a_pointer_of_any_other_origin_may_point_anywhere_in_its_class() {
    let Program { mut module, .. } = Sample::new().with_words(&[]);
    let (facts, holder) = (Facts::new(&module), find(&module, Op::Variable, 0));
    let is_followed =
        |op| matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::Variable);
    for syntax in opcodes().filter(|it| it.has_type && !is_followed(it.op)) {
        let pointer = module.add(Inst::of(syntax, module[holder].ty), &[holder], &[]);
        assert!(facts.access(&module, pointer).memory == Memory::PRIVATE, "Op{}", syntax.name);
        assert!(facts.may_overlap(&module, pointer, holder), "Op{}", syntax.name);
    }
}

#[test]
fn a_value_of_any_other_type_is_not_taken_apart() {
    use Op::*;
    let Program { mut module, .. } = Sample::new().with_words(&[]);
    let float = find(&module, TypeFloat, 0);
    let is_modelled =
        |op| matches!(op, TypeBool | TypeInt | TypeFloat | TypeVector | TypeMatrix | TypeArray | TypeStruct);
    for syntax in opcodes().filter(|it| it.class == Class::Type && !is_modelled(it.op)) {
        let ty = module.add(Inst::of(syntax, Type::NONE), &[float], &[0]);
        module.declare(ty);
        assert!(!module[ty].is(Flags::PLAIN), "Op{}", syntax.name);
    }
}

#[test]
fn an_extension_in_any_place_is_understood_or_unsupported() {
    let sample = Sample::new();
    for syntax in opcodes().filter(|it| it.is_of_extension() && it.class == Class::Other) {
        let result = [sample.word(Op::TypeFloat, 1), sample.0[3]];
        let result = &result[usize::from(!syntax.has_type)..1 + usize::from(syntax.has_result)];
        let operands = [result, &sample.filler(syntax.operands)].concat();
        // Its first operand must be a set, and its places are those of a note.
        if syntax.op == Op::ExtInstWithForwardRefsKHR {
            continue;
        }
        for before in [Op::Function, Op::Label, Op::Return, Op::FunctionEnd] {
            match sample.with_inst(before, syntax.opcode, &operands) {
                Ok(_) => assert!(
                    before == Op::Return
                        || syntax.opcode == binary::newer::POISON
                        || syntax.op == Op::UntypedVariableKHR,
                    "Op{}",
                    syntax.name
                ),
                Err(error) => {
                    assert!(matches!(error, Error::Unsupported { .. }), "Op{}: {error}", syntax.name)
                }
            }
        }
    }
}
