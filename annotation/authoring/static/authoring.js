// A writer's sheet. The text travels with the time of the version that it was typed over.

import { saveAsItGoes } from "./drafts.js";

saveAsItGoes({ partOf: { opened_at: "text" } });
