use rustc_hash::FxHashSet;
use spirv::Op;

use crate::binary::{self, Class, RawInst};

fn knob(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |it| it.parse().unwrap())
}

fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

struct Inst {
    start: usize,
    end: usize,
    op: Op,
    class: Class,
    result: u32,
}

pub fn renumber(words: &[u32], is_id: &[bool]) -> Vec<u32> {
    let describe = |raw: RawInst| {
        let syntax = binary::syntax(raw.opcode)?;
        let result = if syntax.has_result { raw.operands[usize::from(syntax.has_type)] } else { 0 };
        Some(Inst {
            start: raw.offset,
            end: raw.offset + 1 + raw.operands.len(),
            op: syntax.op,
            class: syntax.class,
            result,
        })
    };
    let insts: Vec<Inst> = binary::instructions(words).filter_map(|it| describe(it.ok()?)).collect();
    let (head, code) =
        insts.split_at(insts.iter().position(|it| it.op == Op::Function).unwrap_or(insts.len()));
    let bound = words[3] as usize;
    let (mut hashes, mut notes, mut numbers) = (vec![0u64; bound], vec![0u64; bound], vec![0u32; bound]);
    let mut placed = vec![0u64; bound];
    let hash_of = |inst: &Inst, hashes: &[u64], skip: usize| {
        (inst.start + skip..inst.end).fold(inst.op as u64, |hash, at| {
            mix(hash, if is_id[at] { hashes[words[at] as usize] } else { words[at].into() })
        })
    };
    for inst in head {
        if inst.class == Class::Annotation {
            if !matches!(inst.op, Op::Name | Op::MemberName) {
                let target = words[inst.start + 1] as usize;
                let h = hash_of(inst, &hashes, 2);
                notes[target] = notes[target].wrapping_add(h);
                if inst.op == Op::Decorate && [1, 11, 30, 33, 34].contains(&words[inst.start + 2]) {
                    placed[target] = placed[target].wrapping_add(h);
                }
            }
        } else if inst.result != 0 {
            let r = inst.result as usize;
            hashes[r] = if inst.op == Op::Variable && placed[r] != 0 && knob("VAR", 1) == 1 {
                mix(placed[r], words[inst.start + 3].into())
            } else if inst.op == Op::Variable && words[inst.start + 3] == 9 {
                99
            } else if inst.op == Op::TypeStruct && knob("ST", 0) == 1 {
                mix(77, hashes[words[inst.start + 2.min(inst.end - inst.start - 1)] as usize])
            } else {
                mix(hash_of(inst, &hashes, 1), notes[r])
            };
        }
    }
    let mut uses = vec![0u32; bound];
    (5..words.len()).filter(|&at| is_id[at]).for_each(|at| uses[words[at] as usize] += 1);
    let mut taken = FxHashSet::default();
    let (g, small) = (knob("G", 4096), knob("SMALL", 0));
    let mut globals: Vec<&Inst> = head.iter().filter(|it| it.result != 0).collect();
    let rank = |it: &Inst| match it.op {
        Op::TypeVoid
        | Op::TypeBool
        | Op::TypeInt
        | Op::TypeFloat
        | Op::TypeVector
        | Op::ExtInstImport
        | Op::TypeMatrix => 0,
        Op::Constant if words[it.start + 3] < 8 => 1,
        Op::TypePointer => 2,
        Op::Variable => 2,
        _ => 3,
    };
    globals.sort_by_key(|it| (rank(it), hashes[it.result as usize]));
    let g = g.max((globals.len() as u32 * 2).next_power_of_two());
    for inst in &globals {
        let mut hash = hashes[inst.result as usize];
        for attempt in 0.. {
            let number = if rank(inst) < small && attempt < 3 {
                1 + (hash >> 8) as u32 % 255
            } else if small > 0 {
                256 + (hash >> 8) as u32 % (g - 256)
            } else {
                1 + (hash >> 8) as u32 % (g - 1)
            };
            if taken.insert(number) {
                numbers[inst.result as usize] = number;
                break;
            }
            hash = mix(hash, 1);
        }
    }
    // functions
    for function in code.split_inclusive(|it| it.op == Op::FunctionEnd) {
        let Some(at) = function.iter().position(|it| it.op == Op::Function) else { continue };
        let mut hash = function[at..]
            .iter()
            .take(knob("FW", 8) as usize)
            .fold(0, |hash, it| mix(hash, hash_of(it, &hashes, 1)));
        if head.iter().any(|it| it.op == Op::EntryPoint && words[it.start + 2] == function[at].result) {
            hash = 5;
        }
        hashes[function[at].result as usize] = hash;
        loop {
            let number = 1 + (hash >> 8) as u32 % (g - 1);
            if taken.insert(number) {
                numbers[function[at].result as usize] = number;
                break;
            }
            hash = mix(hash, 1);
        }
    }
    let (slot, mean, window, least, cut) =
        (knob("S", 64), knob("L", 16), knob("W", 4) as usize, knob("MIN", 4), knob("CW", 2) as usize);
    let depth = knob("D", 0);
    let mut own: Vec<u64> = code.iter().map(|it| hash_of(it, &hashes, 1)).collect();
    for _ in 0..depth {
        let mut deeper = hashes.clone();
        code.iter()
            .zip(&own)
            .filter(|it| it.0.result != 0 && it.0.op != Op::Function)
            .for_each(|(it, &h)| deeper[it.result as usize] = h);
        own = code.iter().map(|it| hash_of(it, &deeper, 1)).collect();
    }
    let over = |range: std::ops::Range<usize>| {
        own[range.start..range.end.min(own.len())].iter().fold(0, |hash, &it| mix(hash, it))
    };
    let mut chunks: Vec<(u64, Vec<u32>)> = Vec::new();
    let labels = knob("LB", 0);
    let mut starts = true;
    for (at, inst) in code.iter().enumerate() {
        if inst.op == Op::Function {
            starts = true;
            continue;
        }
        if inst.result == 0 {
            continue;
        }
        let length = chunks.last().map_or(0, |it| it.1.len() as u32);
        if starts
            || length == slot
            || length >= least
                && ((over(at..at + cut) >> 20) as u32 % mean == 0 || labels == 1 && inst.op == Op::Label)
        {
            chunks.push((over(at..at + window), Vec::new()));
        }
        starts = false;
        chunks.last_mut().unwrap().1.push(inst.result);
    }
    let slots =
        ((knob("R", 65536) - g.min(8192)) / slot).max((chunks.len() as u32 * 5 / 4).next_power_of_two());
    let mut taken = FxHashSet::default();
    for (mut hash, ids) in chunks {
        while !taken.insert((hash >> 8) as u32 % slots) {
            hash = mix(hash, 1);
        }
        (g + (hash >> 8) as u32 % slots * slot..)
            .zip(ids)
            .for_each(|(number, id)| numbers[id as usize] = number);
    }
    let mut order: Vec<&Inst> = head.iter().collect();
    let sort = knob("SORT", 0);
    let first = head.iter().position(|it| it.class == Class::Type).unwrap_or(head.len());
    if sort > 0 {
        let mut level = vec![0u32; bound];
        for inst in &head[first..] {
            let inner = (inst.start + 1..inst.end)
                .filter(|&at| is_id[at])
                .map(|at| level[words[at] as usize])
                .max()
                .unwrap_or(0);
            level[inst.result as usize] = inner + 1;
        }
        if sort == 1 {
            order[first..].sort_by_key(|it| {
                (
                    level[it.result as usize],
                    it.op as u32,
                    numbers[words[it.start + 1] as usize],
                    words.get(it.start + 3).filter(|_| it.op == Op::Constant).copied(),
                    numbers[it.result as usize],
                )
            });
        }
        if sort >= 2 {
            let mut roots: Vec<&Inst> = head[first..].iter().collect();
            let key = |it: &Inst| match it.op {
                Op::Variable => 1,
                Op::Constant if sort == 3 => 0,
                _ if it.class == Class::Type => 3,
                _ => 2,
            };
            roots.sort_by_key(|it| {
                (
                    key(it),
                    if it.op == Op::Variable { 0 } else { hashes[words[it.start + 1] as usize] },
                    words.get(it.start + 3).filter(|_| it.op == Op::Constant).copied(),
                    if it.op == Op::Variable { it.start as u64 } else { hashes[it.result as usize] },
                )
            });
            let mut by = vec![None; bound];
            head[first..].iter().for_each(|it| by[it.result as usize] = Some(it));
            order.truncate(first);
            fn visit<'a>(
                id: u32,
                by: &mut Vec<Option<&'a Inst>>,
                words: &[u32],
                is_id: &[bool],
                order: &mut Vec<&'a Inst>,
            ) {
                let Some(inst) = by[id as usize].take() else { return };
                (inst.start + 1..inst.end)
                    .filter(|&at| is_id[at])
                    .for_each(|at| visit(words[at], by, words, is_id, order));
                order.push(inst);
            }
            roots.iter().for_each(|it| visit(it.result, &mut by, words, is_id, &mut order));
        }
    }
    let mut out = words[..5].to_vec();
    out[3] = if knob("B", 0) == 1 { g + slots * slot } else { numbers.iter().max().unwrap() + 1 };
    for inst in order.into_iter().chain(code) {
        out.extend(
            (inst.start..inst.end).map(|at| if is_id[at] { numbers[words[at] as usize] } else { words[at] }),
        );
    }
    out
}
