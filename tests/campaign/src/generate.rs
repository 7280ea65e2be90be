//! Writes a random program from a seed.

use fastrand::Rng;
use spirv::{GlslStd450Op, GroupOperation, Op};

use crate::program::{Exit, Expr, LoopForm, Place, Program, Sort, Step, Stmt, Term, WIDTH};

const EDGES: [u32; 8] = [0, 1, 2, 31, 255, 0x7fff_ffff, 0x8000_0000, u32::MAX];

/// Gets only uniform values, so that it is control flow alone that can make it divergent.
const CALM: Place = Place::Local(Sort::Uint, 2);

pub fn program(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let mut program = Program {
        is_fragment: rng.u32(..5) < 2,
        workgroup_size: [16, 16, 32, 32, 32, 64, 128][rng.usize(..7)],
        reconverges_maximally: rng.bool(),
        is_old: rng.u32(..3) == 0,
        ..Program::default()
    };
    let (helpers, subgroup_share) = (rng.usize(..3), [0, 6, 20][rng.usize(..3)]);
    let mut generator = Generator {
        rng,
        is_fragment: program.is_fragment,
        subgroup_share,
        may_halt: Vec::new(),
        has_halted: false,
        has_left: false,
        seen: Vec::new(),
    };
    for position in 0..=helpers {
        (generator.has_halted, generator.has_left) = (false, false);
        let is_entry = position == helpers;
        let scope = Scope {
            depth: 0,
            is_uniform: is_entry,
            is_solitary: false,
            may_leave: true,
            may_end: true,
            in_loop: false,
            in_switch: false,
        };
        let length = generator.rng.usize(if is_entry { 3..10 } else { 1..5 });
        program.functions.push((0..length).map(|_| generator.stmt(scope)).collect());
        generator.may_halt.push(generator.has_halted);
    }
    program
}

#[derive(Clone, Copy)]
struct Scope {
    depth: u32,
    /// Every invocation that has not left runs this code.
    is_uniform: bool,
    /// Which lanes run together here is not defined.
    is_solitary: bool,
    may_leave: bool,
    /// A call may end invocations.
    may_end: bool,
    in_loop: bool,
    in_switch: bool,
}

struct Generator {
    rng: Rng,
    is_fragment: bool,
    /// In percent.
    subgroup_share: u32,
    /// For each finished function.
    may_halt: Vec<bool>,
    has_halted: bool,
    /// Some invocations may have returned or ended.
    has_left: bool,
    /// Expressions to use again, so that there are twins to merge.
    seen: Vec<Expr>,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn place(&mut self) -> Place {
        let number = self.rng.u32(..WIDTH);
        match self.rng.u32(..16) {
            0 => Place::Private,
            1 => Place::Component(number),
            2 => Place::Element,
            3 => Place::Member(number),
            4..=6 => Place::Output { view: self.rng.usize(..2) },
            7 => Place::Color,
            8 => Place::Parameter,
            9 => Place::Cell(number),
            _ => Place::Local(Sort::Uint, self.pick(&[0, 1, 3])),
        }
    }

    fn body(&mut self, scope: Scope) -> Vec<Stmt> {
        (0..self.rng.usize(..4)).map(|_| self.stmt(Scope { depth: scope.depth + 1, ..scope })).collect()
    }

    /// A condition or a count, and the scope of the code that it controls.
    fn control(&mut self, sort: Sort, scope: Scope) -> (Expr, Scope) {
        if self.chance(35) {
            (self.uniform(sort, 2), scope)
        } else {
            (self.expr(sort, 2, scope), Scope { is_uniform: false, ..scope })
        }
    }

    fn exit(&mut self, scope: Scope) -> Exit {
        let exit = match self.rng.u32(..10) {
            0..=3 if scope.in_loop || scope.in_switch => Exit::Break,
            4..=6 if scope.in_loop => Exit::Continue,
            0..=8 if self.is_fragment => {
                self.pick(&[Exit::Demote, Exit::Demote, Exit::Terminate, Exit::Kill])
            }
            _ => Exit::Return,
        };
        self.has_left |= exit != Exit::Demote;
        self.has_halted |= matches!(exit, Exit::Terminate | Exit::Kill);
        exit
    }

    fn stmt(&mut self, scope: Scope) -> Stmt {
        let uint = |this: &mut Self| this.expr(Sort::Uint, 3, scope);
        let stmt = |kind, args, bodies| Stmt { kind, args, bodies };
        let apart = Scope { is_uniform: false, ..scope };
        match self.rng.u32(..if scope.depth < 3 { 44 } else { 25 }) {
            0..=1 => {
                let sort = self.pick(&[Sort::Bool, Sort::Vector, Sort::Vector]);
                stmt(
                    Step::Assign(Place::Local(sort, self.rng.u32(..WIDTH))),
                    vec![self.expr(sort, 3, scope), uint(self)],
                    vec![],
                )
            }
            2 | 7..=9 => {
                let value = if scope.in_loop && self.chance(60) {
                    Expr::new(Sort::Uint, Term::Counter(0), vec![])
                } else {
                    self.uniform(Sort::Uint, 1)
                };
                stmt(Step::Assign(CALM), vec![value, self.constant(Sort::Uint)], vec![])
            }
            10..=11 if self.subgroup_share > 0 && !scope.is_solitary => {
                let op = self.pick(&[
                    Op::GroupNonUniformUMax,
                    Op::GroupNonUniformBroadcastFirst,
                    Op::GroupNonUniformIAdd,
                ]);
                let value = Expr::new(
                    Sort::Uint,
                    Term::Subgroup(op, GroupOperation::Reduce),
                    vec![Expr::new(Sort::Uint, Term::Read(CALM), vec![])],
                );
                stmt(Step::Assign(self.place()), vec![value, self.constant(Sort::Uint)], vec![])
            }
            3 => stmt(self.pick(&[Step::CopyAggregate, Step::Atomic]), vec![uint(self)], vec![]),
            4..=5 if scope.is_uniform && !self.has_left && !self.is_fragment => {
                stmt(Step::Exchange(self.place()), vec![uint(self), uint(self)], vec![])
            }
            6 if scope.may_leave => {
                let index = uint(self);
                // A demoted lane would go on to the access.
                let exit = std::iter::repeat_with(|| self.exit(scope)).find(|&exit| exit != Exit::Demote);
                stmt(Step::GuardThenIndex(exit.unwrap_or(Exit::Return)), vec![index], vec![])
            }
            12..=13 if scope.depth < 3 => {
                let loaded =
                    Expr::new(Sort::Uint, Term::Read(Place::Output { view: 0 }), vec![self.leaf(Sort::Uint)]);
                let (value, body) = (if self.chance(50) { loaded } else { uint(self) }, self.body(scope));
                stmt(
                    Step::UseLater(Place::Output { view: 1 }),
                    vec![value, self.expr(Sort::Bool, 1, scope)],
                    vec![body],
                )
            }
            20..=24 if scope.may_leave => {
                // Rare enough that some invocations get further.
                let conditions = vec![self.control(Sort::Bool, scope).0, self.control(Sort::Bool, scope).0];
                let condition = if self.chance(50) {
                    Expr::apply(Sort::Bool, Op::LogicalAnd, conditions)
                } else {
                    conditions[0].clone()
                };
                let body = if self.chance(35) && scope.depth < 3 { self.body(apart) } else { Vec::new() };
                stmt(
                    Step::Leave { exit: self.exit(scope), has_merge: self.chance(70) },
                    vec![condition],
                    vec![body],
                )
            }
            25..=30 => {
                let (condition, inner) = self.control(Sort::Bool, scope);
                stmt(
                    Step::If,
                    vec![condition],
                    vec![self.body(inner), if self.chance(50) { self.body(inner) } else { Vec::new() }],
                )
            }
            31 => stmt(
                Step::BreakOutOfIf,
                vec![self.expr(Sort::Bool, 2, scope), self.expr(Sort::Bool, 2, apart)],
                vec![self.body(apart), self.body(apart)],
            ),
            32 => {
                let bodies = |this: &mut Self| {
                    vec![this.body(apart), this.body(apart), this.body(Scope { is_solitary: true, ..apart })]
                };
                stmt(Step::JoinBeforeMerge, vec![self.expr(Sort::Bool, 2, scope)], bodies(self))
            }
            33..=34 => {
                let ((selector, inner), cases) = (self.control(Sort::Uint, scope), self.rng.usize(1..5));
                let kind = Step::Switch {
                    falls_through: self.rng.u32(..) & self.rng.u32(..),
                    default: self.rng.usize(..=cases),
                };
                stmt(
                    kind,
                    vec![selector],
                    (0..cases).map(|_| self.body(Scope { in_switch: true, ..inner })).collect(),
                )
            }
            35..=39 => self.looped(scope),
            40 => stmt(Step::TightLoop(self.place()), vec![uint(self), uint(self)], vec![]),
            42..=43 => {
                let stores = if self.chance(40) { 0b1111 } else { self.rng.u32(1..48) };
                // In the order in which they run, since a call may end invocations.
                let args = vec![uint(self), uint(self)];
                let body = if self.chance(50) { self.body(scope) } else { Vec::new() };
                stmt(Step::Scatter(stores), args, vec![body])
            }
            41 => stmt(
                Step::SetThenUse(self.place()),
                vec![self.expr(Sort::Bool, 2, scope), self.expr(Sort::Uint, 2, apart)],
                vec![self.body(scope)],
            ),
            _ => {
                let value = uint(self);
                let index = if self.chance(60) {
                    Expr::constant(Sort::Uint, self.rng.u32(..WIDTH))
                } else {
                    self.expr(Sort::Uint, 1, scope)
                };
                stmt(Step::Assign(self.place()), vec![value, index], vec![])
            }
        }
    }

    fn looped(&mut self, scope: Scope) -> Stmt {
        let form = self.pick(&[
            LoopForm::For,
            LoopForm::For,
            LoopForm::TestInHeader,
            LoopForm::DoWhile,
            LoopForm::BreakBlock,
        ]);
        let (count, inner) = if self.chance(35) {
            (Expr::constant(Sort::Uint, self.rng.u32(..4)), scope)
        } else {
            self.control(Sort::Uint, scope)
        };
        // An exit late in the body would part the lanes for the next trip's barrier or derivative.
        let stays_together = inner.is_uniform && self.chance(40);
        let inner = Scope {
            is_uniform: stays_together,
            may_leave: scope.may_leave && !stays_together,
            may_end: scope.may_end && !stays_together,
            in_loop: true,
            in_switch: false,
            ..inner
        };
        let bodies =
            vec![self.body(inner), self.body(Scope { may_leave: false, depth: inner.depth + 1, ..inner })];
        Stmt { kind: Step::Loop { form, is_hinted: self.chance(40) }, args: vec![count], bodies }
    }

    fn constant(&mut self, sort: Sort) -> Expr {
        let bits = match self.rng.u32(..4) {
            0 => self.pick(&EDGES),
            1 => self.rng.u32(..),
            _ => self.rng.u32(..6),
        };
        Expr::constant(sort, bits)
    }

    /// A value that all invocations agree on.
    fn uniform(&mut self, sort: Sort, depth: u32) -> Expr {
        match (sort, self.rng.u32(..6)) {
            (Sort::Bool, _) => self.comparison(|this| this.uniform(Sort::Uint, depth.saturating_sub(1))),
            (_, 0..=1) if depth > 0 => self.arithmetic(sort, |this| this.uniform(sort, depth - 1)),
            (_, 0..=3) => Expr::new(sort, Term::Push(self.rng.u32(..WIDTH)), vec![]),
            _ => self.constant(sort),
        }
    }

    fn comparison(&mut self, mut operand: impl FnMut(&mut Self) -> Expr) -> Expr {
        use Op::*;
        let op = self.pick(&[
            IEqual,
            INotEqual,
            ULessThan,
            UGreaterThan,
            ULessThanEqual,
            UGreaterThanEqual,
            SLessThan,
            SGreaterThanEqual,
        ]);
        let mask = Expr::constant(Sort::Uint, self.pick(&[1, 3, 3, 7, u32::MAX]));
        let operands =
            [(); 2].map(|()| Expr::apply(Sort::Uint, BitwiseAnd, vec![operand(self), mask.clone()]));
        Expr::apply(Sort::Bool, op, operands.into())
    }

    fn arithmetic(&mut self, sort: Sort, mut operand: impl FnMut(&mut Self) -> Expr) -> Expr {
        use Op::*;
        let op = self.pick(&[
            IAdd,
            IAdd,
            ISub,
            IMul,
            BitwiseAnd,
            BitwiseOr,
            BitwiseXor,
            BitwiseXor,
            ShiftLeftLogical,
            ShiftRightLogical,
            ShiftRightArithmetic,
            UDiv,
            UMod,
            Not,
            SNegate,
            ExtInst,
        ]);
        let kind = if op == ExtInst {
            Term::Extended(self.pick(&[GlslStd450Op::UMin, GlslStd450Op::UMax]))
        } else {
            Term::Apply(op)
        };
        Expr::new(
            sort,
            kind,
            (0..if matches!(op, Not | SNegate) { 1 } else { 2 }).map(|_| operand(self)).collect(),
        )
    }

    fn leaf(&mut self, sort: Sort) -> Expr {
        let kind = match (sort, self.rng.u32(..14)) {
            (Sort::Bool, 0..=3) => Term::Again,
            (_, 0..=2) => return self.constant(sort),
            (Sort::Uint, 3) => Term::Lane,
            (Sort::Uint, 4) => self.pick(&[Term::Group, Term::Push(0), Term::Push(1)]),
            (Sort::Uint, 5..=6) => Term::Counter(self.rng.usize(..2)),
            (Sort::Uint, _) => {
                return Expr::new(
                    sort,
                    Term::Read(self.place()),
                    vec![Expr::constant(sort, self.rng.u32(..WIDTH))],
                );
            }
            _ => Term::Read(Place::Local(sort, self.rng.u32(..WIDTH))),
        };
        Expr::new(sort, kind, vec![])
    }

    fn expr(&mut self, sort: Sort, depth: u32, scope: Scope) -> Expr {
        if depth == 0 || self.chance(15) {
            return self.leaf(sort);
        }
        if !scope.is_solitary && self.chance(self.subgroup_share) {
            return self.subgroup(sort, scope);
        }
        let apart = Scope { is_uniform: false, ..scope };
        let sub = |this: &mut Self, sort| this.expr(sort, depth - 1, scope);
        let term = |kind, args| Expr::new(sort, kind, args);
        let lane = self.rng.u32(..4);
        match (sort, self.rng.u32(..24)) {
            (_, 0..=1) => {
                term(Term::Apply(Op::Select), vec![sub(self, Sort::Bool), sub(self, sort), sub(self, sort)])
            }
            (_, 2..=3) => term(
                Term::Choose,
                vec![
                    sub(self, Sort::Bool),
                    self.expr(sort, depth - 1, apart),
                    self.expr(sort, depth - 1, apart),
                ],
            ),
            (Sort::Bool, 4..=5) => term(Term::Apply(Op::LogicalNot), vec![sub(self, sort)]),
            (Sort::Bool, 6..=8) => term(
                Term::Apply(self.pick(&[
                    Op::LogicalAnd,
                    Op::LogicalOr,
                    Op::LogicalEqual,
                    Op::LogicalNotEqual,
                ])),
                vec![sub(self, sort), sub(self, sort)],
            ),
            (Sort::Bool, 9) if self.is_fragment && scope.is_uniform && !self.has_left => {
                term(Term::IsHelper, vec![])
            }
            (Sort::Bool, _) => self.comparison(|this| sub(this, Sort::Uint)),
            (Sort::Vector, 4..=8) => {
                term(Term::Apply(Op::CompositeConstruct), (0..4).map(|_| sub(self, Sort::Uint)).collect())
            }
            (Sort::Vector, 9..=13) => term(Term::Insert(lane), vec![sub(self, Sort::Uint), sub(self, sort)]),
            (Sort::Vector, 14..=18) => term(
                Term::Shuffle([(); 4].map(|()| self.rng.u32(..8))),
                vec![sub(self, sort), sub(self, sort)],
            ),
            (Sort::Uint, 4..=5) => term(Term::Extract(lane), vec![self.expr(Sort::Vector, depth, scope)]),
            (Sort::Uint, 6) => {
                term(Term::Apply(Op::VectorExtractDynamic), vec![sub(self, Sort::Vector), sub(self, sort)])
            }
            (Sort::Uint, 7) => term(
                self.pick(&[Term::GuardedDivide, Term::GuardedIndex]),
                vec![sub(self, sort), sub(self, sort)],
            ),
            (Sort::Uint, 8) => term(self.pick(&[Term::Input, Term::Table(lane % 2)]), vec![sub(self, sort)]),
            (Sort::Uint, 9) => term(Term::Read(self.place()), vec![sub(self, sort)]),
            (Sort::Uint, 10..=11) if !self.may_halt.is_empty() && !scope.is_solitary => self.call(sub, scope),
            (Sort::Uint, 12..=15) if self.is_fragment && scope.is_uniform && !self.has_left => {
                let operand = self.expr(sort, 0, scope);
                term(
                    Term::Derivative(self.pick(&[Op::DPdxFine, Op::DPdyFine, Op::GroupNonUniformQuadSwap])),
                    vec![operand],
                )
            }
            _ => self.arithmetic(sort, |this| sub(this, sort)),
        }
    }

    fn call(&mut self, sub: impl Fn(&mut Self, Sort) -> Expr, scope: Scope) -> Expr {
        let (function, argument) = (self.rng.usize(..self.may_halt.len()), sub(self, Sort::Uint));
        if self.may_halt[function] && !scope.may_end {
            return argument;
        }
        self.has_left |= self.may_halt[function];
        self.has_halted |= self.may_halt[function];
        Expr::new(Sort::Uint, Term::Call { function, by_pointer: self.rng.u32(..WIDTH) }, vec![argument])
    }

    fn subgroup(&mut self, sort: Sort, scope: Scope) -> Expr {
        use {GroupOperation::*, Op::*};
        let twins: Vec<usize> = (0..self.seen.len()).filter(|&it| self.seen[it].sort == sort).collect();
        if !twins.is_empty() && self.chance(50) {
            let twin = self.pick(&twins);
            return self.seen[twin].clone();
        }
        let (op, operand) = match sort {
            Sort::Bool => self.pick(&[
                (GroupNonUniformAll, sort),
                (GroupNonUniformAny, sort),
                (GroupNonUniformAllEqual, Sort::Uint),
                (GroupNonUniformElect, sort),
                (GroupNonUniformInverseBallot, sort),
            ]),
            Sort::Vector => (GroupNonUniformBallot, Sort::Bool),
            _ => {
                let arithmetic = [
                    GroupNonUniformIAdd,
                    GroupNonUniformUMin,
                    GroupNonUniformUMax,
                    GroupNonUniformBitwiseAnd,
                    GroupNonUniformBitwiseOr,
                    GroupNonUniformBitwiseXor,
                ];
                match self.pick(
                    &[
                        &arithmetic[..],
                        &[
                            GroupNonUniformBroadcastFirst,
                            GroupNonUniformBroadcastFirst,
                            GroupNonUniformShuffle,
                            GroupNonUniformBallotBitCount,
                        ],
                    ]
                    .concat(),
                ) {
                    GroupNonUniformBallotBitCount => (GroupNonUniformBallotBitCount, Sort::Bool),
                    op => (op, sort),
                }
            }
        };
        let operation = self.pick(&[Reduce, Reduce, Reduce, InclusiveScan, ExclusiveScan, ClusteredReduce]);
        // A twin is used in other scopes too, so its operand involves no other lane.
        let operand = if self.chance(30) {
            self.uniform(operand, 1)
        } else {
            self.expr(
                operand,
                u32::from(operand == Sort::Bool),
                Scope { is_solitary: true, is_uniform: false, ..scope },
            )
        };
        let expr = Expr::new(sort, Term::Subgroup(op, operation), vec![operand]);
        self.seen.push(expr.clone());
        expr
    }
}
