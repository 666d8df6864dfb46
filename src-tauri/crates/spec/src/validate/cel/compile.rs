//! Parsing a rule, and rewriting the parts that the library would evaluate unlike the API server.

use std::sync::{Arc, LazyLock};

use kube_cel::cel::IdedExpr;
use kube_cel::cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, ListExpr, LiteralValue, SelectExpr, operators,
};
use kube_cel::cel::parser::Parser;

use super::functions::{ABSORB, CHARGE, EQUAL, FACTOR, IS_INTEGER, ITEMS, RAISE, UNORDERED};
use super::panics;
use crate::cache::Cache;
use crate::validate::pattern;

const MAX_BYTES: usize = 10_000;
const MAX_DEPTH: usize = 250;
/// The variable in which the parser's loops gather their result.
const RESULT: &str = "@result";
/// The functions whose work or result grows with the product of their operands, by the last part of their names.
const MULTIPLYING: [&str; 9] =
    ["distinct", "equivalent", "format", "indexOf", "intersects", "join", "lastIndexOf", "range", "replace"];

/// A rule or a message expression that is ready to be evaluated.
#[derive(Default)]
pub(super) struct Program {
    pub expression: IdedExpr,
    pub reads_old: bool,
    /// The fields, such as `self.zones`, that it compares as a whole.
    pub compared: Vec<String>,
}

/// The error is a clause that says why the text cannot be evaluated.
type Result<T> = std::result::Result<T, &'static str>;

/// Each text is compiled once, however many schemas and documents it serves.
pub(super) fn compiled(source: &str) -> Result<Arc<Program>> {
    static PROGRAMS: LazyLock<Cache<Result<Arc<Program>>>> = LazyLock::new(Cache::default);
    if source.len() > MAX_BYTES {
        return Err("it is longer than 10,000 bytes");
    }
    PROGRAMS.get(source, || {
        if has_doubled_sign(source) {
            return Err("it doubles `!` or `-`");
        }
        let parsed = panics::contained(|| Parser::new().enable_optional_syntax(true).parse(source).ok());
        let mut program = Program::default();
        program.expression = program.rewritten(parsed.flatten().ok_or("it cannot be parsed here")?, 0)?;
        Ok(Arc::new(program))
    })
}

/// The library's parser reads `!!a` as `!a`, and `--a` as `-a`.
fn has_doubled_sign(source: &str) -> bool {
    let Some(tokens) = pattern::compiled(r#""(?:\\.|[^"])*"|'(?:\\.|[^'])*'|!\s*!|-\s*-"#) else { return true };
    tokens.find_iter(source).any(|token| token.as_str().starts_with(['!', '-']))
}

impl Program {
    fn rewritten(&mut self, IdedExpr { expr, .. }: IdedExpr, depth: usize) -> Result<IdedExpr> {
        if depth > MAX_DEPTH {
            return Err("it is nested too deeply");
        }
        let mut rewrite =
            |inner: &mut IdedExpr| self.rewritten(std::mem::take(inner), depth + 1).map(|new| *inner = new);
        Ok(match expr {
            Expr::Ident(name) => {
                self.reads_old |= name == "oldSelf";
                node(Expr::Ident(name))
            }
            Expr::Literal(_) => node(expr),
            Expr::List(mut list) => {
                list.elements.iter_mut().try_for_each(rewrite)?;
                node(Expr::List(list))
            }
            Expr::Map(mut map) => {
                for entry in &mut map.entries {
                    let EntryExpr::MapEntry(entry) = &mut entry.expr else { return Err("it builds a message") };
                    [&mut entry.key, &mut entry.value].into_iter().try_for_each(&mut rewrite)?;
                }
                node(Expr::Map(map))
            }
            Expr::Select(mut select) => {
                let is_plain = path(&select.operand).is_some_and(|path| !path.starts_with("oldSelf"));
                rewrite(&mut select.operand)?;
                selection(select, is_plain)
            }
            Expr::Comprehension(mut each) => {
                [&mut each.iter_range, &mut each.loop_step].into_iter().try_for_each(rewrite)?;
                comprehension(*each)
            }
            Expr::Call(own) if is_unreliable(&own) => return Err("it uses an operation that is not supported here"),
            Expr::Call(mut own) => {
                respell(&mut own);
                let compared = compared_field(&own);
                own.target.as_deref_mut().into_iter().chain(&mut own.args).try_for_each(rewrite)?;
                match compared {
                    Some(field) => self.comparison(own, field),
                    None => invocation(own),
                }
            }
            Expr::Struct(_) | Expr::Unspecified => return Err("it builds a message"),
        })
    }

    /// The library's `==` finds no two optional values equal, and minds the order of a set or a keyed list. Which
    /// fields are such lists is told when the rule is run.
    fn comparison(&mut self, CallExpr { func_name, mut args, .. }: CallExpr, field: String) -> IdedExpr {
        args.push(call(operators::IN, [text(&field), node(Expr::Ident(UNORDERED.to_owned()))]));
        self.compared.extend(Some(field).filter(|field| !field.is_empty()));
        let equal = call(EQUAL, args);
        if func_name == operators::EQUALS { equal } else { call(operators::LOGICAL_NOT, [equal]) }
    }
}

/// Whether the library has the function, but answers a call of this shape unlike the server.
fn is_unreliable(own: &CallExpr) -> bool {
    let last = own.args.last().map(|last| &last.expr);
    match (&*own.func_name, own.args.len()) {
        ("byte" | "getQuery" | "uri", 0) => true,
        ("split", 1) => matches!(last, Some(Expr::Literal(LiteralValue::String(text))) if text.inner().is_empty()),
        ("replace", 3) => !matches!(last, Some(Expr::Literal(LiteralValue::Int(count))) if *count.inner() >= 0),
        // It ignores the time zone in `getHours('+02:00')` and the like.
        (name, count) => name.starts_with("get") && count == 1,
    }
}

fn respell(own: &mut CallExpr) {
    match (&*own.func_name, own.target.as_deref_mut()) {
        // The library hides why the argument of `size(a)` fails, and tells it for `a.size()`.
        ("double" | "int" | "size" | "string" | "uint", None) if own.args.len() == 1 => {
            own.target = own.args.pop().map(Box::new);
        }
        ("isInteger", Some(IdedExpr { expr: Expr::Call(amount), .. })) if amount.func_name == "quantity" => {
            *own = CallExpr { func_name: IS_INTEGER.to_owned(), ..std::mem::take(amount) };
        }
        _ => {}
    }
}

/// The library's `a.b` copies `b`, and gives false for an optional `a`. Its `a['b']` has neither fault.
fn selection(SelectExpr { operand, field, test }: SelectExpr, is_plain: bool) -> IdedExpr {
    let key = text(&unescaped(&field));
    match (test, is_plain) {
        (false, _) => call(operators::INDEX, [*operand, key]),
        (true, true) => call(operators::IN, [key, *operand]),
        (true, false) => call("hasValue", [call(operators::OPT_INDEX, [*operand, key])]),
    }
}

fn comprehension(mut each: ComprehensionExpr) -> IdedExpr {
    // `all` and `exists` pass over an item's error if another item decides the result.
    if matches!(each.accu_init.expr, Expr::Literal(LiteralValue::Boolean(_))) {
        (each.loop_step, each.result) =
            (call(ABSORB, [each.result.clone(), each.loop_step]), call(RAISE, [each.result]));
    }
    each.loop_step = call(CHARGE, [each.loop_step]);
    node(Expr::Comprehension(Box::new(each)))
}

fn invocation(mut own: CallExpr) -> IdedExpr {
    let is_on_sets = matches!(own.target.as_deref(), Some(IdedExpr { expr: Expr::Ident(name), .. }) if name == "sets");
    match (&*own.func_name, &mut own.target, &mut own.args[..]) {
        // The library's `a.?b` fails where `b` is absent.
        (operators::OPT_SELECT, _, [operand, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }]) => {
            return call(operators::OPT_INDEX, [std::mem::take(operand), text(&unescaped(field.inner()))]);
        }
        (name @ ("optMap" | "optFlatMap"), Some(target), [IdedExpr { expr: Expr::Ident(variable), .. }, body]) => {
            let body = std::mem::take(body);
            // The loop gathers a list, since the library takes the value out of an optional whenever it copies one.
            let gathered = comprehension(ComprehensionExpr {
                iter_range: call(ITEMS, [std::mem::take(&mut **target)]),
                iter_var: variable.clone(),
                iter_var2: None,
                accu_var: RESULT.to_owned(),
                accu_init: list([]),
                loop_cond: node(Expr::Literal(LiteralValue::Boolean(true.into()))),
                loop_step: if name == "optMap" { list([body]) } else { call(ITEMS, [body]) },
                result: node(Expr::Ident(RESULT.to_owned())),
            });
            return call(operators::OPT_INDEX, [gathered, node(Expr::Literal(LiteralValue::Int(0.into())))]);
        }
        (name, target, args) if is_on_sets || MULTIPLYING.contains(&name) => {
            let target = target.as_deref_mut().filter(|_| !is_on_sets && name != "range");
            target.into_iter().chain(args).for_each(|operand| *operand = call(FACTOR, [std::mem::take(operand)]));
        }
        _ => {}
    }
    let can_grow = own.func_name == operators::ADD || own.func_name.starts_with(char::is_alphabetic);
    if can_grow { call(CHARGE, [node(Expr::Call(own))]) } else { node(Expr::Call(own)) }
}

/// For `==` and `!=` of anything but a literal: the field of `self` on the left, or an empty text if it is not one.
fn compared_field(own: &CallExpr) -> Option<String> {
    let is_comparison = [operators::EQUALS, operators::NOT_EQUALS].contains(&&*own.func_name);
    let has_literal = own.args.iter().any(|side| matches!(side.expr, Expr::Literal(_)));
    let field = || path(&own.args[0]).filter(|field| field.split('.').next() == Some("self")).unwrap_or_default();
    (is_comparison && !has_literal).then(field)
}

/// A variable and the fields below it, such as `self.spec.zones`, if the expression is no more than that.
fn path(mut expression: &IdedExpr) -> Option<String> {
    let mut parts = Vec::new();
    while let Expr::Select(SelectExpr { operand, field, test: false }) = &expression.expr {
        parts.push(unescaped(field));
        expression = operand;
    }
    let Expr::Ident(variable) = &expression.expr else { return None };
    Some(parts.iter().rev().fold(variable.clone(), |path, part| path + "." + part))
}

/// A field's real name. Rules write `a-b` as `a__dash__b`, and a reserved word such as `namespace` as `__namespace__`.
fn unescaped(field: &str) -> String {
    let name = field.replace("__dash__", "-").replace("__dot__", ".").replace("__slash__", "/");
    let word = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    let reserved = word.filter(|word| *word != "underscores" && word.bytes().all(|letter| letter.is_ascii_lowercase()));
    reserved.map_or_else(|| name.replace("__underscores__", "__"), str::to_owned)
}

fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

fn list(items: impl Into<Vec<IdedExpr>>) -> IdedExpr {
    node(Expr::List(ListExpr::new(items.into())))
}

fn text(value: &str) -> IdedExpr {
    node(Expr::Literal(LiteralValue::String(value.into())))
}

fn call(function: &str, args: impl Into<Vec<IdedExpr>>) -> IdedExpr {
    node(Expr::Call(CallExpr { func_name: function.to_owned(), target: None, args: args.into() }))
}
