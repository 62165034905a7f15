// The page that previews a table. VS Code's own preview can show only the text that would change.
import { randomUUID } from "node:crypto";
import type { TableChoices, TablePlan } from "../protocol";

export interface PageMessage {
  action: "choose" | "apply" | "rest" | "discard";
  choices: TableChoices;
}

const STYLE = `
  body { max-width: 60em; line-height: 1.5; }
  header { position: sticky; top: 0; padding: 1em 0; background: var(--vscode-editor-background); }
  h1 { font-size: 1.3em; margin: 0 0 0.5em; }
  h2, summary { font-size: 1.1em; font-weight: bold; margin-bottom: 0; }
  label { display: block; }
  ul { margin: 0.3em 0; }
  .heading { list-style: none; margin: 0.5em 0 0 -1.2em; font-weight: bold; }
  button {
    margin: 0.7em 0.5em 0 0; padding: 0.4em 1.5em; border: 0; font: inherit; cursor: pointer;
    color: var(--vscode-button-secondaryForeground);
    background: var(--vscode-button-secondaryBackground);
  }
  #apply { color: var(--vscode-button-foreground); background: var(--vscode-button-background); }
  button:disabled, section:has(input:not(:checked)) ul { opacity: 0.4; }
  .refused { color: var(--vscode-errorForeground); }`;

const SCRIPT = `
  const editor = acquireVsCodeApi();
  const all = (selector) => [...document.querySelectorAll(selector)];
  function send(action) {
    const add = all("#add:checked").length > 0;
    const partial = all("#partial:checked").length > 0;
    const without = all("section input:not(:checked)").map((box) => box.value);
    editor.postMessage({ action, choices: { add, partial, without } });
  }
  for (const button of all("button")) button.onclick = () => send(button.id);
  for (const box of all("input")) box.onchange = () => send("choose");
  // The page is replaced at each choice, and should stay where the user had scrolled it.
  scrollTo(0, editor.getState() ?? 0);
  onscroll = () => editor.setState(scrollY);
  document.getElementById("apply").focus();`;

export function tablePage(plan: TablePlan, choices: TableChoices, warning = ""): string {
  const nonce = randomUUID();
  const choice = (name: "add" | "partial", isOfUse: boolean, label: string) =>
    isOfUse ? tickBox(`id="${name}"`, choices[name], label) : "";
  const files = plan.files.map(({ uri, path, changes }) => {
    const isTicked = !choices.without.includes(uri);
    const isOnlyOne = plan.files.length === 1 && isTicked;
    const title = isOnlyOne ? escaped(path) : tickBox(`value="${escaped(uri)}"`, isTicked, path);
    return `<section><h2>${title}</h2>${bullets(changes)}</section>`;
  });
  return `<!DOCTYPE html>
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
    <style nonce="${nonce}">${STYLE}</style>
    <header>
      ${warning && `<p class="refused">${escaped(warning)}</p>`}
      <h1>${escaped(plan.summary)}</h1>
      ${choice("add", plan.canAdd || choices.add, "Add the rows that match nothing, as new units and options")}
      ${choice("partial", plan.canPartial, "Apply the rows that are clear, and leave the others out")}
      <button id="apply" ${plan.edit ? "" : "disabled"}>Apply</button>
      ${plan.rest ? '<button id="rest">Save the Rest as a Table</button>' : ""}
      <button id="choose">Read the Table Again</button>
      <button id="discard">Discard</button>
    </header>
    ${plan.refusals.length ? refusals(plan) : ""}
    ${plan.notes.length ? `<h2>Notes</h2>${bullets(plan.notes)}` : ""}
    ${files.join("")}
    <script nonce="${nonce}">${SCRIPT}</script>`;
}

/** Once they are to be left out, refused rows are folded away, so that the changes are in sight. */
function refusals({ refusals, files }: TablePlan): string {
  const [state, title] = files.length
    ? ["", "Rows that are left out"]
    : ["open", "Rows that can't be applied"];
  return `<details ${state}><summary class="refused">${title}</summary>${bullets(refusals)}</details>`;
}

export function escaped(text: string): string {
  return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function tickBox(attribute: string, isTicked: boolean, label: string): string {
  const box = `<input type="checkbox" ${attribute} ${isTicked ? "checked" : ""}>`;
  return `<label>${box} ${escaped(label)}</label>`;
}

function bullets(lines: string[]): string {
  const item = (line: string) =>
    `<li${line.endsWith(":") ? ' class="heading"' : ""}>${escaped(line)}</li>`;
  return `<ul>${lines.map(item).join("")}</ul>`;
}
