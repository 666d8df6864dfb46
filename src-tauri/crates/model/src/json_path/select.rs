//! Follows the steps of a path through a document. `None` stands for an error, which fails the whole path.

use std::cmp::Ordering;

use serde_json::Value;

use super::step::Step;

/// How many values one path may visit. Unions and descents multiply, so a short path could otherwise run for ever.
const MOST_VISITS: usize = 200_000;

/// Every value that the steps select, in order.
pub(super) fn all<'a>(steps: &'a [Step], object: &'a Value) -> Option<Vec<&'a Value>> {
    Walk { visits_left: MOST_VISITS }.follow(steps, vec![object])
}

struct Walk {
    visits_left: usize,
}

impl Walk {
    fn follow<'a>(&mut self, steps: &'a [Step], start: Vec<&'a Value>) -> Option<Vec<&'a Value>> {
        steps.iter().try_fold(start, |values, step| {
            let mut next = Vec::new();
            if let Step::Union(members) = step {
                for member in members {
                    next.extend(self.follow(member, values.clone())?);
                }
                return Some(next);
            }
            for value in values {
                let before = next.len();
                self.take(step, value, &mut next)?;
                // The server stops at the first list of which a slice takes nothing.
                if next.len() == before && value.is_array() && matches!(step, Step::Slice { .. }) {
                    break;
                }
                self.visits_left = self.visits_left.checked_sub(1 + next.len() - before)?;
            }
            Some(next)
        })
    }

    /// Adds to `next` what one step selects of one value.
    fn take<'a>(&mut self, step: &'a Step, value: &'a Value, next: &mut Vec<&'a Value>) -> Option<()> {
        match step {
            Step::Literal(literal) => next.push(literal),
            Step::Field(name) => next.extend(value.get(name)),
            Step::Wildcard => next.extend(children(value)),
            Step::Descend => descend(value, next),
            Step::Union(_) => return None,
            Step::Index(_) | Step::Slice { .. } if value.is_null() => {}
            Step::Index(index) => {
                let items = value.as_array()?;
                next.push(items.get(position(*index, items)?)?);
            }
            Step::Slice { start, end, stride } => {
                let items = value.as_array()?;
                let (start, end) =
                    (position(*start, items)?, end.map_or(Some(items.len()), |end| position(end, items))?);
                if start != end {
                    next.extend(
                        items.get(start..end)?.iter().step_by(usize::try_from(*stride).ok().filter(|it| *it > 0)?),
                    );
                }
            }
            Step::Having(path) => {
                for item in value.as_array()? {
                    // The server takes an error for a match.
                    next.extend(self.follow(path, vec![item]).is_none_or(|found| !found.is_empty()).then_some(item));
                }
            }
            Step::Comparing(left, operator, right) => {
                for item in value.as_array()? {
                    match (&self.follow(left, vec![item])?[..], &self.follow(right, vec![item])?[..]) {
                        ([], _) | ([_], []) => {}
                        ([left], [right]) => next.extend(holds(left, operator, right)?.then_some(item)),
                        _ => return None,
                    }
                }
            }
        }
        Some(())
    }
}

/// A negative index counts from the end.
fn position(index: i64, items: &[Value]) -> Option<usize> {
    usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok()
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|map| map.values()))
}

fn descend<'a>(value: &'a Value, found: &mut Vec<&'a Value>) {
    if children(value).next().is_some() {
        found.push(value);
        children(value).for_each(|child| descend(child, found));
    }
}

/// Only values of one type compare, and a whole number is of another type than a fraction.
fn holds(left: &Value, operator: &str, right: &Value) -> Option<bool> {
    let order = match (left, right) {
        (Value::String(left), Value::String(right)) => left.cmp(right),
        (Value::Bool(left), Value::Bool(right)) if matches!(operator, "==" | "!=") => left.cmp(right),
        _ if left.is_f64() && right.is_f64() => left.as_f64().partial_cmp(&right.as_f64())?,
        _ => left.as_i64()?.cmp(&right.as_i64()?),
    };
    let test = match operator {
        "==" => Ordering::is_eq,
        "!=" => Ordering::is_ne,
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        ">=" => Ordering::is_ge,
        _ => return None,
    };
    Some(test(order))
}
