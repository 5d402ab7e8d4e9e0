//! A switch: a compile-time value that selects a shader permutation.

use serde::Serialize;

use crate::params::{Kind, Param, Value};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum SwitchKind {
    Boolean { default: bool },
    Number { range: [i32; 2] },
    String { options: Vec<String> },
}

#[derive(Clone, Debug, Serialize)]
pub struct Switch {
    pub name: String,
    #[serde(flatten)]
    pub kind: SwitchKind,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tooltip: String,
    /// Whether it is set by the engine, and not by materials.
    #[serde(skip)]
    pub is_engine: bool,
}

impl Switch {
    pub fn boolean(name: &str) -> Self {
        Self {
            name: name.into(),
            kind: SwitchKind::Boolean { default: false },
            tooltip: String::new(),
            is_engine: false,
        }
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self.kind, SwitchKind::Boolean { .. })
    }

    /// What it can be defined as, the default first.
    pub fn values(&self) -> Vec<String> {
        match &self.kind {
            SwitchKind::Boolean { default } => [*default, !default].map(|on| u8::from(on).to_string()).into(),
            SwitchKind::Number { range: [low, high] } => {
                (*low..=*high).take(32).map(|number| number.to_string()).collect()
            }
            SwitchKind::String { options } => options.clone(),
        }
    }

    pub fn param(&self) -> Param {
        let help = if self.tooltip.is_empty() { "A switch of the effect." } else { &self.tooltip };
        let param = |kind| Param { is_switch: true, ..Param::new(&self.name, kind, help) };
        match self.kind {
            SwitchKind::Boolean { .. } => param(Kind::Bool),
            SwitchKind::Number { range: [low, high] } => {
                let range = low as f32..=high as f32;
                Param { limits: range.clone(), range, ..param(if low < 0 { Kind::Float } else { Kind::Int }) }
            }
            SwitchKind::String { ref options } => Param {
                help: format!("{help} From 0: {}.", options.join(", ")),
                options: options.clone(),
                range: 0.0..=options.len() as f32 - 1.0,
                ..param(Kind::Int)
            },
        }
    }

    /// The macro value that corresponds to a value of its parameter.
    pub fn definition(&self, value: &Value) -> String {
        let number = value.component(0).round() as i32;
        self.param().options.get(number as usize).cloned().unwrap_or_else(|| number.to_string())
    }
}
