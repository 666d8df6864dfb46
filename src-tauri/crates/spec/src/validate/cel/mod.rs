//! A definition's validation rules (`x-kubernetes-validations`), evaluated with `kube-cel`.
//!
//! The library's own validator is not used: it pairs old and new list items by position, knows no ratcheting, takes no
//! optional syntax and sets no limit on the work.

mod budget;
mod compile;
mod functions;
mod panics;
mod url;
mod values;

use std::collections::HashSet;

use kube_cel::cel::objects::OptionalValue;
use kube_cel::cel::{self, Context};
use qd_manifest::{FieldPath, Json};
use qd_model::Report;
use serde_json::Value;

use self::budget::Budget;
use self::compile::Program;
use super::fixes::quoted;
use super::ids::{NOT_EVALUATED, RULE};
use super::update;
use super::walk::{Node, Step, identity_keys, path_of};

/// The server falls back on a rule's `message` where `messageExpression` gives more than this.
const MAX_MESSAGE_BYTES: usize = 5 * 1024;

enum Outcome {
    Value(cel::Value),
    /// The rule ends in an error on the server too, which refuses the object.
    Failed(String),
    /// Why we cannot tell.
    Unknown(String),
}

/// The evaluation of one object's rules, which share a budget.
pub(super) struct Evaluation<'a> {
    budget: Budget,
    /// False for a stored object as it is: nothing is written, so no rule on transitions applies.
    is_write: bool,
    /// The rules that were reported as unchecked. Once is enough for a rule on the items of a list.
    unchecked: HashSet<&'a str>,
}

impl<'a> Evaluation<'a> {
    pub fn new(is_write: bool) -> Self {
        Self { budget: Budget::default(), is_write, unchecked: HashSet::new() }
    }

    /// Evaluates the rules on one value.
    pub fn check(&mut self, node: Node<'a>, path: &[Step], report: &mut Report) {
        let rules = node.schema.keyword("x-kubernetes-validations").list("");
        if rules.is_empty() || node.value.is_null() {
            return;
        }
        let mut scope = functions::LIBRARY.new_inner_scope();
        scope.add_variable_from_value("self", values::of(node.value, Some(node.schema)));
        let old = node.old.filter(|old| !old.is_null()).map(|old| values::of(old, Some(node.schema)));
        for rule in rules {
            let source = rule.text("rule");
            let program = compile::compiled(source);
            let is_transition = program.as_ref().map_or(source.contains("oldSelf"), |program| program.reads_old);
            match (old.clone(), rule.flag("optionalOldSelf")) {
                _ if is_transition && !self.is_write => continue,
                (old, true) => {
                    let old = old.map_or_else(OptionalValue::none, OptionalValue::of);
                    scope.add_variable_from_value("oldSelf", cel::Value::Opaque(std::sync::Arc::new(old)));
                }
                (Some(old), false) => scope.add_variable_from_value("oldSelf", old),
                (None, false) if is_transition => continue,
                (None, false) => {}
            }
            let outcome = program.map_or_else(|why| Outcome::Unknown(why.into()), |it| self.run(&it, node, &mut scope));
            let shown = || quoted(&source.split_whitespace().collect::<Vec<_>>().join(" "));
            match outcome {
                Outcome::Value(cel::Value::Bool(true)) => {}
                Outcome::Value(cel::Value::Bool(false)) => {
                    let message = self.message(rule, node, &mut scope);
                    let message = message.unwrap_or_else(|| format!("This breaks the rule {}.", shown()));
                    let finding = report.add(RULE, below(path_of(path), rule.text("fieldPath")), message);
                    if node.is_unchanged && !is_transition {
                        update::tolerate(finding);
                    }
                }
                Outcome::Failed(why) => {
                    let purpose = self.message(rule, node, &mut scope).map(|it| format!(" It says: {it}"));
                    let message = format!("The rule {} fails here: {why}.{}", shown(), purpose.unwrap_or_default());
                    report.add(RULE, path_of(path), message);
                }
                _ if !self.unchecked.insert(source) => {}
                other => {
                    let why = if let Outcome::Unknown(why) = other { why } else { "it is not a condition".to_owned() };
                    let message = format!("Unchecked: only the server can evaluate the rule {}, as {why}.", shown());
                    report.add(NOT_EVALUATED, path_of(path), message);
                }
            }
        }
    }

    fn run(&mut self, program: &Program, node: Node, scope: &mut Context) -> Outcome {
        let is_unordered = |path: &&String| {
            let field = path.split('.').skip(1).try_fold(node.schema, |schema, key| schema.field(key));
            field.and_then(identity_keys).is_some()
        };
        let unordered: Vec<_> = program.compared.iter().filter(is_unordered).cloned().collect();
        scope.add_variable_from_value(functions::UNORDERED, unordered);
        match self.budget.spend_on(|| panics::contained(|| scope.resolve(&program.expression))) {
            None => Outcome::Unknown("it takes too much work".to_owned()),
            Some(Some(Ok(value))) => Outcome::Value(value),
            Some(Some(Err(error))) if let Some(why) = functions::refusal(&error) => Outcome::Failed(why),
            Some(Some(Err(cel::ExecutionError::UndeclaredReference(name)))) => {
                Outcome::Unknown(format!("{} is not supported here", quoted(&name)))
            }
            Some(_) => Outcome::Unknown("it uses an operation that is not supported here".to_owned()),
        }
    }

    /// What the rule's author says of a value that breaks it, with a full stop.
    fn message(&mut self, rule: &Value, node: Node, scope: &mut Context) -> Option<String> {
        let program = rule.stated("messageExpression").and_then(|source| compile::compiled(source).ok());
        let computed = match program.map(|program| self.run(&program, node, scope)) {
            Some(Outcome::Value(cel::Value::String(text))) => text.trim().to_owned(),
            _ => String::new(),
        };
        let is_usable = !computed.is_empty() && computed.len() <= MAX_MESSAGE_BYTES && !computed.contains('\n');
        let message = if is_usable { &computed } else { rule.text("message").trim() };
        (!message.is_empty()).then(|| format!("{}.", message.strip_suffix('.').unwrap_or(message)))
    }
}

/// The field that a rule's `fieldPath`, such as `.limits['a.b']`, leads to.
fn below(mut path: FieldPath, mut rest: &str) -> FieldPath {
    loop {
        let plain = || rest.strip_prefix('.').map(|keys| keys.split_at(keys.find(['.', '[']).unwrap_or(keys.len())));
        let Some((key, after)) = rest.strip_prefix("['").and_then(|keys| keys.split_once("']")).or_else(plain) else {
            return path;
        };
        (path, rest) = (path.key(key), after);
    }
}
