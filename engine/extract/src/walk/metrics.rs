//! Measures a definition by scanning its nodes in order.
//!
//! Cognitive complexity follows Sonar's definition: a break in the flow costs one plus its nesting,
//! an `else` or `else if` costs one, and so does each run of the same boolean operator.

use std::hash::BuildHasher;
use std::ops::Range;

use codelake_ir::{Metrics, SymbolKind};
use rustc_hash::FxBuildHasher;

use crate::syntax::Node;
use crate::table::{Flow, Role, Rule};

/// A lambda counts towards the function around it. A named function inside it does not.
pub fn measure(function: Node) -> Metrics {
    let mut metrics = Metrics { cyclomatic: 1, ..Metrics::default() };
    let [mut operators, mut operands] = [(); 2].map(|()| Vec::with_capacity(function.size() / 2));
    // The constructs that are open, with the nesting inside each.
    let mut open: Vec<(Node, u32)> = Vec::new();
    let (mut follows_else, flow_of) = (false, function.table().flow_of);
    function.scan(|node| {
        let info = node.info();
        let flow = flow_of.map_or(info.flow, |flow_of| flow_of(node));
        let defined = match &info.rule {
            Rule::Definition(rule) if node != function => Some(rule),
            _ => None,
        };
        if info.role == Role::Comment {
            return false;
        }
        if flow != Flow::None || defined.is_some() {
            while open.last().is_some_and(|(outer, _)| !outer.contains(node)) {
                open.pop();
            }
            let nesting = open.last().map_or(0, |&(_, nesting)| nesting);
            let is_in_if = open.last().is_some_and(|(outer, _)| outer.info().flow == Flow::If);
            let (paths, effort, inner) = match flow {
                _ if let Some(rule) = defined => {
                    let is_named =
                        rule.kind != SymbolKind::Lambda && rule.name.first(node).is_some();
                    if is_named && rule.kind.is_callable() {
                        return false;
                    }
                    (0, 0, Some(nesting + 1))
                }
                Flow::If if follows_else => (1, 0, Some(nesting)),
                Flow::If | Flow::Branch => (1, 1 + nesting, Some(nesting + 1)),
                Flow::Switch => (0, 1 + nesting, Some(nesting + 1)),
                Flow::ElseIf => (1, 1, None),
                Flow::Else => (0, u32::from(is_in_if && node.is_leaf()), None),
                Flow::Case => (u32::from(!is_default_case(node)), 0, None),
                Flow::Logical => match node.before().next() {
                    Some(left) => (1, u32::from(left.operator() != node.text()), None),
                    None => (0, 0, None),
                },
                Flow::None => (0, 0, None),
            };
            metrics.cyclomatic += paths;
            metrics.cognitive = metrics.cognitive.saturating_add(effort);
            if let Some(inner) = inner {
                metrics.max_nesting = metrics.max_nesting.max(inner);
                open.push((node, inner));
            }
        }
        if !is_token(node) {
            return true;
        }
        follows_else = flow == Flow::Else;
        if info.is_named {
            operands.push(FxBuildHasher.hash_one(node.text()));
        } else if !matches!(node.kind(), ")" | "]" | "}") {
            operators.push(u64::from(node.kind_id()));
        }
        false
    });
    (metrics.operators, metrics.distinct_operators) = count(operators);
    (metrics.operands, metrics.distinct_operands) = count(operands);
    metrics
}

/// Hashes the tokens and their depths, since in some languages layout alone makes the structure.
pub fn body_hash(definition: Node, skipped: &[Option<Range<usize>>]) -> i64 {
    let mut hash = 0u64;
    definition.scan(|node| {
        let is_skipped =
            |range: &Range<usize>| range.start <= node.start() && node.end() <= range.end;
        if node.info().role == Role::Comment || skipped.iter().flatten().any(is_skipped) {
            return false;
        }
        if !is_token(node) {
            return true;
        }
        let depth = u64::from(node.depth().wrapping_sub(definition.depth()));
        let token = xxhash_rust::xxh3::xxh3_64(node.text().as_bytes());
        hash =
            (hash.rotate_left(23) ^ token).wrapping_add(depth).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        false
    });
    hash as i64
}

fn is_token(node: Node) -> bool {
    node.is_leaf() || node.info().role == Role::String
}

fn is_default_case(case: Node) -> bool {
    let text = case.text().trim_start_matches("case ");
    let word = text.split(|c: char| !c.is_alphanumeric() && c != '_').next();
    matches!(word, Some("default" | "else" | "_"))
}

/// How many there are, and how many different ones.
fn count(mut tokens: Vec<u64>) -> (u32, u32) {
    let total = tokens.len();
    tokens.sort_unstable();
    tokens.dedup();
    (total as u32, tokens.len() as u32)
}
