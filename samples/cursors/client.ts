import { Replica } from "tickwire";
import { dragOnPress, followPointer } from "./controls.js";
import { Cursor, Puck, types } from "./entities.js";
import { show } from "./view.js";

const table = document.querySelector("main")!;
const status = document.querySelector("output")!;
const replica = new Replica({ types });

replica.connection$.subscribe((connection) => (status.value = connection.status));
replica.of(Cursor).spawned$.subscribe((cursor) => table.append(show(replica, cursor, "cursor")));
replica.of(Puck).spawned$.subscribe((puck) => dragOnPress(puck, table.appendChild(show(replica, puck, "puck")), table));
// Without a goodbye, the cursor would linger for the grace period.
addEventListener("pagehide", () => replica.close());

await replica.connect(`ws://${location.host}`);
followPointer(replica.spawn(Cursor), table);
