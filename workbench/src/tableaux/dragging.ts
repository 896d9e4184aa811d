/** Ranking constraints by dragging their names, in the ranking or in the header of the grid. */

import type { PointerEvent as ReactPointerEvent } from "react";
import { type Side, moved, withStrata } from "../problem/grammar";
import { editGrammar } from "../problem/store";

/** A pointer must move this far before a click becomes a drag. */
const SLACK_PX = 5;
/** A drop on the middle of a name, between these shares of its width, joins its stratum. */
const MIDDLE = [0.35, 0.65];

/** The name nearest to the pointer, among the elements of `area` that have a `data-stratum`, and the side of it. */
function targetOf({ clientX: x, clientY: y }: PointerEvent, area: Element): [HTMLElement, Side] {
  const names = [...area.querySelectorAll<HTMLElement>("[data-stratum]")].map((name) => ({
    name,
    box: name.getBoundingClientRect(),
  }));
  const distance = ({ left, right, top, bottom }: DOMRect): number =>
    Math.max(left - x, x - right, 0) + 10 * Math.max(top - y, y - bottom, 0);
  const { name, box } = names.reduce((nearest, own) => (distance(own.box) < distance(nearest.box) ? own : nearest));
  const share = (x - box.left) / box.width;
  return [name, share < MIDDLE[0] ? "above" : share > MIDDLE[1] ? "below" : "within"];
}

/** Follows a press on the constraint `name`. The style sheet shows where it would land, from `data-drop`. */
export function beginDrag(press: ReactPointerEvent<HTMLElement>, name: string, strata: string[][]): void {
  if (press.button !== 0) return;
  const [area, listening] = [press.currentTarget.closest(".ranking, [role=row]")!, new AbortController()];
  const ghost = Object.assign(document.createElement("div"), { className: "chip ghost", textContent: name });
  let target: [HTMLElement, Side] | undefined;
  const move = (event: PointerEvent): void => {
    if (!target && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < SLACK_PX) return;
    target?.[0].removeAttribute("data-drop");
    target = targetOf(event, area);
    target[0].dataset.drop = target[1];
    ghost.style.translate = `${event.clientX}px ${event.clientY}px`;
    document.body.append(ghost);
  };
  const end = (): void => {
    listening.abort();
    ghost.remove();
    target?.[0].removeAttribute("data-drop");
  };
  const drop = (): void => {
    end();
    if (target)
      editGrammar((grammar) =>
        withStrata(grammar, moved(strata, name, Number(target![0].dataset.stratum), target![1])),
      );
  };
  addEventListener("pointermove", move, listening);
  addEventListener("pointerup", drop, listening);
  addEventListener("pointercancel", end, listening);
  addEventListener("keydown", ({ key }) => key === "Escape" && end(), listening);
}
