/** Starts the page: on the problem in its link, or else where the user left off, or else on the first example. */

import { createRoot } from "react-dom/client";
import font from "virtual:font";
import { App, VIEWS } from "./App";
import { EXAMPLES } from "./opening/examples";
import { openLink } from "./opening/inbox";
import { codeIn } from "./problem/link";
import { keepSaving, lastPlace, openSaved } from "./problem/saved";
import { type View, complain, open } from "./problem/store";
import "./style/base.css";
import "./style/tableaux.css";
import "./style/results.css";

async function resume(): Promise<void> {
  const place = await lastPlace().catch(() => undefined);
  const view = place && Object.hasOwn(VIEWS, place.view) ? (place.view as View) : undefined;
  const example = EXAMPLES.find(({ problem }) => !place?.id && problem.name === place?.name);
  open((example ?? EXAMPLES[0]).problem, undefined, example && view);
  if (place?.id) await openSaved(place.id, view);
}

/** Opens the problem in the page's address, and takes it out of there, so that a reload keeps later edits. */
async function followLink(): Promise<void> {
  const code = codeIn(location.hash);
  if (code === undefined) return;
  history.replaceState(null, "", "#");
  await openLink(code);
}

// The grid measures its text, so the font must be there first.
document.fonts.add(await new FontFace("Forms", `url(${font})`).load());
await resume().catch(complain);
keepSaving();
await followLink().catch(complain);
addEventListener("hashchange", () => followLink().catch(complain));
createRoot(document.querySelector("#app")!).render(<App />);
