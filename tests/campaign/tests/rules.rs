//! Every algebraic rule, against direct evaluation on edge values.
//!
//! Each expression of up to two operations is built over two inputs and the edge constants. The
//! executor evaluates it as written and as optimized, with every pair of edge values as the inputs.

use anyhow::{Result, ensure};
use spirv::{GlslStd450Op, Op, Op::*};
use wavewise::{Options, Pass};
use wavewise_campaign::lower;
use wavewise_campaign::program::{Expr, Place, Program, Sort, Step, Stmt, Term, WIDTH};

const INTEGERS: [u32; 8] = [0, 1, 2, 16, 31, 0x7fff_ffff, 0x8000_0000, u32::MAX];
const FLOATS: [f32; 8] = [0.0, -0.0, 1.0, -2.5, f32::INFINITY, f32::NAN, f32::MAX, 1e-40];

/// Two locals, which `set_inputs` gives the edge values.
fn inputs(sort: Sort) -> [Expr; 2] {
    [0, 1].map(|number| {
        let word = Expr::new(Sort::Uint, Term::Read(Place::Local(Sort::Uint, number)), vec![]);
        match sort {
            Sort::Float => Expr::apply(sort, Bitcast, vec![word]),
            Sort::Bool => Expr::apply(sort, ULessThan, vec![word, Expr::constant(Sort::Uint, 3)]),
            _ => word,
        }
    })
}

/// The 64 lanes get every pair of eight values, in a way that the optimizer cannot see through.
fn set_inputs(edges: [u32; 8]) -> Vec<Stmt> {
    let uint = |value| Expr::constant(Sort::Uint, value);
    let of_lane = |op, operand| {
        Expr::apply(Sort::Uint, op, vec![Expr::new(Sort::Uint, Term::Lane, vec![]), uint(operand)])
    };
    let stmt = |kind, value| Stmt { kind, args: vec![value, uint(0)], bodies: vec![] };
    let assignments =
        (0..).zip([of_lane(BitwiseAnd, 7), of_lane(ShiftRightLogical, 3)]).map(|(number, index)| {
            let chosen = (0..).zip(edges).fold(uint(0), |others, (position, edge)| {
                let is_own = Expr::apply(Sort::Bool, IEqual, vec![index.clone(), uint(position)]);
                Expr::apply(Sort::Uint, Select, vec![is_own, uint(edge), others])
            });
            let hidden = Expr::apply(Sort::Uint, BitwiseXor, vec![chosen, of_lane(ShiftRightLogical, 16)]);
            stmt(Step::Assign(Place::Local(Sort::Uint, number)), hidden)
        });
    // With a barrier, the executor runs the whole workgroup.
    assignments.chain([stmt(Step::Exchange(Place::Private), uint(0))]).collect()
}

fn check(expressions: Vec<Expr>, edges: [u32; 8], pass: Pass) -> Result<()> {
    check_with(&Options::default(), expressions, edges, pass)
}

fn check_with(options: &Options, expressions: Vec<Expr>, edges: [u32; 8], pass: Pass) -> Result<()> {
    let mut rewrites = 0;
    for group in expressions.chunks(WIDTH as usize) {
        let store = |(index, expr): (u32, &Expr)| {
            let word = match expr.sort {
                Sort::Float => Expr::apply(Sort::Uint, Bitcast, vec![expr.clone()]),
                Sort::Bool => Expr::apply(
                    Sort::Uint,
                    Select,
                    vec![expr.clone(), Expr::constant(Sort::Uint, 5), Expr::constant(Sort::Uint, 9)],
                ),
                _ => expr.clone(),
            };
            Stmt {
                kind: Step::Assign(Place::Output { view: 0 }),
                args: vec![word, Expr::constant(Sort::Uint, index)],
                bodies: vec![],
            }
        };
        let program = Program {
            workgroup_size: 64,
            functions: vec![set_inputs(edges).into_iter().chain((0..).zip(group).map(store)).collect()],
            ..Program::default()
        };
        let words = lower::lower(&program);
        let output = wavewise::optimize(&words, options)?;
        let row = wavewise::testing::compare([&words, &output.words], options, 0..1, 0.0, 1);
        ensure!(row["verdict"] == "same" && row["undefined_elements"] == 0, "{row} for {group:#?}");
        rewrites += output.changes.iter().filter(|change| change.0 == pass).count();
    }
    assert!(rewrites > 0, "{pass} never applied");
    Ok(())
}

/// `outer(inner(x, a), b)` and `outer(b, inner(x, a))`, with the shorter forms.
fn nestings(sort: Sort, unary: &[Term], binary: &[Op], constants: &[u32]) -> Vec<Expr> {
    let [x, y] = inputs(sort);
    let leaves: Vec<Expr> =
        [x.clone(), y].into_iter().chain(constants.iter().map(|&bits| Expr::constant(sort, bits))).collect();
    let wrap = |inner: &Expr, is_mirrored: bool| -> Vec<Expr> {
        let pairs = binary.iter().flat_map(|&op| leaves.iter().map(move |leaf| (op, leaf)));
        let sides = pairs.flat_map(|(op, leaf)| {
            [(op, inner, leaf), (op, leaf, inner)].into_iter().take(1 + usize::from(is_mirrored))
        });
        let applied = sides.map(|(op, a, b)| Expr::apply(sort, op, vec![a.clone(), b.clone()]));
        applied.chain(unary.iter().map(|&term| Expr::new(sort, term, vec![inner.clone()]))).collect()
    };
    let is_unary = |expr: &Expr| expr.args.len() == 1;
    let deeper: Vec<Expr> =
        wrap(&x, false).iter().flat_map(|inner| wrap(inner, is_unary(inner) || binary.len() < 6)).collect();
    [wrap(&x, true), deeper].concat()
}

#[test]
fn integer_rules() -> Result<()> {
    let unary = [Term::Apply(Not), Term::Apply(SNegate)];
    let mut all = nestings(Sort::Uint, &unary, &[IAdd, ISub, IMul], &[0, 1, 5, u32::MAX]);
    all.extend(nestings(Sort::Uint, &unary, &[BitwiseAnd, BitwiseOr, BitwiseXor], &[0, 0xff0, u32::MAX]));
    all.extend(nestings(
        Sort::Uint,
        &[],
        &[ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic, BitwiseAnd],
        &[0, 1, 16, 31],
    ));
    all.extend(nestings(
        Sort::Uint,
        &[],
        &[ShiftLeftLogical, ShiftRightLogical, BitwiseAnd],
        &[16, 0x7fff, 0xffff, 0xffff_0000],
    ));
    all.extend(nestings(Sort::Uint, &[], &[UDiv, UMod], &[1, 7]));
    let [x, _] = inputs(Sort::Uint);
    all.extend(
        [GlslStd450Op::UMin, GlslStd450Op::UMax]
            .map(|op| Expr::new(Sort::Uint, Term::Extended(op), vec![x.clone(), x.clone()])),
    );
    check(all, INTEGERS, Pass::SimplifyInteger)
}

fn comparisons(sort: Sort, ops: std::ops::RangeInclusive<u32>, constant: u32) -> Vec<Expr> {
    let [x, y] = inputs(sort);
    let [condition, _] = inputs(Sort::Bool);
    let [zero, other] = [0, constant].map(|bits| Expr::constant(sort, bits));
    let choice = Expr::apply(sort, Select, vec![condition, zero.clone(), other.clone()]);
    let pairs = [[&x, &x], [&x, &y], [&x, &zero], [&zero, &x], [&choice, &zero], [&other, &choice]];
    let plain = ops
        .filter_map(Op::from_u32)
        .flat_map(|op| pairs.map(|pair| Expr::apply(Sort::Bool, op, pair.map(Expr::clone).into())));
    plain.flat_map(|it| [Expr::apply(Sort::Bool, LogicalNot, vec![it.clone()]), it]).collect()
}

#[test]
fn logic_rules() -> Result<()> {
    let mut all = nestings(
        Sort::Bool,
        &[Term::Apply(LogicalNot)],
        &[LogicalAnd, LogicalOr, LogicalEqual, LogicalNotEqual],
        &[0, 1],
    );
    let [p, q] = inputs(Sort::Bool);
    let nested = Expr::apply(Sort::Bool, Select, vec![p.clone(), q.clone(), Expr::constant(Sort::Bool, 0)]);
    let parts = [
        Expr::apply(Sort::Bool, LogicalNot, vec![p.clone()]),
        p,
        q,
        nested,
        Expr::constant(Sort::Bool, 0),
        Expr::constant(Sort::Bool, 1),
    ];
    all.extend((0..parts.len().pow(3)).map(|it| {
        Expr::apply(Sort::Bool, Select, [1, 6, 36].map(|place| parts[it / place % 6].clone()).into())
    }));
    all.extend(comparisons(Sort::Uint, IEqual as u32..=SLessThanEqual as u32, 7));
    check(all, INTEGERS, Pass::SimplifyLogic)?;
    check(
        comparisons(Sort::Float, FOrdEqual as u32..=FUnordGreaterThanEqual as u32, f32::NAN.to_bits()),
        FLOATS.map(f32::to_bits),
        Pass::SimplifyLogic,
    )
}

#[test]
fn float_rules() -> Result<()> {
    let unary = [
        Term::Apply(FNegate),
        Term::Extended(GlslStd450Op::FAbs),
        Term::Extended(GlslStd450Op::Floor),
        Term::Extended(GlslStd450Op::Ceil),
    ];
    let mut all = nestings(
        Sort::Float,
        &unary,
        &[FAdd, FSub, FMul, FDiv],
        &[0.0, -0.0, 1.0, -1.0, 3.0].map(f32::to_bits),
    );
    let negated = inputs(Sort::Float).map(|input| Expr::apply(Sort::Float, FNegate, vec![input]));
    all.extend([FAdd, FSub, FMul, FDiv].map(|op| Expr::apply(Sort::Float, op, negated.to_vec())));
    check(all, FLOATS.map(f32::to_bits), Pass::SimplifyFloat)
}

/// The values are powers of two, so that regrouping is exact, and the sign of a zero is not compared.
#[test]
fn fast_math_rules() -> Result<()> {
    use GlslStd450Op::{FAbs, FMax, FMin, FMix, Pow};
    let constants = |values: &[f32]| values.iter().map(|it| it.to_bits()).collect::<Vec<_>>();
    let extended = |op, args| Expr::new(Sort::Float, Term::Extended(op), args);
    let mut all = nestings(Sort::Float, &[], &[FAdd, FSub, FMul], &constants(&[0.0, 1.0, -2.0, 4.0]));
    all.extend(nestings(Sort::Float, &[], &[FMul, FDiv], &constants(&[1.0, -2.0, 0.25])));
    let [x, y] = inputs(Sort::Float);
    for constant in constants(&[0.0, 1.0, 2.0]).into_iter().map(|bits| Expr::constant(Sort::Float, bits)) {
        all.push(extended(Pow, vec![extended(FAbs, vec![x.clone()]), constant.clone()]));
        all.push(extended(FMix, vec![x.clone(), y.clone(), constant]));
    }
    let [zero, one] = [0.0f32, 1.0].map(|it| Expr::constant(Sort::Float, it.to_bits()));
    all.push(extended(FMin, vec![extended(FMax, vec![x, zero]), one]));
    let mut options = Options::default();
    options.fast_math = true;
    let edges = [0.125f32, -0.5, 1.0, -1.0, 2.0, 4.0, -8.0, 64.0].map(f32::to_bits);
    check_with(
        &options,
        all.into_iter().map(|it| extended(FAbs, vec![it])).collect(),
        edges,
        Pass::SimplifyFloat,
    )
}

/// Every way to make a vector from a made vector, seen through an index that is not constant.
#[test]
fn composite_rules() -> Result<()> {
    let ([x, y], seven) = (inputs(Sort::Uint), Expr::constant(Sort::Uint, 7));
    let construct =
        |parts: [&Expr; 4]| Expr::apply(Sort::Vector, CompositeConstruct, parts.map(Expr::clone).into());
    let extract = |vector: &Expr, lane| Expr::new(Sort::Uint, Term::Extract(lane), vec![vector.clone()]);
    let constant = Expr::constant(Sort::Vector, 6);
    let [first, second] = [[&x, &y, &seven, &x], [&y, &seven, &x, &y]]
        .map(|parts| Expr::apply(Sort::Vector, IAdd, vec![construct(parts), constant.clone()]));
    let remake = |vector: &Expr| {
        let mut made = Vec::new();
        for other in [vector, &first, &second, &constant] {
            for picks in [[0, 1, 2, 3], [3, 2, 1, 0], [0, 5, 2, 7], [6, 1, 1, 4]] {
                made.push(Expr::new(Sort::Vector, Term::Shuffle(picks), vec![vector.clone(), other.clone()]));
            }
        }
        for scalar in [&x, &seven, &extract(vector, 1), &extract(&second, 2)] {
            made.extend([1, 2].map(|lane| {
                Expr::new(Sort::Vector, Term::Insert(lane), vec![scalar.clone(), vector.clone()])
            }));
            made.push(construct([&extract(vector, 0), scalar, &extract(vector, 2), &extract(vector, 3)]));
        }
        made
    };
    let vectors = [&first, &constant].into_iter().flat_map(remake).flat_map(|inner| remake(&inner));
    let lane = Expr::new(Sort::Uint, Term::Lane, vec![]);
    let views = vectors.zip(0..).flat_map(|(vector, number)| {
        [
            extract(&vector, number % 4),
            Expr::apply(Sort::Uint, VectorExtractDynamic, vec![vector, lane.clone()]),
        ]
    });
    check(views.collect(), INTEGERS, Pass::SimplifyComposite)
}
