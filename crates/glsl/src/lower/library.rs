//! Instantiates the generic functions of `library.glsl` for the types that a shader needs.

use foldhash::HashMap;

use crate::check::Checker;
use crate::check::analyse::Shader;
use crate::front::parse::parse;
use crate::front::preprocess::Preprocessor;
use crate::front::syntax::{self, BaseType};
use crate::front::token::TokenRange;
use crate::front::version::Version;
use crate::ir::tree::{Expr, FunctionId, Op, VariableId};
use crate::ir::types::Type;

const TEXT: &str = include_str!("library.glsl");
const VERSION: Version = Version { number: 460 };
const ARGUMENT_TYPES: [&str; 4] = ["A", "B", "C", "D"];

pub struct HelperLibrary {
    functions: Vec<syntax::Function>,
    instances: HashMap<Instance, FunctionId>,
}

#[derive(PartialEq, Eq, Hash)]
struct Instance {
    name: &'static str,
    arguments: Vec<Type>,
    result: Type,
    /// The word array that the name `words` refers to in this instance.
    words: Option<VariableId>,
}

impl HelperLibrary {
    /// Preprocesses and parses the library. Call this before any macro is defined.
    pub fn load(preprocessor: &mut Preprocessor) -> Self {
        let file = preprocessor.sources.add_host("library", TEXT);
        let start = preprocessor.part(&[file]).ok().expect("the library preprocesses");
        let items = parse(&preprocessor.stream, start, VERSION, &mut Vec::new()).statements;
        let function =
            |item| if let syntax::Stmt::Function(function) = item { Some(*function) } else { None };
        Self { functions: items.into_iter().filter_map(function).collect(), instances: HashMap::default() }
    }
}

impl Shader {
    pub(crate) fn library_call(
        &mut self,
        name: &'static str,
        arguments: Vec<Expr>,
        result: Type,
        at: TokenRange,
    ) -> Expr {
        self.library_call_on(None, name, arguments, result, at)
    }

    /// Calls a library function in which the name `words` refers to the given word array.
    pub(crate) fn library_call_on(
        &mut self,
        words: Option<VariableId>,
        name: &'static str,
        arguments: Vec<Expr>,
        result: Type,
        at: TokenRange,
    ) -> Expr {
        let types = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let key = Instance { name, arguments: types, result: result.clone(), words };
        let id = self.library.instances.get(&key).copied().unwrap_or_else(|| {
            let id = self.instantiate(&key);
            self.library.instances.insert(key, id);
            id
        });
        Expr::new(Op::Call(id), arguments, result, at)
    }

    fn instantiate(&mut self, &Instance { name, ref arguments, ref result, words }: &Instance) -> FunctionId {
        let symbols = &self.stream.symbols;
        let fits = |(parameter, argument): (&syntax::Parameter, &Type)| match parameter.ty.base {
            BaseType::Named(name) => {
                Type::named(&symbols[name.symbol]).is_none_or(|concrete| concrete == *argument)
            }
            BaseType::Struct { .. } => false,
        };
        let mut overloads =
            self.library.functions.iter().filter(|function| &symbols[function.name.symbol] == name);
        let function = overloads.find(|function| function.parameters.iter().zip(arguments).all(fits));
        let mut errors = Vec::new();
        let mut checker = Checker::new(&mut self.module, &self.stream, &mut errors, self.stage, VERSION);
        for (alias, ty) in ARGUMENT_TYPES.into_iter().zip(arguments).chain([("R", result)]) {
            if let Some(alias) = symbols.find(alias) {
                checker.alias_type(alias, ty.clone());
            }
        }
        if let Some((name, id)) = symbols.find("words").zip(words) {
            checker.alias_variable(name, id);
        }
        let id = checker.function(function.expect("the library has every function that lowering calls"));
        assert!(errors.is_empty(), "the library's `{name}` does not check: {errors:?}");
        self.module[id].is_library = true;
        id
    }
}
