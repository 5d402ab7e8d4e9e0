//! naga lays out every structure as std140. So it refuses a member that is a matrix of two rows, and gives an array
//! of small elements a type that matches no other. Such members are held as arrays, and copied part by part.

use super::{ATOM, Form, Value};
use crate::shader::glsl::types::{Base, Ty};

pub fn is_padded(ty: &Ty) -> bool {
    match ty {
        Ty::Matrix(_, rows) => *rows == 2,
        Ty::Array(element, _) => matches!(**element, Ty::Vector(_, 1 | 2)) || is_padded(element),
        _ => false,
    }
}

/// The type that a member is declared with.
pub fn stored(ty: &Ty) -> Ty {
    match ty {
        Ty::Matrix(columns, 2) => Ty::Array(Ty::Vector(Base::Float, 2).into(), *columns),
        Ty::Array(element, count) => Ty::Array(stored(element).into(), *count),
        other => other.clone(),
    }
}

/// A part of a structure, in a form that can be read whole.
pub fn member(value: Value) -> Value {
    if !is_padded(&value.ty) {
        return value;
    }
    let parts: Vec<_> = value
        .ty
        .parts()
        .into_iter()
        .map(|(selector, ty)| member(Value::new(format!("{}{selector}", value.code), ty, ATOM)).code)
        .collect();
    Value { code: format!("{}({})", value.ty, parts.join(", ")), form: Form::Padded(value.code), ..value }
}

/// The assignments that copy the variable `from` into the member `to`.
pub fn copies(to: &str, from: &str, ty: &Ty) -> Vec<String> {
    let selectors = if is_padded(ty) {
        ty.leaves(0).into_iter().map(|(selector, ..)| selector).collect()
    } else {
        vec![String::new()]
    };
    selectors.iter().map(|selector| format!("{to}{selector} = {from}{selector}")).collect()
}
