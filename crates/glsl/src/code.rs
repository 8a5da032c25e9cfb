//! The codes of this crate's errors and warnings.
//!
//! A diagnostic's code is stable, whereas the wording of its message may change.

#[doc(no_inline)]
pub use grimoire_diagnostics::code::{INTERNAL_ERROR, LIMIT_EXCEEDED, UNREADABLE_FILE};

grimoire_diagnostics::codes! {
    /// A preprocessor directive is unknown, malformed or unmatched.
    INVALID_DIRECTIVE = "invalid-directive";
    /// The shader stops itself with `#error`.
    ERROR_DIRECTIVE = "error-directive";
    /// A macro's definition is malformed, or a use of the macro does not fit it.
    INVALID_MACRO = "invalid-macro";
    /// A macro is defined again with another body.
    MACRO_REDEFINED = "macro-redefined";
    /// The file that an `#include` names is in none of the searched folders.
    INCLUDE_NOT_FOUND = "include-not-found";
    /// A shader that is not a file has an `#include`, and no folder to look in.
    INCLUDE_WITHOUT_FILE = "include-without-file";
    /// A pragma of the host has an unknown verb or too few arguments.
    INVALID_PRAGMA = "invalid-pragma";
    /// A `<meta>` tag in a shader's comment is malformed or never closed.
    INVALID_METADATA = "invalid-metadata";
    /// The shader does not follow GLSL's grammar.
    SHADER_SYNTAX = "shader-syntax";
    /// A `{` or a `}` is missing, or is one too many.
    UNBALANCED_BRACES = "unbalanced-braces";
    /// The shader uses syntax from HLSL or C that GLSL lacks.
    FOREIGN_SYNTAX = "foreign-syntax";
    /// The shader uses a feature of GLSL that is not available on wgpu.
    UNSUPPORTED_GLSL = "unsupported-glsl";
    /// A shader with errors asks for an extension that the compiler does not have.
    UNSUPPORTED_EXTENSION = "unsupported-extension";
    /// A variable, a function or a type is not declared.
    UNKNOWN_NAME = "unknown-name";
    /// A value has no such field or swizzle.
    UNKNOWN_MEMBER = "unknown-member";
    /// A variable, a function or a type is used as one of the other two.
    MISUSED_NAME = "misused-name";
    /// A name is declared twice, in ways that conflict.
    REDECLARED_NAME = "redeclared-name";
    /// A declaration uses a keyword, or a name that starts with `gl_`.
    RESERVED_NAME = "reserved-name";
    /// A variable, a field or a function has a type or an initialiser that it cannot have.
    INVALID_DECLARATION = "invalid-declaration";
    /// A qualifier such as `uniform`, `out` or `layout` is misplaced or has a wrong value.
    INVALID_QUALIFIER = "invalid-qualifier";
    /// A value has the wrong type for its operator or its place.
    TYPE_MISMATCH = "type-mismatch";
    /// A call's arguments fit no overload of the function.
    NO_MATCHING_OVERLOAD = "no-matching-overload";
    /// A call's arguments fit two overloads equally well.
    AMBIGUOUS_CALL = "ambiguous-call";
    /// A constructor or an initialiser list has too many, too few or unsuitable values.
    INVALID_CONSTRUCTOR = "invalid-constructor";
    /// An expression must be a constant, or a constant within a certain range.
    NOT_CONSTANT = "not-constant";
    /// The target of an assignment, an `out` argument or an atomic function cannot be changed.
    NOT_WRITABLE = "not-writable";
    /// A constant index lies outside its array, vector or matrix.
    INDEX_OUT_OF_RANGE = "index-out-of-range";
    /// An array has no length where it needs one.
    UNSIZED_ARRAY = "unsized-array";
    /// A `break`, a `continue` or a `case` is misplaced or repeated.
    INVALID_CONTROL_FLOW = "invalid-control-flow";
    /// A function with a result returns no value.
    MISSING_RETURN = "missing-return";
    /// A function is called that has a prototype but no body.
    UNDEFINED_FUNCTION = "undefined-function";
    /// A function calls itself, directly or through others.
    RECURSION = "recursion";
    /// Reachable code uses something that only another shader stage has.
    WRONG_STAGE = "wrong-stage";
    /// `main`, or the function that the host calls, is missing or declared wrongly.
    INVALID_ENTRY_POINT = "invalid-entry-point";
    /// A compute shader's workgroup size is missing, zero or stated twice.
    INVALID_WORKGROUP_SIZE = "invalid-workgroup-size";
    /// An image's format is missing, or does not suit its type or its use.
    WRONG_IMAGE_FORMAT = "wrong-image-format";
    /// A condition has `=` where `==` was probably meant.
    ASSIGNMENT_AS_CONDITION = "assignment-as-condition";
    /// A `//` comment ends in a backslash, and so takes in the line of code after it.
    CONTINUED_COMMENT = "continued-comment";
    /// A division of integers, such as `1/2`, drops its remainder and then becomes a float.
    INTEGER_DIVISION = "integer-division";
    /// The fragment stage reads a varying that the vertex stage does not have.
    MISSING_VERTEX_OUTPUT = "missing-vertex-output";
    /// A varying has different types in the two stages, or a type that cannot pass between them.
    VARYING_MISMATCH = "varying-mismatch";
    /// No vertex buffer supplies an attribute, so the attribute is zero.
    UNBOUND_ATTRIBUTE = "unbound-attribute";
    /// A fragment output is not made of floats, or shares its location with another.
    INVALID_FRAGMENT_OUTPUT = "invalid-fragment-output";
    /// A colour is written to an output that no attachment receives.
    OUTPUT_NOT_DRAWN = "output-not-drawn";
    /// The shader never writes its colour or its position.
    OUTPUT_NEVER_WRITTEN = "output-never-written";
    /// A shader cannot be expressed in the requested language.
    UNTRANSLATABLE = "untranslatable";
}
