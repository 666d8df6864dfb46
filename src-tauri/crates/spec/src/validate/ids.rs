//! The rules that apply to every manifest.

qd_model::rules! {
    SYNTAX: Error "manifest.syntax" "The text is not YAML or JSON that kubectl reads, or it is beyond a limit.";
    KIND: Error "manifest.kind" "`apiVersion` or `kind` is missing, or neither Kubernetes nor the kind's definition serves the pair.";
    SKIPPED: Warning "manifest.skipped" "The document is not an object of any kind, so it is skipped.";
    UNCHECKED: Warning "manifest.unchecked" "No schema is known for the kind, so its fields are not checked.";
    REPEATED: Warning "manifest.repeated" "The same object is defined twice, and the later one replaces the earlier.";
    REMOVED: Error "manifest.removed" "The release given by `--kubernetes-version` has removed the API version, field, volume plugin or annotation.";
    DEPRECATED: Warning "manifest.deprecated" "That release has deprecated it.";
    UNKNOWN_FIELD: Error "schema.unknown-field" "The kind has no such field.";
    TYPE: Error "schema.type" "The value is of the wrong type, such as a number where text belongs.";
    QUANTITY: Error "schema.quantity" "The value is not a quantity, such as `512MB`.";
    CHOICE: Error "schema.choice" "The value is not one of those that the field allows.";
    REQUIRED: Error "schema.required" "A field that the custom kind's schema requires is missing.";
    CONSTRAINT: Error "schema.constraint" "The value breaks a bound, a pattern or a format of the schema.";
    RULE: Error "schema.rule" "The value breaks a validation rule (CEL) of the custom kind's definition.";
    NOT_EVALUATED: Warning "schema.unchecked" "A rule or a pattern of the definition cannot be evaluated here, so only the server can tell.";
    TOLERATED: Warning "schema.tolerated" "The value breaks a rule or the definition, but the update leaves it as it is, so the server lets it stay.";
    EXPECTED: Warning "schema.expected" "A built-in kind that has no rules of its own lacks a field that its schema requires.";
}
