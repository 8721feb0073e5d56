// A page of questions before the work starts.

import { saveAsItGoes } from "./drafts.js";

saveAsItGoes();
