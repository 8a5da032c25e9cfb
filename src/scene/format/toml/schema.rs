//! The JSON Schema of `grim.toml`, and the helpers with which [`keys`](super::keys) describes each value.
//!
//! The schema has the usual spelling of each key and word. The reader also accepts other letter cases.

use std::ops::RangeInclusive;

use serde_json::{Map, Value, json};

use super::keys::{self, Key, KeyTable};
use super::legacy;

pub fn schema() -> Value {
    let mut scene = table_requiring(keys::scene::TABLE, &[keys::scene::PASS]);
    scene["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    scene["title"] = "grim.toml".into();
    scene["additionalProperties"] = table(keys::resource::TABLE);
    scene
}

fn properties(keys: KeyTable) -> Map<String, Value> {
    let mut properties = Map::new();
    for definition in keys.definitions() {
        let mut schema = (definition.value)();
        schema["description"] = definition.description.into();
        for alias in legacy::aliases_of(definition.key).filter(|alias| alias.is_in_manual) {
            properties.insert(alias.name.into(), schema.clone());
        }
        properties.insert(definition.key.name().into(), schema);
    }
    properties
}

pub fn table(keys: KeyTable) -> Value {
    json!({ "type": "object", "properties": properties(keys), "additionalProperties": false })
}

pub fn table_requiring(keys: KeyTable, required: &[Key]) -> Value {
    let mut table = table(keys);
    table["required"] = required.iter().map(|key| key.name()).collect();
    table
}

/// A `[[pass]]` table, in which every unknown key is a binding or a list of bindings.
pub fn pass_table() -> Value {
    let mut all = properties(keys::pass::TABLE);
    all.extend(properties(keys::compute::TABLE));
    json!({ "type": "object", "properties": all, "additionalProperties": either([resource_binding(), non_empty_list(resource_binding())]) })
}

pub fn resource_binding() -> Value {
    either([text(), table_requiring(keys::binding::TABLE, &[keys::binding::RESOURCE])])
}

pub fn words<T>(choices: &[(impl AsRef<str>, T)]) -> Value {
    json!({ "enum": choices.iter().map(|(word, _)| word.as_ref()).collect::<Vec<_>>() })
}

pub fn of_type(name: &str) -> Value {
    json!({ "type": name })
}

pub fn text() -> Value {
    of_type("string")
}

pub fn flag() -> Value {
    of_type("boolean")
}

pub fn number() -> Value {
    of_type("number")
}

pub fn positive_number() -> Value {
    json!({ "type": "number", "exclusiveMinimum": 0 })
}

pub fn within(range: RangeInclusive<f64>) -> Value {
    json!({ "type": "number", "minimum": range.start(), "maximum": range.end() })
}

pub fn whole(least: u32, most: u32) -> Value {
    json!({ "type": "integer", "minimum": least, "maximum": most })
}

/// A scalar, a vector or a matrix.
pub fn numbers() -> Value {
    either([number(), list(number(), 1, 16)])
}

pub fn list(item: Value, least: u32, most: u32) -> Value {
    json!({ "type": "array", "items": item, "minItems": least, "maxItems": most })
}

pub fn any_list(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

pub fn non_empty_list(item: Value) -> Value {
    json!({ "type": "array", "items": item, "minItems": 1 })
}

pub fn either<const N: usize>(forms: [Value; N]) -> Value {
    json!({ "anyOf": forms.as_slice() })
}
