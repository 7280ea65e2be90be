//! Builds each rule's pattern from its own entry, at every width and sign, and evaluates both sides.

use rustc_hash::FxHashMap;
use wavewise_testkit::tools;

use super::table::RULES;
use super::term::{Group, Kind, Literal, Permission, Rule, SLOTS, Term};
use super::{Rewrite, Rewriter, index};
use crate::analysis::{Facts, Uses};
use crate::ir::{
    Constant, Editor, Function, Id, Ids, Module, Node, Number, Opcode, Precision, Region, Scalar, Type, View,
    check_types,
};

/// A scalar type, and how many of it there are: 1, a vector of 2, or a matrix of 4.
type Form = (Scalar, usize);
/// Each component, unless it is undefined.
type Value = Vec<Option<u64>>;

const BOOL: Scalar = Scalar { number: Number::Bool, width: 1 };

struct Types(Module, Vec<(Form, Type)>);

impl Types {
    fn new() -> Self {
        let integers = [8, 16, 32, 64].map(|width| [0, 1].map(|sign| format!("OpTypeInt {width} {sign}")));
        let floats = [16, 32, 64].map(|width| format!("OpTypeFloat {width}"));
        let mut text = String::from(
            "OpCapability Shader\nOpCapability Int8\nOpCapability Int16\nOpCapability Int64
            OpCapability Float16\nOpCapability Float64\nOpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main \"main\"\n",
        );
        for (n, ty) in integers.concat().iter().chain(&floats).chain([&"OpTypeBool".into()]).enumerate() {
            text += &format!("%s{n} = {ty}\n%v{n} = OpTypeVector %s{n} 2\n");
            text +=
                &if floats.contains(ty) { format!("%m{n} = OpTypeMatrix %v{n} 2\n") } else { String::new() };
        }
        text += "%void = OpTypeVoid\n%action = OpTypeFunction %void
            %main = OpFunction %void None %action\n%start = OpLabel\nOpReturn\nOpFunctionEnd";
        let module = crate::load::load(&tools::compile("spvasm", &text, &[]).unwrap()).unwrap().module;
        let form =
            |ty| module.numeric(ty).or_else(|| Some((module.numeric(module.member_type(ty, 0)?)?.0, 4)));
        let types = module.globals.iter().filter_map(|&id| Some((form(Type(id))?, Type(id)))).collect();
        Self(module, types)
    }

    fn of(&self, form: Form) -> Option<Type> {
        self.1.iter().find(|it| it.0 == form).map(|it| it.1)
    }

    fn form(&self, ty: Type) -> Form {
        self.1.iter().find(|it| it.1 == ty).unwrap().0
    }
}

fn edges(scalar: Scalar) -> Vec<u64> {
    let (sign, ones) = (scalar.sign_bit(), scalar.mask());
    match scalar.number {
        Number::Bool => vec![0, 1],
        Number::Float => {
            [0.0, -0.0, 1.0, -2.5, 0.25, 7.0, f64::INFINITY, f64::NAN].map(|it| scalar.float_bits(it)).into()
        }
        _ => vec![0, 1, 2, u64::from(scalar.width) - 1, sign - 1, sign, ones - 1, ones],
    }
}

fn with_other_sign((scalar, count): Form) -> Form {
    let number = match scalar.number {
        Number::Signed => Number::Unsigned,
        Number::Unsigned => Number::Signed,
        same => same,
    };
    (Scalar { number, ..scalar }, count)
}

/// Writes one instance of a pattern.
struct Builder<'a> {
    edit: &'a mut Editor,
    types: &'a Types,
    /// What the rule is being tried on: its result, or else what it compares.
    subject: Form,
    /// Whether the operands of integer arithmetic have the other signedness.
    mixes_signs: bool,
    /// Its digits choose the constants.
    choice: usize,
    bound: [Id; SLOTS],
    inputs: Vec<Id>,
    nodes: Vec<Node>,
}

impl Builder<'_> {
    fn choose(&mut self, among: &[u64]) -> usize {
        let chosen = self.choice % 8 % among.len();
        self.choice /= 8;
        chosen
    }

    fn operand_form(&self, opcode: Opcode, position: usize, result: Form) -> Form {
        let name = format!("{opcode:?}");
        match opcode {
            Opcode::Select if position == 0 => (BOOL, result.1),
            Opcode::Any | Opcode::All => (BOOL, 2),
            Opcode::VectorTimesScalar if position == 1 => (result.0, 1),
            Opcode::Select => result,
            _ if result.0 == BOOL && !name.starts_with("Logical") => self.subject,
            // Only these want their operands to be of the result's own type.
            _ if name.starts_with(['U', 'S']) && name.contains(['M', 'D']) => result,
            _ if self.mixes_signs => with_other_sign(result),
            _ => result,
        }
    }

    /// `None` if the pattern has no instance with these types.
    fn term(&mut self, term: &Term, form: Form) -> Option<Id> {
        let (ty, scalar) = (self.types.of(form)?, form.0);
        Some(match *term {
            Term::Variable(slot, _) if self.bound[slot].is_some() => self.bound[slot],
            Term::Variable(slot, kind) => {
                self.bound[slot] = self.variable(kind, form)?;
                self.bound[slot]
            }
            Term::Literal(literal) => self.edit.splat(ty, super::matcher::bits_of(literal, scalar)?),
            Term::Named(_, inner) | Term::Once(inner) => self.term(inner, form)?,
            Term::Splat(inner) => {
                let part = self.term(inner, (scalar, 1)).filter(|_| form.1 == 2)?;
                self.edit.append(&mut self.nodes, Id::NONE, View::Construct { ty, parts: &[part; 2] })
            }
            Term::Apply(opcode, terms) => {
                let operand = |(position, term)| self.term(term, self.operand_form(opcode, position, form));
                let operands: Ids = terms.iter().enumerate().map(operand).collect::<Option<_>>()?;
                let id = self.edit.append(
                    &mut self.nodes,
                    Id::NONE,
                    View::Apply { opcode, ty, operands: &operands },
                );
                check_types(self.edit, id).ok().map(|()| id)?
            }
            Term::Permission(_) | Term::Fact(_) => unreachable!("a pattern has no condition"),
        })
    }

    fn variable(&mut self, kind: Kind, form: Form) -> Option<Id> {
        let (ty, scalar, width) = (self.types.of(form)?, form.0, u64::from(form.0.width));
        let values = match kind {
            Kind::Any | Kind::NotConstant => {
                self.inputs.push(self.edit.add_param(ty, Id::NONE));
                return self.inputs.last().copied();
            }
            Kind::Whole => {
                let operands = &[self.variable(Kind::Any, form)?];
                return Some(self.edit.append(
                    &mut self.nodes,
                    Id::NONE,
                    View::Apply { opcode: Opcode::Floor, ty, operands },
                ));
            }
            Kind::Undefined => return Some(self.edit.undef(ty)),
            Kind::Constant | Kind::Uniform => edges(scalar),
            Kind::Distance => vec![0, 1, 2, width / 2, width - 1],
            Kind::Zero => vec![0, scalar.sign_bit()],
        };
        let first = self.choose(&values);
        let second = (first + usize::from(kind == Kind::Constant)) % values.len();
        Some(self.edit.numeric_constant(ty, &[values[first], values[second]]))
    }
}

/// The folder gives up on NaN and infinity, which are just where a float rule goes wrong.
fn float_arithmetic(opcode: Opcode, operands: &[f64]) -> Option<f64> {
    Some(match (opcode, operands) {
        (Opcode::FNegate, [a]) => -a,
        (Opcode::FAbs, [a]) => a.abs(),
        (Opcode::FAdd, [a, b]) => a + b,
        (Opcode::FSub, [a, b]) => a - b,
        (Opcode::FMul | Opcode::VectorTimesScalar, [a, b]) => a * b,
        (Opcode::FDiv, [a, b]) => a / b,
        _ => return None,
    })
}

fn evaluate(module: &Module, types: &Types, inputs: &FxHashMap<Id, Value>, id: Id) -> Value {
    let (scalar, count) = types.form(module.type_of(id));
    if let Some(known) =
        module.components(id).map(|it| it.into_iter().map(Some).collect()).or(inputs.get(&id).cloned())
    {
        return known;
    }
    let values: Vec<Value> = module.args(id).iter().map(|&it| evaluate(module, types, inputs, it)).collect();
    let component = |at: usize| {
        let own = |position: usize| values[position][at.min(values[position].len() - 1)];
        let bits: Vec<u64> = match module.opcode(id) {
            Opcode::Undef => return None,
            Opcode::Select => return own(if own(0)? == 1 { 1 } else { 2 }),
            Opcode::CompositeConstruct => return values[at][0],
            Opcode::Transpose => return values[0][[0, 2, 1, 3][at]],
            Opcode::Any => return Some(values[0][0]? | values[0][1]?),
            Opcode::All => return Some(values[0][0]? & values[0][1]?),
            _ => (0..values.len()).map(own).collect::<Option<_>>()?,
        };
        if scalar.number == Number::Float {
            let reals: Vec<f64> = bits.iter().map(|&it| scalar.float_value(it)).collect();
            if let Some(result) = float_arithmetic(module.opcode(id), &reals) {
                return Some(scalar.float_bits(result));
            }
        }
        let constant = |(&operand, bits)| Constant {
            scalar: types.form(module.type_of(operand)).0,
            components: [bits].into_iter().collect(),
        };
        let operands: Vec<Constant> = module.args(id).iter().zip(bits).map(constant).collect();
        Some(module.opcode(id).evaluate((scalar, 1), &operands, Precision::Rounded)?.components[0])
    };
    (0..count).map(component).collect()
}

fn permits(rule: &Rule, permission: Permission) -> bool {
    rule.conditions.iter().any(|it| matches!(it, Term::Permission(own) if *own == permission))
}

fn agrees(rule: &Rule, scalar: Scalar, old: u64, new: Option<u64>) -> bool {
    let Some(new) = new.filter(|_| scalar.number == Number::Float) else { return new == Some(old) };
    let [a, b] = [old, new].map(|bits| scalar.float_value(bits));
    let may_round = permits(rule, Permission::Regroup) || permits(rule, Permission::Approximate);
    old == new
        || a.is_nan() && b.is_nan()
        || permits(rule, Permission::NoSignedZero) && a == b
        || may_round && ((a - b).abs() <= a.abs() / 500.0 || !a.is_finite())
}

/// Applies the first rule that matches, as the pass does, and returns its name and the new value.
fn rewrite(module: &mut Module, nodes: Vec<Node>, id: Id) -> Option<(&'static str, Id)> {
    let (mut function, end) = (Function::new(Id::NONE), module.edit().add_unreachable());
    function.set_body(module, Region::new(nodes, end));
    let (facts, uses, ty) = (&Facts::new(module), &Uses::new(module, &function), module.type_of(id));
    let mut candidates =
        index::candidates(module.opcode(id), index::signature(module, module.args(id), true));
    let mut rewriter = Rewriter {
        edit: module.edit(),
        facts,
        uses,
        id,
        ty,
        helpers: &mut Ids::new(),
        misses_uses: &Default::default(),
    };
    candidates.find_map(|entry| match rewriter.try_rule(entry)? {
        Rewrite::Value(value) => Some((entry.rule.name, value)),
        Rewrite::InPlace => Some((entry.rule.name, id)),
    })
}

/// Returns how many results were compared. `None` if the pattern has no instance with this subject.
fn try_on(rule: &Rule, types: &Types, subject: Form) -> Option<usize> {
    let Term::Apply(root, _) = rule.pattern else { unreachable!("a pattern starts with an opcode") };
    let result = match root {
        Opcode::Any | Opcode::All => (BOOL, 1),
        _ if rule.group == Group::Logic && root != Opcode::Select => (BOOL, subject.1),
        _ => subject,
    };
    let mut compared = None;
    for mixes_signs in [false, true].into_iter().take(1 + usize::from(subject.0.is_integer())) {
        for choice in 0..64 {
            let mut before = types.0.clone();
            let (bound, inputs, nodes) = Default::default();
            let mut builder =
                Builder { edit: before.edit(), types, subject, mixes_signs, choice, bound, inputs, nodes };
            let Some(id) = builder.term(&rule.pattern, result) else { break };
            let Builder { choice: unused, inputs, nodes, .. } = builder;
            if unused > 0 {
                break;
            }
            let (mut after, compared) = (before.clone(), compared.get_or_insert(0));
            let Some((_, new)) = rewrite(&mut after, nodes, id).filter(|it| it.0 == rule.name) else {
                continue;
            };
            assert!(
                after.type_of(new) == before.type_of(id) && check_types(&after, new).is_ok(),
                "{}",
                rule.name
            );
            for round in 0..64usize {
                let value = |(position, &input): (usize, &Id)| {
                    let (scalar, count) = types.form(before.type_of(input));
                    let mut edges = edges(scalar);
                    edges.retain(|&it| {
                        !permits(rule, Permission::Finite) || scalar.float_value(it).is_finite()
                    });
                    let first = [round, round / 8, round / 2, round / 4 + round][position];
                    (input, (0..count).map(|at| Some(edges[(first + 3 * at) % edges.len()])).collect())
                };
                let inputs = inputs.iter().enumerate().map(value).collect();
                let (old, new) =
                    (evaluate(&before, types, &inputs, id), evaluate(&after, types, &inputs, new));
                for (old, new) in old.into_iter().zip(new).filter_map(|(old, new)| Some((old?, new))) {
                    assert!(
                        agrees(rule, result.0, old, new),
                        "{} on {subject:?}: {old:#x} became {new:x?}",
                        rule.name
                    );
                    *compared += 1;
                }
            }
        }
    }
    compared
}

fn mentions(term: &Term, is_wanted: &dyn Fn(&Term) -> bool) -> bool {
    is_wanted(term)
        || match *term {
            Term::Apply(_, operands) => operands.iter().any(|it| mentions(it, is_wanted)),
            Term::Named(_, inner) | Term::Once(inner) | Term::Splat(inner) => mentions(inner, is_wanted),
            _ => false,
        }
}

/// Whether the rule is meant for this subject, and so must fire on it.
fn suits(rule: &Rule, (scalar, count): Form) -> bool {
    let has = |is_wanted: &dyn Fn(&str) -> bool| {
        mentions(
            &rule.pattern,
            &|term| matches!(term, Term::Apply(opcode, _) if is_wanted(&format!("{opcode:?}"))),
        )
    };
    let needs_vector = has(&|name| name == "VectorTimesScalar")
        || mentions(&rule.pattern, &|it| matches!(it, Term::Splat(_)));
    let is_right_kind = match rule.group {
        Group::Integer => scalar.is_integer(),
        Group::Float => scalar.number == Number::Float,
        Group::Logic if has(&|name| name.starts_with('F')) => scalar.number == Number::Float,
        Group::Logic
            if has(&|name| {
                name.ends_with("Equal") && !name.starts_with("Logical") || name.contains("Than")
            }) =>
        {
            scalar.is_integer()
        }
        Group::Logic => {
            let Term::Apply(root, operands) = rule.pattern else { return false };
            let gives_truth = operands[1..].iter().any(|it| matches!(it, Term::Literal(Literal::Truth(_))));
            root == Opcode::Select && !gives_truth || scalar == BOOL
        }
    };
    is_right_kind && (count == 4) == has(&|name| name == "Transpose") && (count == 2 || !needs_vector)
}

#[test]
fn each_rule_fires_on_every_type_and_keeps_the_result() {
    let (types, mut idle) = (Types::new(), Vec::new());
    for rule in RULES {
        let subjects: Vec<Form> = types.1.iter().map(|it| it.0).filter(|&form| suits(rule, form)).collect();
        assert!(!subjects.is_empty(), "{} suits no type", rule.name);
        let unfired =
            subjects.into_iter().find(|&it| try_on(rule, &types, it).is_none_or(|compared| compared == 0));
        idle.extend(unfired.map(|subject| format!("{} never fires on {subject:?}", rule.name)));
    }
    assert!(idle.is_empty(), "{idle:#?}");
}

#[test]
fn no_two_rules_have_one_name() {
    let names: std::collections::BTreeSet<_> = RULES.iter().map(|rule| rule.name).collect();
    assert_eq!(names.len(), RULES.len());
}
