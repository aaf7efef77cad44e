// As a content security policy does.
globalThis.Function = new Proxy(Function, {
  construct() {
    throw new EvalError("Code generation from strings is forbidden");
  },
});
