//! The algebraic rules, one a line: `name: pattern => replacement if conditions;`
//!
//! [`super::term::words`] explains each lower-case word. The operands of a commutative opcode match in
//! either order. An instruction of only constants, in a replacement or a condition, is computed at once;
//! if it has no defined value, the rule does not apply. For one opcode, the first rule that applies wins.

use super::term::words::*;
use super::term::{Group, Rule, Term, rules, term};
use crate::ir::Opcode::{
    BitwiseAnd as And, BitwiseOr as Or, BitwiseXor as Xor, ShiftLeftLogical as Shl,
    ShiftRightArithmetic as Sar, ShiftRightLogical as Shr, VectorTimesScalar as Scale, *,
};

pub const RULES: &[Rule] = rules! {
    // Casts between signed and unsigned stay, though SPIR-V does not need them: naga does.
    Integer {
        cast_to_own_type:   Bitcast(a) => a if same_type;
        cast_twice:         Bitcast(Bitcast(a)) => a if numbers;
        negate_twice:       SNegate(SNegate(a)) => a;
        invert_twice:       Not(Not(a)) => a;

        add_zero:           IAdd(a, 0) => a;
        add_to_sum:         IAdd(IAdd(a, k), m) => IAdd(a, IAdd(k, m));
        add_to_difference:  IAdd(ISub(a, k), m) => IAdd(a, ISub(m, k));
        add_negated:        IAdd(u, SNegate(b)) => ISub(u, b);
        add_back:           IAdd(ISub(a, u), u) => a;
        sub_zero:           ISub(a, 0) => a;
        sub_from_zero:      ISub(0, b) => SNegate(b);
        sub_itself:         ISub(a, a) => 0;
        sub_from_sum:       ISub(IAdd(a, k), m) => IAdd(a, ISub(k, m));
        sub_twice:          ISub(ISub(a, k), m) => IAdd(a, SNegate(IAdd(k, m)));
        sub_negated:        ISub(a, SNegate(b)) => IAdd(a, b);
        sub_back:           ISub(IAdd(a, u), u) => a;
        mul_one:            IMul(a, 1) => a;
        mul_zero:           IMul(a, 0) => 0;
        mul_minus_one:      IMul(a, ones) => SNegate(a);
        mul_twice:          IMul(IMul(a, k), m) => IMul(a, IMul(k, m));
        mul_both_scaled:    IMul(once(IMul(a, k)), once(IMul(b, m))) => IMul(IMul(a, b), IMul(k, m));
        negate_sum:         SNegate(IAdd(a, k)) => ISub(SNegate(k), a);
        negate_difference:  SNegate(ISub(a, b)) => ISub(b, a);
        negate_product:     SNegate(IMul(a, k)) => IMul(a, SNegate(k));
        udiv_one:           UDiv(a, 1) => a;
        sdiv_one:           SDiv(a, 1) => a;
        umod_one:           UMod(a, 1) => 0;
        smod_one:           SMod(a, 1) => 0;
        srem_one:           SRem(a, 1) => 0;
        umin_itself:        UMin(a, a) => a;
        umax_itself:        UMax(a, a) => a;
        smin_itself:        SMin(a, a) => a;
        smax_itself:        SMax(a, a) => a;

        and_zero:           And(a, 0) => 0;
        and_ones:           And(a, ones) => a;
        and_after_shr:      And(x(Shr(a, s)), n) => x if IEqual(And(Shr(ones, s), Not(n)), 0);
        and_after_shl:      And(x(Shl(a, s)), n) => x if IEqual(And(Shl(ones, s), Not(n)), 0);
        and_beyond_shr:     And(Shr(a, s), n) => 0 if IEqual(And(Shr(ones, s), n), 0);
        and_beyond_shl:     And(Shl(a, s), n) => 0 if IEqual(And(Shl(ones, s), n), 0);
        and_of_set_bits:    And(Or(a, k), m) => m if IEqual(And(k, m), m);
        and_of_other_bits:  And(Or(a, k), m) => And(a, m) if IEqual(And(k, m), 0);
        and_itself:         And(a, a) => a;
        and_twice:          And(And(a, k), m) => And(a, And(k, m));
        or_zero:            Or(a, 0) => a;
        or_ones:            Or(a, ones) => ones;
        or_itself:          Or(a, a) => a;
        or_twice:           Or(Or(a, k), m) => Or(a, Or(k, m));
        xor_zero:           Xor(a, 0) => a;
        xor_ones:           Xor(a, ones) => Not(a);
        xor_itself:         Xor(a, a) => 0;
        xor_twice:          Xor(Xor(a, k), m) => Xor(a, Xor(k, m));

        shl_by_zero:        Shl(a, 0) => a;
        shl_of_zero:        Shl(x(0), b) => x;
        shl_all_out:        Shl(Shl(a, s), t) => 0 if UGreaterThanEqual(IAdd(s, t), width);
        shl_twice:          Shl(Shl(a, s), t) => Shl(a, IAdd(s, t));
        shl_back:           Shl(Shr(a, s), t) => And(a, Shl(ones, s)) if IEqual(s, t);
        shr_by_zero:        Shr(a, 0) => a;
        shr_of_zero:        Shr(x(0), b) => x;
        shr_all_out:        Shr(Shr(a, s), t) => 0 if UGreaterThanEqual(IAdd(s, t), width);
        shr_twice:          Shr(Shr(a, s), t) => Shr(a, IAdd(s, t));
        shr_back:           Shr(Shl(a, s), t) => And(a, Shr(ones, s)) if IEqual(s, t);
        sar_by_zero:        Sar(a, 0) => a;
        sar_of_zero:        Sar(x(0), b) => x;
        sar_twice:          Sar(Sar(a, s), t) => Sar(a, UMin(IAdd(s, t), ISub(width, 1)));
    }

    // A select never becomes an and or an or: it hides a poison operand, and they do not.
    Logic {
        select_true:        Select(yes, a, b) => a;
        select_false:       Select(no, a, b) => b;
        select_same:        Select(c, a, a) => a;
        select_or_undef:    Select(c, a, undef) => a;
        select_undef_or:    Select(c, undef, b) => b;
        select_negated:     Select(LogicalNot(c), a, b) => Select(c, b, a);
        select_truth:       Select(u, yes, no) => u if same_type;
        select_own_or_no:   Select(u, u, no) => u;
        select_yes_or_own:  Select(u, yes, u) => u;
        select_falsehood:   Select(u, no, yes) => LogicalNot(u) if same_type;
        select_in_yes:      Select(u, Select(u, a, c), b) => Select(u, a, b);
        select_in_no:       Select(u, a, Select(u, c, b)) => Select(u, a, b);
        select_by_scalar:   Select(splat(c), a, b) => Select(c, a, b) if spirv_1_4;
        any_of_one:         Any(splat(a)) => a;
        all_of_one:         All(splat(a)) => a;

        both_true:          LogicalAnd(a, yes) => a;
        both_false:         LogicalAnd(a, no) => no;
        both_itself:        LogicalAnd(a, a) => a;
        both_opposite:      LogicalAnd(a, LogicalNot(a)) => no;
        either_false:       LogicalOr(a, no) => a;
        either_true:        LogicalOr(a, yes) => yes;
        either_itself:      LogicalOr(a, a) => a;
        either_opposite:    LogicalOr(a, LogicalNot(a)) => yes;
        is_true:            LogicalEqual(a, yes) => a;
        is_false:           LogicalEqual(a, no) => LogicalNot(a);
        is_itself:          LogicalEqual(a, a) => yes;
        is_not_false:       LogicalNotEqual(a, no) => a;
        is_not_true:        LogicalNotEqual(a, yes) => LogicalNot(a);
        is_not_itself:      LogicalNotEqual(a, a) => no;

        eq_itself:          IEqual(a, a) => yes;
        ne_itself:          INotEqual(a, a) => no;
        ult_zero:           ULessThan(a, 0) => no;
        uge_zero:           UGreaterThanEqual(a, 0) => yes;
        zero_ugt:           UGreaterThan(0, a) => no;
        zero_ule:           ULessThanEqual(0, a) => yes;
        ule_ones:           ULessThanEqual(a, ones) => yes;
        ugt_ones:           UGreaterThan(a, ones) => no;
        ones_uge:           UGreaterThanEqual(ones, a) => yes;
        ones_ult:           ULessThan(ones, a) => no;
        ult_itself:         ULessThan(a, a) => no;
        ule_itself:         ULessThanEqual(a, a) => yes;
        ugt_itself:         UGreaterThan(a, a) => no;
        uge_itself:         UGreaterThanEqual(a, a) => yes;
        slt_itself:         SLessThan(a, a) => no;
        sle_itself:         SLessThanEqual(a, a) => yes;
        sgt_itself:         SGreaterThan(a, a) => no;
        sge_itself:         SGreaterThanEqual(a, a) => yes;

        not_not:            LogicalNot(LogicalNot(a)) => a;
        not_same:           LogicalNot(LogicalEqual(a, b)) => LogicalNotEqual(a, b);
        not_different:      LogicalNot(LogicalNotEqual(a, b)) => LogicalEqual(a, b);
        not_eq:             LogicalNot(IEqual(a, b)) => INotEqual(a, b);
        not_ne:             LogicalNot(INotEqual(a, b)) => IEqual(a, b);
        not_ult:            LogicalNot(ULessThan(a, b)) => UGreaterThanEqual(a, b);
        not_ule:            LogicalNot(ULessThanEqual(a, b)) => UGreaterThan(a, b);
        not_ugt:            LogicalNot(UGreaterThan(a, b)) => ULessThanEqual(a, b);
        not_uge:            LogicalNot(UGreaterThanEqual(a, b)) => ULessThan(a, b);
        not_slt:            LogicalNot(SLessThan(a, b)) => SGreaterThanEqual(a, b);
        not_sle:            LogicalNot(SLessThanEqual(a, b)) => SGreaterThan(a, b);
        not_sgt:            LogicalNot(SGreaterThan(a, b)) => SLessThanEqual(a, b);
        not_sge:            LogicalNot(SGreaterThanEqual(a, b)) => SLessThan(a, b);
        // An ordered comparison stays: naga reads the unordered ones as ordered, and Metal needs an extra test.
        not_unordered_eq:   LogicalNot(FUnordEqual(a, b)) => FOrdNotEqual(a, b);
        not_unordered_ne:   LogicalNot(FUnordNotEqual(a, b)) => FOrdEqual(a, b);
        not_unordered_lt:   LogicalNot(FUnordLessThan(a, b)) => FOrdGreaterThanEqual(a, b);
        not_unordered_le:   LogicalNot(FUnordLessThanEqual(a, b)) => FOrdGreaterThan(a, b);
        not_unordered_gt:   LogicalNot(FUnordGreaterThan(a, b)) => FOrdLessThanEqual(a, b);
        not_unordered_ge:   LogicalNot(FUnordGreaterThanEqual(a, b)) => FOrdLessThan(a, b);
    }

    // Without a permission, a rule gives the same bits for every operand: NaN, infinity and negative zero too.
    Float {
        fnegate_twice:      FNegate(FNegate(a)) => a;
        transpose_twice:    Transpose(Transpose(a)) => a;
        fadd_minus_zero:    FAdd(a, minus_zero) => a;
        fadd_negated:       FAdd(a, FNegate(b)) => FSub(a, b);
        fadd_zero:          FAdd(a, 0) => a if no_signed_zero;
        fadd_twice:         FAdd(FAdd(a, k), m) => FAdd(a, FAdd(k, m)) if regroup;
        fsub_zero:          FSub(a, 0) => a;
        fsub_negated:       FSub(a, FNegate(b)) => FAdd(a, b);
        fsub_minus_zero:    FSub(a, minus_zero) => a if no_signed_zero;
        fsub_from_zero:     FSub(zero, b) => FNegate(b) if no_signed_zero;
        fsub_itself:        FSub(a, a) => 0 if finite;
        fmul_one:           FMul(a, 1) => a;
        fmul_both_negated:  FMul(FNegate(a), FNegate(b)) => FMul(a, b);
        fmul_negated:       FMul(FNegate(a), k) => FMul(a, FNegate(k));
        fmul_by_scalar:     FMul(a, splat(b)) => Scale(a, b);
        fmul_zero:          FMul(a, zero) => 0 if finite, no_signed_zero;
        fmul_twice:         FMul(FMul(a, k), m) => FMul(a, FMul(k, m)) if regroup;
        scale_by_one:       Scale(a, 1) => a;
        scale_both_negated: Scale(FNegate(a), FNegate(b)) => Scale(a, b);
        scale_negated:      Scale(FNegate(a), k) => Scale(a, FNegate(k));
        scale_by_zero:      Scale(a, zero) => 0 if finite, no_signed_zero;
        scale_of_zero:      Scale(zero, b) => 0 if finite, no_signed_zero;
        fdiv_one:           FDiv(a, 1) => a;
        fdiv_both_negated:  FDiv(FNegate(a), FNegate(b)) => FDiv(a, b);
        fdiv_negated:       FDiv(FNegate(a), k) => FDiv(a, FNegate(k));
        fdiv_by_constant:   FDiv(a, k) => FMul(a, FDiv(1, k))
                                if approximate, FOrdLessThan(1e-4, FAbs(k)), FOrdLessThan(FAbs(k), 1e4);

        abs_twice:          FAbs(x(FAbs(a))) => x;
        abs_negated:        FAbs(FNegate(a)) => FAbs(a);
        floor_whole:        Floor(whole) => whole;
        ceil_whole:         Ceil(whole) => whole;
        trunc_whole:        Trunc(whole) => whole;
        round_whole:        Round(whole) => whole;
        round_even_whole:   RoundEven(whole) => whole;
        fmin_itself:        FMin(a, a) => a;
        fmax_itself:        FMax(a, a) => a;
        nmin_itself:        NMin(a, a) => a;
        nmax_itself:        NMax(a, a) => a;
        saturate:           FMin(once(FMax(a, 0)), 1) => FClamp(a, 0, 1) if finite, regroup;
        mix_none:           FMix(a, b, zero) => a if finite, no_signed_zero;
        mix_all:            FMix(a, b, 1) => b if finite, no_signed_zero;
        pow_one:            Pow(a, 1) => a if approximate;
        pow_two:            Pow(a, 2) => FMul(a, a) if approximate;
    }
};
