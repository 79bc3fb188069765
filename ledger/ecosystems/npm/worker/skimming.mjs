// Node cannot fork, so there is no quicker way to inspect.

export { serve } from "./inspecting.mjs";
