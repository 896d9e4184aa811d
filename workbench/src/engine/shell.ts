/** A call, as the line that one would type in a terminal. */

import { quote } from "shlex";
import { type Call, type MemoryFile, type Option, isFile } from "./protocol";

const POSITIONAL = ["file", "words"];

function values(option: Option): string[] {
  if (isFile(option)) return [option.name];
  return Array.isArray(option) && typeof option[0] !== "number" ? option.map(String) : [String(option)];
}

export function commandLine({ command, options }: Call): string {
  const words = Object.entries(options).flatMap(([name, option]) => {
    if (option === undefined || option === false) return [];
    if (option === true) return [`--${name}`];
    return values(option).map((value) => (POSITIONAL.includes(name) ? "" : `--${name}=`) + quote(value));
  });
  return ["rankle", command, ...words].join(" ");
}

/** The files that a call reads. */
export const inputsOf = ({ options, companions = [] }: Call): MemoryFile[] => [...Object.values(options).filter(isFile), ...companions];
