//! Hides the offsets of uniforms from a driver, so that it cannot specialise a stage for their values.

use naga::{
    AddressSpace, ArraySize, BinaryOperator, Expression, GlobalVariable, Module, Scalar, Span, StructMember, TypeInner,
};

use crate::shader::ir::{Builder, add_type};

/// The bytes that must be bound for a block of `size`. Only the block's own matter.
pub fn indirect_size(size: usize) -> usize {
    2 * size.next_multiple_of(16) + 16
}

/// Binds each uniform block of a module with one entry point as the first of two. The entry point starts by copying it
/// to a variable, through an index that a compiler cannot tell is always zero.
pub fn indirect_uniforms(module: &mut Module) {
    let blocks = module.global_variables.iter().filter(|(_, variable)| variable.space == AddressSpace::Uniform);
    for (copy, block) in blocks.map(|(handle, variable)| (handle, variable.clone())).collect::<Vec<_>>() {
        let name = block.name.clone().unwrap_or_default();
        let stride = module.types[block.ty].inner.size(module.to_ctx()).next_multiple_of(16);
        let member = |name: &str, ty, offset| StructMember { name: Some(name.into()), ty, binding: None, offset };
        let one = TypeInner::Struct { members: vec![member("block", block.ty, 0)], span: stride };
        let base = add_type(module, Some(format!("sl_One_{name}")), one);
        let size = ArraySize::Constant(std::num::NonZeroU32::MIN.saturating_add(1));
        let both = add_type(module, None, TypeInner::Array { base, size, stride });
        let word = add_type(module, None, TypeInner::Scalar(Scalar::U32));
        let members = vec![member("both", both, 0), member("any", word, 2 * stride)];
        let two = TypeInner::Struct { members, span: indirect_size(stride as usize) as u32 };
        let ty = add_type(module, Some(format!("sl_Two_{name}")), two);
        module.global_variables[copy] = GlobalVariable { space: AddressSpace::Private, binding: None, ..block.clone() };
        let bound = GlobalVariable { name: Some(format!("sl_{name}")), ty, ..block };
        let bound = module.global_variables.append(bound, Span::UNDEFINED);

        for entry in &mut module.entry_points {
            let mut code = Builder::new(&mut entry.function.expressions);
            let bound = code.value(Expression::GlobalVariable(bound));
            let pointer = code.member(bound, 1);
            let any = code.value(Expression::Load { pointer });
            // The second bit of a square is never set.
            let (square, two) = (code.binary(any, BinaryOperator::Multiply, any), code.u32(2));
            let (index, base) = (code.binary(square, BinaryOperator::And, two), code.member(bound, 0));
            let first = code.value(Expression::Access { base, index });
            let pointer = code.member(first, 0);
            let value = code.value(Expression::Load { pointer });
            code.store(copy, value);
            code.prepend_to(&mut entry.function.body);
        }
    }
}
