// A writer's sheet. The text is saved together with `opened_at`, from which the server detects a conflict.

import { saveAsItGoes } from "./drafts.js";

saveAsItGoes({ partOf: { opened_at: "text" }, repliesWithNext: false });
