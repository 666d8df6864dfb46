//! What the API server refuses in a Node.

use std::collections::HashSet;

use crate::kubernetes::rules::Field;
use crate::kubernetes::rules::syntax::Syntax;

pub(super) fn check(node: &Field) {
    let mut seen = HashSet::new();
    for taint in node.items("spec.taints") {
        taint.required_text("key", Syntax::QualifiedName);
        taint.optional_text("value", Syntax::LabelValue);
        taint.require(&["effect"]);
        let (key, effect) = (taint.text_or("key", ""), taint.text_or("effect", ""));
        taint.unique(&mut seen, (key, effect), || format!("The taint `{key}:{effect}`"));
    }
    node.optional_text("spec.podCIDR", Syntax::Cidr);
    // Where the two disagree, the server keeps the older field.
    if node.filled("spec.podCIDR").is_none_or(|range| node["spec"]["podCIDRs"][0] == *range) {
        node.each("spec.podCIDRs", Syntax::Cidr);
        node.at_most_items("spec.podCIDRs", 2);
    }
}
