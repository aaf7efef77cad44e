import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Replica } from "tickwire";
import { App } from "./app.js";
import { types } from "./entities.js";

const replica = new Replica({ types });
// Without a goodbye, the seat would be kept for the grace period.
addEventListener("pagehide", () => replica.close());

createRoot(document.querySelector("main")!).render(
  <StrictMode>
    <App replica={replica} />
  </StrictMode>,
);

await replica.connect(`ws://${location.host}`);
