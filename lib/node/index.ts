export { serve, type ServeOptions, type Server, type WorldRouter } from "./serve.js";
