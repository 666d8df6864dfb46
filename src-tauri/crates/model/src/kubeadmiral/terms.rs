//! Cluster affinity terms, and what makes one invalid.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Operator, Requirement, is_label_key, is_label_name};

/// Conditions that a cluster must all meet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Term {
    /// Conditions on the cluster's labels.
    pub match_expressions: Vec<Expression>,
    /// Conditions on `metadata.name`: In or NotIn, with exactly one value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub match_fields: Vec<Expression>,
}

/// One condition on a label or a field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["key", "operator", "values"]))]
pub struct Expression {
    pub key: String,
    #[schemars(extend("enum" = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]))]
    pub operator: String,
    pub values: Vec<String>,
}

/// The cluster affinity that a workload's annotation states.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Affinity {
    /// With `Some` and no terms, nothing matches.
    pub required: Option<Vec<Term>>,
    pub preferred: Vec<(i64, Term)>,
}

impl Expression {
    /// As a condition on labels, or why the scheduler refuses it.
    pub fn on_labels(&self) -> Result<Requirement, String> {
        let (name, count) = (&self.operator, self.values.len());
        let operator = Operator::named(name);
        match operator {
            Operator::In | Operator::NotIn if count == 0 => return Err(format!("{name} needs at least one value")),
            Operator::Exists | Operator::DoesNotExist if count > 0 => return Err(format!("{name} takes no values")),
            Operator::Gt | Operator::Lt if count != 1 || self.values[0].parse::<i64>().is_err() => {
                return Err(format!("{name} needs exactly one whole number"));
            }
            Operator::Unknown => return Err(format!("`{name}` is not an operator")),
            _ => {}
        }
        if !is_label_key(&self.key) {
            return Err(format!("`{}` is not a label key", self.key));
        }
        match self.values.iter().find(|value| !value.is_empty() && !is_label_name(value)) {
            Some(value) => Err(format!("`{value}` is not a label value")),
            None => Ok(self.requirement(operator)),
        }
    }

    /// As a condition on fields, or why the scheduler refuses it.
    pub fn on_fields(&self) -> Result<Requirement, String> {
        match (&*self.operator, self.values.len()) {
            ("In", 1) => Ok(self.requirement(Operator::In)),
            ("NotIn", 1) => Ok(self.requirement(Operator::NotIn)),
            _ => Err("matchFields takes only In or NotIn, with exactly one value".to_owned()),
        }
    }

    fn requirement(&self, operator: Operator) -> Requirement {
        Requirement::new(&self.key, operator, self.values.iter().map(String::as_str))
    }
}
