import type { Options } from "../engine/protocol";
import { type View, edit, useProblem } from "../problem/store";

/** The options that the user has set in `view`, and a way to change some. They are part of the problem. */
export function useOptions(view: View): [Options, (change: Options) => void] {
  const { options } = useProblem();
  const own = options[view] ?? {};
  const isSet = ([, value]: [string, unknown]): boolean => value !== undefined && value !== false && value !== "";
  return [
    own,
    (change) =>
      edit({
        options: { ...options, [view]: Object.fromEntries(Object.entries({ ...own, ...change }).filter(isSet)) },
      }),
  ];
}
