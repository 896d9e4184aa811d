/** Controls for a command's options. */

import type { ReactNode } from "react";
import { type Option, type Options, type Parameter, isFile } from "../engine/protocol";
import { FileButton } from "../parts/FileButton";
import { Message } from "../parts/Message";
import { memoryFile } from "../parts/files";
import { complain } from "../problem/store";

interface Setting {
  options: Options;
  set: (change: Options) => void;
}

/** A menu in which each choice sets some options, and clears those that the others set. */
export function Choice({
  label,
  choices,
  options,
  set,
}: Setting & { label: string; choices: [string, Options][] }): ReactNode {
  const names = [...new Set(choices.flatMap(([, own]) => Object.keys(own)))];
  const chosen = choices.find(([, own]) => names.every((name) => own[name] === options[name]))?.[0];
  const choose = (at: number): void => set(Object.fromEntries(names.map((name) => [name, choices[at][1][name]])));
  return (
    <label>
      {label}{" "}
      <select value={chosen ?? ""} onChange={({ target }) => choose(target.selectedIndex)}>
        {choices.map(([text]) => (
          <option key={text}>{text}</option>
        ))}
        {!chosen && (
          <option value="" disabled>
            As set under More options
          </option>
        )}
      </select>
    </label>
  );
}

export function Flag({ name, children, options, set }: Setting & { name: string; children: ReactNode }): ReactNode {
  return (
    <label>
      <input type="checkbox" checked={!!options[name]} onChange={({ target }) => set({ [name]: target.checked })} />{" "}
      {children}
    </label>
  );
}

/** What was typed for an option. Lists have commas between their items. */
function parsed({ kind, is_list }: Parameter, text: string): Option | undefined {
  const items = text.split(",").map((item) => item.trim());
  if (!text.trim()) return undefined;
  if ((kind === "values" || (is_list && kind === "real")) && items.every((item) => Number.isFinite(Number(item))))
    return items.map(Number);
  return is_list ? items : text;
}

function Field({
  parameter,
  value,
  set,
}: {
  parameter: Parameter;
  value?: Option;
  set: (value?: Option) => void;
}): ReactNode {
  const { name, kind, choices, placeholder, may_be_bare } = parameter;
  const id = `option-${name}`;
  if (kind === "input") {
    if (isFile(value)) return <button onClick={() => set()}>Remove {value.name}</button>;
    return (
      <FileButton onFiles={([file]) => memoryFile(file).then(set, complain)}>Choose a file for {name}…</FileButton>
    );
  }
  if (kind === "flag" || (may_be_bare && kind !== "switch"))
    return <input id={id} type="checkbox" checked={!!value} onChange={({ target }) => set(target.checked)} />;
  if (choices.length > 0 && kind !== "pair") {
    return (
      <select id={id} value={String(value ?? "")} onChange={({ target }) => set(target.value)}>
        {["", ...choices].map((choice) => (
          <option key={choice} value={choice}>
            {choice || "default"}
          </option>
        ))}
      </select>
    );
  }
  const text = String(value ?? "");
  return (
    <input
      key={text}
      id={id}
      placeholder={placeholder}
      defaultValue={text}
      onBlur={({ target }) => target.value !== text && set(parsed(parameter, target.value))}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
    />
  );
}

/** A field for each of `parameters`, with the command's own help. */
export function Fields({ parameters, options, set }: Setting & { parameters: Parameter[] }): ReactNode {
  return (
    <div className="fields">
      {parameters.map((parameter) => (
        <div key={parameter.name}>
          <label htmlFor={`option-${parameter.name}`}>{parameter.name}</label>
          <span>
            <Field
              parameter={parameter}
              value={options[parameter.name]}
              set={(value) => set({ [parameter.name]: value })}
            />
          </span>
          <span className="aside">
            <Message text={parameter.help} />
          </span>
        </div>
      ))}
    </div>
  );
}
